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

// Analyzed is a text that is ready for the index. That takes most of the time of a write, and needs no transaction.
type Analyzed struct {
	Text    Text
	segment segment
}

// Analyze prepares a text for [Partition.Add] or [Partition.Replace].
func Analyze(text Text) *Analyzed { return &Analyzed{text, newSegment(text)} }

// AnalyzeAll prepares texts for [Partition.Add], which gives them ids in a row.
func AnalyzeAll(texts []Text) *Analyzed {
	var parts []part
	for _, text := range texts {
		parts = append(parts, part{Documents: 1, segment: newSegment(text)})
	}
	for len(parts) > 1 {
		var merged []part
		for few := range slices.Chunk(parts, mergeWidth) {
			joined := merge(few)
			merged = append(merged, part{Documents: joined.documentCount(), segment: joined})
		}
		parts = merged
	}
	return &Analyzed{segment: parts[0].segment}
}

// Put adds a document, in place of any with that id. An empty text only removes.
func (p Partition) Put(tx *storage.Tx, id uint64, text Text) { p.Replace(tx, id, Analyze(text)) }

// Replace is Put for a text that is analyzed already.
func (p Partition) Replace(tx *storage.Tx, id uint64, doc *Analyzed) {
	parts, removed := without(tx, p.load(tx), id, id+1)
	if doc.Text != (Text{}) {
		parts = append(parts, store(tx, doc.segment.withID(id)))
	} else if !removed {
		return
	}
	manifests.Put(tx, string(p), compact(tx, parts))
}

// Add is Replace for an id that is new, and doesn't have to look for it.
func (p Partition) Add(tx *storage.Tx, id uint64, doc *Analyzed) {
	manifests.Put(tx, string(p), compact(tx, append(p.load(tx), store(tx, doc.segment.withID(id)))))
}

// Remove takes a document out, if it is there.
func (p Partition) Remove(tx *storage.Tx, id uint64) { p.Put(tx, id, Text{}) }

// RemoveRange takes out the documents with an id from first on and below end.
func (p Partition) RemoveRange(tx *storage.Tx, first, end uint64) {
	if parts, removed := without(tx, p.load(tx), first, end); removed {
		manifests.Put(tx, string(p), compact(tx, parts))
	}
}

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

func without(tx *storage.Tx, parts []part, first, end uint64) (rest []part, removed bool) {
	for _, p := range parts {
		var dying []int
		for position := range p.living() {
			if id := p.segment.id(position); first <= id && id < end {
				dying = append(dying, position)
			}
		}
		if len(dying) > 0 {
			p.Dead, removed = append(p.Dead, dying...), true
			slices.Sort(p.Dead)
		}
		switch dead := len(p.Dead); {
		case dead == p.Documents:
			segments.Delete(tx, p.Key)
		case 2*dead > p.Documents:
			rest = append(rest, exchange(tx, []part{p}, merge([]part{p})))
		default:
			rest = append(rest, p)
		}
	}
	return rest, removed
}

// sizeClasses yields the sizes that each class of segments lies above and at most has, the smallest first.
func sizeClasses(yield func(low, high int) bool) {
	low, high := 0, smallSegment
	for low < fullSegment && yield(low, high) {
		low, high = high, min(high*mergeWidth, fullSegment)
	}
}

func ofClass(parts []part, low, high int) (class, others []part) {
	for _, part := range parts {
		if size := len(part.segment); low < size && size <= high {
			class = append(class, part)
		} else {
			others = append(others, part)
		}
	}
	return class, others
}

func compact(tx *storage.Tx, parts []part) []part {
	for low, high := range sizeClasses {
		if class, others := ofClass(parts, low, high); len(class) >= mergeWidth {
			parts = slices.Concat(others, []part{exchange(tx, class, merge(class))})
		}
	}
	return parts
}

// MergeAhead merges each class of large segments that the next write could fill,
// and does the work outside the write lock. Call it between the commits of a bulk write.
func (p Partition) MergeAhead(db *storage.DB) error {
	for low, high := range sizeClasses {
		if high == smallSegment {
			continue
		}
		var class []part
		merged, err := storage.Read(db, func(tx *storage.Tx) segment {
			if class, _ = ofClass(p.load(tx), low, high); len(class) < mergeWidth-1 {
				return nil
			}
			return merge(class)
		})
		if err == nil && merged != nil {
			err = db.Update(func(tx *storage.Tx) error { p.adopt(tx, class, merged); return nil })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// adopt puts a merged segment in the place of its sources, unless one of those has changed since.
func (p Partition) adopt(tx *storage.Tx, sources []part, merged segment) {
	parts := p.load(tx)
	others := slices.DeleteFunc(slices.Clone(parts), func(now part) bool {
		return slices.ContainsFunc(sources, func(then part) bool { return now.Key == then.Key && slices.Equal(now.Dead, then.Dead) })
	})
	if len(others)+len(sources) == len(parts) {
		manifests.Put(tx, string(p), append(others, exchange(tx, sources, merged)))
	}
}

func exchange(tx *storage.Tx, sources []part, merged segment) part {
	for _, part := range sources {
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
