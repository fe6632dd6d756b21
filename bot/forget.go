package bot

import (
	"context"
	"errors"
	"strings"
	"time"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/conversation"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
)

// forgetMessage removes a deleted message's text from all that is stored.
func (b *Bot) forgetMessage(tx *storage.Tx, platform, message string) {
	b.forgetter.Message(tx, platform, message)
	b.console.Forget(func(s sources.Source) bool { return s.Attached.Platform == platform && s.Attached.Message == message })
	for key, e := range b.comingOf(tx, inbox, platform, message) {
		if e.Approved != nil { // since the deletion came
			b.cancel(tx, key, e)
		}
	}
	for key := range b.comingOf(tx, parked, platform, message) {
		parked.Delete(tx, key)
	}
}

// Erase destroys a person's text and what was derived from it, and leaves the
// team's rules without their name. The file has to be compacted afterwards.
func (b *Bot) Erase(actor access.Actor, user access.UserID, keepNotes bool) error {
	return b.db.Update(func(tx *storage.Tx) error {
		if b.forgetEvents(tx, user) {
			return errors.New("a turn of theirs is under way; try again when it has ended")
		}
		tx.OnCommit(b.index.Outdate)
		b.console.Forget(func(s sources.Source) bool { return s.Owner == user || s.Scope == access.PersonScope(user) })
		return b.forgetter.Person(tx, actor, user, keepNotes)
	})
}

// forgetEvents removes what a person has sent. It reports whether a turn of theirs is running.
func (b *Bot) forgetEvents(tx *storage.Tx, user access.UserID) (running bool) {
	platform, id := user.Split()
	for _, table := range []storage.Table[entry]{inbox, parked} {
		for key, e := range table.Readable(tx, storage.Key(platform)) {
			if e.Event.Sender.ID == id || strings.Contains(e.Unreadable, id) {
				running = running || b.live.running(key)
				table.Delete(tx, key)
				tx.OnCommit(func() { b.live.release(key) })
			}
		}
	}
	for key, words := range held.Readable(tx, storage.Key(platform)) {
		if strings.Contains(key+words.Value, id) {
			held.Delete(tx, key)
		}
	}
	for key, taken := range receipts.Readable(tx, storage.Key(platform)) {
		if taken.Sender.ID == id || strings.Contains(taken.Entry, storage.Key(string(user))) {
			receipts.Put(tx, key, receipt{At: taken.At})
		}
	}
	for key := range reactions.Keys(tx, storage.Key(platform)) {
		if storage.Parts(key)[2] == id {
			reactions.Delete(tx, key)
		}
	}
	return running
}

// Expire deletes the conversations, and the text of runs and questions, from before a time.
// Votes on old replies still count, and what was learned stays.
func (b *Bot) Expire(ctx context.Context, before time.Time) error {
	through, err := b.forgetter.Before(ctx, before)
	return errors.Join(err,
		receipts.Sweep(ctx, b.db, func(tx *storage.Tx, key string, taken receipt) { taken.expire(tx, key, before) }),
		parked.Sweep(ctx, b.db, func(tx *storage.Tx, key string, e entry) {
			if !e.Parked.IsZero() && e.Parked.Before(before) {
				parked.Delete(tx, key)
			}
		}),
		held.Sweep(ctx, b.db, func(tx *storage.Tx, key string, words heldWords) {
			if words.At.Before(before) {
				held.Delete(tx, key)
			}
		}),
		reactions.Sweep(ctx, b.db, func(tx *storage.Tx, key string, _ bool) {
			platform, message := storage.Parts(key)[0], storage.Parts(key)[1]
			post, known := chat.PostOf(tx, platform, message)
			if onExpiredRun := post.TakesVotes() && max(post.Run, post.Result) <= through; onExpiredRun || !known {
				reactions.Delete(tx, key)
			}
		}),
		ownThreads.Sweep(ctx, b.db, func(tx *storage.Tx, place string, _ bool) {
			parts := storage.Parts(place)
			platform, firstMessage := parts[0], parts[len(parts)-1]
			if !conversation.Held(tx, place) && !receipts.Has(tx, storage.Key(platform, firstMessage)) {
				ownThreads.Delete(tx, place)
			}
		}),
		toldVotes.Sweep(ctx, b.db, func(tx *storage.Tx, key string, _ bool) {
			if storage.Parts(key)[0] <= storage.Ordinal(through) {
				toldVotes.Delete(tx, key)
			}
		}))
}

// expire keeps the receipt of a vote, since that is what lets the vote be taken back.
func (r receipt) expire(tx *storage.Tx, key string, before time.Time) {
	if !r.At.Before(before) || inbox.Has(tx, r.Entry) {
		return
	}
	if post, _ := chat.PostOf(tx, storage.Parts(key)[0], r.Target); !post.TakesVotes() {
		receipts.Delete(tx, key)
		parked.Delete(tx, r.Entry)
	}
}
