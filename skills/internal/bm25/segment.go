package bm25

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"
)

// A segment is an immutable index of some documents, searched in place in the
// database's memory map. Its numbers are little-endian:
//
//	header    document count u32, term count u32
//	documents id u64, then a u32 word count per field
//	terms     hash u64, offset of its postings u32; ordered by hash
//	postings  a u32 per document and field that has the term: from the high
//	          end, 21 bits of position, 3 of field and 8 of count
type segment []byte

const (
	headerSize   = 8
	documentSize = 8 + 4*int(fieldCount)
	termSize     = 12
	postingSize  = 4
)

var le = binary.LittleEndian

func (s segment) documentCount() int { return int(le.Uint32(s)) }
func (s segment) termCount() int     { return int(le.Uint32(s[4:])) }

func (s segment) document(position int) []byte {
	return s[headerSize+position*documentSize:][:documentSize]
}

func (s segment) id(position int) uint64 { return le.Uint64(s.document(position)) }

func (s segment) length(position int, field Field) int {
	return int(le.Uint32(s[headerSize+position*documentSize+8+4*int(field):]))
}

func (s segment) termEntry(i int) []byte {
	return s[headerSize+s.documentCount()*documentSize+i*termSize:]
}

// tables is all but the postings.
func (s segment) tables() []byte { return s[:len(s)-len(s.termEntry(s.termCount()))] }

func (s segment) term(i int) term { return term(le.Uint64(s.termEntry(i))) }

func (s segment) postings(i int) postings {
	count := s.termCount()
	all, start := s.termEntry(count), le.Uint32(s.termEntry(i)[8:])
	if i+1 == count {
		return postings(all[start:])
	}
	return postings(all[start:le.Uint32(s.termEntry(i + 1)[8:])])
}

// find guesses where a term is from its value, since hashes are evenly spread.
// That touches a third of the pages that halving does.
func (s segment) find(wanted term) postings {
	low, high := 0, s.termCount()
	lowest, highest := term(0), term(math.MaxUint64)
	for low < high {
		share := float64(wanted-lowest) / (float64(highest-lowest) + 1)
		i := min(low+int(share*float64(high-low)), high-1)
		switch found := s.term(i); {
		case found < wanted:
			low, lowest = i+1, found
		case found > wanted:
			high, highest = i, found
		default:
			return s.postings(i)
		}
	}
	return nil
}

// postings list the fields that have one term, in the order of their documents.
type postings []byte

type posting uint32

func newPosting(position int, field Field, count int) posting {
	return posting(position<<11 | int(field)<<8 | min(count, math.MaxUint8))
}

func (p posting) position() int { return int(p >> 11) }
func (p posting) field() Field  { return Field(p >> 8 & 7) }
func (p posting) count() int    { return int(p & math.MaxUint8) }

func (p postings) all() iter.Seq[posting] {
	return func(yield func(posting) bool) {
		for len(p) >= postingSize && yield(posting(le.Uint32(p))) {
			p = p[postingSize:]
		}
	}
}

// A builder takes all documents, then the postings in order of term and position.
type builder struct {
	documents, terms, postings []byte
	term                       term
}

func (b *builder) post(t term, p posting) {
	if len(b.terms) == 0 || t != b.term {
		b.terms = le.AppendUint32(le.AppendUint64(b.terms, uint64(t)), uint32(len(b.postings)))
		b.term = t
	}
	b.postings = le.AppendUint32(b.postings, uint32(p))
}

func (b *builder) segment() segment {
	header := le.AppendUint32(nil, uint32(len(b.documents)/documentSize))
	header = le.AppendUint32(header, uint32(len(b.terms)/termSize))
	return slices.Concat(header, b.documents, b.terms, b.postings)
}

// mostExampleRepeats keeps any number of votes from outweighing what a document
// says of itself. Otherwise the popular ones would crowd out the rest.
const mostExampleRepeats = 3

// withID returns a copy of a new segment, whose documents have the ids from this one on.
func (s segment) withID(id uint64) segment {
	s = slices.Clone(s)
	for position := range s.documentCount() {
		le.PutUint64(s.document(position), id+uint64(position))
	}
	return s
}

// newSegment indexes one document, which has no id yet.
func newSegment(text Text) segment {
	b := builder{documents: le.AppendUint64(nil, 0)}
	type occurrence struct {
		term  term
		field Field
		count int
	}
	var all []occurrence
	for field, content := range text {
		length, repeats := 0, map[string]int{}
		for word := range words(content) {
			length++
			repeats[word]++
		}
		b.documents = le.AppendUint32(b.documents, uint32(length))
		for word, count := range repeats {
			for t := range terms(word) {
				all = append(all, occurrence{t, Field(field), count})
			}
		}
	}
	slices.SortFunc(all, func(x, y occurrence) int { return cmp.Or(cmp.Compare(x.term, y.term), int(x.field-y.field)) })
	for i, o := range all {
		if next := i + 1; next < len(all) && all[next].term == o.term && all[next].field == o.field {
			all[next].count += o.count
			continue
		}
		if o.field == Examples || o.field == Counterexamples {
			o.count = min(o.count, mostExampleRepeats)
		}
		b.post(o.term, newPosting(0, o.field, o.count))
	}
	return b.segment()
}

// merge joins the living documents of several segments.
func merge(parts []part) segment {
	type source struct {
		segment
		moved []int // each document's new position, or -1
		next  int   // the first term not merged yet
	}
	var b builder
	var sources []*source
	for _, part := range parts {
		s := &source{segment: part.segment, moved: slices.Repeat([]int{-1}, part.Documents)}
		for position := range part.living() {
			s.moved[position] = len(b.documents) / documentSize
			b.documents = append(b.documents, s.document(position)...)
		}
		sources = append(sources, s)
	}
	for {
		sources = slices.DeleteFunc(sources, func(s *source) bool { return s.next == s.termCount() })
		if len(sources) == 0 {
			return b.segment()
		}
		lowest := term(math.MaxUint64)
		for _, s := range sources {
			lowest = min(lowest, s.term(s.next))
		}
		for _, s := range sources {
			if s.term(s.next) != lowest {
				continue
			}
			for p := range s.postings(s.next).all() {
				if position := s.moved[p.position()]; position >= 0 {
					b.post(lowest, newPosting(position, p.field(), p.count()))
				}
			}
			s.next++
		}
	}
}
