package bot

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
)

// An entry is an event in the inbox.
type entry struct {
	Event adapters.Event `json:"event"`
	Place origin.Place   `json:"place"`
	// Question is the one that was open when the event came. A yes can't be meant for a later one.
	Question string `json:"question,omitempty"`
	// Casual says that the question is about what to learn.
	Casual   bool             `json:"casual,omitempty"`
	Language wording.Language `json:"language"`
	// Turn is set once the event has started one.
	Turn    agent.Turn `json:"turn,omitzero"`
	Stopped bool       `json:"stopped,omitempty"`
	// Answered says that the turn is over, and what its request teaches is still to be heard.
	Answered bool `json:"answered,omitempty"`
	// Aside says that the message is for the bot only if it is a remark on its Question.
	Aside bool `json:"aside,omitempty"`
	// The bot queues these two kinds of entry itself.
	Approved  *agent.Pending `json:"approved,omitempty"`
	Scheduled bool           `json:"scheduled,omitempty"`
	// Parked is when it was set aside.
	Parked time.Time `json:"parked,omitzero"`
	// Unreadable has the bytes of a parked record that was no entry.
	Unreadable string `json:"unreadable,omitempty"`
}

// A receipt outlasts its entry, so that a redelivery is known as one.
type receipt struct {
	Entry string    `json:"entry"`
	At    time.Time `json:"at"`
	// These are a reaction's, for platforms that take one back by deleting it.
	Sender adapters.Person `json:"sender,omitzero"`
	Target string          `json:"target,omitempty"`
	Emoji  string          `json:"emoji,omitempty"`
}

const (
	inbox    storage.Table[entry]   = "inbox" // by queue and number
	parked   storage.Table[entry]   = "inbox.parked"
	receipts storage.Table[receipt] = "inbox.receipts" // by platform and event
	// reactions has those that were ever handled, so that one found standing isn't handled again.
	reactions storage.Table[bool] = "inbox.reactions"
)

func reactionKey(platform string, event adapters.Event) string {
	return storage.Key(platform, event.Target, event.Sender.ID, plainEmoji(event.Emoji))
}

// Each place has two queues, so that a stop or an answer needn't wait for a turn.
const (
	ordinary = "ordinary"
	express  = "express"
)

func queueOf(place origin.Place, kind string) string { return place.Key() + storage.Key(kind) }

// receive stores an event that is meant for the bot. The channel closes once it
// has been handled, and is nil if there is nothing to wait for.
func (b *Bot) receive(ctx context.Context, platform string, event adapters.Event) (<-chan struct{}, error) {
	if event.ID == "" || event.Sender.ID == "" || strings.ContainsRune(event.ID+event.Sender.ID+event.Channel.ID+event.Thread, 0) {
		return nil, errors.New("an event needs an id and a sender, and ids can't hold a NUL")
	}
	if err := b.awaitTarget(ctx, platform, event); err != nil {
		return nil, err
	}
	// Most talk in a channel isn't for the bot, and shouldn't cost a write.
	wanted, err := storage.Read(b.db, func(tx *storage.Tx) bool {
		e, _, ok := b.route(tx, platform, event)
		return ok || b.noteworthy(tx, e)
	})
	if err != nil || !wanted {
		return nil, err
	}
	var handled <-chan struct{}
	err = b.db.Update(func(tx *storage.Tx) error {
		receiptKey := storage.Key(platform, event.ID)
		if earlier, ok := receipts.Get(tx, receiptKey); ok {
			if inbox.Has(tx, earlier.Entry) {
				handled = b.live.await(earlier.Entry)
			}
			return nil
		}
		e, queue, ok := b.route(tx, platform, event)
		taken := receipt{At: tx.Now()}
		switch {
		case !ok:
			b.overhear(tx, e)
			receipts.Put(tx, receiptKey, taken) // or it could mean something else if it came again
			return nil
		case event.Type == adapters.Message && !e.Aside:
			attend(tx, e)
		case event.Type == adapters.Deletion:
			b.withdraw(tx, platform, event.Target)
		case event.Type == adapters.Reaction:
			reactions.Put(tx, reactionKey(platform, event), true)
			taken.Sender, taken.Target, taken.Emoji = adapters.Person{ID: event.Sender.ID, Member: event.Sender.Member}, event.Target, event.Emoji
		}
		origin.See(tx, platform, event.Channel)
		e.Language = b.languageOf(tx, e)
		if waitingIn(tx, queue) >= longestQueue && b.meaningOf(e) == request {
			from := b.originOf(e)
			b.outbox.Notify(tx, from, from.Say(wording.TooManyWaiting, longestQueue))
		} else {
			taken.Entry = b.enqueue(tx, queue, e)
			handled = b.live.await(taken.Entry)
		}
		receipts.Put(tx, receiptKey, taken)
		return nil
	})
	return handled, err
}

func (b *Bot) enqueue(tx *storage.Tx, queue string, e entry) (key string) {
	number := storage.Ordinal(inbox.NextID(tx))
	if e.Event.Type == adapters.Deletion {
		number = afterFirst(tx, queue, number)
	}
	key = queue + number
	if b.meaningOf(e) == request && waitingIn(tx, queue) == 0 {
		result := b.agent.SearchEarly(b.originOf(e), e.Event.Text)
		tx.OnCommit(func() { b.live.keepSearch(key, result) })
	}
	inbox.Put(tx, key, e)
	tx.OnCommit(func() { b.queues.Wake(queue) })
	return key
}

// afterFirst returns a number that sorts right after a queue's first entry, which
// may be under way. So none of those that wait behind it reads a deleted message.
func afterFirst(tx *storage.Tx, queue, number string) string {
	for first := range inbox.Keys(tx, queue) {
		return fmt.Sprintf("%.*s%s", len(number), numberOf(first), number)
	}
	return number
}

// longestQueue is how many messages can wait in one conversation.
const longestQueue = 500

func waitingIn(tx *storage.Tx, queue string) (entries int) {
	for range inbox.Keys(tx, queue) {
		entries++
	}
	return entries
}

// awaitTarget gives the outbox a moment when an event refers to an unknown message.
// People can react to a reply, or answer in its thread, before its id has been stored.
func (b *Bot) awaitTarget(ctx context.Context, platform string, event adapters.Event) error {
	if event.Target+event.Thread == "" || event.Type == adapters.Deletion {
		return nil
	}
	early, err := storage.Read(b.db, func(tx *storage.Tx) bool {
		target, ours := chat.PostOf(tx, platform, event.Target)
		_, ourThread := chat.PostOf(tx, platform, event.Thread)
		unknownTarget := event.Target != "" && !ours
		// Most threads are headed by people's messages, and talk in them shouldn't wait.
		mayHeadThread := event.Thread != "" && !ourThread && chat.Asking(tx, platform, event.Channel.ID)
		newButton := event.Type == adapters.Undo && len(target.Changes) == 0 // which an edit has brought
		return unknownTarget || mayHeadThread || newButton
	})
	if early {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		_ = b.flushFor(ctx, platform, event) // if the message is still unknown, it isn't ours
	}
	return err
}

// flushFor waits for the replies that may be going to an event's channel, and for no others, which can be slow.
func (b *Bot) flushFor(ctx context.Context, platform string, event adapters.Event) error {
	switch {
	case event.Channel.ID == "":
		return b.outbox.Flush(ctx, platform)
	case event.Channel.Kind == adapters.Direct:
		return b.outbox.FlushChannels(ctx, platform, event.Channel.ID, string(access.User(platform, event.Sender.ID)))
	}
	return b.outbox.FlushChannels(ctx, platform, event.Channel.ID, b.platforms[platform].ReviewChannel) // which the config may know by an alias
}
