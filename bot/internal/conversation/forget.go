package conversation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/access"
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

// erased has when each chat message was deleted, since one can go while a turn
// is still fetching it. A record that is no time counts as long ago.
const erased storage.Table[any] = "conversations.erased" // by platform and event

// ForgetMessage removes a chat message from every conversation, with its files, the notes that quote it
// and the tool calls that it led to. It returns the runs whose request it was, the first one first.
func ForgetMessage(tx *storage.Tx, platform, event string) (requested []runs.ID) {
	erased.Put(tx, storage.Key(platform, event), tx.Now())
	for holder, id := range holders.Scan(tx, storage.Key(platform, event)) {
		holders.Delete(tx, holder)
		own := runsFor(tx, id, event)
		for key, entry := range entries.Scan(tx, storage.Key(storage.Ordinal(id))) {
			if entry.Event == event || slices.Contains(own, entry.About) {
				erase(tx, key, &entry, prompt.Deleted)
			} else if slices.Contains(own, entry.Run) {
				eraseToolUse(tx, key, entry)
			}
		}
		if c, ok := stored.Get(tx, storage.Ordinal(id)); ok {
			c.Files = slices.DeleteFunc(c.Files, func(file File) bool { return contents.Get(tx, file.Key) == nil })
			stored.Put(tx, storage.Ordinal(id), c)
		}
		requested = append(requested, own...)
	}
	return requested
}

// runsFor returns a conversation's run for a message, and those that took that up after a 👎 or an approval.
func runsFor(tx *storage.Tx, id uint64, event string) (own []runs.ID) {
	var last runs.ID
	for _, entry := range entries.Scan(tx, storage.Key(storage.Ordinal(id))) {
		if entry.Event == event && entry.Author != "" {
			own = append(own, entry.Run)
		} else if len(own) > 0 && entry.Run != last {
			run, _ := runs.Get(tx, access.Audience{Operator: true}, entry.Run)
			if slices.Contains(own, cmp.Or(run.Reconsiders, run.Continues)) {
				own = append(own, run.ID)
			}
		}
		last = entry.Run
	}
	return own
}

// eraseToolUse empties a call or a result. Both keep their place, since servers refuse one without the other.
func eraseToolUse(tx *storage.Tx, key string, entry Entry) {
	for i := range entry.Message.Calls {
		entry.Message.Calls[i].Arguments = "{}"
	}
	isResult := entry.Message.Role == llm.ToolResult && entry.Skill.ID == 0
	if isResult || len(entry.Message.Calls) > 0 {
		erase(tx, key, &entry, prompt.Deleted)
	} else if entry.Message.Role == llm.Assistant {
		erase(tx, key, &entry, entry.Message.Text) // the answer stays, without the model's thoughts
	}
}

// ForgetAnswer removes what the model said in a run, with the notes that quote it.
func ForgetAnswer(tx *storage.Tx, id uint64, run runs.ID) {
	for key, entry := range entries.Scan(tx, storage.Key(storage.Ordinal(id))) {
		sent := slices.ContainsFunc(entry.Files, func(file File) bool { return file.Outgoing })
		said := entry.Message.Role == llm.Assistant || sent
		if ofRun := said && entry.Run == run; ofRun || entry.About == run {
			erase(tx, key, &entry, prompt.Deleted)
		}
	}
}

func erase(tx *storage.Tx, key string, entry *Entry, standIn string) {
	entry.destroyFiles(tx)
	entry.Message.Text, entry.Message.Echo, entry.File, entry.Files, entry.Quotes = standIn, llm.Echo{}, File{}, nil, Quotes{}
	entries.Put(tx, key, *entry)
}

// ForgetPerson destroys the conversations that have a person's words, quote them,
// or hold one of the documents that were destroyed with them. It returns their ids.
func ForgetPerson(tx *storage.Tx, user access.UserID, destroyed []skills.ID, quotesTheirs func(Quotes) bool) map[uint64]bool {
	removed := map[uint64]bool{}
	for _, c := range stored.Scan(tx, "") {
		for _, e := range entries.Scan(tx, storage.Key(storage.Ordinal(c.ID))) {
			theirs := e.Author == user || e.Speaker == user || quotesTheirs(e.Quotes)
			if theirs || slices.Contains(destroyed, e.Note.ID) || slices.Contains(destroyed, e.Skill.ID) {
				removed[c.ID] = true
				c.trim(tx, math.MaxUint64)
				break
			}
		}
	}
	return removed
}

// ForgetBefore destroys what the runs up to one have added, and the marks of messages that were deleted before a time.
func ForgetBefore(ctx context.Context, db *storage.DB, before time.Time, through runs.ID) error {
	return errors.Join(
		stored.Sweep(ctx, db, func(tx *storage.Tx, _ string, c Conversation) { c.trim(tx, through) }),
		erased.Sweep(ctx, db, func(tx *storage.Tx, key string, mark any) {
			if at, _ := time.Parse(time.RFC3339, fmt.Sprint(mark)); at.Before(before) {
				erased.Delete(tx, key)
			}
		}))
}

// Held reports whether there is a conversation in the place with this key.
func Held(tx *storage.Tx, place string) bool { return current.Has(tx, place) }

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
		entry.destroyFiles(tx)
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
