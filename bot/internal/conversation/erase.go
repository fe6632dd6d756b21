package conversation

import (
	"slices"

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
	entry.Message.Text, entry.File = standIn, File{}
	entries.Put(tx, key, *entry)
}
