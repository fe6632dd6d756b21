package vectors

import (
	"context"
	"errors"
	"iter"
	"slices"

	"azubi/storage"
)

// Embedder is a model that turns texts into vectors of one length.
type Embedder struct {
	Model string
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
}

// Collection tells a store what it is to hold.
type Collection struct {
	Spans func(*storage.Tx) iter.Seq[Span]
	// Texts returns what [Span.Replace] was last given for a span.
	Texts func(*storage.Tx, Span) []Text
}

// batchSize is how many texts one call takes. Some servers allow no more.
const batchSize = 32

var errOtherModel = errors.New("the embedding model's vectors change their length")

// Fill computes the missing vectors, outside any transaction. For another model it starts afresh.
func (s Store) Fill(ctx context.Context, db *storage.DB, embedder Embedder, of Collection) error {
	stored, err := storage.Read(db, func(tx *storage.Tx) *model {
		if stored, ok := models.Get(tx, string(s)); ok {
			return &stored
		}
		return nil
	})
	if err != nil {
		return err
	}
	if stored != nil && stored.Name == embedder.Model {
		// A server can have another model behind the same name.
		if err := s.grantWishes(ctx, db, embedder, of); !errors.Is(err, errOtherModel) {
			return err
		}
	}
	if err := s.restart(ctx, db, embedder, of); err != nil {
		return err
	}
	return s.grantWishes(ctx, db, embedder, of)
}

// restart drops the old vectors only once the new model has answered.
func (s Store) restart(ctx context.Context, db *storage.DB, embedder Embedder, of Collection) error {
	var decoys []entry
	for batch := range slices.Chunk(decoyTexts(), batchSize) {
		entries, err := embedder.entries(ctx, batch, nil)
		if err != nil {
			return err
		}
		decoys = append(decoys, entries...)
	}
	dimensions := len(decoys[0].code)
	if len(decoys[len(decoys)-1].code) != dimensions {
		return errOtherModel
	}
	return db.Update(func(tx *storage.Tx) error {
		for key := range blocks.Scan(tx, storage.Key(string(s))) {
			blocks.Delete(tx, key)
		}
		models.Put(tx, string(s), model{embedder.Model, dimensions})
		s.Shelf("decoys").add(tx, decoys)
		for span := range of.Spans(tx) {
			span.wish(tx)
		}
		return nil
	})
}

func (e Embedder) entries(ctx context.Context, texts []Text, centre []float32) (entries []entry, _ error) {
	var plain []string
	for _, text := range texts {
		plain = append(plain, text.Text)
	}
	vectors, err := e.Embed(ctx, plain)
	if err != nil {
		return nil, err
	}
	for i, vector := range vectors {
		if centre != nil && len(vector) != len(centre) {
			return nil, errOtherModel
		}
		entries = append(entries, newEntry(texts[i], unit(vector), centre))
	}
	return entries, nil
}

// A round is the next wishes, with the texts that they lack vectors for.
type round struct {
	wishes []wish
	texts  []Text
	// wishOf has the wish of each text.
	wishOf []wish
	centre []float32
}

func (s Store) grantWishes(ctx context.Context, db *storage.DB, embedder Embedder, of Collection) error {
	for {
		r, err := storage.Read(db, func(tx *storage.Tx) round { return s.nextRound(tx, of) })
		if err != nil || len(r.wishes) == 0 {
			return err
		}
		for start := 0; start < len(r.texts); start += batchSize {
			entries, err := embedder.entries(ctx, r.texts[start:min(start+batchSize, len(r.texts))], r.centre)
			if err != nil {
				return err
			}
			if err := db.Update(func(tx *storage.Tx) error { store(tx, entries, r.wishOf[start:]); return nil }); err != nil {
				return err
			}
			db.GiveWay()
		}
		err = db.Update(func(tx *storage.Tx) error {
			for _, w := range r.wishes {
				if w.stands(tx) {
					wishes.Delete(tx, w.key())
				}
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
}

func (s Store) nextRound(tx *storage.Tx, of Collection) round {
	const enough = 16 * batchSize
	r := round{centre: s.centre(tx)}
	for _, w := range wishes.Scan(tx, storage.Key(string(s))) {
		have := map[[2]uint64]bool{}
		for _, e := range w.entries(tx) {
			have[[2]uint64{e.id, e.digest}] = true
		}
		for _, text := range of.Texts(tx, w.Span) {
			if label := [2]uint64{text.ID, text.digest()}; !have[label] {
				have[label], r.texts, r.wishOf = true, append(r.texts, text), append(r.wishOf, w)
			}
		}
		if r.wishes = append(r.wishes, w); max(len(r.texts), len(r.wishes)) >= enough {
			break
		}
	}
	tx.ReleasePages()
	return r
}

// stands reports whether the span's texts are still those that were wished for.
func (w wish) stands(tx *storage.Tx) bool {
	now, _ := wishes.Get(tx, w.key())
	return now.Serial == w.Serial
}

// store leaves out the vectors whose texts have changed or gone meanwhile.
func store(tx *storage.Tx, entries []entry, wishOf []wish) {
	byShelf := map[Shelf][]entry{}
	for i, e := range entries {
		if w := wishOf[i]; w.stands(tx) {
			byShelf[w.Shelf] = append(byShelf[w.Shelf], e)
		}
	}
	for shelf, entries := range byShelf {
		shelf.add(tx, entries)
	}
}
