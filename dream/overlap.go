package dream

import (
	"cmp"
	"context"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"azubi/skills"
	"azubi/storage"
)

const (
	neighbours = 5
	// leastOverlap is low, since the model has the last word on each pair.
	leastOverlap = 0.3
	// queryWords is how much of a description is searched for, which bounds the cost for each skill.
	queryWords = 40
)

// A pair is two skills that may do the same job, the older one first.
type pair struct {
	a, b    skills.Entry
	overlap float64
}

// overlapping finds pairs with recall itself, the likeliest first. Two skills
// overlap as far as what each says it is for would find the other. Their bodies
// are no query, because skills made from one template share most of their words.
func (s *survey) overlapping(ctx context.Context) ([]pair, error) {
	if s.pairs != nil {
		return s.pairs, nil
	}
	hits := make([][]skills.Hit, len(s.skills))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, skill := range s.skills {
		group.Go(func() (err error) {
			words := strings.Fields(path.Base(skill.Name) + " " + skill.Description)
			query := skills.Query{Text: strings.Join(words[:min(len(words), queryWords)], " "), Limit: neighbours + 1}
			if err = ctx.Err(); err == nil {
				hits[i], err = storage.Read(s.DB, func(tx *storage.Tx) []skills.Hit { return s.Library.Search(tx, s.audience, query) })
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	overlaps := map[[2]int]float64{}
	for i, found := range hits {
		for _, hit := range found {
			j, known := slices.BinarySearchFunc(s.skills, hit.ID, func(entry skills.Entry, id skills.ID) int { return cmp.Compare(entry.ID, id) })
			if known && i != j && hit.LinkedFrom == "" { // a team that has linked two skills wants both
				overlaps[[2]int{min(i, j), max(i, j)}] += hit.Score / found[0].Score / 2
			}
		}
	}
	s.pairs = []pair{}
	for both, overlap := range overlaps {
		if overlap >= leastOverlap {
			s.pairs = append(s.pairs, pair{s.skills[both[0]], s.skills[both[1]], overlap})
		}
	}
	slices.SortFunc(s.pairs, func(x, y pair) int {
		return cmp.Or(cmp.Compare(y.overlap, x.overlap), cmp.Compare(x.a.ID, y.a.ID), cmp.Compare(x.b.ID, y.b.ID))
	})
	return s.pairs, nil
}
