package bm25

import (
	"math"
	"slices"

	"azubi/storage"
)

// lengthDiscount is BM25's b: how much less a match counts in a long field.
const lengthDiscount = 0.75

// passageK1 is low, since a word that running text repeats tells little more.
const passageK1 = 1.2

var weights = [fieldCount]float32{Name: 8, Description: 5, Summary: 3, Body: 1, Examples: 0.8, Counterexamples: -1.2}

// A corpus is the documents that one search covers, each in a numbered slot.
type corpus struct {
	views []view
	ids   []uint64 // by slot
	// k1 is how slowly repeats of a term stop adding to the score. It grows with
	// the typical body, since long texts repeat words by chance.
	k1 float32
	// fullMatch is the weighted frequency at which a word that only one document has earns a little over 1.
	fullMatch float32
	// discount is what each word of a field's length counts against a match in it.
	discount [fieldCount]float32
	// unique is the rarity of a word that only one document has.
	unique float32

	frequency []float32 // by slot, for the term being matched
	seen      []bool
	matched   []int32
}

// A view maps a segment's documents to slots.
type view struct {
	segment
	slots []int32 // by position; -1 if the search doesn't cover that document
}

func openCorpus(tx *storage.Tx, query Query) *corpus {
	c := &corpus{fullMatch: weights[Name]}
	parts := load(tx, query.Partitions)
	size := 0
	for _, part := range parts {
		size += part.Documents
		tx.Retain(part.segment.tables())
	}
	c.ids = make([]uint64, 0, size)
	c.add(parts, func(id uint64) int32 {
		c.ids = append(c.ids, id)
		return int32(len(c.ids) - 1)
	})

	parts = load(tx, query.Overlays)
	slotOf := map[uint64]int32{}
	for _, part := range parts {
		for position := range part.living() {
			slotOf[part.segment.id(position)] = -1
		}
	}
	for slot := 0; slot < len(c.ids) && len(slotOf) > 0; slot++ {
		if _, overlaid := slotOf[c.ids[slot]]; overlaid {
			slotOf[c.ids[slot]] = int32(slot)
		}
	}
	c.add(parts, func(id uint64) int32 { return slotOf[id] })

	if query.Passages {
		c.weigh(Body, Body+1)
		c.k1, c.fullMatch = passageK1, weights[Body]
	} else {
		c.weigh(Name, fieldCount)
	}
	c.frequency, c.seen = make([]float32, len(c.ids)), make([]bool, len(c.ids))
	c.matched = make([]int32, 0, len(c.ids))
	return c
}

func load(tx *storage.Tx, partitions []Partition) (parts []part) {
	for _, partition := range partitions {
		parts = append(parts, partition.load(tx)...)
	}
	return parts
}

func (c *corpus) add(parts []part, slot func(id uint64) int32) {
	for _, part := range parts {
		v := view{segment: part.segment, slots: slices.Repeat([]int32{-1}, part.Documents)}
		for position := range part.living() {
			v.slots[position] = slot(v.id(position))
		}
		c.views = append(c.views, v)
	}
}

// weigh looks at the fields from first on and below end.
func (c *corpus) weigh(first, end Field) {
	var total, present [fieldCount]int
	for _, v := range c.views {
		for position, slot := range v.slots {
			if slot < 0 {
				continue
			}
			for field := first; field < end; field++ {
				length := v.length(position, field)
				total[field] += length
				present[field] += min(length, 1)
			}
		}
	}
	c.k1 = 3 + 0.3*float32(math.Sqrt(float64(total[Body])/float64(max(1, present[Body]))))
	c.unique = rarity(1, len(c.ids)+yardstick)
	for field := range fieldCount {
		c.discount[field] = lengthDiscount * float32(present[field]) / float32(max(1, total[field]))
	}
}

// match calls visit with the score that one term earns each document that has
// it. The lists are the term's postings, by view.
func (c *corpus) match(lists []postings, visit func(slot int32, score float32)) {
	frequency, seen, matched := c.frequency, c.seen, c.matched[:0]
	for i, list := range lists {
		v := &c.views[i]
		slots, documents := v.slots, v.segment
		for ; len(list) >= postingSize; list = list[postingSize:] {
			p := posting(le.Uint32(list))
			slot := slots[p.position()]
			if slot < 0 {
				continue
			}
			if !seen[slot] {
				seen[slot] = true
				matched = append(matched, slot)
			}
			field := p.field()
			length := float32(documents.length(p.position(), field))
			frequency[slot] += float32(p.count()) * weights[field] / (1 - lengthDiscount + c.discount[field]*length)
		}
	}
	// The scale gives scores one meaning in any corpus.
	scale := rarity(len(matched), len(c.ids)+smoothing) / c.unique
	scale *= 1 + c.k1/c.fullMatch
	for _, slot := range matched {
		if frequency := c.frequency[slot]; frequency > 0 {
			visit(slot, scale*frequency/(c.k1+frequency))
		}
		c.frequency[slot], c.seen[slot] = 0, false
	}
}

// A handful of documents can't tell which words are rare, so imagined ones
// without the term are counted in.
const (
	// smoothing keeps a word in two documents of three from looking common.
	smoothing = 30
	// yardstick keeps a word in one document of three from looking unique.
	yardstick = 120
)

// rarity is the inverse document frequency, raised to a power that favours rare terms.
func rarity(having, all int) float32 {
	return float32(math.Pow(math.Log(1+(float64(all-having)+0.5)/(float64(having)+0.5)), 1.3))
}
