package skills

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"azubi/skills/internal/bm25"
)

// Gist is the words that a text is about, as recall reads them.
type Gist struct{ stems []uint64 }

// GistOf reads a text.
func GistOf(text string) Gist { return Gist{bm25.Stems(text)} }

// Within is the share of this gist that the other has, from 0 to 1. That of an empty gist is 0.
func (g Gist) Within(other Gist) float64 { return g.shared(other) / float64(max(1, len(g.stems))) }

// Like is how alike two gists are, from 0 to 1.
func (g Gist) Like(other Gist) float64 {
	return g.shared(other) / math.Sqrt(float64(max(1, len(g.stems)*len(other.stems))))
}

// SortByLikeness puts the items whose texts are most like a gist first. Equals keep their order.
func SortByLikeness[T any](items []T, gist Gist, text func(T) string) {
	alike := map[string]float64{}
	for _, item := range items {
		alike[text(item)] = gist.Like(GistOf(text(item)))
	}
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(alike[text(b)], alike[text(a)]) })
}

func (g Gist) shared(other Gist) (count float64) {
	for a, b := g.stems, other.stems; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, count = a[1:], b[1:], count+1
		}
	}
	return count
}

var (
	// specifics are what a model must not make up: figures, and addresses on the web or for mail.
	specifics  = regexp.MustCompile(`https?://[^\s)>]*[\w/]|[\w.+-]+@[\w-]+\.[\w.]*\w|\d+`)
	listNumber = regexp.MustCompile(`(?mi)^[#*\s]*(step |schritt )?\d+[.):]`)
)

// Invented returns an error that names a figure or address which a model's text has and its source lacks.
func Invented(text, source string) error {
	known := specifics.FindAllString(source, -1)
	for _, found := range specifics.FindAllString(listNumber.ReplaceAllString(text, ""), -1) {
		// Small numbers are often words in the source.
		if len(found) > 1 && !slices.Contains(known, found) {
			return fmt.Errorf("%q isn't in the material; add nothing of your own", found)
		}
	}
	return nil
}
