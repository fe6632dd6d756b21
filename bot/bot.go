// Package bot takes events from the chat platforms and answers them. An event is
// stored in the inbox, waits its turn in its conversation's queue, and leaves
// the inbox in the transaction that stores its effects and replies.
package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"azubi/bot/internal/agent"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/checking"
	"azubi/bot/internal/commands"
	"azubi/bot/internal/console"
	"azubi/bot/internal/forget"
	"azubi/bot/internal/lanes"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/schedules"
	"azubi/bot/internal/tending"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/review"
	"azubi/storage"
)

// Bot is the chat bot.
type Bot struct {
	config    Config
	db        *storage.DB
	library   *skills.Library
	log       *slog.Logger
	platforms map[string]Platform
	emoji     Emoji
	language  wording.Language

	directory *origin.Directory
	queues    *lanes.Group
	// posting has one lane, which posts the cards.
	posting   *lanes.Group
	live      *liveWork
	pace      *pace
	outbox    *chat.Outbox
	agent     *agent.Agent
	commands  *commands.Set
	questions *chat.Questions
	cards     *reviewing.Cards
	editor    *learn.Editor
	scopes    *chat.Scopes
	material  *agent.MaterialReader
	listener  *learn.Listener
	observer  *learn.Observer
	gate      *reviewing.Gate
	forgetter *forget.Forgetter
	index     *tending.Index
	console   *console.Console

	checkMaker *checking.Maker
}

// Run serves the platforms until ctx ends, or all that aren't local have failed
// for good. Turns that are under way then stay stored, and go on at the next Run.
func (b *Bot) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	defer b.outbox.Start(ctx)()
	defer b.queues.Start(ctx)()
	defer b.posting.Start(ctx)()

	if err := b.listener.RetryNow(); err != nil {
		b.log.Error("the messages that wait for the model keep their times", "error", err)
	}
	if err := b.checkMaker.CatchUp(); err != nil {
		b.log.Error("older rules get their checks only once they are used", "error", err)
	}
	group.Go(func() error { return b.carryOn(ctx) })
	group.Go(b.warmConsole)
	var remote atomic.Int32
	for _, platform := range b.platforms {
		if !platform.Local {
			remote.Add(1)
		}
	}
	for name, platform := range b.platforms {
		group.Go(func() error {
			err := platform.Adapter.Run(ctx, b.link(ctx, name))
			if err == nil {
				return nil
			}
			if platform.Local || remote.Add(-1) == 0 {
				return fmt.Errorf("%s: %w", name, err)
			}
			b.log.Error(name+": stopped until the next start; the other platforms go on", "error", err)
			return nil
		})
	}
	return group.Wait()
}

// carryOn takes up what an earlier process has left, and then has cards posted whenever there is news.
func (b *Bot) carryOn(ctx context.Context) error {
	proposals, tickets, changes := review.Watch(b.db), review.WatchTickets(b.db), skills.Watch(b.db)
	unfinished, err := storage.Read(b.db, b.unfinished)
	if err != nil {
		return err
	}
	for _, queue := range unfinished {
		b.queues.Wake(queue)
	}
	if err := b.db.Update(schedules.Correct); err != nil {
		b.log.Error("the schedules couldn't be checked against the clock", "error", err)
	}
	for {
		b.posting.Wake("")
		select {
		case <-proposals:
		case <-tickets:
		case <-changes:
		case <-ctx.Done():
			return nil
		}
	}
}

func (b *Bot) postCards(context.Context, string) (time.Duration, error) { return 0, b.cards.Post() }

// Drain returns once a running bot has handled a platform's stored events and
// tried to send its replies and cards.
func (b *Bot) Drain(ctx context.Context, platform string) error {
	unfinished, err := storage.Read(b.db, b.unfinished)
	if err != nil {
		return err
	}
	unfinished = slices.DeleteFunc(unfinished, func(queue string) bool { return storage.Parts(queue)[0] != platform })
	if err := b.queues.Flush(ctx, unfinished); err != nil {
		return err
	}
	return b.flush(ctx, platform)
}

// flush returns once the cards have been posted and the platform's replies have been tried, or ctx has ended.
func (b *Bot) flush(ctx context.Context, platform string) error {
	return errors.Join(b.posting.Flush(ctx, []string{""}), b.outbox.Flush(ctx, platform))
}
