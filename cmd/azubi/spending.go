package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"azubi/cmd/internal/app"
)

func (c *cli) spendingCommand() *cobra.Command {
	var asJSON bool
	var query app.SpendingQuery
	command := c.command("spending", "Add up the model's tokens and cost", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		if !query.Valid() {
			return usageError{errors.New("--by is day, person, channel, job or model, and --days from 1 to 3660")}
		}
		rows, err := app.SumSpending.Call(ctx, c.client, query)
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, strings.ToUpper(query.By)+"\tCALLS\tTOKENS IN\tCACHED\tTOKENS OUT\tREASONING\tCOST", func(row app.SpendingRow) []any {
			return []any{row.Name, row.Calls, row.Tokens.In, row.Tokens.Cached, row.Tokens.Out, row.Tokens.Reasoning, fmt.Sprintf("%.2f", row.Cost)}
		})
	})
	command.Flags().StringVar(&query.By, "by", "day", "day, person, channel, job or model")
	command.Flags().IntVar(&query.Days, "days", 30, "how far back")
	return jsonFlag(command, &asJSON)
}
