package vectors

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"
)

// A block has the vectors of neighbouring ids, and is searched in place in the
// database's memory map. Its numbers are little-endian:
//
//	header   vector count u32, dimensions u32
//	labels   id u64, digest of the text u64, scale f32; ordered by id
//	sketches a bit for each dimension: whether it lies above the centre
//	codes    a signed byte for each dimension, to be multiplied by the scale
type block []byte

const (
	idsPerBlock = 256
	headerSize  = 8
	labelSize   = 20
)

var le = binary.LittleEndian

// An entry is one text's vector. Its slices may point into a block.
type entry struct {
	id, digest   uint64
	scale        float32
	sketch, code []byte
}

// newEntry takes a vector of length one.
func newEntry(text Text, vector, centre []float32) entry {
	e := entry{id: text.ID, digest: text.digest(), sketch: make([]byte, sketchSize(len(vector))), code: make([]byte, len(vector))}
	for _, value := range vector {
		e.scale = max(e.scale, max(value, -value)/math.MaxInt8)
	}
	for i, value := range vector {
		if e.scale > 0 {
			e.code[i] = byte(int8(math.Round(float64(value / e.scale))))
		}
		if centre != nil && value > centre[i] {
			e.sketch[i/8] |= 1 << (i % 8)
		}
	}
	return e
}

func sketchSize(dimensions int) int { return (dimensions + 7) / 8 }

func (e entry) cosine(with []float32) float32 {
	var sum float32
	for i, code := range e.code[:len(with)] {
		sum += with[i] * float32(int8(code))
	}
	return sum * e.scale
}

func newBlock(entries []entry) block {
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	dimensions := len(entries[0].code)
	b := make(block, 0, headerSize+len(entries)*(labelSize+sketchSize(dimensions)+dimensions))
	b = le.AppendUint32(le.AppendUint32(b, uint32(len(entries))), uint32(dimensions))
	for _, e := range entries {
		b = le.AppendUint32(le.AppendUint64(le.AppendUint64(b, e.id), e.digest), math.Float32bits(e.scale))
	}
	for _, e := range entries {
		b = append(b, e.sketch...)
	}
	for _, e := range entries {
		b = append(b, e.code...)
	}
	return b
}

func (b block) count() int {
	if b == nil {
		return 0
	}
	return int(le.Uint32(b))
}

func (b block) dimensions() int { return int(le.Uint32(b[4:])) }
func (b block) id(i int) uint64 { return le.Uint64(b[headerSize+i*labelSize:]) }

func (b block) sketches() []byte {
	return b[headerSize+b.count()*labelSize:][:b.count()*sketchSize(b.dimensions())]
}

func (b block) entry(i int) entry {
	label, dimensions := b[headerSize+i*labelSize:], b.dimensions()
	return entry{
		id: le.Uint64(label), digest: le.Uint64(label[8:]), scale: math.Float32frombits(le.Uint32(label[16:])),
		sketch: b.sketches()[i*sketchSize(dimensions):][:sketchSize(dimensions)],
		code:   b[len(b)-(b.count()-i)*dimensions:][:dimensions],
	}
}

// between returns the entries with an id from first on and below end.
func (b block) between(first, end uint64) (entries []entry) {
	for i := sort.Search(b.count(), func(i int) bool { return b.id(i) >= first }); i < b.count() && b.id(i) < end; i++ {
		entries = append(entries, b.entry(i))
	}
	return entries
}

// unit scales a vector to length one. One without a direction becomes zeros, which are close to nothing.
func unit(vector []float32) []float32 {
	var squares float64
	for _, value := range vector {
		squares += float64(value) * float64(value)
	}
	scaled := make([]float32, len(vector))
	if length := math.Sqrt(squares); length > 0 && !math.IsInf(length, 0) {
		for i, value := range vector {
			scaled[i] = float32(float64(value) / length)
		}
	}
	return scaled
}
