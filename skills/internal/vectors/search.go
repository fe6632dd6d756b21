package vectors

import (
	"cmp"
	"math"
	"slices"

	"azubi/storage"
)

// Meaning is a query's vector.
type Meaning struct {
	Model  string
	Vector []float32
}

// mostCompared is how many vectors a search reads in full: once to learn what is usual, and once for the nearest.
const mostCompared = 1000

// A Search holds a query against the vectors on some shelves. A nil Search knows of no meaning.
type Search struct {
	tx      *storage.Tx
	query   []float32
	shelves []Shelf
	// cosines has the best of each id that has been compared.
	cosines map[uint64]float32
	count   int
	// usual has the cosines of a sample and of the decoys' topics. Unrelated is the mean of the latter alone.
	usual                      []float32
	mean, deviation, unrelated float64
	// smallTalk is the cosine of the nearest such decoy.
	smallTalk float32
}

// open compares a query with the decoys. It returns nil if there is no meaning, or if the store's vectors are another model's.
func (s Store) open(tx *storage.Tx, meaning *Meaning) *Search {
	if meaning == nil {
		return nil
	}
	if stored, _ := models.Get(tx, string(s)); stored != (model{meaning.Model, len(meaning.Vector)}) {
		return nil
	}
	search := &Search{tx: tx, query: unit(meaning.Vector), cosines: map[uint64]float32{}, smallTalk: -1}
	for _, decoy := range s.decoys(tx, topics) {
		search.usual = append(search.usual, decoy.cosine(search.query))
	}
	search.unrelated, _ = spread(search.usual)
	for _, decoy := range s.decoys(tx, smallTalk) {
		search.smallTalk = max(search.smallTalk, decoy.cosine(search.query))
	}
	return search
}

// Search returns nil if there is nothing to compare.
func (s Store) Search(tx *storage.Tx, meaning *Meaning, shelves ...Shelf) *Search {
	search := s.open(tx, meaning)
	if search == nil {
		return nil
	}
	all := blocksOn(tx, shelves)
	for _, b := range all {
		search.count += b.count()
	}
	if search.shelves = shelves; search.count == 0 {
		return nil
	}
	step, i := (search.count-1)/mostCompared+1, 0
	for _, b := range all {
		for ; i < b.count(); i += step {
			search.usual = append(search.usual, search.compare(b.entry(i)))
		}
		i -= b.count()
	}
	search.mean, search.deviation = spread(search.usual)
	if step > 1 {
		for _, e := range nearestBySketch(all, search.query, s.centre(tx)) {
			search.compare(e)
		}
	}
	if len(search.cosines) == 0 {
		return nil
	}
	return search
}

func blocksOn(tx *storage.Tx, shelves []Shelf) (all []block) {
	for _, shelf := range shelves {
		for _, b := range blocks.Scan(tx, shelf.prefix()) {
			all = append(all, b)
			tx.Retain(b)
		}
	}
	return all
}

func (s *Search) compare(e entry) float32 {
	cosine := e.cosine(s.query)
	if best, known := s.cosines[e.id]; e.scale > 0 && (!known || cosine > best) { // zeros count as no vector
		s.cosines[e.id] = cosine
	}
	return cosine
}

// cosine reports false for an id that has no vector yet.
func (s *Search) cosine(id uint64) (float32, bool) {
	if _, known := s.cosines[id]; !known {
		for _, shelf := range s.shelves {
			for _, e := range shelf.One(id).entries(s.tx) {
				s.compare(e)
			}
		}
	}
	cosine, known := s.cosines[id]
	return cosine, known
}

func spread(values []float32) (mean, deviation float64) {
	var sum, squares float64
	for _, value := range values {
		sum, squares = sum+float64(value), squares+float64(value)*float64(value)
	}
	mean = sum / float64(len(values))
	return mean, math.Sqrt(max(0, squares/float64(len(values))-mean*mean))
}

// nearestBySketch reads a byte for eight dimensions, and so guesses at the nearest vectors in a sixth of the time.
func nearestBySketch(all []block, query, centre []float32) (nearest []entry) {
	// gains has, for each byte of a sketch, what each of its values adds.
	gains := make([][256]float32, sketchSize(len(query)))
	for i := range query {
		gain, bit := &gains[i/8], 1<<(i%8)
		for lower := range bit {
			gain[bit|lower] = gain[lower] + query[i] - centre[i]
		}
	}
	type guess struct {
		score           float32
		block, position int32
	}
	var best []guess
	lowest := float32(math.Inf(-1))
	trim := func() {
		slices.SortFunc(best, func(a, b guess) int { return cmp.Compare(b.score, a.score) })
		best = best[:min(len(best), mostCompared)]
		lowest = best[len(best)-1].score
	}
	for number, b := range all {
		sketches := b.sketches()
		for position := range b.count() {
			score := gainOf(sketches[position*len(gains):][:len(gains)], gains)
			if score <= lowest {
				continue
			}
			if best = append(best, guess{score, int32(number), int32(position)}); len(best) == 2*mostCompared {
				trim()
			}
		}
	}
	trim()
	for _, g := range best {
		nearest = append(nearest, all[g.block].entry(int(g.position)))
	}
	return nearest
}

// gainOf adds four bytes' gains at a time, so that the additions needn't wait for each other.
func gainOf(sketch []byte, gains [][256]float32) (sum float32) {
	for ; len(sketch) >= 4 && len(gains) >= 4; sketch, gains = sketch[4:], gains[4:] {
		sum += gains[0][sketch[0]] + gains[1][sketch[1]] + (gains[2][sketch[2]] + gains[3][sketch[3]])
	}
	for i, bits := range sketch {
		sum += gains[i][bits]
	}
	return sum
}

// Closeness returns how close each of a span's texts is to the query, from about 0 for an unrelated one to 1.
func (s Span) Closeness(tx *storage.Tx, meaning *Meaning) func(text string) float64 {
	byDigest := map[uint64]float64{}
	if search := s.Shelf.Store.open(tx, meaning); search != nil {
		for _, e := range s.entries(tx) {
			byDigest[e.digest] = search.closeness(e.cosine(search.query))
		}
	}
	return func(text string) float64 { return byDigest[Text{Text: text}.digest()] }
}
