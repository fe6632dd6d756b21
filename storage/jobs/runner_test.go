package jobs

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/storage"
)

// A bench is a runner with a clock that the test sets.
type bench struct {
	*Runner
	t   *testing.T
	now time.Time
	ran []string
}

func newBench(t *testing.T, outcome func(key string) error) *bench {
	b := &bench{t: t, now: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)}
	db, err := storage.Open(filepath.Join(t.TempDir(), "db"), storage.Options{Now: func() time.Time { return b.now }})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	b.Runner = NewRunner(db, slog.New(slog.DiscardHandler))
	b.Handle("work", func(_ context.Context, key string) error {
		b.ran = append(b.ran, key)
		return outcome(key)
	})
	return b
}

func succeed(string) error { return nil }

func (b *bench) update(write func(*storage.Tx)) {
	require.NoError(b.t, b.db.Update(func(tx *storage.Tx) error { write(tx); return nil }))
}

func (b *bench) enqueue(keys ...string) {
	for _, key := range keys {
		b.update(func(tx *storage.Tx) { Enqueue(tx, "work", key) })
	}
}

// after moves the clock on, and returns the keys of the jobs that then run.
func (b *bench) after(wait time.Duration) []string {
	b.now, b.ran = b.now.Add(wait), nil
	require.NoError(b.t, b.Drain(b.t.Context(), Beginning))
	return b.ran
}

func TestAKeyIsQueuedOnceAndRunsWhenDue(t *testing.T) {
	b := newBench(t, succeed)
	b.enqueue("a", "b", "a")
	b.update(func(tx *storage.Tx) { EnqueueAt(tx, "work", "later", b.now.Add(time.Hour)) })
	require.Equal(t, []string{"a", "b"}, b.after(0))
	require.Equal(t, []string{"later"}, b.after(time.Hour))
	require.Empty(t, b.after(time.Hour))
}

func TestAJobQueuedAnewWhileItRunsRunsAgain(t *testing.T) {
	var b *bench
	b = newBench(t, func(key string) error {
		if len(b.ran) == 1 {
			b.enqueue(key)
		}
		return nil
	})
	b.enqueue("a")
	require.Equal(t, []string{"a", "a"}, b.after(0))
}

func TestAFailingJobIsRetriedThenParkedAndBlocksNothing(t *testing.T) {
	b := newBench(t, func(key string) error {
		if key == "bad" {
			panic("oops")
		}
		return nil
	})
	b.enqueue("bad", "good")
	require.Equal(t, []string{"bad", "good"}, b.after(0))
	require.Empty(t, b.after(firstRetry/2))
	for range maxAttempts - 1 {
		require.Equal(t, []string{"bad"}, b.after(24*time.Hour))
	}
	require.Empty(t, b.after(24*time.Hour))
	b.enqueue("bad")
	require.Equal(t, []string{"bad"}, b.after(0))
}

func TestAPostponementRestsTheKindAndIsNoAttempt(t *testing.T) {
	var b *bench
	b = newBench(t, func(string) error { return errors.Join(Postponed{Until: b.now.Add(time.Hour)}) })
	b.enqueue("a", "b")
	for range 2 * maxAttempts {
		require.Equal(t, []string{"a"}, b.after(time.Hour))
	}
}

func TestAMarkLeavesEarlierJobsStored(t *testing.T) {
	b := newBench(t, succeed)
	b.enqueue("old")
	mark, err := storage.Read(b.db, Present)
	require.NoError(t, err)
	b.enqueue("new")
	require.NoError(t, b.Drain(t.Context(), mark))
	require.Equal(t, []string{"new"}, b.ran)
	require.Equal(t, []string{"old"}, b.after(0))
}

func TestMissedNightsAreCaughtUpOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, succeed)
		nightly, err := ParseSchedule("30 3 * * *", time.UTC)
		require.NoError(t, err)
		b.Repeat("work", nightly)
		runs := func(downtime time.Duration) int {
			b.now, b.ran = b.now.Add(downtime), nil
			ctx, stop := context.WithCancel(t.Context())
			ended := make(chan error)
			go func() { ended <- b.Run(ctx, Beginning) }()
			synctest.Wait()
			stop()
			require.NoError(t, <-ended)
			return len(b.ran)
		}
		require.Equal(t, []int{0, 0, 1, 0}, []int{runs(0), runs(time.Hour), runs(72 * time.Hour), runs(time.Hour)})
	})
}

func TestAClockChangeNeitherDoublesNorSkipsANight(t *testing.T) {
	for _, name := range []string{"America/New_York", "Europe/Berlin"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		for _, spec := range []string{"30 1 * * *", "30 2 * * *"} {
			schedule, err := ParseSchedule(spec, zone)
			require.NoError(t, err)
			at := time.Date(2030, 1, 1, 0, 0, 0, 0, zone)
			for day := 1; day <= 365; day++ {
				at = schedule.Next(at)
				require.Equal(t, day, at.In(zone).YearDay(), "%s in %s", spec, name)
			}
		}
	}
}
