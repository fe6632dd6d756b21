package bot

import (
	"context"
	"fmt"
	"strings"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/schedules"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

const (
	// schedulePatience is how long a due schedule waits for its platform before that time is skipped.
	schedulePatience = 24 * time.Hour
	// lookPatience is how long one try may take, since the other schedules wait meanwhile.
	lookPatience = 5 * time.Second
)

// scheduleDue posts a reminder or queues a request, if its words still fit the channel and its creator is still a member.
func (b *Bot) scheduleDue(ctx context.Context, id string) error {
	s, err := storage.Read(b.db, func(tx *storage.Tx) schedules.Schedule {
		s, _ := schedules.Get(tx, id)
		return s
	})
	if err != nil || s.ID == "" || s.Paused {
		return err
	}
	looking, cancel := context.WithTimeout(ctx, lookPatience)
	defer cancel()
	place, creator, err := b.directory.Look(looking, s.From.Place, s.From.Actor.ID)
	reached := err == nil && b.directory.Platforms[place.Platform].Lookup != nil
	return b.db.Update(func(tx *storage.Tx) error {
		s, kept := schedules.Get(tx, id)
		creator.Zone = s.Zone
		e := entry{
			Event: adapters.Event{Type: adapters.Message, ID: fmt.Sprint(id, " ", s.Next.Unix()), Sender: creator, Text: s.Request},
			Place: place, Language: s.From.Language, Scheduled: true,
		}
		now, late := b.originOf(e).Actor, tx.Now().Sub(s.Next)
		fits := reached && now.Role >= access.Member && s.From.Actor.Scope.FlowsTo(now.Scope)
		switch {
		case !kept || s.Paused:
		case late < 0: // the clock was set back
			s.Advance(tx)
		case !reached && late < schedulePatience:
			jobs.EnqueueAt(tx, schedules.Job, id, tx.Now().Add(time.Minute))
		case !fits:
			b.log.Warn("a schedule was skipped: its channel is out of reach or has changed, or its creator is no member", "schedule", id)
			b.scheduleFailed(tx, s.Advance(tx), wording.PlaceChanged)
		case s.Kind == schedules.Reminder:
			s.Failures = 0
			s.Take(tx)
			b.outbox.Alert(tx, place, s.From.Basis(), now.ID, wording.Paragraphs(s.From.Say(wording.Reminder, wording.Text(access.Name(tx, now.ID))), wording.Text(s.Request)))
		default:
			s.Take(tx)
			b.enqueue(tx, queueOf(e.Place, ordinary), e)
		}
		return nil
	})
}

// scheduleOf returns the schedule that has queued an entry, unless that has ended since.
func scheduleOf(tx *storage.Tx, e entry) (schedules.Schedule, bool) {
	goesOnWatching := e.Approved != nil && e.Approved.Watch != nil
	if id, _, _ := strings.Cut(e.Event.ID, " "); e.Scheduled || goesOnWatching {
		return schedules.Get(tx, id)
	}
	return schedules.Schedule{}, false
}

// describeSchedule returns the footer of a scheduled answer, and what a watch has seen so far.
func describeSchedule(tx *storage.Tx, from origin.Origin, e entry) (remark string, watch *schedules.Watch) {
	s, goesOn := scheduleOf(tx, e)
	if s.Kind == schedules.Watching {
		watch = &s.Watch
	}
	if !goesOn {
		return from.Say(wording.ScheduledOnce, access.Name(tx, from.Actor.ID)), watch
	}
	return from.Say(wording.ScheduledFor, access.Name(tx, from.Actor.ID), s.ID), watch
}

// scheduleRan takes the end of any turn.
func (b *Bot) scheduleRan(tx *storage.Tx, e entry, run runs.Run) {
	s, goesOn := scheduleOf(tx, e)
	if !goesOn {
		return
	}
	if failure := s.Failure(run); failure != "" {
		b.scheduleFailed(tx, s, failure)
	} else {
		s.Worked(tx, run)
	}
}

// scheduleFailed tells the owner if that has paused the schedule.
func (b *Bot) scheduleFailed(tx *storage.Tx, s schedules.Schedule, why string) {
	owner, reachable := origin.Direct(s.From.Actor.ID)
	if s.Failed(tx) && reachable {
		text := s.From.Say(wording.SchedulePaused, s.ID, wording.Text(s.From.Word(why)), s.ID, s.ID)
		b.outbox.Tell(tx, owner, origin.Outcome(s.From.Actor.Scope, s.From.Actor.ID, s.From.Language), wording.Paragraphs(text, wording.Quote(wording.Text(wording.Clip(s.Request, 200)))))
	}
}
