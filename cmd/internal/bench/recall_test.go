package bench

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/search/query"
	"github.com/stretchr/testify/require"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

const librarySize = 10_000

// measure takes a step 1,000 times, and reports the mean, the median and the 99th percentile.
func measure(b *testing.B, step func(i int)) {
	runtime.GC()
	times, began := make([]time.Duration, 1000), time.Now()
	for i := range times {
		start := time.Now()
		step(i)
		times[i] = time.Since(start)
	}
	b.ReportMetric(float64(time.Since(began))/float64(len(times)), "ns/op")
	b.ReportMetric(percentile(times, 50), "p50-ms")
	b.ReportMetric(percentile(times, 99), "p99-ms")
}

// percentile is in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	slices.Sort(times)
	return times[len(times)*percent/100].Seconds() * 1000
}

func BenchmarkRecall(b *testing.B) {
	source := originals(b)
	db, queries := fill(b, grow(source, librarySize)), requests(source)
	var library skills.Library
	found := 0
	measure(b, func(i int) {
		hits, err := storage.Read(db, func(tx *storage.Tx) []skills.Hit {
			return library.Search(tx, admin.Audience, skills.Query{Text: queries[i%len(queries)], Limit: 10})
		})
		require.NoError(b, err)
		found += len(hits)
	})
	require.Positive(b, found)
}

func newBleve(b *testing.B, path string) bleve.Index {
	mapping := bleve.NewIndexMapping()
	mapping.ScoringModel, mapping.DefaultAnalyzer = "bm25", en.AnalyzerName
	mapping.StoreDynamic, mapping.DocValuesDynamic = false, false
	mapping.DefaultMapping.AddSubDocumentMapping("_all", bleve.NewDocumentDisabledMapping())
	index, err := bleve.New(path, mapping)
	require.NoError(b, err)
	return index
}

func BenchmarkBleve(b *testing.B) {
	source := originals(b)
	index := newBleve(b, filepath.Join(b.TempDir(), "index"))
	b.Cleanup(func() { require.NoError(b, index.Close()) })
	for chunk := range slices.Chunk(grow(source, librarySize), 500) {
		batch := index.NewBatch()
		for _, s := range chunk {
			require.NoError(b, batch.Index(s.name, map[string]string{"name": s.name, "description": s.description, "body": s.body}))
		}
		require.NoError(b, index.Batch(batch))
	}

	queries, found := requests(source), 0
	measure(b, func(i int) {
		var fields []query.Query
		for field, boost := range map[string]float64{"name": 8, "description": 5, "body": 1} {
			match := bleve.NewMatchQuery(queries[i%len(queries)])
			match.SetField(field)
			match.SetBoost(boost)
			fields = append(fields, match)
		}
		result, err := index.Search(bleve.NewSearchRequestOptions(bleve.NewDisjunctionQuery(fields...), 10, 0, false))
		require.NoError(b, err)
		found += len(result.Hits)
	})
	require.Positive(b, found)
}

// BenchmarkUpdate rewrites the same hundred skills in a small and a large library, with fsync.
func BenchmarkUpdate(b *testing.B) {
	const rewritten = 100
	for _, size := range []int{rewritten, librarySize} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			all := grow(originals(b), size)
			db := fill(b, all)
			measure(b, func(i int) {
				s := all[i%rewritten]
				content := skills.Content{Description: s.description, Body: fmt.Sprint(s.body, "\nEdit ", i)}
				edit := skills.Edit{Op: skills.Revise, ID: skills.ID(1 + i%rewritten), Base: 1 + i/rewritten, Content: content}
				apply(b, db, skills.Change{Edits: []skills.Edit{edit}, Scope: access.Team, Author: admin.ID})
			})
		})
	}
}
