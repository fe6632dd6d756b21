package bm25

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"azubi/storage"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still name another
	os.Exit(m.Run())
}

// inScratch returns a function that runs its argument in a transaction that is rolled back.
func inScratch(t *testing.T) func(func(*storage.Tx)) {
	db, err := storage.Open(filepath.Join(t.TempDir(), "db"), storage.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	rollBack := errors.New("roll back")
	return func(use func(*storage.Tx)) {
		require.Equal(t, rollBack, db.Update(func(tx *storage.Tx) error { use(tx); return rollBack }))
	}
}

// plainScores is BM25F with no index, as docs/recall.md describes it.
func plainScores(documents map[uint64]Text, query string) map[uint64]float64 {
	var total, present [fieldCount]float64
	for _, text := range documents {
		for field, content := range text {
			length := float64(len(slices.Collect(words(content))))
			total[field] += length
			present[field] += min(1, length)
		}
	}
	k1 := 3 + 0.3*math.Sqrt(total[Body]/max(1, present[Body]))
	idf := func(having, all int) float64 {
		return math.Pow(math.Log(1+(float64(all-having)+0.5)/(float64(having)+0.5)), 1.3)
	}
	scores := map[uint64]float64{}
	for _, wanted := range queryTerms(Query{Text: query}) {
		frequencies := map[uint64]float64{}
		for id, text := range documents {
			for field, content := range text {
				all := slices.Collect(words(content))
				count := 0
				for _, word := range all {
					for t := range terms(word) {
						capped := Field(field) >= Examples && count == mostExampleRepeats
						if t == wanted.term && !capped {
							count++
						}
					}
				}
				if count > 0 {
					frequencies[id] += float64(count) * float64(weights[field]) / (0.25 + 0.75*float64(len(all))*present[field]/total[field])
				}
			}
		}
		scale := idf(len(frequencies), len(documents)+30) / idf(1, len(documents)+120) * (1 + k1/8)
		for id, frequency := range frequencies {
			if frequency > 0 {
				scores[id] += float64(wanted.weight) * scale * frequency / (k1 + frequency)
			}
		}
	}
	return scores
}

func TestTheIndexAgreesWithAPlainLoop(t *testing.T) {
	scratch := inScratch(t)
	vocabulary := rapid.SampledFrom(strings.Fields("invoice invoices release Kündigung kuendigen Reisekosten Kosten the und deploy 2024 請求書"))
	phrase := rapid.Map(rapid.SliceOfN(vocabulary, 0, 4), func(words []string) string { return strings.Join(words, " ") })
	rapid.Check(t, func(t *rapid.T) {
		scratch(func(tx *storage.Tx) {
			const main, overlay, hidden Partition = "main", "overlay", "hidden"
			documents, overlays := map[uint64]Text{}, map[uint64]Text{}
			for range rapid.IntRange(1, 80).Draw(t, "steps") {
				id := rapid.Uint64Range(1, 15).Draw(t, "id")
				text := Text{Name: "skill " + phrase.Draw(t, "name"), Description: phrase.Draw(t, "description"), Body: phrase.Draw(t, "body")}
				switch rapid.IntRange(0, 5).Draw(t, "edit") {
				case 0:
					main.Remove(tx, id)
					delete(documents, id)
				case 1:
					overlays[id] = Text{Examples: text[Body], Counterexamples: text[Description]}
					overlay.Put(tx, id, overlays[id])
				case 2:
					hidden.Put(tx, id, text)
				default:
					documents[id] = text
					main.Put(tx, id, text)
				}
			}
			for id, text := range documents {
				text[Examples], text[Counterexamples] = overlays[id][Examples], overlays[id][Counterexamples]
				documents[id] = text
			}

			query := phrase.Draw(t, "query")
			want, got := plainScores(documents, query), map[uint64]float64{}
			hits := Search(tx, Query{Text: query, Partitions: []Partition{main}, Overlays: []Partition{overlay}, Limit: 100, Explain: true})
			for i, hit := range hits {
				got[hit.ID] = hit.Score
				require.LessOrEqual(t, hit.Score, hits[max(0, i-1)].Score)
				explained := 0.0
				for _, share := range hit.Words {
					explained += share
				}
				require.InDelta(t, hit.Score, explained, 1e-4)
			}
			for id := range uint64(16) {
				require.InDelta(t, want[id], got[id], 1e-4, "document %d", id)
			}
		})
	})
}

func TestSegmentsStayFewAndKeepEveryDocument(t *testing.T) {
	inScratch(t)(func(tx *storage.Tx) {
		const p Partition = "main"
		for round := range 2 {
			for id := range 200 {
				var body strings.Builder
				for i := range 200 {
					fmt.Fprintf(&body, "w%dx%d ", id, i)
				}
				p.Put(tx, uint64(id), Text{Name: fmt.Sprintf("round%dof%d", round, id), Body: body.String()})
			}
		}
		require.Less(t, len(p.load(tx)), 3*mergeWidth)
		require.Len(t, openCorpus(tx, Query{Partitions: []Partition{p}}).ids, 200)
		for id := range 200 {
			require.EqualValues(t, id, Search(tx, Query{Text: fmt.Sprintf("w%dx7", id), Partitions: []Partition{p}, Limit: 1})[0].ID)
		}
	})
}

func TestWordsAreFoundInTheirOtherForms(t *testing.T) {
	pairs := [][2]string{
		{"deploying", "deployments deploys"}, {"Kündigungen", "kuendigung"}, {"Mu\u0308ller", "MUELLER"}, {"Straße", "strasse"},
		{"Abrechnung", "Reisekostenabrechnung"}, {"Urlaubsantrag", "Urlaub beantragen"}, {"resume", "résumé"},
		{"請求書を作成", "請求書"}, {"СЧЁТ", "счёт"}, {"ｐｄｆ", "pdf"},
	}
	inScratch(t)(func(tx *storage.Tx) {
		const p Partition = "main"
		for id, pair := range pairs {
			p.Put(tx, uint64(id), Text{Description: pair[1]})
		}
		for id, pair := range pairs {
			hits := Search(tx, Query{Text: pair[0], Partitions: []Partition{p}, Limit: 1})
			require.Len(t, hits, 1, pair[0])
			require.EqualValues(t, id, hits[0].ID, pair[0])
		}
	})
}

// Stored segments hold these hashes. If they change, the index needs a migration.
func TestTermsStayWhatTheyWere(t *testing.T) {
	var all []term
	for word := range words("The Häuser, running") {
		for t := range terms(word) {
			all = append(all, t)
		}
	}
	var sum term
	for _, t := range all {
		sum ^= t
	}
	require.Equal(t, "15 e689186b6261f7ac", fmt.Sprintf("%d %x", len(all), sum))
}

// withLargeSegments returns a partition that the next large document would make merge.
func withLargeSegments(t *testing.T) (*storage.DB, Partition) {
	db, err := storage.Open(filepath.Join(t.TempDir(), "db"), storage.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	const p Partition = "main"
	require.NoError(t, db.Update(func(tx *storage.Tx) error {
		var parts []part
		for id := range uint64(2 * (mergeWidth - 1)) {
			var body strings.Builder
			for i := range 1500 {
				fmt.Fprintf(&body, "w%dx%d ", id, i)
			}
			parts = append(parts, store(tx, newSegment(Text{Body: body.String()}).withID(id)))
		}
		var pairs []part // which outlive the removal of one document
		for two := range slices.Chunk(parts, 2) {
			pairs = append(pairs, exchange(tx, two, merge(two)))
		}
		manifests.Put(tx, string(p), pairs)
		return nil
	}))
	return db, p
}

func TestMergingAheadKeepsEveryDocument(t *testing.T) {
	db, p := withLargeSegments(t)
	require.NoError(t, p.MergeAhead(db))
	require.NoError(t, db.View(func(tx *storage.Tx) error {
		require.Len(t, p.load(tx), 1)
		for id := range 2 * (mergeWidth - 1) {
			require.EqualValues(t, id, Search(tx, Query{Text: fmt.Sprintf("w%dx7", id), Partitions: []Partition{p}, Limit: 1})[0].ID)
		}
		return nil
	}))
}

func TestAMergeDoesNotBringBackWhatWasRemovedMeanwhile(t *testing.T) {
	db, p := withLargeSegments(t)
	require.NoError(t, db.Update(func(tx *storage.Tx) error {
		sources := p.load(tx)
		merged := merge(sources)
		p.Remove(tx, 3)
		p.adopt(tx, sources, merged)
		require.ElementsMatch(t, []uint64{0, 1, 2, 4, 5, 6, 7, 8, 9}, p.Documents(tx))
		return nil
	}))
}

func TestNearestFindsEachTextAndThenItsLikes(t *testing.T) {
	nearest := Nearest([]Text{
		{Name: "send-invoice", Description: "Write an invoice and send it to the customer."},
		{Name: "deploy", Description: "Roll a release out to production."},
		{Name: "billing", Description: "Sending invoices to customers."},
		{Name: "urlaub", Description: "Einen Urlaubsantrag stellen."},
		{Name: "the", Description: "And of the."},
	}, 2)
	var ids [][]uint64
	for _, hits := range nearest {
		var found []uint64
		for _, hit := range hits {
			found = append(found, hit.ID)
		}
		ids = append(ids, found)
	}
	require.Equal(t, [][]uint64{{0, 2}, {1}, {2, 0}, {3}, nil}, ids)
}
