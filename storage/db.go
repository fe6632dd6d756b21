// Package storage keeps Azubi's records in one bbolt file. It knows no domain
// type: each package declares its own tables, and one transaction can span them.
package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
)

// ErrLocked means that another process has the file open.
var ErrLocked = errors.New("another process has the database open")

// Options say how a database is opened.
type Options struct {
	// Now is the clock behind every stored time. The default is [time.Now].
	Now func() time.Time
	// Migrations lead from format version 1 to the current one, oldest first.
	Migrations []Migration
}

// DB is an open database. It is safe for concurrent use.
type DB struct {
	path string
	now  func() time.Time

	// swapping is held by Compact while it replaces the file, and shared by readers.
	swapping sync.RWMutex
	bolt     *bolt.DB

	writer    sync.Mutex
	queueing  atomic.Int32 // how many wait for the writer's lock
	contended atomic.Bool  // whether one has had to, since GiveWay last looked
	batch     *batch
	dropped   error // why a deferred write was last given up
	fault     atomic.Pointer[error]

	mu       sync.Mutex
	watchers map[string][]chan struct{} // by table
	deferred []func(*Tx)
}

// Open opens or creates the file at path and migrates it to the current
// format. It returns [ErrLocked] without waiting for the other process.
func Open(path string, opts Options) (*DB, error) {
	if err := inspect(path, smallFile, len(opts.Migrations)+1); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	file, err := openToWrite(path)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	// With the file locked, these can only be left over from a process that was killed.
	_, _ = os.Remove(path+compacting), os.Remove(path+probing)
	db := &DB{bolt: file, path: path, now: opts.Now, watchers: map[string][]chan struct{}{}}
	if db.now == nil {
		db.now = time.Now
	}
	if err := db.migrate(opts.Migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), file.Close())
	}
	return db, nil
}

// After more than bulk bytes were written, as by an import, Close drops the file from the page cache.
const bulk = 8 << 20

// Close waits for open transactions and releases the file.
func (db *DB) Close() error {
	flushed := db.flushDeferred()
	stats := db.bolt.Stats()
	err := errors.Join(flushed, db.bolt.Close())
	if stats.TxStats.GetPageAlloc() > bulk {
		evict(db.path)
	}
	return err
}

// Now reads the injected clock.
func (db *DB) Now() time.Time { return db.now() }

// View runs fn on a snapshot.
func (db *DB) View(fn func(*Tx) error) error {
	return db.snapshot(func(inner *bolt.Tx) error {
		tx := &Tx{db: db, bolt: inner, now: db.now()}
		err := fn(tx)
		return cmp.Or(tx.fault, err)
	})
}

func (db *DB) snapshot(fn func(*bolt.Tx) error) (err error) {
	defer catchDamage(&err)
	db.swapping.RLock()
	defer db.swapping.RUnlock()
	return db.bolt.View(fn)
}

// Read returns what fn finds in a snapshot.
func Read[T any](db *DB, fn func(*Tx) T) (T, error) {
	var found T
	err := db.View(func(tx *Tx) error {
		found = fn(tx)
		return nil
	})
	return found, err
}

func (db *DB) watch(table string) <-chan struct{} {
	db.mu.Lock()
	defer db.mu.Unlock()
	changed := make(chan struct{}, 1)
	db.watchers[table] = append(db.watchers[table], changed)
	return changed
}

func (db *DB) notify(table string) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, changed := range db.watchers[table] {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}
