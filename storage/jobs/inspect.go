package jobs

import (
	"iter"

	"azubi/storage"
)

// All yields every stored job, parked or not.
func All(tx *storage.Tx) iter.Seq[Job] {
	return func(yield func(Job) bool) {
		for _, job := range stored.Scan(tx, "") {
			if !yield(job) {
				return
			}
		}
	}
}

// Cancel removes a job, if it is there.
func Cancel(tx *storage.Tx, kind, key string) {
	if job, ok := stored.Get(tx, storage.Key(kind, key)); ok {
		remove(tx, job)
	}
}

// SkipMissed makes each schedule go on from now, without catching up.
func SkipMissed(tx *storage.Tx) { appointments.Clear(tx, "") }
