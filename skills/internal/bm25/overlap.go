package bm25

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Overlap scores a few texts against a query without an index: each word that
// they share counts by how few of the texts have it.
func Overlap(query string, texts []string) []float32 {
	having := map[term]map[int]bool{}
	wanted := queryTerms(Query{Context: query})
	for _, t := range wanted {
		having[t.term] = map[int]bool{}
	}
	// Stemming is slow, and words with one stem begin alike.
	onsets := map[string]bool{}
	for word := range words(query) {
		onsets[onset(word)] = true
	}
	stems := map[string][]term{}
	for i, text := range texts {
		for word := range words(text) {
			if !onsets[onset(word)] {
				continue
			}
			if stems[word] == nil {
				stems[word] = stemsOf(word)
			}
			for _, t := range stems[word] {
				if having[t] != nil {
					having[t][i] = true
				}
			}
		}
	}
	scores := make([]float32, len(texts))
	for _, t := range wanted {
		found := having[t.term]
		for i := range found {
			scores[i] += rarity(len(found), len(texts))
		}
	}
	return scores
}

func onset(word string) string {
	start := word[:min(len(word), 6)]
	if strings.ContainsAny(start[:min(len(start), 4)], "eß") {
		start = umlauts.Replace(start)
	}
	return start[:min(len(start), 3)]
}

func stemsOf(word string) (stems []term) {
	for t, as := range terms(word) {
		if as == fragment {
			break
		}
		stems = append(stems, t)
	}
	return stems
}

// Stems returns the hashes of a text's stems, each once and in order.
func Stems(text string) []uint64 {
	var stems []uint64
	for word := range words(text) {
		for _, t := range stemsOf(word) {
			stems = append(stems, uint64(t))
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// Fold spells each word of a text one way, whatever its case and accents.
func Fold(text string) []string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
	return strings.FieldsFunc(umlauts.Replace(plain), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
