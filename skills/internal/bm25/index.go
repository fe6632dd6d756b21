// Package bm25 ranks documents by BM25F over an index that is kept in the
// database, so that starting up reads nothing.
//
// A write adds a small segment, and segments of like size are merged. That keeps
// the cost of a write nearly independent of the size of the index.
package bm25

import (
	"iter"
	"slices"

	"azubi/storage"
)

// Field is a part of a document with a weight of its own.
type Field int

// The fields. Their numbers are stored.
const (
	Name Field = iota
	Description
	Summary
	Body
	// Examples are requests that should find the document.
	Examples
	// Counterexamples are requests that shouldn't. They lower the score.
	Counterexamples
	fieldCount
)

// Text is a document's content, by field.
type Text [fieldCount]string

// Partition names a set of documents. A search takes its word statistics from
// the partitions that it covers, so other partitions can't show in its scores.
type Partition string

const (
	// mergeWidth is how many segments of one size class are merged into one.
	mergeWidth = 6
	// Segments of smallSegment bytes or fewer are the first size class.
	smallSegment = 64 << 10
	// Segments above fullSegment aren't merged further, which bounds the slowest write.
	fullSegment = 12 << 20
)

// A part is a segment and its entry in its partition's manifest.
type part struct {
	Key       string `json:"key"`
	Documents int    `json:"documents"`
	// Dead lists the positions of removed documents, in order.
	Dead    []int `json:"dead,omitempty"`
	segment segment
}

const (
	manifests storage.Table[[]part] = "index"
	segments  storage.Blobs         = "index.segments"
)

// Put adds a document, in place of any with that id. An empty text only removes.
func (p Partition) Put(tx *storage.Tx, id uint64, text Text) {
	parts, removed := without(tx, p.load(tx), id)
	if text != (Text{}) {
		parts = append(parts, store(tx, newSegment(id, text)))
	} else if !removed {
		return
	}
	manifests.Put(tx, string(p), compact(tx, parts))
}

// Add is Put for an id that is new, and doesn't have to look for it.
func (p Partition) Add(tx *storage.Tx, id uint64, text Text) {
	manifests.Put(tx, string(p), compact(tx, append(p.load(tx), store(tx, newSegment(id, text)))))
}

// Remove takes a document out, if it is there.
func (p Partition) Remove(tx *storage.Tx, id uint64) { p.Put(tx, id, Text{}) }

func (p Partition) load(tx *storage.Tx) []part {
	parts, _ := manifests.Get(tx, string(p))
	for i := range parts {
		parts[i].segment = segments.Get(tx, parts[i].Key)
	}
	return parts
}

// living yields the positions of the documents that weren't removed.
func (p part) living() iter.Seq[int] {
	return func(yield func(int) bool) {
		dead := p.Dead
		for position := range p.Documents {
			if len(dead) > 0 && dead[0] == position {
				dead = dead[1:]
			} else if !yield(position) {
				return
			}
		}
	}
}

func without(tx *storage.Tx, parts []part, id uint64) (rest []part, removed bool) {
	for i := range parts {
		part := &parts[i]
		for position := range part.living() {
			if part.segment.id(position) != id {
				continue
			}
			part.Dead = append(part.Dead, position)
			slices.Sort(part.Dead)
			switch dead := len(part.Dead); {
			case dead == part.Documents:
				segments.Delete(tx, part.Key)
				parts = slices.Delete(parts, i, i+1)
			case 2*dead > part.Documents:
				*part = replace(tx, parts[i:i+1])
			}
			return parts, true
		}
	}
	return parts, false
}

func compact(tx *storage.Tx, parts []part) []part {
	for low, high := 0, smallSegment; low < fullSegment; low, high = high, min(high*mergeWidth, fullSegment) {
		var class, others []part
		for _, part := range parts {
			if size := len(part.segment); low < size && size <= high {
				class = append(class, part)
			} else {
				others = append(others, part)
			}
		}
		if len(class) >= mergeWidth {
			others = append(others, replace(tx, class))
			parts = others
		}
	}
	return parts
}

func replace(tx *storage.Tx, parts []part) part {
	merged := merge(parts)
	for _, part := range parts {
		segments.Delete(tx, part.Key)
	}
	return store(tx, merged)
}

func store(tx *storage.Tx, s segment) part {
	key := storage.Ordinal(manifests.NextID(tx))
	segments.Put(tx, key, s)
	return part{Key: key, Documents: s.documentCount(), segment: s}
}

// Documents returns the ids that the partition holds, in no order.
func (p Partition) Documents(tx *storage.Tx) (ids []uint64) {
	for _, part := range p.load(tx) {
		for position := range part.living() {
			ids = append(ids, part.segment.id(position))
		}
	}
	return ids
}
