// Package schedules keeps requests that are to be made again and again.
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

// Schedule is a request that its creator makes in a channel at set times.
type Schedule struct {
	ID      string        `json:"id"`
	From    origin.Origin `json:"from"`
	Cron    string        `json:"cron"`
	Zone    string        `json:"zone"`
	Request string        `json:"request"`
	Next    time.Time     `json:"next"`
}

const stored storage.Table[Schedule] = "schedules"

// Add stores a schedule. When is a cron expression, and may end in a time zone.
func Add(tx *storage.Tx, from origin.Origin, when, request string, teamZone *time.Location) (Schedule, error) {
	if err := access.Permit(from.Actor, access.Teach, access.Target{Scope: from.Actor.Scope}); err != nil {
		return Schedule{}, errors.New(wording.OnlyMembersSchedule)
	}
	s := Schedule{From: from, Zone: cmp.Or(from.Zone, teamZone.String()), Request: strings.TrimSpace(request)}
	fields := strings.Fields(when)
	if last := len(fields) - 1; last > 0 && (last == 5 || strings.HasPrefix(fields[0], "@") && fields[0] != "@every") {
		fields, s.Zone = fields[:last], fields[last]
	}
	s.Cron, s.From.Thread, s.From.Event = strings.Join(fields, " "), "", ""
	times, err := s.times()
	if err != nil {
		return Schedule{}, errors.New(wording.BadSchedule)
	}
	at := times.Next(tx.Now())
	for range 60 {
		next := times.Next(at)
		if next.Sub(at) < shortestPause {
			return Schedule{}, errors.New(wording.ScheduleTooOften)
		}
		at = next
	}
	if len(slices.DeleteFunc(All(tx), func(other Schedule) bool { return other.From.Actor.ID != from.Actor.ID })) >= mostPerPerson {
		return Schedule{}, errors.New(wording.TooManySchedules)
	}
	s.ID = "s" + strconv.FormatUint(stored.NextID(tx), 10)
	return s.Advance(tx), nil
}

func (s Schedule) times() (jobs.Schedule, error) {
	zone, err := time.LoadLocation(s.Zone)
	if err != nil {
		return jobs.Schedule{}, err
	}
	return jobs.ParseSchedule(s.Cron, zone)
}

// Advance queues the next time after now, however many were missed.
func (s Schedule) Advance(tx *storage.Tx) Schedule {
	if times, err := s.times(); err == nil {
		s.Next = times.Next(tx.Now())
		stored.Put(tx, s.ID, s)
		jobs.EnqueueAt(tx, Job, s.ID, s.Next)
	}
	return s
}

// Get returns a schedule that hasn't been cancelled.
func Get(tx *storage.Tx, id string) (Schedule, bool) { return stored.Get(tx, id) }

// All returns every schedule, the next one first.
func All(tx *storage.Tx) (all []Schedule) {
	for _, s := range stored.Scan(tx, "") {
		all = append(all, s)
	}
	slices.SortStableFunc(all, func(a, b Schedule) int { return a.Next.Compare(b.Next) })
	return all
}

// Cancel ends a schedule, if the actor is its creator or may maintain what is theirs.
func Cancel(tx *storage.Tx, actor access.Actor, s Schedule) error {
	err := access.Permit(actor, access.Maintain, access.Target{Scope: s.From.Actor.Scope, Owner: s.From.Actor.ID})
	if err == nil {
		stored.Delete(tx, s.ID)
	}
	return err
}
