package conversation

import (
	"math"
	"slices"
	"strconv"

	"azubi/adapters/llm"
	"azubi/skills/runs"
	"azubi/storage"
)

// holders lists the conversations that have something of a chat message.
const holders storage.Table[uint64] = "conversations.holders" // by platform, event and conversation

func (c *Conversation) holderKey(event string) string {
	return storage.Key(c.Platform, event, storage.Ordinal(c.ID))
}

// Shows reports whether the model still has a chat message before it.
func (c *Conversation) Shows(event string) bool {
	return slices.ContainsFunc(c.Entries, func(entry Entry) bool { return entry.Event == event })
}

// erased has the deleted chat messages, since one can go while a turn is still fetching it.
const erased storage.Table[bool] = "conversations.erased" // by platform and event

// EraseMessage removes a chat message and its files from every conversation,
// with the notes that quote it. It returns the runs whose request it was.
func EraseMessage(tx *storage.Tx, platform, event, standIn string) (requested []runs.ID) {
	erased.Put(tx, storage.Key(platform, event), true)
	for holder, id := range holders.Scan(tx, storage.Key(platform, event)) {
		holders.Delete(tx, holder)
		for key, entry := range entries.Scan(tx, storage.Key(storage.Ordinal(id))) {
			quotes := entry.About != 0 && slices.Contains(requested, entry.About)
			if entry.Event == event && entry.Author != "" || quotes && entry.Run != 0 {
				requested = append(requested, entry.Run)
			}
			if entry.Event == event || quotes {
				erase(tx, key, &entry, standIn)
			}
		}
	}
	return requested
}

// EraseAnswer removes what the model said in a run, with the notes that quote it.
func EraseAnswer(tx *storage.Tx, id uint64, run runs.ID, standIn string) {
	for key, entry := range entries.Scan(tx, storage.Key(storage.Ordinal(id))) {
		if entry.Run == run && entry.Message.Role == llm.Assistant || entry.About == run {
			erase(tx, key, &entry, standIn)
		}
	}
}

func erase(tx *storage.Tx, key string, entry *Entry, standIn string) {
	if entry.File.Key != "" {
		contents.Delete(tx, entry.File.Key)
	}
	entry.Message.Text, entry.Message.Echo, entry.File = standIn, llm.Echo{}, File{}
	entries.Put(tx, key, *entry)
}

// Remove destroys the conversations that have an entry which matches, and returns their ids.
func Remove(tx *storage.Tx, match func(Entry) bool) map[uint64]bool {
	removed := map[uint64]bool{}
	for _, c := range stored.Scan(tx, "") {
		for _, entry := range entries.Scan(tx, storage.Key(storage.Ordinal(c.ID))) {
			if match(entry) {
				removed[c.ID] = true
				c.trim(tx, math.MaxUint64)
				break
			}
		}
	}
	return removed
}

// Expire destroys what the runs up to one have added, in up to limit conversations
// after the one with this id. It returns the last that it looked at, or zero at the end.
func Expire(tx *storage.Tx, through runs.ID, after uint64, limit int) (last uint64) {
	for _, c := range stored.ScanFrom(tx, "", storage.Ordinal(after+1)) {
		c.trim(tx, through)
		if limit--; limit == 0 {
			return c.ID
		}
	}
	return 0
}

// trim destroys the entries before the first of a later run, and the conversation if that leaves none.
func (c *Conversation) trim(tx *storage.Tx, through runs.ID) {
	trimmed := false
	for key, entry := range entries.Scan(tx, storage.Key(storage.Ordinal(c.ID))) {
		if entry.Run > through {
			if trimmed {
				stored.Put(tx, storage.Ordinal(c.ID), *c)
			}
			return
		}
		contents.Delete(tx, key)
		holders.Delete(tx, c.holderKey(entry.Event))
		entries.Delete(tx, key)
		c.Files = slices.DeleteFunc(c.Files, func(file File) bool { return file.Key == key })
		number, _ := strconv.ParseInt(storage.Parts(key)[1], 16, 0)
		c.First, trimmed = max(c.First, int(number)+1), true
	}
	if id, _ := current.Get(tx, c.Place); id == c.ID {
		current.Delete(tx, c.Place)
	}
	openings.Delete(tx, storage.Ordinal(c.ID))
	stored.Delete(tx, storage.Ordinal(c.ID))
}
