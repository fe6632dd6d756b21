package bm25

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Overlap scores a few texts against a query without an index: each word that
// they share counts by how few of the texts have it.
func Overlap(query string, texts []string) []float32 {
	wanted, having := queryTerms(Query{Context: query}), map[term][]int{}
	for _, t := range wanted {
		having[t.term] = nil
	}
	// Stemming is slow, and words with one stem begin alike.
	onsets := map[onset]bool{}
	for word := range words(query) {
		onsets[onsetOf([]byte(word))] = true
	}
	shared := map[string][]term{}
	for i, text := range texts {
		for word := range spellings(text) {
			if !onsets[onsetOf(word)] || stopWords[string(word)] {
				continue
			}
			stems, known := shared[string(word)]
			if !known {
				stems = slices.DeleteFunc(stemsOf(string(word)), func(t term) bool { _, asked := having[t]; return !asked })
				shared[string(word)] = stems
			}
			for _, t := range stems {
				if found := having[t]; len(found) == 0 || found[len(found)-1] != i {
					having[t] = append(found, i)
				}
			}
		}
	}
	scores := make([]float32, len(texts))
	for _, t := range wanted {
		found := having[t.term]
		for _, i := range found {
			scores[i] += rarity(len(found), len(texts))
		}
	}
	return scores
}

// An onset is a word's first three bytes, with its umlauts spelled one way.
type onset uint32

func onsetOf(word []byte) (start onset) {
	for i := 0; i < len(word) && start < 1<<16; i++ {
		switch {
		case word[i] == 'e' && i > 0 && strings.IndexByte("aou", word[i-1]) >= 0:
		case bytes.HasPrefix(word[i:], []byte("ß")):
			if start = start<<8 | 's'; start < 1<<16 {
				start = start<<8 | 's'
			}
			i++
		default:
			start = start<<8 | onset(word[i])
		}
	}
	return start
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
