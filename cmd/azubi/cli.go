package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"azubi/adapters/terminal"
	"azubi/cmd/internal/app"
	"azubi/cmd/internal/config"
)

// cli is one invocation.
type cli struct {
	configFlag, dataFlag string
	// started tells a command's own failure from one in parsing its arguments.
	started bool
	// client is set for the commands that need the config.
	client *app.Client
}

// command makes a command that needs the config.
func (c *cli) command(use, short string, args cobra.PositionalArgs, run func(ctx context.Context, args []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(command *cobra.Command, args []string) error {
		c.started = true
		cfg, err := config.Load(c.configFlag)
		if err != nil {
			return err
		}
		c.client = &app.Client{Config: cfg, DataDir: config.DataDir(c.dataFlag), Log: newLog(cfg, os.Stderr)}
		return run(command.Context(), args)
	}}
}

func newLog(cfg config.Config, out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: cfg.Level}
	if cfg.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}

func (c *cli) close() error {
	if c.client == nil {
		return nil
	}
	return c.client.Close()
}

// embed computes the missing vectors, and says so if it can't.
func (c *cli) embed(ctx context.Context) error {
	trouble, err := app.Embed.Call(ctx, c.client, app.None{})
	if trouble != "" {
		fmt.Fprintln(os.Stderr, terminal.Printable(trouble))
	}
	return err
}
