package runs

import (
	"cmp"
	"time"

	"azubi/skills/access"
	"azubi/storage"
)

// Day is the tally of one scope's replies on one day. A day on which the bot was off has none.
type Day struct {
	Date    string       `json:"date"`
	Scope   access.Scope `json:"scope"`
	Replies int          `json:"replies"`
	// First is the day's first run.
	First ID `json:"first"`
}

const days storage.Table[Day] = "runs.days" // by date and scope

// Tally counts a run's reply for a day.
func Tally(tx *storage.Tx, day time.Time, run Run) {
	date := day.Format(time.DateOnly)
	key := storage.Key(date, string(run.Scope))
	earlier, _ := days.Get(tx, key)
	days.Put(tx, key, Day{Date: date, Scope: run.Scope, Replies: earlier.Replies + 1, First: min(cmp.Or(earlier.First, run.ID), run.ID)})
}

// Days returns the tallies from a day on that the audience may see, oldest first.
func Days(tx *storage.Tx, audience access.Audience, from time.Time) (all []Day) {
	for _, day := range days.ScanFrom(tx, "", from.Format(time.DateOnly)) {
		if audience.Sees(day.Scope) {
			all = append(all, day)
		}
	}
	return all
}
