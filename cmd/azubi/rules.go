package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"azubi/adapters/terminal"
	"azubi/cmd/internal/app"
)

func (c *cli) rulesCommand() *cobra.Command {
	var asJSON bool
	list := c.command("list [SKILL]", "List the learned rules, with their checks and counts", cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
		rows, err := app.ListRules.Call(ctx, c.client, strings.Join(args, ""))
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "ID\tSKILL\tAPPLIED\tREPAIRED\tBROKEN\tRULE\tCHECK", func(row app.RuleRow) []any {
			return []any{row.ID, row.Skill, row.Applied, row.Repaired, row.Broken, row.Text, row.Check}
		})
	})
	return group("rules", "See how the learned rules are kept", jsonFlag(list, &asJSON),
		c.checkSwitch("off", "Turn a rule's check off", "No longer checked:"),
		c.checkSwitch("on", "Have a new check made for a rule", "The bot will make a new check for:"))
}

func (c *cli) checkSwitch(name, short, done string) *cobra.Command {
	return c.command(name+" ID", short, cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		rule, err := app.SwitchCheck.Call(ctx, c.client, app.CheckSwitch{Learning: args[0], On: name == "on"})
		if err == nil {
			_, err = fmt.Println(done, terminal.Printable(rule))
		}
		return err
	})
}
