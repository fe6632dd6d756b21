package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"azubi/adapters/terminal"
	"azubi/cmd/internal/app"
)

func (c *cli) chatCommand() *cobra.Command {
	var asJSON, withConsole bool
	var options app.ChatOptions
	command := c.command("chat", "Talk to the bot in the terminal", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		options.Partials = !asJSON && isTerminal(os.Stdin) && isTerminal(os.Stdout)
		if options.Partials { // a log line would tear the screen
			log, err := openChatLog(c.client.DataDir)
			if err != nil {
				return err
			}
			defer func() { _ = log.Close() }()
			c.client.Log = newLog(c.client.Config, log)
		}
		if withConsole {
			options.OnConsole = func(link string) {
				fmt.Fprintf(os.Stderr, "See what I know in the web console. !console gives a new link:\n%s\n\n", link)
			}
		}
		return c.client.Chat(ctx, options, func(ctx context.Context, session app.Session) error {
			if asJSON {
				return session(ctx, os.Stdin, os.Stdout)
			}
			return terminal.Console(ctx, os.Stdin, os.Stdout, session)
		})
	})
	command.Flags().BoolVar(&asJSON, "json", false, "read events and print replies as JSON lines")
	command.Flags().BoolVar(&options.LocalModel, "local-model", false, "with no model configured, download and run an open one (AZUBI_LOCAL_MODEL names another)")
	command.Flags().BoolVar(&withConsole, "console", false, "serve the web console meanwhile, and print a link to it")
	return command
}

func openChatLog(dataDir string) (*os.File, error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(dataDir, "chat.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}
