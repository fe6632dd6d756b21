package storage

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"
)

// Record is an entry of any table, as an export has it.
type Record struct {
	Table string   `json:"table"`
	Key   []string `json:"key"`
	// A record has a Value, and a blob has Data. Both die with the transaction.
	Value json.RawMessage `json:"value,omitempty"`
	Data  []byte          `json:"data,omitempty"`
}

// Records calls visit with every record and blob, until that fails.
func (tx *Tx) Records(visit func(Record) error) error {
	return tx.each(func(table, key string, value []byte, blob bool) error {
		if blob {
			return visit(Record{Table: table, Key: Parts(key), Data: value})
		}
		return visit(Record{Table: table, Key: Parts(key), Value: value})
	})
}

func (tx *Tx) each(visit func(table, key string, value []byte, blob bool) error) error {
	return tx.bolt.ForEach(func(table []byte, bucket *bolt.Bucket) error {
		if bucket == nil {
			return ErrDamaged
		}
		return bucket.ForEach(func(key, value []byte) error {
			if value != nil {
				return visit(string(table), string(key), value, false)
			}
			return visit(string(table), string(key), bucket.Bucket(key).Get(blobKey), true)
		})
	})
}

// Mentions reports whether a part of the record's key, or a text in its value, ends in an id.
func (r Record) Mentions(id string) bool { return r.keyedBy(id) || bytes.Contains(r.Value, ending(id)) }

func (r Record) keyedBy(id string) bool {
	return slices.ContainsFunc(r.Key, func(part string) bool { return strings.HasSuffix(part, id) })
}

// ending is how a JSON text ends that ends in id.
func ending(id string) []byte {
	encoded, _ := json.Marshal(id)
	return encoded[1:]
}

// Anonymise removes the records that are keyed by an id, and puts a stand-in for it into all others.
func (tx *Tx) Anonymise(id, standIn string) error {
	type edit struct {
		table, key string
		value      []byte
	}
	var edits []edit
	old, replacement := ending(id), ending(standIn)
	err := tx.each(func(table, key string, value []byte, blob bool) error {
		if !blob && (Record{Key: Parts(key)}).keyedBy(id) {
			edits = append(edits, edit{table, key, nil})
		} else if !blob && bytes.Contains(value, old) {
			edits = append(edits, edit{table, key, bytes.ReplaceAll(value, old, replacement)})
		}
		return nil
	})
	for _, e := range edits {
		tx.write(e.table, func(bucket *bolt.Bucket) error { return tx.set(bucket, []byte(e.key), e.value) })
	}
	return err
}
