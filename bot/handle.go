package bot

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"

	"azubi/adapters"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// handle gives an inbox entry its effect. All but a turn takes one transaction.
func (b *Bot) handle(ctx context.Context, key string, e entry) (err error) {
	turnCtx, end := b.live.stoppable(ctx, key)
	defer end()
	defer func() {
		if cause := recover(); cause != nil {
			b.log.Error("an event caused a panic and is parked", "panic", fmt.Sprintf("%.200v", cause), "stack", string(debug.Stack()))
			err = b.park(key)
		}
	}()

	from := b.originOf(e)
	done := func() {}
	defer func() { done() }()
	busy := sync.OnceFunc(func() {
		if !e.Scheduled { // nobody waits for that, and it may stay silent
			done = sync.OnceFunc(b.outbox.Working(ctx, from))
		}
	})
	if b.meaningOf(e) == request && !e.Aside {
		busy()
	}
	if e.Turn.Run == 0 {
		if e, err = b.begin(turnCtx, key, e); err != nil || e.Turn.Run == 0 {
			return err
		}
		from = b.originOf(e)
	}
	busy()
	if e.Stopped {
		b.live.stop(key)
	}
	lessons := b.listen(turnCtx, from, e)
	defer lessons.end()
	if !e.Answered {
		err = b.agent.Complete(turnCtx, from, e.Turn, func(tx *storage.Tx, run runs.Run) { e.Answered = b.answered(tx, key, from, run, lessons) })
	}
	if done(); err != nil || !e.Answered {
		return err
	}
	return b.keepLessons(turnCtx, key, from, lessons)
}

// begin returns the entry with the turn that it has started, if it has.
func (b *Bot) begin(ctx context.Context, key string, e entry) (_ entry, err error) {
	var prepared preparation
	if !e.Stopped {
		if e, prepared, err = b.prepare(ctx, key, e); err != nil {
			return e, err
		}
	}
	from := b.originOf(e)
	stored := b.db.UpdateAhead(func(tx *storage.Tx) error {
		now, stillStored := inbox.Get(tx, key)
		if e.Stopped = now.Stopped || !stillStored; stillStored {
			access.Meet(tx, from.Actor.ID, e.Event.Sender.Name)
		}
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
	if e.Turn.Run == 0 {
		return e, stored()
	}
	e.Turn.Stored = stored
	return e, nil
}

// answered ends an entry with its turn, unless its lessons are still to be heard or kept. It reports that.
func (b *Bot) answered(tx *storage.Tx, key string, from origin.Origin, run runs.Run, lessons *listening) (toBeHeard bool) {
	if b.config.OnRun != nil {
		tx.OnCommit(func() { b.config.OnRun(run) })
	}
	if !b.config.OnlyByCommand && !run.Silent {
		b.observer.Observe(tx, from, run)
	}
	e, _ := inbox.Get(tx, key)
	b.scheduleRan(tx, e, run)
	if e.Answered = !e.Stopped && !lessons.none.Load(); e.Answered {
		inbox.Put(tx, key, e)
		b.questions.Release(tx, from) // the turn's own needn't wait for that
	} else {
		b.finish(tx, key, from)
	}
	return e.Answered
}

// act returns the turn that the event has started, or zero if it is dealt with.
func (b *Bot) act(tx *storage.Tx, from origin.Origin, e entry, prepared preparation) (turn agent.Turn) {
	notice, made := "", chat.WatchChanges(tx, from.Place)
	switch meant := b.meaningOf(e); meant {
	case request, approval:
		turn, notice = b.enter(tx, from, e, prepared)
	case upvote:
		notice = b.vote(tx, from, e.Event, runs.Up)
	case downvote:
		onNote := b.vote(tx, from, e.Event, runs.Down)
		turn, notice = b.enter(tx, from, e, prepared)
		notice = wording.Paragraphs(onNote, notice)
	case yes, no:
		b.answer(tx, from, e, meant == yes)
	case command, stopCommand:
		if prepared.output != nil {
			notice = prepared.output(tx)
		} else {
			notice = b.commands.Run(tx, from, e.Event.Text)
		}
	case undo:
		post, _ := chat.PostOf(tx, from.Platform, e.Event.Target)
		if err := b.editor.UndoPost(tx, from, post); err != nil {
			notice = from.Refuse(err)
		}
	case deletion:
		b.forgetMessage(tx, from.Platform, e.Event.Target)
	case arrival:
		b.outbox.Notify(tx, from, from.Say(wording.Introduction, wording.Text(from.Settings.Name)))
		b.scopes.AskOnce(tx, from)
	case undecryptable:
		notice = from.Say(wording.Undecryptable)
	case nothing:
	}
	if notice != "" {
		b.editor.Tell(tx, from, adapters.Reply{Text: notice, Remark: strings.Join(unseenWords(tx, from, e.Event), "")}, made())
	}
	return turn
}

// answer decides a question. The question itself shows the verdict, so only
// someone who answered in words, or pressed a button in vain, gets a reply.
func (b *Bot) answer(tx *storage.Tx, from origin.Origin, e entry, yes bool) {
	typed, pressed := e.Event.Type == adapters.Message, e.Event.Type == adapters.Choice
	if quoted, _ := chat.PostOf(tx, from.Platform, e.Event.Target); typed && quoted.Question == "" {
		e.Question = b.questions.StillMeant(tx, from, e.Question)
	}
	answerer := chat.Answerer(tx, from, e.Question)
	verdict, err := b.questions.Answer(tx, answerer, e.Question, yes, "")
	switch {
	case typed && err == nil && verdict != "":
		b.outbox.Notify(tx, answerer, verdict)
	case typed && err != nil, pressed && errors.Is(err, access.ErrDenied):
		b.outbox.Notify(tx, answerer, from.Refuse(err))
	}
}

func (b *Bot) finish(tx *storage.Tx, key string, from origin.Origin) {
	b.outbox.AbandonStream(tx, from)
	b.questions.Release(tx, from)
	inbox.Delete(tx, key)
	tx.OnCommit(func() { b.live.release(key) })
}

func (b *Bot) originOf(e entry) origin.Origin {
	from := b.directory.Of(e.Place, e.Event.ID, e.Event.Sender)
	from.Language = e.Language
	return from
}
