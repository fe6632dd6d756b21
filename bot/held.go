package bot

import (
	"time"

	"azubi/storage"
)

// heldWords are what an adapter has taken in, and can't make an event of yet.
type heldWords struct {
	Value string    `json:"value"`
	At    time.Time `json:"at"`
}

const held storage.Table[heldWords] = "adapters.held" // by platform and key

func (b *Bot) hold(key, value string) error {
	return b.db.Update(func(tx *storage.Tx) error {
		if value == "" {
			held.Delete(tx, key)
		} else {
			held.Put(tx, key, heldWords{Value: value, At: tx.Now()})
		}
		return nil
	})
}

func (b *Bot) heldFor(platform, prefix string) (map[string]string, error) {
	return storage.Read(b.db, func(tx *storage.Tx) map[string]string {
		all := map[string]string{}
		for key, words := range held.Readable(tx, storage.Key(platform)+prefix) {
			all[storage.Parts(key)[1]] = words.Value
		}
		return all
	})
}
