package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"azubi/adapters/llm"
	"azubi/adapters/terminal"
	"azubi/cmd/internal/control"
	"azubi/cmd/internal/localmodel"
	"azubi/storage"
	"azubi/storage/jobs"
)

const chatOperation = "chat"

type chatOptions struct {
	// Partials is set for a person at a terminal.
	Partials bool `json:"partials"`

	json, localModel bool
}

// connection runs a chat session over the given streams.
type connection func(ctx context.Context, in io.Reader, out io.Writer) error

func (c *cli) chatCommand() *cobra.Command {
	var options chatOptions
	command := c.command("chat", "Talk to the bot in the terminal", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		options.Partials = !options.json && isTerminal(os.Stdin) && isTerminal(os.Stdout)
		return c.chat(ctx, options)
	})
	command.Flags().BoolVar(&options.json, "json", false, "read events and print replies as JSON lines")
	command.Flags().BoolVar(&options.localModel, "local-model", false, "with no model configured, download and run an open one (AZUBI_LOCAL_MODEL names another)")
	return command
}

func (c *cli) chat(ctx context.Context, options chatOptions) error {
	if options.Partials { // a log line would tear the screen
		log, err := c.openChatLog()
		if err != nil {
			return err
		}
		defer func() { _ = log.Close() }()
		c.logTo = log
	}
	conn, err := c.connect(ctx)
	if err != nil {
		return err
	}
	if conn != nil {
		return options.present(ctx, func(ctx context.Context, in io.Reader, out io.Writer) error {
			input, _ := json.Marshal(options)
			_, err := conn.Call(ctx, control.Request{Operation: chatOperation, Input: input, In: in, Out: out})
			return err
		})
	}

	a := c.local
	model, err := modelConfig(a.config.Model)
	servers, fault := toolServers(a.config.Tools)
	if err = errors.Join(err, fault); err != nil {
		return err
	}
	if options.localModel && !a.config.Model.Configured() {
		defer a.startLocalModel(ctx, &model)()
	}
	a.assemble(model, servers)
	if err := a.bot.Settle(true); err != nil { // without serve, no review hour comes
		return err
	}
	// A script pays only for the background work that it causes.
	after := jobs.Beginning
	if options.Partials {
		err = a.watchMirror()
	} else {
		after, err = storage.Read(a.db, jobs.Present)
	}
	if err != nil {
		return err
	}
	return a.run(ctx, after, func(ctx context.Context) error {
		return options.present(ctx, func(ctx context.Context, in io.Reader, out io.Writer) error {
			return a.chatSession(ctx, terminal.Session{In: in, Out: out, Partials: options.Partials})
		})
	})
}

func (o chatOptions) present(ctx context.Context, connect connection) error {
	if o.json {
		return connect(ctx, os.Stdin, os.Stdout)
	}
	return terminal.Console(ctx, os.Stdin, os.Stdout, connect)
}

func (c *cli) openChatLog() (*os.File, error) {
	if err := os.MkdirAll(c.dataDir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(c.dataDir, "chat.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}

// startLocalModel points model at a local server, or says why it can't.
func (a *app) startLocalModel(ctx context.Context, model *llm.Config) (stop func()) {
	server, err := localmodel.Start(ctx, localmodel.Config{
		Model: os.Getenv("AZUBI_LOCAL_MODEL"), Hub: os.Getenv("HF_ENDPOINT"), Token: os.Getenv("HF_TOKEN"),
		Cache: filepath.Join(xdg.CacheHome, "azubi"), Progress: os.Stderr,
	})
	if err != nil {
		fmt.Fprintf(os.Stderr, "No local model: %v\nGoing on without one. AZUBI_LOCAL_MODEL names another, and OPENAI_BASE_URL a server.\n\n", err)
		return func() {}
	}
	model.Main.BaseURL, model.Main.APIKey, model.Parallel = server.BaseURL, server.APIKey, 1
	a.config.Model.ContextTokens = localmodel.ContextTokens
	return server.Stop
}

func (a *app) serveChat(ctx context.Context, request control.Request) error {
	var options chatOptions
	if err := json.Unmarshal(request.Input, &options); err != nil {
		return err
	}
	return a.chatSession(ctx, terminal.Session{In: request.In, Out: request.Out, Partials: options.Partials})
}

func (a *app) chatSession(ctx context.Context, session terminal.Session) error {
	began, err := storage.Read(a.db, jobs.Present)
	if err != nil {
		return err
	}
	session.Finish = func(ctx context.Context) error {
		// A job can queue a turn, and that a job.
		return cmp.Or(a.jobs.Drain(ctx, began), a.bot.Drain(ctx, terminal.Platform), a.jobs.Drain(ctx, began), a.bot.Drain(ctx, terminal.Platform))
	}
	return a.terminal.Serve(ctx, session)
}
