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
	// ByTool says that it has looked with a server's tool, so that a run without one has seen nothing.
	ByTool bool `json:"by_tool,omitempty"`
}

func hasCall(run runs.Run, ended runs.Outcome) bool {
	return slices.ContainsFunc(run.Calls, func(call runs.ToolCall) bool { return call.External && call.Ended() == ended })
}

// SawNothing reports whether a scheduled run has no answer, or none that rests on a tool although it needed one. The watch is zero for any other schedule.
func (w Watch) SawNothing(run runs.Run) bool {
	needsTool := w.ByTool || slices.ContainsFunc(run.Calls, func(call runs.ToolCall) bool { return call.External })
	served := hasCall(run, runs.Succeeded) || hasCall(run, runs.Awaiting)
	return run.Ended() != runs.Succeeded || needsTool && !served
}

// Failure says why a run didn't do all its work, in words that are fit to show. It is empty if it did.
func (s Schedule) Failure(run runs.Run) string {
	endedInOutage := len(run.Calls) > 0 && run.Calls[len(run.Calls)-1].Outage
	if failed := s.Watch.SawNothing(run) || endedInOutage; failed && run.Ended() != runs.Stopped {
		return cmp.Or(run.Failure, wording.CallsFailed)
	}
	return ""
}

// Worked records a run that did its work. One that waits for an approval has yet to.
func (s Schedule) Worked(tx *storage.Tx, run runs.Run) {
	if run.Ended() != runs.Succeeded || hasCall(run, runs.Awaiting) {
		return
	}
	if s.Failures = 0; s.Kind == Watching {
		s.Watch.Looked, s.Watch.ByTool = run.ID, hasCall(run, runs.Succeeded)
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
