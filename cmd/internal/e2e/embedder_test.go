package e2e

import (
	"encoding/json"
	"hash/fnv"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// An embedder is a model that knows a few synonyms. It gives each other word of four letters or more a dimension by chance.
type embedder struct {
	down atomic.Bool
	// before, if it is set, runs ahead of each answer.
	before atomic.Pointer[func(*http.Request)]

	mu      sync.Mutex
	batches [][]string
}

var synonyms = [][]string{
	{"hotel", "hotels", "lodging", "übernachtung"}, {"outage", "incident", "down"}, {"leave", "vacation", "urlaub"},
	{"badge", "keycard"}, {"emoji", "smileys"},
}

// withEmbeddings sets one up under a model's name.
func (tm *team) withEmbeddings(name string) *embedder {
	e := &embedder{}
	server := httptest.NewServer(e)
	tm.t.Cleanup(server.Close)
	tm.env = append(tm.env, "AZUBI_EMBEDDING_URL="+server.URL+"/v1", "AZUBI_EMBEDDING_MODEL="+name)
	return e
}

// take returns the calls since the last take.
func (e *embedder) take() (batches [][]string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	batches, e.batches = e.batches, nil
	return batches
}

var longWord = regexp.MustCompile(`\pL{4,}`)

func (e *embedder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked struct{ Input []string }
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil || e.down.Load() {
		http.Error(w, `{"error":{"message":"down"}}`, http.StatusServiceUnavailable)
		return
	}
	if before := e.before.Load(); before != nil {
		(*before)(r)
	}
	e.mu.Lock()
	e.batches = append(e.batches, asked.Input)
	e.mu.Unlock()
	var data []fields
	for i, text := range asked.Input {
		vector := make([]float32, 384)
		for _, word := range longWord.FindAllString(strings.ToLower(text), -1) {
			hash := fnv.New32()
			_, _ = hash.Write([]byte(word))
			if known := slices.IndexFunc(synonyms, func(words []string) bool { return slices.Contains(words, word) }); known >= 0 {
				vector[known] += 5
			} else {
				vector[len(synonyms)+int(hash.Sum32())%(len(vector)-len(synonyms))]++
			}
		}
		data = append(data, fields{"index": i, "embedding": vector})
	}
	_ = json.NewEncoder(w).Encode(fields{"data": data, "usage": fields{"prompt_tokens": 1000}})
}
