package vectors

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"azubi/skills/internal/bm25"
	"azubi/storage"
)

// docs/recall.md explains these.
const (
	// These are what one standard deviation of closeness adds to a score by words.
	chooseWeight, gatherWeight = 0.35, 0.6
	// doubtWeight is what a match by words loses in strength if its meaning is no closer than any other's.
	doubtWeight = 0.45
	// leastRelated is what the nearest text's closeness and its lead over small talk have to come to, for anything to be gathered.
	leastRelated = 0.25
	// paraphrase is the closeness from which two texts say much the same.
	paraphrase = 0.65
	// smallTalkLead is how much closer to small talk than to any text a query has to be, to be small talk.
	smallTalkLead = 0.25
	// leastDeviation keeps rounding from making one of many equal vectors stand out.
	leastDeviation = 0.01
)

// Match is a text that fits a query by its words, its meaning, or both.
type Match struct {
	ID uint64
	// Score ranks it.
	Score float64
	// Strength says whether it fits at all, on the scale of a score by words. Unaided is that without the query's context.
	Strength, Unaided float64
	// Words is the score by word of the query, if that was asked for.
	Words map[string]float64
}

// standing is how many standard deviations a cosine lies above the usual one.
func (s *Search) standing(cosine float32) float64 {
	return (float64(cosine) - s.mean) / max(s.deviation, leastDeviation)
}

// closeness is about 0 for an unrelated text and 1 for the same, whatever the model.
func (s *Search) closeness(cosine float32) float64 {
	return (float64(cosine) - s.unrelated) / max(1-s.unrelated, 10*leastDeviation)
}

// byChance is about the standing that the nearest text would have if none were related.
func (s *Search) byChance() float64 { return math.Sqrt(2 * math.Log(float64(max(s.count, 5)))) }

// strength is 1 where meaning alone is enough for recall.
func (s *Search) strength(cosine float32) float64 {
	enough := 1.5*s.byChance() - 0.68
	strength := 1 + s.standing(cosine) - enough
	if s.closeness(cosine) >= paraphrase {
		return max(strength, 1)
	}
	return strength
}

// doubt is what shared words lose where the meaning doesn't bear them out. A model that finds all texts alike has no say.
func (s *Search) doubt(cosine float32) float64 {
	if s.deviation < leastDeviation {
		return 0
	}
	return doubtWeight * max(0, 1-s.standing(cosine)/s.byChance())
}

// Vote applies example requests, which have the ids of what they were for or against. Only one that paraphrases
// the query counts: a liked one lends its closeness, and a disliked one takes away what meaning would add.
func (s *Search) Vote(liked, disliked []Shelf) {
	if s == nil {
		return
	}
	paraphrases := func(shelves []Shelf) map[uint64]float32 {
		found := map[uint64]float32{}
		for _, b := range blocksOn(s.tx, shelves) {
			for i := range b.count() {
				if cosine := b.entry(i).cosine(s.query); s.closeness(cosine) >= paraphrase {
					found[b.id(i)] = max(found[b.id(i)], cosine)
				}
			}
		}
		return found
	}
	likes := paraphrases(liked)
	for id, cosine := range likes {
		if own, searched := s.cosine(id); searched {
			s.cosines[id] = max(own, cosine)
		}
	}
	for id, cosine := range paraphrases(disliked) {
		if own, searched := s.cosine(id); searched && cosine > likes[id] {
			s.cosines[id] = min(own, float32(s.mean), float32(s.unrelated))
		}
	}
}

// Choose returns the best matches by words and meaning together, best first. It is for
// skills, of which a wrong one misleads, so a match is strong only if it stands out.
func (s *Search) Choose(tx *storage.Tx, byWords bm25.Query, limit int) []Match {
	matches := s.blend(tx, byWords, limit, chooseWeight)
	if s == nil {
		return matches
	}
	isSmallTalk := s.isSmallTalk()
	for i := range matches {
		m := &matches[i]
		if cosine, known := s.cosine(m.ID); isSmallTalk {
			m.Strength /= 2
		} else if known {
			m.Strength, m.Unaided = max(m.Strength-s.doubt(cosine), s.strength(cosine)), max(m.Unaided, s.strength(cosine))
		}
	}
	return matches
}

// Gather is Choose for notes and passages, of which many can be on one topic and none stand out.
// It reports whether the query is about them at all: by meaning, or by words that reach the threshold.
func (s *Search) Gather(tx *storage.Tx, byWords bm25.Query, limit int, threshold float64) (matches []Match, related bool) {
	matches = s.blend(tx, byWords, limit, gatherWeight)
	if s != nil {
		nearest := s.nearest()
		if related = nearest+(nearest-s.closeness(s.smallTalk)) >= leastRelated; s.isSmallTalk() {
			threshold *= 3
		}
	}
	return matches, related || slices.ContainsFunc(matches, func(m Match) bool { return m.Strength >= threshold })
}

// nearest is the closeness of the nearest text.
func (s *Search) nearest() float64 {
	return s.closeness(slices.Max(slices.Collect(maps.Values(s.cosines))))
}

func (s *Search) isSmallTalk() bool { return s.closeness(s.smallTalk) > s.nearest()+smallTalkLead }

func (s *Search) blend(tx *storage.Tx, byWords bm25.Query, limit int, weight float64) (matches []Match) {
	const deepest = 300 // further down, words add too little to matter
	if byWords.Limit = limit; s != nil {
		byWords.Limit = max(limit, deepest)
	}
	listed := map[uint64]bool{}
	for _, hit := range bm25.Search(tx, byWords) {
		listed[hit.ID] = true
		matches = append(matches, Match{ID: hit.ID, Score: hit.Score, Strength: hit.Score, Unaided: hit.Unaided, Words: hit.Words})
	}
	if s == nil {
		return matches
	}
	for id, cosine := range s.cosines {
		if !listed[id] && s.standing(cosine) > 0 {
			matches = append(matches, Match{ID: id})
		}
	}
	for i := range matches {
		m := &matches[i]
		standing := min(2*m.Score, s.byChance()) // until it has a vector, its words speak for its meaning too
		if cosine, known := s.cosine(m.ID); known {
			standing = s.standing(cosine)
		}
		m.Score += weight * standing
		m.Strength = min(m.Strength, m.Score)
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID)) })
	matches = slices.DeleteFunc(matches, func(m Match) bool { return m.Score <= 0 })
	return matches[:min(len(matches), limit)]
}
