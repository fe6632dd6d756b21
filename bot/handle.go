package bot

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"

	"azubi/adapters"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/commands"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
)

// handle gives an inbox entry its effect. All but a turn takes one transaction.
func (b *Bot) handle(ctx context.Context, key string, e entry) (err error) {
	turnCtx, end := b.live.stoppable(ctx, key)
	defer end()
	defer func() {
		if cause := recover(); cause != nil {
			b.log.Error("an event caused a panic and is parked", "panic", cause, "stack", string(debug.Stack()))
			err = b.db.Update(func(tx *storage.Tx) error { b.park(tx, key); return nil })
		}
	}()

	from, requested := b.originOf(e), b.meaningOf(e) == request
	var prepared preparation
	if requested {
		defer b.outbox.Working(ctx, from)()
	}
	if requested && e.Turn.Run == 0 && !e.Stopped {
		if prepared, err = b.prepare(turnCtx, from, e.Event); err != nil {
			return err
		}
	}
	err = b.db.Update(func(tx *storage.Tx) error {
		// A stop may have marked the entry since it was read.
		if e, _ = inbox.Get(tx, key); e.Turn.Run != 0 {
			return nil // a restart came in between
		}
		access.Meet(tx, from.Actor.ID, e.Event.Sender.Name)
		if !e.Stopped {
			e.Turn = b.act(tx, from, e, prepared)
		}
		if e.Turn.Run == 0 {
			b.finish(tx, key, from)
		} else {
			inbox.Put(tx, key, e)
		}
		return nil
	})
	if err != nil || e.Turn.Run == 0 {
		return err
	}
	if e.Stopped {
		b.live.stop(key)
	}
	if !requested {
		defer b.outbox.Working(ctx, from)()
	}
	return b.agent.Complete(turnCtx, from, e.Turn, func(tx *storage.Tx) { b.finish(tx, key, from) })
}

// act returns the turn that the event has started, or zero if it is dealt with.
func (b *Bot) act(tx *storage.Tx, from origin.Origin, e entry, prepared preparation) (turn agent.Turn) {
	notice := ""
	switch meant := b.meaningOf(e); meant {
	case request:
		turn, notice = b.request(tx, from, e.Event, prepared)
	case upvote, downvote:
		turn = b.vote(tx, from, e.Event, meant)
	case yes, no:
		notice = b.answer(tx, e, meant == yes)
	case command, stopCommand:
		name, args, _ := commands.Parse(e.Event.Text)
		notice = b.commands.Run(tx, from, name, args)
	case deletion:
		b.erase(tx, from.Platform, e.Event.Target)
	case arrival:
		b.outbox.Notify(tx, from, from.Say(wording.Introduction))
		b.scopes.AskOnce(tx, from)
	case undecryptable:
		notice = from.Say(wording.Undecryptable)
	case nothing:
	}
	if notice != "" {
		b.outbox.Notify(tx, from, notice)
	}
	return turn
}

// answer returns what to say to someone who answered in words, or pressed a
// button in vain. Otherwise the question itself changes, or nothing happens.
func (b *Bot) answer(tx *storage.Tx, e entry, yes bool) string {
	// The question is in plain sight already, so who reads along doesn't matter.
	e.Place.Channel.Outsiders = false
	from := b.originOf(e)
	verdict, err := b.questions.Answer(tx, from, e.Question, yes, "")
	switch {
	case e.Event.Type == adapters.Reaction || e.Event.Type == adapters.Choice && !errors.Is(err, access.ErrDenied):
		return ""
	case err != nil:
		return from.Refuse(err)
	}
	return verdict
}

func (b *Bot) finish(tx *storage.Tx, key string, from origin.Origin) {
	b.outbox.Abandon(tx, from)
	b.questions.Release(tx, from)
	inbox.Delete(tx, key)
	tx.OnCommit(func() { b.live.release(key) })
}

// park sets an entry aside, so that it doesn't block its conversation for good.
func (b *Bot) park(tx *storage.Tx, key string) {
	if e, ok := inbox.Get(tx, key); ok {
		parked.Put(tx, key, e)
		from := b.originOf(e)
		b.outbox.Notify(tx, from, from.Say(wording.Broken))
		b.finish(tx, key, from)
	}
}

func (b *Bot) originOf(e entry) origin.Origin {
	platform, sender := b.platforms[e.Place.Platform], e.Event.Sender
	role := access.Guest
	switch {
	case slices.Contains(platform.Admins, sender.ID):
		role = access.Admin
	case slices.Contains(platform.Reviewers, sender.ID):
		role = access.Reviewer
	case sender.Member:
		role = access.Member
	}
	from := origin.Of(e.Place, e.Event.ID, access.User(e.Place.Platform, sender.ID), role)
	from.Language = e.Language
	return from
}
