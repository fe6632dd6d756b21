package storage

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Tx is a transaction. Table operations return no errors: the first fault is
// kept, rolls the transaction back, and is what [DB.View] or [DB.Update]
// returns. So trust what a transaction found only once it has ended with nil.
type Tx struct {
	db       *DB
	bolt     *bolt.Tx
	now      time.Time
	fault    error
	written  []string
	retained []stretch

	onCommit []func()
	// undo has a function for each write so far, which takes it back.
	undo []func() error
	// undoFault is the first error of such a function. It fails the whole batch.
	undoFault error
}

// Now is the time at which the transaction began.
func (tx *Tx) Now() time.Time { return tx.now }

// OnCommit runs fn once the transaction is on disk, and never after a rollback.
func (tx *Tx) OnCommit(fn func()) { tx.onCommit = append(tx.onCommit, fn) }

// Try runs fn, and takes back what it wrote if it fails or panics.
func (tx *Tx) Try(fn func() error) (err error) {
	writes, hooks, tables := len(tx.undo), len(tx.onCommit), len(tx.written)
	kept := false
	defer func() {
		if kept {
			return
		}
		for _, undo := range slices.Backward(tx.undo[writes:]) {
			tx.undoFault = cmp.Or(tx.undoFault, undo())
		}
		tx.undo, tx.onCommit, tx.written = tx.undo[:writes], tx.onCommit[:hooks], tx.written[:tables]
	}()
	err = fn()
	err = cmp.Or(tx.fault, err)
	kept = err == nil
	return err
}

// set stores a value in a bucket, or removes the key if that is nil.
func (tx *Tx) set(bucket *bolt.Bucket, key, value []byte) error {
	store := func(value []byte) error {
		if value == nil {
			return bucket.Delete(key)
		}
		return bucket.Put(key, value)
	}
	earlier := bucket.Get(key)
	if earlier == nil && value == nil {
		return nil
	}
	err := store(value)
	if err == nil {
		tx.undo = append(tx.undo, func() error { return store(earlier) })
	}
	return err
}

func (tx *Tx) check(table string, err error) bool {
	if err != nil && tx.fault == nil {
		tx.fault = fmt.Errorf("table %s: %w", table, err)
	}
	return err == nil
}

// reading returns nil for a table that nothing was written to yet.
func (tx *Tx) reading(table string) *bolt.Bucket { return tx.bolt.Bucket([]byte(table)) }

func (tx *Tx) write(table string, fn func(*bolt.Bucket) error) {
	bucket, err := tx.bolt.CreateBucketIfNotExists([]byte(table))
	if !tx.check(table, err) || !tx.check(table, fn(bucket)) {
		return
	}
	if !slices.Contains(tx.written, table) {
		tx.written = append(tx.written, table)
		tx.OnCommit(func() { tx.db.notify(table) })
	}
}
