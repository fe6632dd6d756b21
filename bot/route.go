package bot

import (
	"cmp"

	"azubi/adapters"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/commands"
	"azubi/bot/internal/origin"
	"azubi/skills/access"
	"azubi/storage"
)

// ownThreads has the threads that began with a message to the bot. In those it
// needs no mention, except after someone has turned to a colleague; then the
// value is false until the bot is spoken to again.
const ownThreads storage.Table[bool] = "inbox.threads"

// route decides whether an event is for the bot, and into which queue it goes.
func (b *Bot) route(tx *storage.Tx, platform string, event adapters.Event) (e entry, queue string, ok bool) {
	if event.Type == adapters.Deletion {
		deleted, _ := receipts.Get(tx, storage.Key(platform, event.Target))
		if deleted.Emoji == "" {
			return routeDeletion(tx, platform, event)
		}
		// Whoever deleted the reaction, it is its sender's vote that goes.
		event.Type, event.Sender, event.Target, event.Emoji, event.Removed = adapters.Reaction, deleted.Sender, deleted.Target, deleted.Emoji, true
	}
	handledBefore := event.Standing && reactions.Has(tx, reactionKey(platform, event))
	if handledBefore || predates(tx, event) {
		return e, "", false
	}
	post, toPost := chat.PostOf(tx, platform, event.Target)
	e = entry{Event: event, Place: placeOf(tx, platform, event, post)}
	e.Question = questionFor(tx, e)
	e.Casual = b.questions.IsCasualFor(tx, e.Question, access.User(platform, event.Sender.ID))
	queue = queueOf(e.Place, ordinary)

	switch b.meaningOf(e) {
	case nothing:
		return e, "", false
	case yes, no, stopCommand:
		return e, queueOf(e.Place, express), true
	case upvote, downvote:
		return e, queue, post.TakesVotes()
	case undo:
		return e, queueOf(e.Place, express), len(post.Changes) > 0
	case arrival, undecryptable, deletion, approval:
		return e, queue, true
	case command:
		if name, _, _ := commands.Parse(event.Text); commands.Known(name) {
			return e, queue, true
		}
	case request:
	}
	listening, _ := ownThreads.Get(tx, e.Place.Key())
	inTalk := toPost || listening
	followsUp := inTalk && !event.AddressesOthers
	meant := event.Addressed || event.Channel.Kind == adapters.Direct || followsUp
	e.Aside = !meant && !event.AddressesOthers && b.questions.TakesRemarks(tx, e.Question)
	return e, queue, meant || e.Aside
}

func (b *Bot) meaningOf(e entry) meaning {
	switch {
	case e.Approved != nil:
		return approval
	case e.Scheduled:
		return request
	case e.Question == "":
		return b.emoji.meaningOf(e.Event, unasked)
	case e.Casual:
		return b.emoji.meaningOf(e.Event, casually)
	}
	return b.emoji.meaningOf(e.Event, strictly)
}

// noteworthy reports whether an event that isn't for the bot still has to leave a trace.
func (b *Bot) noteworthy(tx *storage.Tx, e entry) bool {
	if e.Event.Type != adapters.Message {
		return e.Event.Type == adapters.Edited
	}
	meant := b.emoji.meaningOf(e.Event, casually)
	return meant == yes || meant == no || ownThreads.Has(tx, e.Place.Key()) || chat.LatestQuestion(tx, e.Place, "") != ""
}

// overhear notes that people are talking to each other, so that a yes is for a colleague.
func (b *Bot) overhear(tx *storage.Tx, e entry) {
	if e.Event.Type != adapters.Message {
		return
	}
	b.questions.MoveOn(tx, e.Place)
	if ownThreads.Has(tx, e.Place.Key()) {
		ownThreads.Put(tx, e.Place.Key(), false)
	}
}

// attend notes that a message was for the bot.
func attend(tx *storage.Tx, e entry) {
	listening, own := ownThreads.Get(tx, e.Place.Key())
	if own = own || e.Place.Thread == e.Event.ID; own && !listening {
		ownThreads.Put(tx, e.Place.Key(), true)
	}
}

// placeOf is where the response to an event belongs. The post is the bot's
// message that the event refers to, or zero.
func placeOf(tx *storage.Tx, platform string, event adapters.Event, post chat.Post) origin.Place {
	place := origin.Place{Platform: platform, Channel: cmp.Or(event.Channel, post.Place.Channel), Thread: event.Thread}
	if place.Channel.ID == post.Place.Channel.ID {
		place.Thread = cmp.Or(place.Thread, post.Place.Thread)
	}
	if place.Channel.Kind == adapters.Direct {
		place.Person = access.User(platform, event.Sender.ID)
	} else if event.Type == adapters.Message {
		place.Thread = cmp.Or(place.Thread, headOf(event))
	}
	resolved := origin.Resolve(tx, place)
	if event.Channel.ID == "" { // the post's channel is as it was back then
		resolved = origin.Refresh(tx, place)
	}
	if event.Type != adapters.Message && resolved.Closed && post.Place.Channel.Kind == adapters.Private {
		resolved.Channel.Kind = adapters.Private // a vote stays with its answer, which is from before the channel taught the team
	}
	return resolved
}

// headOf returns the message under which one outside the threads is answered. Words from a form have no message of their own.
func headOf(message adapters.Event) string {
	if message.Unseen {
		return cmp.Or(message.Target, message.ID)
	}
	return message.ID
}

// questionFor returns the id of the question that an event responds to: the one
// that it reacts to or quotes, the one that heads its thread, or the last one asked.
func questionFor(tx *storage.Tx, e entry) string {
	if post, ok := chat.PostOf(tx, e.Place.Platform, e.Event.Target); ok || e.Event.Type != adapters.Message {
		return post.Question
	}
	place := e.Place
	if e.Event.Thread == "" && e.Event.Addressed {
		place.Thread = "" // a mention can answer what was asked outside the threads
	}
	root, _ := chat.PostOf(tx, place.Platform, e.Event.Thread)
	return cmp.Or(chat.LatestQuestion(tx, place, access.User(place.Platform, e.Event.Sender.ID)), root.Question)
}
