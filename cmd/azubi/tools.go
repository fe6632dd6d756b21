package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"azubi/cmd/internal/app"
)

func (c *cli) toolsCommand() *cobra.Command {
	var asJSON bool
	list := c.command("list", "List each server's tools, with their lights and hints", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		servers, err := c.client.ListTools(ctx)
		if err != nil {
			return err
		}
		if asJSON {
			return printRows(servers, true, "", nil)
		}
		return printRows(toolTable(servers), false, "SERVER\tTOOL\tLIGHT\tHINTS", func(row []any) []any { return row })
	})
	return group("tools", "See the tool servers, and log in to them", jsonFlag(list, &asJSON), c.loginCommand())
}

// toolTable has a row for each hint, each tool without one, and each server without tools.
func toolTable(servers []app.ServerRow) (rows [][]any) {
	for _, server := range servers {
		if len(server.Tools) == 0 {
			rows = append(rows, []any{server.Name, "(none)", "", server.Failure})
		}
		for _, tool := range server.Tools {
			if len(tool.Hints) == 0 {
				rows = append(rows, []any{server.Name, tool.Name, tool.Light, ""})
			}
			for _, hint := range tool.Hints {
				rows = append(rows, []any{server.Name, tool.Name, tool.Light, fmt.Sprintf("%s (%s): %s", hint.ID, hint.Scope, hint.Text)})
			}
		}
	}
	return rows
}
