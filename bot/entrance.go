package bot

import (
	"context"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// This file is the one entrance to a turn, whether a message, a 👎, an approval
// or a schedule asks for it. The model's client applies the budget to each call.

// An admission is the entrance's answer. Only [Bot.admit] grants one.
type admission struct {
	granted bool
	// refusal is what to say instead. It is empty for an event that asks for no turn.
	refusal string
}

// admit applies the sender's present rights and their limits to an entry, before any
// slow work is done for it. It returns the entry with those rights.
func (b *Bot) admit(ctx context.Context, e entry) (entry, admission, error) {
	from := b.originOf(e)
	if wanted, err := b.wantsTurn(from, e); !wanted {
		return e, admission{}, err
	}
	// The entry may have waited for a day. If the platform can't tell, the event's word stands.
	if _, sender, err := b.directory.Look(ctx, e.Place, from.Actor.ID); err == nil && !sender.Member {
		e.Event.Sender.Member = false
	}
	refusal := b.exceeded(from, e)
	return e, admission{granted: refusal == "", refusal: refusal}, nil
}

func (b *Bot) wantsTurn(from origin.Origin, e entry) (bool, error) {
	meant := b.meaningOf(e)
	if meant != downvote || e.Event.Removed || e.Event.Explaining {
		return meant == request || meant == approval, nil
	}
	return storage.Read(b.db, func(tx *storage.Tx) bool {
		_, _, news := voteIsNews(tx, from, e.Event.Target, runs.Down)
		return news
	})
}

// exceeded says which limit an entry is past, if any. An approved call was counted with its request.
func (b *Bot) exceeded(from origin.Origin, e entry) string {
	size, files := len(e.Event.Text), attachedTo(e.Event)
	switch longest := b.agent.Budget.Message; {
	case e.Approved == nil && !b.keepsPace(from):
		return from.Say(wording.TooFast, b.pace.perHour)
	case size > longest:
		return from.Say(wording.MessageTooLong, size/1000+1, longest/1000)
	case files > agent.MostFiles:
		return from.Say(wording.TooManyFiles, files, agent.MostFiles)
	}
	return ""
}

// keepsPace counts one turn against someone's hourly limit, and reports whether they had one left.
func (b *Bot) keepsPace(from origin.Origin) bool {
	return b.platforms[from.Platform].Local || b.pace.allow(from.Actor.ID, b.db.Now())
}

// enter starts the turn that an entry asks for, or returns what to say instead.
func (b *Bot) enter(tx *storage.Tx, from origin.Origin, e entry, p preparation) (turn agent.Turn, notice string) {
	switch {
	case e.Scheduled:
		remark, watch := describeSchedule(tx, from, e)
		if !p.granted {
			return turn, wording.Paragraphs(wording.Text(remark), p.refusal)
		}
		turn = b.agent.BeginScheduled(tx, from, e.Event.Text, watch, p.found)
		turn.Remarks = []string{remark}
	case !p.granted:
		notice = p.refusal
	case e.Approved != nil:
		turn = b.agent.Continue(tx, from, *e.Approved)
	case b.meaningOf(e) == downvote:
		if post, run, ok := tellOfVote(tx, from, e.Event.Target, runs.Down); ok {
			turn = b.agent.Reconsider(tx, from, post.Conversation, run)
		}
	default:
		var settled bool
		if notice, settled = b.settleWithoutTurn(tx, from, e, p); !settled {
			turn = b.agent.Begin(tx, from, e.Event.Text, quotedRun(tx, from, e.Event), append(p.Entries, questionHint(tx, e)...), p.found)
			turn.Remarks = append(unseenWords(tx, from, e.Event), p.Remarks...)
			turn.Overheard, turn.Unseen = !e.Event.Addressed && from.Channel.Kind != adapters.Direct, e.Event.Unseen
		}
	}
	return turn, notice
}

// quotedRun returns the run of the answer that a message replies to, if that is from its channel and may be read there now.
func quotedRun(tx *storage.Tx, from origin.Origin, message adapters.Event) runs.Run {
	post, _ := chat.PostOf(tx, from.Platform, message.Target)
	if post.Place.Channel.ID != from.Channel.ID || !post.Fits(from) {
		return runs.Run{}
	}
	run, _ := runs.Get(tx, from.Actor.Audience, post.Run)
	return run
}

// unseenWords is a footer's remark on a message that nobody could read in the chat, so that its reply makes sense there.
func unseenWords(tx *storage.Tx, from origin.Origin, message adapters.Event) []string {
	if !message.Unseen {
		return nil
	}
	return []string{from.Say(wording.UnseenWords, access.Name(tx, from.Actor.ID), skills.Redact(wording.Clip(message.Text, 300)))}
}

// questionHint tells the model what a message like "yes, but only for newsletters" is about.
func questionHint(tx *storage.Tx, e entry) []conversation.Entry {
	if opening, _ := wording.ReadAnswer(e.Event.Text); opening == wording.Other || !learn.AsksAboutLessons(tx, e.Question) {
		return nil
	}
	return []conversation.Entry{{Message: llm.Message{Role: llm.User, Text: prompt.MayAnswer}}}
}
