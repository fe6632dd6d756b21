// Package bot takes events from the chat platforms and answers them. An event is
// stored in the inbox, waits its turn in its conversation's queue, and leaves
// the inbox in the transaction that stores its effects and replies.
package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/cards"
	"azubi/bot/internal/channels"
	"azubi/bot/internal/commands"
	"azubi/bot/internal/lanes"
	"azubi/bot/internal/learning"
	"azubi/bot/internal/material"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/outbox"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/questions"
	"azubi/bot/internal/tools"
	"azubi/bot/internal/upkeep"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
	"azubi/storage/jobs"
)

// TurnPurpose is the purpose of the model calls that a person waits for.
const TurnPurpose = agent.Purpose

// Config is what a bot is made of.
type Config struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
	// ContextTokens is the size of the model's context. The default is 32,768.
	ContextTokens int
	// Languages are those in which the team asks, by name. The first is the
	// one that the bot speaks when nobody in particular has asked.
	Languages []string
	Emoji     Emoji
	// Jobs gets the handlers of the bot's own background work.
	Jobs *jobs.Runner
	// DreamJob is the kind of job that !dream queues.
	DreamJob  string
	Platforms []Platform
	Log       *slog.Logger
}

// Platform is an adapter with the team's settings for it, in its own ids.
type Platform struct {
	Adapter adapters.Adapter
	// ReviewChannel gets the team's cards. It may be empty.
	ReviewChannel     string
	Admins, Reviewers []string
	// Local marks a platform that is no reason to keep running when all others have failed.
	Local bool
}

// Bot is the chat bot.
type Bot struct {
	db        *storage.DB
	library   *skills.Library
	log       *slog.Logger
	platforms map[string]Platform
	emoji     Emoji
	language  wording.Language

	queues    *lanes.Group
	live      *liveWork
	outbox    *outbox.Outbox
	agent     *agent.Agent
	commands  *commands.Set
	questions *questions.Desk
	board     *cards.Board
	editor    *learning.Editor
	scopes    *channels.Scopes
	gatherer  *material.Gatherer
}

// New returns a bot that does nothing until it is run.
func New(config Config) *Bot {
	b := &Bot{db: config.DB, library: config.Library, log: config.Log, platforms: map[string]Platform{}, live: newLiveWork()}
	b.emoji, b.language = config.Emoji.plain(), wording.Named(cmp.Or(config.Languages...))
	senders := map[string]adapters.Adapter{}
	var reviewChannels []origin.Place
	for _, platform := range config.Platforms {
		name := platform.Adapter.Platform()
		b.platforms[name], senders[name] = platform, platform.Adapter
		if platform.ReviewChannel != "" {
			reviewChannels = append(reviewChannels, origin.Place{Platform: name, Channel: adapters.Channel{ID: platform.ReviewChannel, Kind: adapters.Public}})
		}
	}
	budget := prompt.BudgetFor(cmp.Or(config.ContextTokens, 32<<10))

	b.queues = lanes.New(b.workOff)
	b.outbox = outbox.New(b.db, b.log, senders)
	b.questions = questions.NewDesk(b.db, b.outbox)
	b.board = cards.NewBoard(b.db, b.library, b.questions, reviewChannels, b.language)
	b.scopes = channels.NewScopes(b.questions)
	b.gatherer = &material.Gatherer{DB: b.db, Model: config.Model, Budget: budget, Purpose: TurnPurpose, Log: b.log}
	b.editor = learning.NewEditor(b.library, b.questions)
	b.commands = &commands.Set{Library: b.library, Editor: b.editor, Board: b.board, Scopes: b.scopes, DreamJob: config.DreamJob, Stop: b.stop}
	b.agent = &agent.Agent{
		DB: b.db, Library: b.library, Model: config.Model, Tools: tools.NewBox(b.library, b.editor, budget),
		Outbox: b.outbox, Budget: budget, Log: b.log,
	}
	config.Jobs.Handle(questions.ExpiryJob, b.questions.Expire)
	keeper := &upkeep.Keeper{DB: b.db, Library: b.library, Model: config.Model, Languages: config.Languages, Excerpt: budget.Skills / 4, Log: b.log}
	keeper.Register(config.Jobs)
	return b
}

// Run serves the platforms until ctx ends, or all that aren't local have failed
// for good. Turns that are under way then stay stored, and go on at the next Run.
func (b *Bot) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	defer b.outbox.Start(ctx)()
	defer b.queues.Start(ctx)()

	proposals := review.Watch(b.db)
	group.Go(func() error {
		unfinished, err := storage.Read(b.db, b.unfinished)
		for _, queue := range unfinished {
			b.queues.Wake(queue)
		}
		for err == nil {
			err = b.board.Post()
			select {
			case <-proposals:
			case <-ctx.Done():
				return err
			}
		}
		return err
	})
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

func (b *Bot) flush(ctx context.Context, platform string) error {
	return errors.Join(b.board.Post(), b.outbox.Flush(ctx, platform))
}

// Decide answers a proposal's card from outside any chat, and returns the
// proposal as it then stands. The bot needn't be running.
func (b *Bot) Decide(actor access.Actor, id string, approve bool, reason string) (proposal review.Proposal, err error) {
	var refusal error
	err = b.db.Update(func(tx *storage.Tx) error {
		if _, refusal = b.board.Decide(tx, origin.Origin{Actor: actor}, id, approve, reason); refusal == nil {
			proposal, refusal = review.Get(tx, actor.Audience, id)
		}
		return nil // a refusal may have found the card expired, which has to be kept
	})
	return proposal, cmp.Or(err, refusal)
}
