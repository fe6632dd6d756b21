// Package schedules keeps what people want done later: reminders, requests and watches, once or regularly.
package schedules

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Job is queued, with a schedule's id as its key, for its next time.
const Job = "schedule"

const (
	mostPerPerson = 20
	shortestPause = 15 * time.Minute
)

// Kind is what a schedule does when it is due.
type Kind string

// The kinds.
const (
	// Request has the bot answer its text.
	Request Kind = ""
	// Reminder posts its text, and needs no model.
	Reminder Kind = "reminder"
	// Watching is a request whose answer is posted only if it has news.
	Watching Kind = "watch"
)

// Schedule is something that its creator has the bot do in a channel at set times.
type Schedule struct {
	ID   string        `json:"id"`
	Kind Kind          `json:"kind,omitempty"`
	From origin.Origin `json:"from"`
	// Cron is empty for one that runs once.
	Cron    string    `json:"cron"`
	Zone    string    `json:"zone"`
	Request string    `json:"request"`
	Next    time.Time `json:"next"`
	Watch   Watch     `json:"watch,omitzero"`
	// Failures counts those in a row.
	Failures int  `json:"failures,omitempty"`
	Paused   bool `json:"paused,omitempty"`
}

const stored storage.Table[Schedule] = "schedules"

// Plan reads a schedule from "WHEN: REQUEST", and stores nothing.
func Plan(tx *storage.Tx, from origin.Origin, kind Kind, text string, teamZone *time.Location) (Schedule, error) {
	if err := access.Permit(from.Actor, access.Teach, access.Target{Scope: from.Actor.Scope}); err != nil {
		return Schedule{}, errors.New(wording.OnlyMembersSchedule)
	}
	when, request := split(text)
	s := Schedule{Kind: kind, From: from, Request: strings.TrimSpace(request)}
	if s.Request == "" {
		return s, ErrNoRequest
	}
	if err := s.readWhen(when, tx.Now().In(from.Location(teamZone))); err != nil {
		return s, err
	}
	if s.From.Event = ""; !s.Once() {
		s.From.Thread = ""
	}
	theirs := slices.DeleteFunc(All(tx), func(other Schedule) bool { return other.From.Actor.ID != from.Actor.ID })
	switch {
	case len(theirs) >= mostPerPerson:
		return s, errors.New(wording.TooManySchedules)
	case s.Once() && kind == Watching:
		return s, errors.New(wording.WatchRepeats)
	case !s.Next.After(tx.Now()):
		return s, errors.New(wording.TimeHasPassed)
	case s.tooOften():
		return s, errors.New(wording.ScheduleTooOften)
	}
	return s, nil
}

// ErrNoRequest means that a text says when, and not what.
var ErrNoRequest = errors.New("no request")

func (s Schedule) tooOften() bool {
	times, err := s.times()
	for at, looked := s.Next, 0; err == nil && looked < 60; looked++ {
		next := times.Next(at)
		if next.Sub(at) < shortestPause {
			return true
		}
		at = next
	}
	return false
}

// Add stores a planned schedule. A watch takes its first look at once, so that it has something to compare with.
func (s Schedule) Add(tx *storage.Tx) Schedule {
	s.ID = "s" + strconv.FormatUint(stored.NextID(tx), 10)
	first := s
	if s.Kind == Watching {
		first.Next = tx.Now()
	}
	first.queue(tx)
	return s
}

// Once reports whether it has only one time.
func (s Schedule) Once() bool { return s.Cron == "" }

func (s Schedule) zone() *time.Location {
	zone, _ := time.LoadLocation(s.Zone)
	return cmp.Or(zone, time.UTC)
}

// times fails for a schedule that runs once.
func (s Schedule) times() (jobs.Schedule, error) { return jobs.ParseSchedule(s.Cron, s.zone()) }

func (s Schedule) queue(tx *storage.Tx) {
	stored.Put(tx, s.ID, s)
	jobs.EnqueueAt(tx, Job, s.ID, s.Next)
}

// Advance queues the next time after now, however many were missed. One that runs once keeps its time.
func (s Schedule) Advance(tx *storage.Tx) Schedule {
	if times, err := s.times(); err == nil {
		s.Next = times.Next(tx.Now())
	}
	s.queue(tx)
	return s
}

// Take is for a schedule whose time has come. It ends one that runs once, and advances any other.
func (s Schedule) Take(tx *storage.Tx) {
	if s.Once() {
		stored.Delete(tx, s.ID)
	} else {
		s.Advance(tx)
	}
}

// Correct brings back the schedules whose next time came from a clock that ran ahead.
func Correct(tx *storage.Tx) error {
	for _, s := range stored.Readable(tx, "") {
		if times, err := s.times(); err == nil && s.Next.After(times.Next(tx.Now())) {
			s.Advance(tx)
		}
	}
	return nil
}

// Get returns a schedule that hasn't ended.
func Get(tx *storage.Tx, id string) (Schedule, bool) { return stored.Get(tx, id) }

// All returns every schedule, the next one first.
func All(tx *storage.Tx) (all []Schedule) {
	for _, s := range stored.Readable(tx, "") {
		all = append(all, s)
	}
	slices.SortStableFunc(all, func(a, b Schedule) int { return a.Next.Compare(b.Next) })
	return all
}

func (s Schedule) permit(actor access.Actor) error {
	return access.Permit(actor, access.Maintain, access.Target{Scope: s.From.Actor.Scope, Owner: s.From.Actor.ID})
}

// Cancel ends a schedule, if the actor is its creator or may maintain what is theirs.
func (s Schedule) Cancel(tx *storage.Tx, actor access.Actor) error {
	err := s.permit(actor)
	if err == nil {
		stored.Delete(tx, s.ID)
	}
	return err
}

// CancelAll ends all of a person's schedules, and returns how many those were.
func CancelAll(tx *storage.Tx, actor access.Actor, user access.UserID) (count int) {
	for _, s := range All(tx) {
		if s.From.Actor.ID == user && s.Cancel(tx, actor) == nil {
			count++
		}
	}
	return count
}
