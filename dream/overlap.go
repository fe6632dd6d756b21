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
	// bodiesCompared is how many pairs have their bodies compared, and bodyWeight how much it counts.
	bodiesCompared, bodyWeight = 200, 0.25
)

// A pair is two skills that may do the same job, the older one first.
type pair struct {
	a, b    skills.Entry
	overlap float64
	// likeness is less than that for two variants of one family.
	likeness float64
}

// likeness discounts skills that are named alike and set apart by a word, as
// create-spec and update-spec are. One template makes those overlap, and they do different jobs.
func likeness(a, b skills.Entry, overlap float64) float64 {
	nameA, nameB := skills.GistOf(path.Base(a.Name)), skills.GistOf(path.Base(b.Name))
	apart := func(name skills.Gist, other skills.Entry) bool {
		return name.Within(skills.GistOf(path.Base(other.Name)+" "+other.Description)) < 1
	}
	if nameA.Like(nameB) >= 0.4 && (apart(nameA, b) || apart(nameB, a)) {
		return overlap * 0.7
	}
	return overlap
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
			a, b := s.skills[both[0]], s.skills[both[1]]
			s.pairs = append(s.pairs, pair{a, b, overlap, likeness(a, b, overlap)})
		}
	}
	s.sortPairs()
	// Among the likeliest, the bodies break the ties. Every other pair counts as having nothing in common there.
	err := s.DB.View(func(tx *storage.Tx) error {
		for i := range s.pairs {
			p, shared := &s.pairs[i], 0.0
			if i < bodiesCompared {
				shared = skills.GistOf(s.get(tx, p.a.ID).Procedure()).Like(skills.GistOf(s.get(tx, p.b.ID).Procedure()))
			}
			p.likeness *= 1 - bodyWeight*(1-shared)
		}
		return nil
	})
	s.sortPairs()
	return s.pairs, err
}

func (s *survey) sortPairs() {
	slices.SortFunc(s.pairs, func(x, y pair) int {
		return cmp.Or(cmp.Compare(y.likeness, x.likeness), cmp.Compare(x.a.ID, y.a.ID), cmp.Compare(x.b.ID, y.b.ID))
	})
}
