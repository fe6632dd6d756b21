package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

type ticketRow struct {
	ID          string         `json:"id"`
	Type        review.Problem `json:"type"`
	State       review.State   `json:"state"`
	Skills      []string       `json:"skills"`
	Description string         `json:"description"`
	Reports     int            `json:"reports"`
	Proposal    string         `json:"proposal,omitempty"`
	Scope       access.Scope   `json:"scope"`
	Created     time.Time      `json:"created"`
}

func (c *cli) ticketsCommand() *cobra.Command {
	var asJSON, all bool
	list := c.command("list", "List the open tickets", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := listTickets.call(ctx, c, all)
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "ID\tTYPE\tSTATE\tREPORTS\tDESCRIPTION", func(row ticketRow) []any {
			return []any{row.ID, row.Type, row.State, row.Reports, row.Description}
		})
	})
	list.Flags().BoolVar(&all, "all", false, "list the decided ones too")
	return group("tickets", "See the problems that one rule can't fix; `review` decides them", jsonFlag(list, &asJSON))
}

var listTickets = operation[bool, []ticketRow]{"tickets.list", func(a *app, _ context.Context, all bool) ([]ticketRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) (rows []ticketRow) {
		for t := range review.Tickets(tx, operator.Audience) {
			if all || t.State == review.Open {
				rows = append(rows, ticketRow{t.ID, t.Type, t.State, append([]string{}, t.Skills...), t.Description, t.Reports, t.Proposal, t.Scope, a.library.Local(t.Created)})
			}
		}
		slices.SortFunc(rows, func(x, y ticketRow) int { return cmp.Or(len(x.ID)-len(y.ID), strings.Compare(x.ID, y.ID)) })
		return rows
	})
}}
