package bench

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/blevesearch/bleve/v2"
	"github.com/stretchr/testify/require"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
)

// passageCounts are the limit, and a tenth of it.
var passageCounts = []int{sources.MostPassages / 10, sources.MostPassages}

// randomVector stands in for a model's. A search does the same work whatever the numbers are.
func randomVector(random *rand.Rand) []float32 {
	vector := make([]float32, 384)
	for i := range vector {
		vector[i] = float32(random.NormFloat64())
	}
	return vector
}

// embedAtRandom is an embedding service that answers at once.
func embedAtRandom(w http.ResponseWriter, request *http.Request) {
	var asked struct{ Input []string }
	if err := json.NewDecoder(request.Body).Decode(&asked); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var data []map[string]any
	for i, text := range asked.Input {
		random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(text))))
		data = append(data, map[string]any{"index": i, "embedding": randomVector(random)})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
}

// passageFile is a database with the real skills as sources, repeated up to so many passages, with their vectors. It is built once.
func passageFile(b *testing.B, count int) string {
	path := filepath.Join(os.Getenv("AZUBI_BENCH_CACHE"), fmt.Sprintf("passages-%d.db", count))
	if _, err := os.Stat(path); err != nil {
		require.NoError(b, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(path+".part")))
		db, err := storage.Open(path+".part", storage.Options{})
		require.NoError(b, err)
		addPassages(b, db, count)
		require.NoError(b, errors.Join(db.Close(), os.Rename(path+".part", path)))
	}
	return path
}

func passageDatabase(b *testing.B, count int) *storage.DB {
	db, err := storage.Open(passageFile(b, count), storage.Options{})
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	return db
}

func addPassages(b *testing.B, db *storage.DB, count int) {
	const fewestEach, mostEach = 5, 300
	kept := 0
	for i, s := range grow(originals(b), count/fewestEach) {
		name := fmt.Sprint(i, "/", s.name, ".md")
		doc, err := sources.Cut(name, s.body)
		if err != nil {
			continue
		}
		require.NoError(b, sources.MergeAhead(db, access.Team))
		err = db.Update(func(tx *storage.Tx) error {
			source, _, err := sources.Keep(tx, admin, sources.Source{Name: name, Scope: access.Team, Owner: admin.ID, Digest: name}, doc)
			kept += source.Passages
			return err
		})
		if require.NoError(b, err); kept > count-mostEach {
			break
		}
	}
	require.Greater(b, kept, count-mostEach)
	random := rand.New(rand.NewPCG(4, 4))
	require.NoError(b, sources.Embed(b.Context(), db, skills.Embedder{Model: "random", Embed: func(_ context.Context, texts []string) (vectors [][]float32, _ error) {
		for range texts {
			vectors = append(vectors, randomVector(random))
		}
		return vectors, nil
	}}))
}

// measureResident is measure, and also reports the most that the process had resident meanwhile, with the mapped pages. That works on Linux only.
func measureResident(b *testing.B, step func(i int)) {
	const resetPeak = "5"
	debug.FreeOSMemory()
	unsupported := os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0)
	measure(b, step)
	if unsupported == nil {
		b.ReportMetric(peakSoFar(os.Getpid()), "peak-MB")
	}
}

func BenchmarkPassages(b *testing.B) {
	queries, random := requests(originals(b)), rand.New(rand.NewPCG(5, 5))
	for _, count := range passageCounts {
		for _, by := range []string{"words", "meaning"} {
			b.Run(fmt.Sprint(count, "/", by), func(b *testing.B) {
				db := passageDatabase(b, count)
				measureResident(b, func(i int) {
					query := skills.Query{Text: queries[i%len(queries)]}
					if by == "meaning" {
						query.Meaning = &skills.Meaning{Model: "random", Vector: randomVector(random)}
					}
					hits, err := storage.Read(db, func(tx *storage.Tx) []sources.Hit { return sources.Search(tx, admin.Audience, query, 16_000) })
					require.NoError(b, err)
					require.True(b, len(hits) > 0 || by == "words")
				})
			})
		}
	}
}

// BenchmarkPassagesInTurns goes through the binary. A turn also builds its prompt and stores its run.
func BenchmarkPassagesInTurns(b *testing.B) {
	for _, count := range passageCounts {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			in := installBinary(b, os.Getenv("AZUBI_BENCH_BINARY"), passageFile(b, count))
			require.NoError(b, os.WriteFile(filepath.Join(in.folder, "config.toml"), []byte(config("error")+"[model.embedding]\nname = 'random'\n"), 0o600))
			c := in.chat()
			defer c.end()
			measure(b, func(i int) { c.turn(i%50, "") })
			b.ReportMetric(peakSoFar(c.pid), "peak-MB")
		})
	}
}

// BenchmarkPassagesInBleve goes by words, since bleve needs a C library for vectors.
func BenchmarkPassagesInBleve(b *testing.B) {
	queries := requests(originals(b))
	for _, count := range passageCounts {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "index")
			copyToBleve(b, passageDatabase(b, count), path)
			index, err := bleve.Open(path)
			require.NoError(b, err)
			defer func() { require.NoError(b, index.Close()) }()
			measureResident(b, func(i int) {
				match := bleve.NewMatchQuery(queries[i%len(queries)])
				match.SetField("text")
				_, err := index.Search(bleve.NewSearchRequestOptions(match, 40, 0, false))
				require.NoError(b, err)
			})
		})
	}
}

func copyToBleve(b *testing.B, db *storage.DB, path string) {
	index := newBleve(b, path)
	require.NoError(b, db.View(func(tx *storage.Tx) error {
		defer tx.ReleasePages()
		batch := index.NewBatch()
		for id := sources.PassageID(1); ; id++ {
			passage, more := sources.GetPassage(tx, admin.Audience, id)
			if !more {
				return index.Batch(batch)
			}
			require.NoError(b, batch.Index(fmt.Sprint(id), map[string]string{"text": strings.Join([]string{passage.Source.Title, passage.Heading, passage.Text}, "\n")}))
			if batch.Size() == 5000 {
				require.NoError(b, index.Batch(batch))
				batch.Reset()
			}
		}
	}))
	require.NoError(b, index.Close())
}
