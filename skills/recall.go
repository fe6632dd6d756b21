package skills

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"azubi/skills/access"
	"azubi/skills/internal/bm25"
	"azubi/skills/internal/vectors"
	"azubi/storage"
)

const (
	// MostRecalled is how many skills one request can bring.
	MostRecalled = 3
	// Threshold is the score below which recall abstains. One distinctive
	// word of a skill's name reaches it, or two of its description.
	Threshold = 1.0
	// A further skill comes along if it has this share of the best one's score.
	// A see_also link from the best one is worth as much.
	companionShare = 0.5
	// candidates is how many hits recall chooses from, whatever a query's limit.
	candidates = 20
)

// Query is a request to find skills for.
type Query struct {
	Text string
	// Context is the conversation's recent text. It counts for less.
	Context string
	// Limit is the most hits to return. The default is [MostRecalled].
	Limit int
	// Explain fills in each hit's Words.
	Explain bool
	// Meaning is that of Text. If it is nil, the search goes by words.
	Meaning *Meaning `json:"-"`
}

// Hit is a skill that matches a query.
type Hit struct {
	Header
	Score float64
	// Recalled says that a turn is given this skill.
	Recalled bool
	// Unaided says that the text would have been enough for that, without the context.
	Unaided bool
	// LinkedFrom names the skill whose see_also link helped this one.
	LinkedFrom string
	// Words is the score by word of the query.
	Words map[string]float64

	// strength says whether it fits at all. By words alone, that is the score.
	strength float64
}

// Search ranks the skills that the audience may use, best first.
func (l *Library) Search(tx *storage.Tx, audience access.Audience, query Query) []Hit {
	limit := cmp.Or(query.Limit, MostRecalled)
	var hits []Hit
	unaided, bestUnaided := map[ID]float64{}, 0.0
	for _, found := range matchSkills(tx, audience, query, max(limit, candidates)) {
		hits = append(hits, Hit{Header: Header{ID: ID(found.ID)}, Score: found.Score, Words: found.Words, strength: found.Strength})
		unaided[ID(found.ID)], bestUnaided = found.Unaided, max(bestUnaided, found.Unaided)
	}
	strongest := 0.0
	for _, hit := range hits[:min(len(hits), MostRecalled)] {
		strongest = max(strongest, hit.strength)
	}
	if strongest >= Threshold {
		hits[0].strength = strongest
		hits = l.followLinks(tx, audience, hits)
		for i := range hits[:min(len(hits), MostRecalled)] {
			hit := &hits[i]
			hit.Recalled = hit.Score >= companionShare*hits[0].Score && hit.strength >= companionShare*strongest
			byLink := hit.LinkedFrom != "" && hits[0].Unaided
			byText := byLink || unaided[hit.ID] >= companionShare*bestUnaided
			hit.Unaided = hit.Recalled && bestUnaided >= Threshold && byText
		}
	}
	hits = hits[:min(len(hits), limit)]
	for i := range hits {
		hits[i].Header, _ = headers.Get(tx, hits[i].ID.key())
	}
	return hits
}

func matchSkills(tx *storage.Tx, audience access.Audience, query Query, limit int) []vectors.Match {
	byWords := bm25.Query{Text: query.Text, Context: query.Context, Explain: query.Explain}
	var shelves, likes, dislikes []vectors.Shelf
	for _, scope := range audience.Scopes {
		byWords.Overlays = append(byWords.Overlays, examplesIn(scope))
		likes, dislikes = append(likes, examplesShelf(liked, scope)), append(dislikes, examplesShelf(disliked, scope))
		for _, state := range []State{Live, Draft} {
			like := Header{Kind: Skill, Scope: scope, State: state, Owner: audience.Asker}
			byWords.Partitions, shelves = append(byWords.Partitions, partitionOf(like)), append(shelves, shelfOf(like))
		}
	}
	byMeaning := meanings.Search(tx, (*vectors.Meaning)(query.Meaning), shelves...)
	byMeaning.Vote(likes, dislikes)
	return byMeaning.Choose(tx, byWords, limit)
}

// Recall returns the skills that a request's words find for a turn, best first.
func (l *Library) Recall(tx *storage.Tx, audience access.Audience, text, context string) []Hit {
	hits := l.Search(tx, audience, Query{Text: text, Context: context})
	return slices.DeleteFunc(hits, func(hit Hit) bool { return !hit.Recalled })
}

// followLinks lifts the skills that the best hit links to, but never above it.
func (l *Library) followLinks(tx *storage.Tx, audience access.Audience, hits []Hit) []Hit {
	best := hits[0]
	best.Header, _ = headers.Get(tx, best.ID.key())
	for _, name := range best.SeeAlso[:min(len(best.SeeAlso), candidates)] {
		doc, err := l.Find(tx, audience, name)
		if err != nil || doc.State == Archived || doc.Builtin || doc.ID == best.ID {
			continue
		}
		i := slices.IndexFunc(hits, func(hit Hit) bool { return hit.ID == doc.ID })
		if i < 0 {
			i, hits = len(hits), append(hits, Hit{Header: doc.Header})
		}
		if hit := &hits[i]; hit.LinkedFrom == "" {
			if i >= candidates {
				hit.Score = 0 // as it would be with a lower limit
			}
			hit.strength = max(hit.strength, companionShare*best.strength)
			hit.Score, hit.LinkedFrom = hit.Score+companionShare*(best.Score-hit.Score), best.Name
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits
}

// partitionOf keeps apart what different audiences may see, so that scope is
// settled before ranking.
func partitionOf(h Header) bm25.Partition {
	if h.State == Draft {
		return bm25.Partition(storage.Key(string(h.Kind), string(h.Scope), string(h.Owner)))
	}
	return bm25.Partition(storage.Key(string(h.Kind), string(h.Scope)))
}

func examplesIn(scope access.Scope) bm25.Partition {
	return bm25.Partition(storage.Key("examples", string(scope)))
}

// reindex uses the analyzed text if that is still the document's. It may be nil.
func reindex(tx *storage.Tx, before Header, after Document, analyzed *bm25.Analyzed) {
	moved := before.State != after.State || before.Owner != after.Owner
	if before.ID != 0 && moved {
		partitionOf(before).Remove(tx, uint64(before.ID))
	}
	if !after.indexed() {
		return
	}
	summary, _ := summaries.Get(tx, after.ID.key())
	if text := indexText(after, summary.Summary); analyzed == nil || analyzed.Text != text {
		analyzed = bm25.Analyze(text)
	}
	if before.ID == 0 {
		partitionOf(after.Header).Add(tx, uint64(after.ID), analyzed)
	} else {
		partitionOf(after.Header).Replace(tx, uint64(after.ID), analyzed)
	}
}

func indexText(doc Document, summary Summary) bm25.Text {
	if doc.Kind == Note {
		text := bm25.Text{bm25.Name: strings.Join(doc.Subjects, " "), bm25.Description: doc.Description}
		if !strings.HasPrefix(doc.Description, strings.Join(strings.Fields(doc.Body), " ")) {
			text[bm25.Body] = doc.Body
		}
		return text
	}
	return bm25.Text{
		bm25.Name:        doc.Name,
		bm25.Description: doc.Description,
		bm25.Summary:     summary.Text,
		bm25.Body:        doc.Procedure() + strings.Join(doc.Rules(), "\n"),
		bm25.Examples:    strings.Join(summary.Requests, "\n"),
	}
}

func (h Header) indexed() bool { return h.State != Archived && !h.Builtin && h.Kind != Policy }

// CheckIndex fails unless the index holds each document that is in use exactly once, and no other.
func (*Library) CheckIndex(tx *storage.Tx) error {
	wanted := map[bm25.Partition][]uint64{}
	for _, header := range headers.Scan(tx, "") {
		ids := wanted[partitionOf(header)]
		if header.indexed() {
			ids = append(ids, uint64(header.ID))
		}
		if wanted[partitionOf(header)] = ids; !revisions.Has(tx, revisionKey(header.ID, header.Revision)) {
			return fmt.Errorf("%s lacks its latest revision: %w", header.Ref(), storage.ErrDamaged)
		}
	}
	for partition, ids := range wanted {
		if !slices.Equal(ids, slices.Sorted(slices.Values(partition.Documents(tx)))) {
			return fmt.Errorf("the index disagrees with the records: %w", storage.ErrDamaged)
		}
	}
	return nil
}
