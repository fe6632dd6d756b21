package storage

import (
	"iter"

	bolt "go.etcd.io/bbolt"
)

// Blobs names a set of large byte strings. Each has a bucket to itself,
// because bbolt rewrites all values that share a page when one of them changes.
type Blobs string

var blobKey = []byte("blob")

// Get returns the blob at key without copying it, or nil. The bytes are
// read-only and die with the transaction.
func (b Blobs) Get(tx *Tx, key string) []byte {
	if all := tx.reading(string(b)); all != nil {
		if own := all.Bucket([]byte(key)); own != nil {
			return own.Get(blobKey)
		}
	}
	return nil
}

// Scan yields the blobs whose keys start with prefix, in key order, as Get returns them.
func (b Blobs) Scan(tx *Tx, prefix string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for key := range Table[struct{}](b).Keys(tx, prefix) {
			if !yield(key, b.Get(tx, key)) {
				return
			}
		}
	}
}

// Put stores data, which must stay unchanged until the transaction ends.
func (b Blobs) Put(tx *Tx, key string, data []byte) {
	if data == nil {
		data = []byte{}
	}
	b.set(tx, key, data)
}

// Delete removes the blob at key, if there is one.
func (b Blobs) Delete(tx *Tx, key string) { b.set(tx, key, nil) }

func (b Blobs) set(tx *Tx, key string, data []byte) {
	earlier := b.Get(tx, key)
	if earlier == nil && data == nil {
		return
	}
	tx.write(string(b), func(all *bolt.Bucket) error {
		store := func(data []byte) error {
			if data == nil {
				return all.DeleteBucket([]byte(key))
			}
			own, err := all.CreateBucketIfNotExists([]byte(key))
			if err != nil {
				return err
			}
			return own.Put(blobKey, data)
		}
		err := store(data)
		if err == nil {
			tx.undo = append(tx.undo, func() error { return store(earlier) })
		}
		return err
	})
}
