package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"azubi/storage"
)

const (
	maxAttempts = 8
	firstRetry  = time.Minute
	// longestNap bounds how late a job is after the machine slept or its clock was set.
	longestNap = time.Minute
)

// Handler does the job with the given key.
type Handler func(ctx context.Context, key string) error

// Postponed is a handler's error when no job of its kind can be done yet. It
// doesn't count as an attempt.
type Postponed struct{ Until time.Time }

func (p Postponed) Error() string { return "postponed until " + p.Until.Format(time.RFC3339) }

// Runner runs jobs: one at a time per kind, and the kinds side by side. Jobs of
// a kind without a handler stay stored. Set it up before calling Run.
type Runner struct {
	db        *storage.DB
	log       *slog.Logger
	workers   map[string]*worker
	schedules map[string]Schedule
}

type worker struct {
	turn   *semaphore.Weighted
	handle Handler
	// resting is the end of the last postponement, in Unix milliseconds.
	resting atomic.Int64
}

// NewRunner returns a Runner without handlers.
func NewRunner(db *storage.DB, log *slog.Logger) *Runner {
	return &Runner{db: db, log: log, workers: map[string]*worker{}, schedules: map[string]Schedule{}}
}

// Handle sets the handler for a kind of job.
func (r *Runner) Handle(kind string, handle Handler) {
	r.workers[kind] = &worker{turn: semaphore.NewWeighted(1), handle: handle}
}

// Repeat queues the kind's job, with an empty key, on a schedule.
func (r *Runner) Repeat(kind string, schedule Schedule) { r.schedules[kind] = schedule }

// Run works on the jobs queued after a mark, until ctx ends or the database fails.
func (r *Runner) Run(ctx context.Context, after Mark) error {
	group, ctx := errgroup.WithContext(ctx)
	for kind := range r.workers {
		queued := agenda.Watch(r.db)
		group.Go(func() error {
			return r.loop(ctx, queued, func() (time.Time, error) { return r.work(ctx, kind, after) })
		})
	}
	for kind, schedule := range r.schedules {
		var due time.Time
		group.Go(func() error {
			return r.loop(ctx, nil, func() (time.Time, error) {
				if due.After(r.db.Now()) {
					return due, nil
				}
				err := r.db.Update(func(tx *storage.Tx) error {
					due = schedule.advance(tx, kind)
					return nil
				})
				return due, err
			})
		})
	}
	return group.Wait()
}

// Drain returns once no job that was queued after the mark is running or due.
// With kinds, it leaves all others alone. It may be called beside Run.
func (r *Runner) Drain(ctx context.Context, after Mark, kinds ...string) error {
	if len(kinds) == 0 {
		kinds = slices.Sorted(maps.Keys(r.workers))
	}
	for {
		before, err := storage.Read(r.db, Present)
		if err != nil {
			return err
		}
		for _, kind := range kinds {
			if _, err := r.work(ctx, kind, after); err != nil {
				return err
			}
		}
		if now, err := storage.Read(r.db, Present); err != nil || now == before {
			return err
		}
	}
}

// loop calls step again at the time that it returns, or on a signal.
func (r *Runner) loop(ctx context.Context, signal <-chan struct{}, step func() (time.Time, error)) error {
	for {
		next, err := step()
		if err != nil {
			return err
		}
		nap := longestNap
		if !next.IsZero() {
			nap = min(nap, next.Sub(r.db.Now()))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-signal:
		case <-time.After(nap):
		}
	}
}

// work does the kind's due jobs and returns when the next is due, if there is one.
func (r *Runner) work(ctx context.Context, kind string, after Mark) (time.Time, error) {
	for ctx.Err() == nil {
		if until := time.UnixMilli(r.workers[kind].resting.Load()); until.After(r.db.Now()) {
			return until, nil
		}
		job, err := storage.Read(r.db, func(tx *storage.Tx) Job {
			job, _ := earliest(tx, kind, after)
			return job
		})
		if err != nil || job.Kind == "" || job.Due.After(r.db.Now()) {
			return job.Due, err
		}
		if err := r.do(ctx, job); err != nil {
			return time.Time{}, err
		}
	}
	return time.Time{}, nil
}

// do runs a job, unless another caller has done so meanwhile.
func (r *Runner) do(ctx context.Context, job Job) error {
	w := r.workers[job.Kind]
	if w.turn.Acquire(ctx, 1) != nil {
		return nil
	}
	defer w.turn.Release(1)
	waiting, err := storage.Read(r.db, func(tx *storage.Tx) bool {
		serial, _ := agenda.Get(tx, job.agendaKey())
		return serial == job.Serial
	})
	if err != nil || !waiting {
		return err
	}
	failure := w.attempt(ctx, job)
	if failure != nil && ctx.Err() != nil {
		return nil // interrupted, so it stays due
	}
	if postponed, ok := errors.AsType[Postponed](failure); ok {
		w.resting.Store(postponed.Until.UnixMilli())
		return nil
	}
	return r.db.Update(func(tx *storage.Tx) error {
		r.settle(tx, job, failure)
		return nil
	})
}

func (w *worker) attempt(ctx context.Context, job Job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return w.handle(ctx, job.Key)
}

func (r *Runner) settle(tx *storage.Tx, job Job, failure error) {
	if latest, _ := stored.Get(tx, job.storedKey()); latest.Serial != job.Serial {
		return
	}
	if failure == nil {
		remove(tx, job)
		tx.OnCommit(func() { r.log.Debug("job done", "kind", job.Kind, "key", job.Key) })
		return
	}
	job.Due = tx.Now().Add(firstRetry << job.Attempts)
	job.Attempts++
	job.Failure = failure.Error()
	job.Parked = job.Attempts >= maxAttempts
	r.log.Warn("job failed", "kind", job.Kind, "key", job.Key, "attempts", job.Attempts, "parked", job.Parked, "error", failure)
	put(tx, job)
}
