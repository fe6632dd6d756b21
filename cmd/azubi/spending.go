package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/skills/runs"
	"azubi/storage"
)

type spendingRow struct {
	Name   string      `json:"name"`
	Calls  int         `json:"calls"`
	Tokens runs.Tokens `json:"tokens"`
	Cost   float64     `json:"cost"`
}

type spendingQuery struct {
	By   string `json:"by"`
	Days int    `json:"days"`
}

var spendingNames = map[string]func(day time.Time, spent runs.Spending) string{
	"day":    func(day time.Time, _ runs.Spending) string { return day.Format(time.DateOnly) },
	"person": func(_ time.Time, spent runs.Spending) string { return string(spent.Author) },
	"channel": func(_ time.Time, spent runs.Spending) string {
		return cmp.Or(strings.TrimPrefix(string(spent.Channel), "channel:"), "(none)")
	},
	"job":   func(_ time.Time, spent runs.Spending) string { return spent.Purpose },
	"model": func(_ time.Time, spent runs.Spending) string { return spent.Model },
}

func (c *cli) spendingCommand() *cobra.Command {
	var asJSON bool
	var query spendingQuery
	command := c.command("spending", "Add up the model's tokens and cost", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		if spendingNames[query.By] == nil || query.Days < 1 || query.Days > 3660 {
			return usageError{errors.New("--by is day, person, channel, job or model, and --days from 1 to 3660")}
		}
		rows, err := sumSpending.call(ctx, c, query)
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, strings.ToUpper(query.By)+"\tCALLS\tTOKENS IN\tTOKENS OUT\tCOST", func(row spendingRow) []any {
			return []any{row.Name, row.Calls, row.Tokens.In, row.Tokens.Out, fmt.Sprintf("%.2f", row.Cost)}
		})
	})
	command.Flags().StringVar(&query.By, "by", "day", "day, person, channel, job or model")
	command.Flags().IntVar(&query.Days, "days", 30, "how far back")
	return jsonFlag(command, &asJSON)
}

var sumSpending = operation[spendingQuery, []spendingRow]{"spending", func(a *app, _ context.Context, query spendingQuery) ([]spendingRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) []spendingRow {
		sums := map[string]spendingRow{}
		for back := range query.Days {
			day := a.library.Local(tx.Now()).AddDate(0, 0, -back)
			for _, spent := range runs.Spent(tx, operator.Audience, day) {
				name := spendingNames[query.By](day, spent)
				sum := sums[name]
				sums[name] = spendingRow{name, sum.Calls + spent.Calls, sum.Tokens.Plus(spent.Tokens), sum.Cost + spent.Cost.Float()}
			}
		}
		return slices.SortedFunc(maps.Values(sums), func(x, y spendingRow) int { return strings.Compare(x.Name, y.Name) })
	})
}}
