package bot

import (
	"strings"

	"azubi/adapters"
	"azubi/bot/internal/chat"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Status is what waits, and what has been set aside.
type Status struct {
	// Waiting counts the events, the replies and the due jobs.
	Waiting map[string]int
	Parked  []Parked
	// Online says whether each platform that isn't local is connected.
	Online map[string]bool
}

// Parked is an event, reply or job that kept failing.
type Parked struct {
	Kind    string `json:"kind"`
	ID      string `json:"id"`
	Failure string `json:"failure"`
}

// Status reads the queues.
func (b *Bot) Status() (Status, error) { return storage.Read(b.db, b.status) }

func (b *Bot) status(tx *storage.Tx) Status {
	status := Status{Waiting: map[string]int{"events": 0, "replies": chat.WaitingReplies(tx), "jobs": 0}, Online: map[string]bool{}}
	for range inbox.Keys(tx, "") {
		status.Waiting["events"]++
	}
	for _, e := range parked.Readable(tx, "") {
		status.Parked = append(status.Parked, Parked{"event", e.Event.ID, "the log has the cause"})
	}
	for id, failure := range chat.ParkedReplies(tx) {
		status.Parked = append(status.Parked, Parked{"reply", id, failure})
	}
	for job := range jobs.All(tx) {
		if job.Parked {
			status.Parked = append(status.Parked, Parked{"job", strings.TrimSpace(job.Kind + " " + job.Key), job.Failure})
		} else if !job.Due.After(tx.Now()) {
			status.Waiting["jobs"]++
		}
	}
	for name, platform := range b.platforms {
		if checker, ok := platform.Adapter.(adapters.Checker); ok {
			status.Online[name] = checker.Connected()
		}
	}
	return status
}

// Unpark drops all that is parked or, with retry, queues it again.
func (b *Bot) Unpark(retry bool) error {
	return b.db.Update(func(tx *storage.Tx) error {
		if !retry {
			parked.Clear(tx, "")
		}
		for key, e := range parked.Readable(tx, "") {
			// A turn that had begun may have called a tool, so it goes on from its record.
			if e.Unreadable == "" {
				parked.Delete(tx, key)
				b.requeue(tx, e)
			}
		}
		b.outbox.Unpark(tx, retry)
		for job := range jobs.All(tx) {
			if job.Parked && retry {
				jobs.Enqueue(tx, job.Kind, job.Key)
			} else if job.Parked {
				jobs.Cancel(tx, job.Kind, job.Key)
			}
		}
		return nil
	})
}

// requeue points the event's receipt at its new entry, where a deletion will look for it.
func (b *Bot) requeue(tx *storage.Tx, e entry) {
	key, receiptKey := b.enqueue(tx, queueOf(e.Place, ordinary), e), storage.Key(e.Place.Platform, e.Event.ID)
	if taken, ok := receipts.Get(tx, receiptKey); ok {
		taken.Entry = key
		receipts.Put(tx, receiptKey, taken)
	}
}
