package sources

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/internal/bm25"
	"azubi/skills/internal/vectors"
	"azubi/storage"
)

const (
	// threshold is lower than a skill's, since a needless passage only costs room.
	threshold = 0.5
	// share is the part of the best passage's score that brings another along.
	share = 0.2
	// candidates is how many hits recall chooses from, whatever a query's limit.
	candidates = 40
	// mostResident is how many passages may stay in the process's memory with their index, at about 3 KB each.
	mostResident = 40_000
)

// Hit is a passage that matches a query.
type Hit struct {
	Passage
	Score float64
	// Recalled says that a turn is given this passage.
	Recalled bool
}

// Search ranks the passages that the audience may see, best first. The recalled ones fit into room bytes.
func Search(tx *storage.Tx, audience access.Audience, query skills.Query, room int) (hits []Hit) {
	byWords := bm25.Query{Text: query.Text, Context: query.Context, Passages: true}
	var shelves []vectors.Shelf
	for _, scope := range audience.Scopes {
		byWords.Partitions, shelves = append(byWords.Partitions, partitionOf(scope)), append(shelves, shelfOf(scope))
	}
	limit := cmp.Or(query.Limit, candidates)
	found, related := meanings.Search(tx, (*vectors.Meaning)(query.Meaning), shelves...).Gather(tx, byWords, max(limit, candidates), threshold)
	for i, match := range found[:min(len(found), limit)] {
		passage, _ := GetPassage(tx, audience, PassageID(match.ID))
		hit := Hit{Passage: passage, Score: match.Score}
		if hit.Recalled = related && i < candidates && match.Score >= share*found[0].Score && passage.Size() <= room; hit.Recalled {
			room -= passage.Size()
		}
		hits = append(hits, hit)
	}
	if all, _ := tallies.Get(tx, onlyTally); all.Passages > mostResident {
		tx.ReleasePages()
	}
	return hits
}

func partitionOf(scope access.Scope) bm25.Partition {
	return bm25.Partition(storage.Key("passage", string(scope)))
}

// EmbedJob is queued when passages lack their vectors. Its handler calls [Embed].
const EmbedJob = "sources.embed"

const meanings vectors.Store = EmbedJob

func shelfOf(scope access.Scope) vectors.Shelf { return meanings.Shelf("passage", string(scope)) }

func (s Source) span() vectors.Span {
	return vectors.Span{Shelf: shelfOf(s.Scope), First: uint64(s.First), End: uint64(s.end())}
}

func (s Source) embeddedTexts(records []passageRecord) (texts []vectors.Text) {
	for i, record := range records {
		texts = append(texts, vectors.Text{ID: uint64(s.First) + uint64(i), Text: record.embeddedText(s.Title)})
	}
	return texts
}

// Embed computes the vectors that are missing, or all of them for another model than before.
func Embed(ctx context.Context, db *storage.DB, embedder skills.Embedder) error {
	return meanings.Fill(ctx, db, vectors.Embedder(embedder), vectors.Collection{
		Spans: func(tx *storage.Tx) iter.Seq[vectors.Span] {
			return func(yield func(vectors.Span) bool) {
				for _, source := range stored.Scan(tx, "") {
					if !yield(source.span()) {
						return
					}
				}
			}
		},
		Texts: func(tx *storage.Tx, span vectors.Span) []vectors.Text {
			first, _ := passages.Get(tx, storage.Ordinal(span.First))
			source, _ := stored.Get(tx, first.Source.key())
			return source.embeddedTexts(source.records(tx))
		},
	})
}

// Unembedded reports whether [Embed] has work to do for a model.
func Unembedded(tx *storage.Tx, model string) bool { return meanings.Behind(tx, model) }

// Notice is [skills.Library.Notice] for the passages.
func Notice(tx *storage.Tx, meaning skills.Meaning) { meanings.Notice(tx, vectors.Meaning(meaning)) }

// CheckIndex fails unless the index holds each passage exactly once, and no other.
func CheckIndex(tx *storage.Tx) error {
	wanted := map[access.Scope][]uint64{}
	for _, source := range stored.Scan(tx, "") {
		for id := source.First; id < source.end(); id++ {
			if wanted[source.Scope] = append(wanted[source.Scope], uint64(id)); !passages.Has(tx, storage.Ordinal(id)) {
				return fmt.Errorf("%s lacks a passage: %w", source.Name, storage.ErrDamaged)
			}
		}
	}
	for scope, ids := range wanted {
		if slices.Sort(ids); !slices.Equal(ids, slices.Sorted(slices.Values(partitionOf(scope).Documents(tx)))) {
			return fmt.Errorf("the index disagrees with the sources: %w", storage.ErrDamaged)
		}
	}
	return nil
}
