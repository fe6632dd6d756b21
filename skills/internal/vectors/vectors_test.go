package vectors

import (
	"context"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/require"

	"azubi/skills/internal/bm25"
	"azubi/storage"
)

const testStore Store = "test"

// vectorOf is random, around a direction that all texts share, as with a real model.
func vectorOf(text string, dimensions int) []float32 {
	random, vector := rand.New(rand.NewPCG(xxhash.Sum64String(text), 1)), make([]float32, dimensions)
	for i := range vector {
		vector[i] = float32(random.NormFloat64()) + float32(i%3-1)*2
	}
	return vector
}

func fill(t *testing.T, db *storage.DB, span Span, dimensions int) {
	embedder := Embedder{Model: "m", Embed: func(_ context.Context, texts []string) (vectors [][]float32, _ error) {
		for _, text := range texts {
			vectors = append(vectors, vectorOf(text, dimensions))
		}
		return vectors, nil
	}}
	require.NoError(t, testStore.Fill(t.Context(), db, embedder, Collection{
		Spans: func(*storage.Tx) iter.Seq[Span] { return slices.Values([]Span{span}) },
		Texts: func(_ *storage.Tx, span Span) []Text { return textsOf(span) },
	}))
}

func textsOf(span Span) (texts []Text) {
	for id := span.First; id < span.End; id++ {
		texts = append(texts, Text{id, strconv.FormatUint(id, 10)})
	}
	return texts
}

func openDB(t *testing.T) *storage.DB {
	db, err := storage.Open(filepath.Join(t.TempDir(), "db"), storage.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func nearestTo(t *testing.T, db *storage.DB, shelf Shelf, query []float32) (id uint64) {
	require.NoError(t, db.View(func(tx *storage.Tx) error {
		if matches := testStore.Search(tx, &Meaning{"m", query}, shelf).Choose(tx, bm25.Query{}, 1); len(matches) > 0 {
			id = matches[0].ID
		}
		return nil
	}))
	return id
}

func TestSketchesFindTheNearestAmongMoreThanAreCompared(t *testing.T) {
	const dimensions = 100 // which fill no whole byte
	db, span := openDB(t), Span{testStore.Shelf("team"), 1, 5 * mostCompared}
	fill(t, db, span, dimensions)
	for id := span.First; id < span.End; id += 250 {
		query := vectorOf(strconv.FormatUint(id, 10), dimensions)
		for i, noise := range vectorOf("noise", dimensions) {
			query[i] += noise
		}
		require.Equal(t, id, nearestTo(t, db, span.Shelf, query))
		require.Zero(t, nearestTo(t, db, testStore.Shelf("team", "draft"), query), "another shelf")
	}
}

func TestAnotherModelBehindTheSameNameRebuildsAll(t *testing.T) {
	db, span := openDB(t), Span{testStore.Shelf("team"), 1, 300}
	fill(t, db, span, 64)
	require.Zero(t, nearestTo(t, db, span.Shelf, vectorOf("7", 32)))
	require.NoError(t, db.Update(func(tx *storage.Tx) error { testStore.Notice(tx, Meaning{"m", vectorOf("7", 48)}); return nil }))
	fill(t, db, span, 48)
	require.EqualValues(t, 7, nearestTo(t, db, span.Shelf, vectorOf("7", 48)), "a query has shown it")
	longer := Span{span.Shelf, 1, 301}
	require.NoError(t, db.Update(func(tx *storage.Tx) error { span.Replace(tx, longer, textsOf(longer)); return nil }))
	fill(t, db, longer, 32)
	require.EqualValues(t, 7, nearestTo(t, db, span.Shelf, vectorOf("7", 32)))
}
