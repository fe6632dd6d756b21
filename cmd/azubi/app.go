package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"azubi/adapters/llm"
	"azubi/adapters/terminal"
	"azubi/bot"
	"azubi/cmd/internal/config"
	"azubi/cmd/internal/control"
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
	bot      *bot.Bot
	dream    *dream.Dream
}

func openApp(dataDir string, cfg config.Config, log *slog.Logger) (*app, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	db, err := storage.Open(filepath.Join(dataDir, "azubi.db"), storage.Options{Migrations: migrations})
	if err != nil {
		return nil, err
	}
	return &app{config: cfg, dataDir: dataDir, log: log, db: db, library: &skills.Library{Zone: cfg.Zone}}, nil
}

// modelConfig reads the key, which is why only commands that call the model ask for it.
func (a *app) modelConfig() (llm.Config, error) {
	model := a.config.Model
	key, err := model.APIKey.Read()
	if err != nil {
		return llm.Config{}, fmt.Errorf("model.api_key: %w", err)
	}
	return llm.Config{BaseURL: model.BaseURL, APIKey: key, Model: model.Name, Patience: model.Patience, Parallel: model.Parallel, NoImages: !model.Images}, nil
}

// assemble builds the bot for the terminal and the given platforms, and the dream.
func (a *app) assemble(model llm.Config, platforms ...bot.Platform) {
	model.Admit, model.Record = a.admitCall, a.recordCall
	client := llm.New(model)
	a.jobs, a.terminal = jobs.NewRunner(a.db, a.log), terminal.New()
	a.bot = bot.New(bot.Config{
		DB: a.db, Library: a.library, Model: client, ContextTokens: a.config.Model.ContextTokens,
		Languages: a.config.Languages, Emoji: bot.Emoji(a.config.Emoji), Jobs: a.jobs, DreamJob: dream.Job, Log: a.log,
		Platforms: append(platforms, bot.Platform{Adapter: a.terminal, ReviewChannel: terminal.ReviewChannel, Admins: []string{terminal.Admin}, Local: true}),
	})
	a.dream = dream.New(dream.Config{DB: a.db, Library: a.library, Model: client, ContextTokens: a.config.Model.ContextTokens})
	a.jobs.Handle(dream.Job, a.dreamJob)
	if a.config.Mirror.Enabled {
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
	group.Go(func() error { return a.bot.Run(ctx) })
	group.Go(func() error { return a.jobs.Run(ctx, after) })
	group.Go(func() error { return listener.Serve(ctx, a.serveControl) })
	group.Go(func() error {
		defer stop()
		return foreground(ctx)
	})
	return group.Wait()
}

// view is a read whose refusals are errors too.
func view[T any](a *app, read func(*storage.Tx) (T, error)) (found T, err error) {
	err = a.db.View(func(tx *storage.Tx) error {
		found, err = read(tx)
		return err
	})
	return found, err
}
