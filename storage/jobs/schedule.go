package jobs

import (
	"errors"
	"time"
	_ "time/tzdata" // for machines without a zone database

	"github.com/robfig/cron/v3"

	"azubi/storage"
)

// Schedule is a cron expression in a time zone.
type Schedule struct {
	spec string
	zone *time.Location
	cron cron.Schedule
}

// ParseSchedule reads a five-field cron expression, or a word such as @daily.
func ParseSchedule(spec string, zone *time.Location) (Schedule, error) {
	parsed, err := cron.ParseStandard("CRON_TZ=UTC " + spec)
	if err != nil {
		return Schedule{}, err
	}
	if parsed.Next(time.Unix(0, 0)).IsZero() {
		return Schedule{}, errors.New("that date never comes")
	}
	return Schedule{spec: spec, zone: zone, cron: parsed}, nil
}

// Next returns the first time after the given one. It lets cron count in wall-clock time, disguised as UTC. Given the zone
// itself, cron doubles or skips a run when the clocks change.
func (s Schedule) Next(after time.Time) time.Time {
	wall := sameWallClock(after.In(s.zone), time.UTC)
	for {
		wall = s.cron.Next(wall)
		if due := sameWallClock(wall, s.zone); due.After(after) {
			return due
		}
	}
}

func sameWallClock(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

type appointment struct {
	Schedule string    `json:"schedule"`
	Due      time.Time `json:"due"`
}

const appointments storage.Table[appointment] = "jobs.appointments"

// advance queues the kind's job if its time has come, once however many times
// were missed, and returns the next time.
func (s Schedule) advance(tx *storage.Tx, kind string) time.Time {
	name := s.zone.String() + " " + s.spec
	if last, _ := appointments.Get(tx, kind); last.Schedule == name {
		if last.Due.After(tx.Now()) {
			return last.Due
		}
		Enqueue(tx, kind, "")
	}
	due := s.Next(tx.Now())
	appointments.Put(tx, kind, appointment{Schedule: name, Due: due})
	return due
}
