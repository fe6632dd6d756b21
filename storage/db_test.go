package storage_test

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"azubi/storage"
)

const numbers storage.Table[int] = "numbers"

func open(t *testing.T, path string, migrations ...storage.Migration) *storage.DB {
	db, err := storage.Open(path, storage.Options{Migrations: migrations})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func put(t *testing.T, db *storage.DB, records map[string]int) {
	require.NoError(t, db.Update(func(tx *storage.Tx) error {
		for key, number := range records {
			numbers.Put(tx, key, number)
		}
		return nil
	}))
}

func scan(t *testing.T, db *storage.DB) map[string]int {
	records, err := storage.Read(db, func(tx *storage.Tx) map[string]int { return maps.Collect(numbers.Scan(tx, "")) })
	require.NoError(t, err)
	return records
}

func TestAScanKeepsToItsPrefixWhileTheTableIsWritten(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "db"))
	records := map[string]int{storage.Key("ab", "x"): -1}
	for i := range 500 {
		records[storage.Key("a", storage.Ordinal(i))] = i
	}
	put(t, db, records)
	require.NoError(t, db.Update(func(tx *storage.Tx) error {
		next := 0
		for key, number := range numbers.Scan(tx, storage.Key("a")) {
			require.Equal(t, next, number)
			numbers.Delete(tx, key)
			next++
		}
		return nil
	}))
	require.Equal(t, map[string]int{storage.Key("ab", "x"): -1}, scan(t, db))
}

func TestAFaultRollsBackEvenIfItIsIgnored(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "db"))
	put(t, db, map[string]int{"one": 1})
	changed := numbers.Watch(db)
	err := db.Update(func(tx *storage.Tx) error {
		storage.Table[string](numbers).Get(tx, "one")
		numbers.Put(tx, "two", 2)
		return nil
	})
	require.ErrorContains(t, err, "table numbers")
	require.Equal(t, map[string]int{"one": 1}, scan(t, db))
	require.Empty(t, changed)

	put(t, db, map[string]int{"two": 2})
	require.Len(t, changed, 1)
}

func TestASecondOpenFailsAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	open(t, path)
	_, err := storage.Open(path, storage.Options{})
	require.ErrorIs(t, err, storage.ErrLocked)
}

func TestMigrationsRunOnceInOrderAfterABackup(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	step := func(digit int, outcome error) storage.Migration {
		return func(tx *storage.Tx) error {
			n, _ := numbers.Get(tx, "n")
			numbers.Put(tx, "n", 10*n+digit)
			return outcome
		}
	}
	first := open(t, path)
	put(t, first, map[string]int{"n": 1})
	require.NoError(t, first.Close())

	_, err := storage.Open(path, storage.Options{Migrations: []storage.Migration{step(2, nil), step(9, errors.New("broken"))}})
	require.ErrorContains(t, err, "format version 3: broken")
	migrated := open(t, path, step(2, nil), step(3, nil))
	require.Equal(t, map[string]int{"n": 123}, scan(t, migrated))
	require.Equal(t, map[string]int{"n": 1}, scan(t, open(t, path+".v1.bak")))
	require.NoError(t, migrated.Close())

	before, err := os.ReadFile(path)
	require.NoError(t, err)
	_, err = storage.Open(path, storage.Options{})
	require.ErrorContains(t, err, "install a newer Azubi")
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, before, after)
}

func TestANewFileNeedsNoMigration(t *testing.T) {
	open(t, filepath.Join(t.TempDir(), "db"), func(*storage.Tx) error { return errors.New("must not run") })
}

func TestWritersThatShareACommitFailAlone(t *testing.T) {
	db, err := storage.Open(filepath.Join(t.TempDir(), "db"), storage.Options{})
	require.NoError(t, err)
	defer func() { require.NoError(t, errors.Join(db.Check(), db.Close())) }()
	const counts, files = storage.Table[int]("counts"), storage.Blobs("files")
	var writers sync.WaitGroup
	var hooks atomic.Int32
	commits := map[int]bool{}
	for i := range 90 {
		writers.Go(func() {
			defer func() { _ = recover() }()
			_ = db.Update(func(tx *storage.Tx) error {
				for len(commits) == 0 && db.Queueing() < 89 { // the first writer waits until all others queue
					runtime.Gosched()
				}
				commits[tx.Commit()] = true
				n, _ := counts.Get(tx, "n")
				counts.Put(tx, "n", n+1)
				files.Delete(tx, strconv.Itoa(n))
				files.Put(tx, strconv.FormatUint(counts.NextID(tx), 10), []byte("kept"))
				tx.OnCommit(func() { hooks.Add(1) })
				switch i % 3 {
				case 1:
					panic("scripted")
				case 2:
					return errors.New("scripted")
				}
				return nil
			})
		})
	}
	writers.Wait()
	require.LessOrEqual(t, len(commits), 3, "90 writers need three commits of up to 32")
	require.EqualValues(t, 30, hooks.Load())
	require.NoError(t, db.View(func(tx *storage.Tx) error {
		n, _ := counts.Get(tx, "n")
		require.Equal(t, []any{30, uint64(30), "kept", ""}, []any{n, counts.LastID(tx), string(files.Get(tx, "30")), string(files.Get(tx, "31"))})
		return nil
	}))
}

func TestACheckFindsNoDamageInAFileThatIsBeingWritten(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "db"))
	var writers sync.WaitGroup
	var stop atomic.Bool
	defer writers.Wait()
	defer stop.Store(true)
	var writes atomic.Int32
	for range 2 {
		writers.Go(func() {
			for !stop.Load() {
				number := int(writes.Add(1))
				assert.NoError(t, db.Update(func(tx *storage.Tx) error {
					numbers.Put(tx, storage.Ordinal(number), number)
					return nil
				}))
			}
		})
	}
	for writes.Load() < 100 {
		require.NoError(t, db.Check())
	}
}

func TestASweepVisitsEachReadableRecordOnceWhileItDeletes(t *testing.T) {
	db, records := open(t, filepath.Join(t.TempDir(), "db")), map[string]int{}
	for i := range 600 {
		records[strconv.Itoa(i)] = i
	}
	put(t, db, records)
	require.NoError(t, db.Update(func(tx *storage.Tx) error {
		storage.Table[string](numbers).Put(tx, "3 and a half", "no number")
		return nil
	}))
	visited, visits := map[string]int{}, 0
	require.NoError(t, numbers.Sweep(t.Context(), db, func(tx *storage.Tx, key string, number int) {
		visited[key], visits = number, visits+1
		numbers.Delete(tx, key)
	}))
	require.Equal(t, records, visited)
	require.Equal(t, len(records), visits)
}

func TestAnUpdateAheadLandsEvenIfNobodyWaitsForIt(t *testing.T) {
	db, committed := open(t, filepath.Join(t.TempDir(), "db")), make(chan struct{})
	db.UpdateAhead(func(tx *storage.Tx) error {
		numbers.Put(tx, "kept", 1)
		tx.OnCommit(func() { close(committed) })
		return nil
	})
	<-committed
	refusal := errors.New("refused")
	stored := db.UpdateAhead(func(tx *storage.Tx) error {
		numbers.Put(tx, "refused", 2)
		return refusal
	})
	require.ErrorIs(t, stored(), refusal)
	require.Equal(t, map[string]int{"kept": 1}, scan(t, db))
}

func TestABulkWriteGivesWayOnlyAfterWritersHaveMet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, filepath.Join(t.TempDir(), "db"))
		pauses := func() bool {
			start := time.Now()
			db.GiveWay()
			return time.Since(start) > 0
		}
		put(t, db, map[string]int{"alone": 1})
		require.False(t, pauses())

		var other sync.WaitGroup
		require.NoError(t, db.Update(func(*storage.Tx) error {
			other.Go(func() { put(t, db, map[string]int{"other": 2}) })
			for db.Queueing() == 0 {
				runtime.Gosched()
			}
			return nil
		}))
		other.Wait()
		require.True(t, pauses())
		require.False(t, pauses())
	})
}

func TestReleasedPagesStillReadTheSame(t *testing.T) {
	const blobs storage.Blobs = "blobs"
	db, err := storage.Open(filepath.Join(t.TempDir(), "db"), storage.Options{})
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	large := bytes.Repeat([]byte("page"), 50_000)
	require.NoError(t, db.Update(func(tx *storage.Tx) error {
		blobs.Put(tx, "a/large", large)
		blobs.Put(tx, "a/small", []byte("small"))
		blobs.Put(tx, "b/other", nil)
		return nil
	}))
	require.NoError(t, db.View(func(tx *storage.Tx) error {
		found, onHeap := maps.Collect(blobs.Scan(tx, "a/")), bytes.Clone(large)
		tx.Retain(found["a/large"][9000:20_000])
		tx.Retain(onHeap)
		tx.Retain(onHeap[len(onHeap)-1:])
		tx.ReleasePages()
		require.Equal(t, map[string][]byte{"a/large": large, "a/small": []byte("small")}, found)
		require.Equal(t, large, onHeap)
		return nil
	}))
}
