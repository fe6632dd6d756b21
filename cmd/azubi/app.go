package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/adapters/terminal"
	"azubi/bot"
	"azubi/cmd/internal/backup"
	"azubi/cmd/internal/config"
	"azubi/cmd/internal/control"
	"azubi/cmd/internal/monitor"
	"azubi/dream"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// migrations lead from storage format 1 to the current one.
var migrations []storage.Migration

// operator is who runs commands: the terminal's admin, who can read the database file anyway.
var operator = access.Actor{
	ID: access.User(terminal.Platform, terminal.Admin), Role: access.Admin, Scope: access.Team,
	Audience: access.Audience{Scopes: []access.Scope{access.Team}, Operator: true},
}

// app is Azubi, wired up in the process that holds the database.
type app struct {
	config  config.Config
	dataDir string
	log     *slog.Logger
	db      *storage.DB
	library *skills.Library
	// mirroring lets a command and the job take turns.
	mirroring sync.Mutex

	// These are set by assemble.
	jobs     *jobs.Runner
	terminal *terminal.Adapter
	servers  *mcp.Pool
	budget   *budget
	bot      *bot.Bot
	dream    *dream.Dream
	// monitor is nil unless the bot is served with a listener.
	monitor *monitor.Monitor
}

func openApp(dataDir string, cfg config.Config, log *slog.Logger) (*app, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	db, err := storage.Open(filepath.Join(dataDir, backup.Database), storage.Options{Migrations: migrations})
	if err != nil {
		return nil, err
	}
	a := &app{config: cfg, dataDir: dataDir, log: log, db: db, library: &skills.Library{Zone: cfg.Zone, Passes: cfg.Learning.Passes}}
	if err := a.library.Ship(db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return a, nil
}

// wake assembles the bot for a command that needs the model, unless it is running already.
func (a *app) wake() error {
	if a.bot != nil {
		return nil
	}
	model, err := modelConfig(a.config.Model)
	if err == nil {
		a.assemble(model, nil)
	}
	return err
}

// offline returns the bot for a command that doesn't need the model.
func (a *app) offline() *bot.Bot {
	if a.bot == nil {
		a.assemble(llm.Config{}, nil)
	}
	return a.bot
}

// assemble builds the bot for the terminal and the given platforms, and the dream.
func (a *app) assemble(model llm.Config, servers []mcp.Server, platforms ...bot.Platform) {
	cfg := a.config
	a.budget = &budget{app: a}
	model.Admit, model.Record = a.budget.admit, a.budget.record
	client := llm.New(model)
	a.jobs, a.terminal = jobs.NewRunner(a.db, a.log), terminal.New()
	if len(servers) > 0 {
		a.servers = mcp.New(servers, a.log)
	}
	settings := bot.Config{
		DB: a.db, Library: a.library, Model: client, ContextTokens: cfg.Model.ContextTokens,
		Languages: cfg.Languages, Emoji: bot.Emoji(cfg.Emoji), Jobs: a.jobs, DreamJob: dream.Job, Log: a.log,
		Platforms:  append(platforms, bot.Platform{Adapter: a.terminal, ReviewChannel: terminal.ReviewChannel, Admins: []string{terminal.Admin}, Local: true}),
		Everywhere: bot.Channel{Name: cfg.Persona.Name, Instructions: cfg.Persona.Instructions, OutsiderTools: cfg.Outsiders.Tools, OutsiderKnowledge: cfg.Outsiders.Knowledge},
		Channels:   map[string]bot.Channel{}, Servers: a.servers, ToolRules: map[string]bot.ToolRules{},
		Steps: cfg.Limits.Steps, TurnTime: cfg.Limits.LongestTurn, TurnsPerHour: cfg.Limits.TurnsPerHour,
		CardsPerDay: cfg.Review.CardsPerDay, OpenCards: cfg.Review.OpenCards, AutoApply: cfg.Review.AutoKinds, OnlyByCommand: !cfg.Learning.FromConversation,
		NoBuiltInTools: !cfg.Model.BuiltInTools, OnRun: a.monitor.Ran,
	}
	for id, channel := range cfg.Channels {
		settings.Channels[id] = bot.Channel(channel)
	}
	for name, s := range cfg.Tools {
		settings.ToolRules[name] = bot.ToolRules{Green: s.Green, Yellow: s.Yellow, Red: s.Red, Deny: s.Deny, ReadOnly: s.ReadOnly, TrustHints: s.TrustHints}
	}
	a.bot = bot.New(settings)
	a.dream = dream.New(dream.Config{
		DB: a.db, Library: a.library, Model: client, ContextTokens: cfg.Model.ContextTokens, Language: cfg.Languages[0],
		MostOpen: cfg.Review.OpenCards, ArchiveAfter: cfg.Dream.ArchiveAfterDays, Idle: a.awaitLull,
	})
	a.jobs.Handle(dream.Job, a.dreamJob)
	if client.Configured() {
		a.jobs.Handle(skills.CondenseJob, a.dream.Condense)
	}
	if cfg.Mirror.Enabled {
		a.jobs.Handle(skills.MirrorJob, a.mirrorJob)
	}
}

// run runs the bot, the control socket and the jobs queued after the mark, for
// as long as foreground takes.
func (a *app) run(ctx context.Context, after jobs.Mark, foreground func(context.Context) error) error {
	listener, err := control.Listen(ctx, a.dataDir)
	if err != nil {
		return fmt.Errorf("open the control socket: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	// The tool servers outlast the bot, which may be finishing a call.
	serving, release := context.WithCancel(context.WithoutCancel(ctx))
	if a.servers != nil {
		group.Go(func() error { a.servers.Run(serving); return nil })
	}
	group.Go(func() error {
		defer release()
		return a.bot.Run(ctx)
	})
	group.Go(func() error { return a.jobs.Run(ctx, after) })
	group.Go(func() error { return listener.Serve(ctx, a.serveControl) })
	group.Go(func() error {
		defer stop()
		return foreground(ctx)
	})
	return group.Wait()
}

// update is a write whose result is text for the operator.
func update(a *app, write func(*storage.Tx) (string, error)) (text string, err error) {
	err = a.db.Update(func(tx *storage.Tx) error {
		text, err = write(tx)
		return err
	})
	return text, err
}

// view is a read whose refusals are errors too.
func view[T any](a *app, read func(*storage.Tx) (T, error)) (found T, err error) {
	err = a.db.View(func(tx *storage.Tx) error {
		found, err = read(tx)
		return err
	})
	return found, err
}
