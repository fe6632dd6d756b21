// Package vectors ranks texts by meaning. It keeps their embeddings in the database,
// has a job compute the missing ones, and blends the ranking with that by words.
package vectors

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"azubi/storage"
	"azubi/storage/jobs"
)

// Store names a set of vectors from one model. It is also the kind of the job that calls [Store.Fill].
type Store string

// Shelf is the part of a store that one audience sees or doesn't, as a whole.
type Shelf struct {
	Store Store  `json:"store"`
	Name  string `json:"name"`
}

// Shelf returns the shelf that these parts name.
func (s Store) Shelf(parts ...string) Shelf { return Shelf{s, strings.Join(parts, " ")} }

// Text is something to be found by its meaning. Several texts can share an id.
type Text struct {
	ID   uint64
	Text string
}

func (t Text) digest() uint64 { return xxhash.Sum64String(t.Text) }

// Span is the ids from First on and below End, which stand for one thing: a document, or a source's passages.
type Span struct {
	Shelf Shelf  `json:"shelf"`
	First uint64 `json:"first"`
	End   uint64 `json:"end"`
}

// One is the span of a single id.
func (s Shelf) One(id uint64) Span { return Span{s, id, id + 1} }

// A model is the one that made a store's vectors.
type model struct {
	Name       string `json:"name"`
	Dimensions int    `json:"dimensions"`
}

// A wish is a span that lacks vectors. Its serial shows whether the texts have changed while the model was at work.
type wish struct {
	Span
	Serial uint64 `json:"serial"`
}

const (
	blocks storage.Blobs        = "vectors"        // by store, shelf and block
	models storage.Table[model] = "vectors.models" // by store
	wishes storage.Table[wish]  = "vectors.wishes" // by store, shelf and first id
)

func (s Shelf) prefix() string { return storage.Key(string(s.Store), s.Name) }

func (s Shelf) blockKey(id uint64) string {
	return s.prefix() + storage.Key(storage.Ordinal(id/idsPerBlock))
}

func (s Span) key() string { return s.Shelf.prefix() + storage.Key(storage.Ordinal(s.First)) }

// InUse reports whether the store has ever had a model. Until then, no write has to care about it.
func (s Store) InUse(tx *storage.Tx) bool { return models.Has(tx, string(s)) }

// Replace removes the span's vectors, and gives the next span these texts. That may be the
// same span. A text that stays keeps its vector, and the job is queued for the others.
func (s Span) Replace(tx *storage.Tx, next Span, texts []Text) {
	if !s.Shelf.Store.InUse(tx) {
		return
	}
	wishes.Delete(tx, s.key())
	old := s.entries(tx)
	byDigest := map[uint64]entry{}
	for _, e := range old {
		byDigest[e.digest] = e
	}
	var kept []entry
	for _, text := range texts {
		if e, ok := byDigest[text.digest()]; ok {
			e.id = text.ID
			kept = append(kept, e)
		}
	}
	if unchanged := s == next && len(kept) == len(old) && len(kept) == len(byDigest); !unchanged {
		s.clear(tx)
		next.Shelf.add(tx, kept)
	}
	if len(kept) < len(texts) {
		next.wish(tx)
		jobs.Enqueue(tx, string(s.Shelf.Store), "")
	}
}

// Set is Replace within the span. Without texts it only removes.
func (s Span) Set(tx *storage.Tx, texts ...Text) { s.Replace(tx, s, texts) }

func (s Span) wish(tx *storage.Tx) { wishes.Put(tx, s.key(), wish{s, wishes.NextID(tx)}) }

// blockKeys has those of all blocks that the span reaches into.
func (s Span) blockKeys() (keys []string) {
	for id := s.First; id < s.End; id += idsPerBlock - id%idsPerBlock {
		keys = append(keys, s.Shelf.blockKey(id))
	}
	return keys
}

func (s Span) entries(tx *storage.Tx) (all []entry) {
	for _, key := range s.blockKeys() {
		all = append(all, block(blocks.Get(tx, key)).between(s.First, s.End)...)
	}
	return all
}

func (s Span) clear(tx *storage.Tx) {
	for _, key := range s.blockKeys() {
		b := block(blocks.Get(tx, key))
		switch others := append(b.between(0, s.First), b.between(s.End, math.MaxUint64)...); len(others) {
		case b.count():
		case 0:
			blocks.Delete(tx, key)
		default:
			blocks.Put(tx, key, newBlock(others))
		}
	}
}

func (s Shelf) add(tx *storage.Tx, entries []entry) {
	byBlock := map[string][]entry{}
	for _, e := range entries {
		byBlock[s.blockKey(e.id)] = append(byBlock[s.blockKey(e.id)], e)
	}
	for _, key := range slices.Sorted(maps.Keys(byBlock)) {
		blocks.Put(tx, key, newBlock(append(block(blocks.Get(tx, key)).between(0, math.MaxUint64), byBlock[key]...)))
	}
}

// Behind reports whether the job has work: for another model than the vectors', or for texts without one.
func (s Store) Behind(tx *storage.Tx, modelName string) bool {
	for range wishes.Keys(tx, storage.Key(string(s))) {
		return true
	}
	stored, ok := models.Get(tx, string(s))
	return !ok || stored.Name != modelName
}

// Notice has all vectors rebuilt if a query's shows that a server has put another model behind the same name.
func (s Store) Notice(tx *storage.Tx, meaning Meaning) {
	if stored, ok := models.Get(tx, string(s)); ok && stored.Name == meaning.Model && stored.Dimensions != len(meaning.Vector) {
		models.Put(tx, string(s), model{Name: stored.Name + " (replaced)"})
		jobs.Enqueue(tx, string(s), "")
	}
}
