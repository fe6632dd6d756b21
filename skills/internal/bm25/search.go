package bm25

import (
	"cmp"
	"maps"
	"slices"

	"azubi/storage"
)

// These bound the cost of a search, whatever the size of query and corpus.
const (
	mostWords = 400
	// A query with more words than this finds its documents without fragments.
	mostFragmentedWords = 64
	// The rarest terms are scored, up to this many and this much reading. A larger corpus gets a posting for every fourth document.
	mostTerms    = 160
	mostPostings = 30_000
	// Beyond so many documents, each term has a list in many segments, and a fifth as many are scored.
	hugeCorpus = 50_000
)

const (
	// contextWeight is what a word of the context counts, against one of the text.
	contextWeight  = 0.3
	everydayWeight = 0.3
	// k3 is how slowly a word's repeats in the query stop adding to its weight.
	k3 = 3
)

var readingWeights = map[reading]float32{englishStem: 0.5, germanStem: 0.5, fragment: 0.12}

// Query is a search.
type Query struct {
	Text string
	// Context is earlier text, which counts for less.
	Context    string
	Partitions []Partition
	// Overlays add fields to the documents with the same ids in Partitions.
	Overlays []Partition
	Limit    int
	// Explain fills in each hit's Words.
	Explain bool
	// Passages says that the documents are pieces of running text, with only a Body.
	Passages bool
}

// Hit is a document that matches.
type Hit struct {
	ID uint64
	// Score is on one scale for corpora of any size.
	Score float64
	// Unaided is the part of it that the text has earned without the context.
	Unaided float64
	// Words is the score by word of the query.
	Words map[string]float64
}

type queryTerm struct {
	term   term
	word   string // the first that gave this term
	count  float32
	weight float32
	// own is the part of the count, and then of the weight, that is the text's.
	own   float32
	lists []postings // by view
	// cost is how common the term is, for its weight.
	cost float32
}

type score struct{ all, own float32 }

// Search returns the best matches, best first; of equal ones, the lower id.
func Search(tx *storage.Tx, query Query) []Hit {
	c := openCorpus(tx, query)
	if len(c.ids) == 0 {
		return nil
	}
	terms := rarest(c, queryTerms(query))
	scores := make([]score, len(c.ids))
	for _, t := range terms {
		c.match(t.lists, func(slot int32, earned float32) {
			scores[slot].all += t.weight * earned
			scores[slot].own += t.own * earned
		})
	}
	hits := best(c.ids, scores, query.Limit)
	if query.Explain {
		explain(c, terms, hits)
	}
	return hits
}

func queryTerms(query Query) []*queryTerm {
	var order []string
	counts := map[string]float32{}
	count := func(text string, weight float32) {
		for word := range words(text) {
			if counts[word] == 0 {
				if len(order) == mostWords {
					continue
				}
				order = append(order, word)
			}
			counts[word] += weight
		}
	}
	count(query.Text, 1)
	textWords, own := len(order), maps.Clone(counts)
	count(query.Context, contextWeight)

	all := make([]*queryTerm, 0, 2*len(order))
	byTerm := make(map[term]*queryTerm, 2*len(order))
	for i, word := range order {
		add := func(t term, as reading) {
			wanted := byTerm[t]
			if wanted == nil {
				wanted = &queryTerm{term: t, word: word, weight: readingWeights[as]}
				if everydayWords[word] {
					wanted.weight *= everydayWeight
				}
				byTerm[t], all = wanted, append(all, wanted)
			}
			wanted.count += counts[word]
			wanted.own += own[word]
		}
		if fragmented := i < textWords && textWords <= mostFragmentedWords; fragmented {
			for t, as := range terms(word) {
				add(t, as)
			}
		} else {
			both := stemsOf(word)
			add(both[0], englishStem)
			add(both[1], germanStem)
		}
	}
	for _, t := range all {
		t.own = t.weight * t.own * (k3 + 1) / (t.own + k3)
		t.weight *= t.count * (k3 + 1) / (t.count + k3)
	}
	return all
}

// rarest keeps the terms that are worth reading, and looks up their postings.
// The largest segment stands for all in telling how common a term is.
func rarest(c *corpus, all []*queryTerm) (kept []*queryTerm) {
	sample := slices.MaxFunc(c.views, func(a, b view) int { return len(a.segment) - len(b.segment) })
	for _, t := range all {
		t.cost = float32(len(sample.find(t.term))+postingSize) / t.weight
	}
	slices.SortStableFunc(all, func(a, b *queryTerm) int { return cmp.Compare(a.cost, b.cost) })
	read, terms := 0, mostTerms
	if len(c.ids) > hugeCorpus {
		terms /= 5
	}
	for _, t := range all {
		if len(kept) == terms || read > max(mostPostings, len(c.ids)/4) {
			break
		}
		before := read
		t.lists = make([]postings, len(c.views))
		for i, v := range c.views {
			t.lists[i] = v.find(t.term)
			read += len(t.lists[i]) / postingSize
		}
		if read > before {
			kept = append(kept, t)
		}
	}
	return kept
}

func best(ids []uint64, scores []score, limit int) []Hit {
	var hits []Hit
	var lowest float32 // the score that it takes to join a full list
	for slot, score := range scores {
		if score.all <= 0 || score.all < lowest {
			continue
		}
		hit := Hit{ID: ids[slot], Score: float64(score.all), Unaided: float64(score.own)}
		at, _ := slices.BinarySearchFunc(hits, hit, func(a, b Hit) int {
			return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID))
		})
		hits = slices.Insert(hits, at, hit)
		if hits = hits[:min(len(hits), limit)]; limit > 0 && len(hits) == limit {
			lowest = float32(hits[limit-1].Score)
		}
	}
	return hits
}

func explain(c *corpus, terms []*queryTerm, hits []Hit) {
	byID := map[uint64]map[string]float64{}
	for i := range hits {
		hits[i].Words = map[string]float64{}
		byID[hits[i].ID] = hits[i].Words
	}
	for _, t := range terms {
		c.match(t.lists, func(slot int32, score float32) {
			if shares := byID[c.ids[slot]]; shares != nil {
				shares[t.word] += float64(t.weight * score)
			}
		})
	}
}
