package schedules

import (
	"cmp"
	"errors"
	"slices"

	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// MostFailures is how many in a row pause a schedule.
const MostFailures = 3

// Watch is what a watch knows of its earlier looks: the last that worked, and the last that was posted.
type Watch struct {
	Looked runs.ID `json:"looked,omitempty"`
	Told   runs.ID `json:"told,omitempty"`
}

// Failure says why a scheduled run didn't do its work, in words that are fit to show. It is empty if it did.
func Failure(run runs.Run) string {
	if ended := run.Ended(); ended != runs.Succeeded && ended != runs.Stopped {
		return cmp.Or(run.Failure, wording.CallsFailed)
	}
	external := slices.DeleteFunc(slices.Clone(run.Calls), func(call runs.ToolCall) bool { return !call.External || call.Ended() == runs.Repeated })
	served := func(call runs.ToolCall) bool { return call.Ended() == runs.Succeeded || call.Ended() == runs.Awaiting }
	if len(external) == 0 {
		return ""
	}
	if !slices.ContainsFunc(external, served) || external[len(external)-1].Outage {
		return wording.CallsFailed
	}
	return ""
}

// Worked records a run that did its work.
func (s Schedule) Worked(tx *storage.Tx, run runs.Run) {
	if s.Failures = 0; s.Kind == Watching && run.Ended() == runs.Succeeded {
		s.Watch.Looked = run.ID
		if !run.Silent {
			s.Watch.Told = run.ID
		}
	}
	stored.Put(tx, s.ID, s)
}

// Failed records a time that came to nothing, and reports whether that has paused the schedule. One that runs once has no second chance.
func (s Schedule) Failed(tx *storage.Tx) (paused bool) {
	s.Failures++
	paused = !s.Paused && (s.Failures >= MostFailures || s.Once())
	s.Paused = s.Paused || paused
	stored.Put(tx, s.ID, s)
	return paused
}

// Resume ends a pause.
func (s Schedule) Resume(tx *storage.Tx, actor access.Actor) (Schedule, error) {
	if err := s.permit(actor); err != nil {
		return s, err
	}
	if !s.Paused {
		return s, errors.New(wording.NotPaused)
	}
	if s.Paused, s.Failures = false, 0; s.Once() {
		s.Next = tx.Now()
	}
	return s.Advance(tx), nil
}
