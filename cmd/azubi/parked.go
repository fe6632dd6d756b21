package main

import (
	"context"

	"github.com/spf13/cobra"

	"azubi/bot"
)

func (c *cli) parkedCommand() *cobra.Command {
	var asJSON bool
	list := c.command("list", "List them", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := listParked.call(ctx, c, none{})
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "KIND\tID\tFAILURE", func(row bot.Parked) []any { return []any{row.Kind, row.ID, row.Failure} })
	})
	all := func(retry bool) func(context.Context, []string) error {
		return func(ctx context.Context, _ []string) error { return printResult(unpark.call(ctx, c, retry)) }
	}
	return group("parked", "See to the events, replies and jobs that kept failing", jsonFlag(list, &asJSON),
		c.command("retry", "Queue them all again", cobra.NoArgs, all(true)), c.command("drop", "Give them all up", cobra.NoArgs, all(false)))
}

var listParked = operation[none, []bot.Parked]{"parked.list", func(a *app, _ context.Context, _ none) ([]bot.Parked, error) {
	status, err := a.offline().Status()
	return status.Parked, err
}}

var unpark = operation[bool, string]{"parked.clear", func(a *app, _ context.Context, retry bool) (string, error) {
	return "Nothing is parked now.\n", a.offline().Unpark(retry)
}}
