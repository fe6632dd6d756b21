package main

import (
	"context"

	"github.com/spf13/cobra"

	"azubi/cmd/internal/app"
)

func (c *cli) consoleCommand() *cobra.Command {
	return c.command("console", "Print a one-time link that logs the admin in to the web console", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		link, err := app.ConsoleLink.Call(ctx, c.client, app.None{})
		return printResult(link+"\n", err)
	})
}
