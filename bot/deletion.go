package bot

import (
	"slices"

	"azubi/adapters"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// routeDeletion puts a deletion into the queue of the deleted message, so that
// the turn which holds its text has ended by then.
func routeDeletion(tx *storage.Tx, platform string, event adapters.Event) (e entry, queue string, ok bool) {
	e = entry{Event: event, Place: origin.Place{Platform: platform, Channel: event.Channel}}
	if deleted, _ := receipts.Get(tx, storage.Key(platform, event.Target)); deleted.Entry != "" {
		return e, queueOfKey(deleted.Entry), true
	}
	if post, _ := chat.PostOf(tx, platform, event.Target); post.Run != 0 {
		return e, queueOf(post.Place, ordinary), true
	}
	return e, queueOf(e.Place, ordinary), true
}

// withdraw stops all work that comes of a deleted message, whether it waits or is under way.
func (b *Bot) withdraw(tx *storage.Tx, platform, message string) {
	chat.Deleted(tx, platform, message)
	for key, e := range b.comingOf(tx, inbox, platform, message) {
		b.cancel(tx, key, e)
	}
	takenFromIt := func(file adapters.File) bool { return file.From == message }
	for key, e := range inbox.Readable(tx, storage.Key(platform)) {
		if message != "" && slices.ContainsFunc(e.Event.Files, takenFromIt) {
			b.cancel(tx, key, e)
		}
	}
}

// comingOf returns a message's own entry, and those that take its request up again after a 👎 or an approval.
func (b *Bot) comingOf(tx *storage.Tx, table storage.Table[entry], platform, message string) map[string]entry {
	found := map[string]entry{}
	deleted, _ := receipts.Get(tx, storage.Key(platform, message))
	if deleted.Entry == "" {
		return found
	}
	for key, e := range table.Readable(tx, queueOfKey(deleted.Entry)) {
		run, _ := runs.Get(tx, access.Audience{Operator: true}, b.takesUp(tx, e))
		if key == deleted.Entry || run.First(tx).Source.Message == message {
			found[key] = e
		}
	}
	return found
}

// takesUp returns the earlier run whose request an entry would work on, or zero.
func (b *Bot) takesUp(tx *storage.Tx, e entry) runs.ID {
	if e.Approved != nil {
		return e.Approved.Run
	}
	if b.meaningOf(e) != downvote || e.Event.Removed {
		return 0
	}
	post, _ := chat.PostOf(tx, e.Place.Platform, e.Event.Target)
	return post.Run
}
