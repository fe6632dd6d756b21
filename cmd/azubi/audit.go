package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
)

type auditRow struct {
	At time.Time `json:"at"`
	// Type is change, decision or call.
	Type string        `json:"type"`
	By   access.UserID `json:"by"`
	Name string        `json:"name"`
	// What names the revisions, the proposal or ticket, or the tool.
	What    string       `json:"what"`
	Outcome string       `json:"outcome"`
	Detail  string       `json:"detail"`
	Scope   access.Scope `json:"scope"`
	// DecidedBy is who answered a call's question.
	DecidedBy access.UserID `json:"decided_by,omitempty"`
}

func (c *cli) auditCommand() *cobra.Command {
	var asJSON bool
	var since string
	command := c.command("audit", "List every change, decision and tool call, oldest first", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		from, err := time.ParseInLocation(time.DateOnly, since, c.config.Zone)
		if err != nil && since != "" {
			return usageError{errors.New("--since takes a date like 2030-01-31")}
		}
		rows, err := listAudit.call(ctx, c, from)
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "TIME\tTYPE\tBY\tWHAT\tOUTCOME\tDECIDED BY\tDETAIL", func(row auditRow) []any {
			return []any{row.At.Format("2006-01-02 15:04"), row.Type, row.Name, row.What, row.Outcome, row.DecidedBy, fmt.Sprintf("%.100s", row.Detail)}
		})
	})
	command.Flags().StringVar(&since, "since", "", "the first `date` to list")
	return jsonFlag(command, &asJSON)
}

var listAudit = operation[time.Time, []auditRow]{"audit", func(a *app, _ context.Context, since time.Time) ([]auditRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) (rows []auditRow) {
		add := func(row auditRow) {
			if row.By != "" && !row.At.Before(since) {
				row.At, row.Name = a.library.Local(row.At), access.Name(tx, row.By)
				rows = append(rows, row)
			}
		}
		for applied := range a.library.Changes(tx, operator.Audience, 0) {
			var written []string
			for _, header := range applied.Written {
				written = append(written, fmt.Sprintf("%s@%d", header.Ref(), header.Revision))
			}
			add(auditRow{At: applied.At, Type: "change", By: applied.Actor, What: strings.Join(written, ", "), Outcome: "applied", Detail: applied.Reason, Scope: applied.Scope})
		}
		for d := range review.Decisions(tx, operator.Audience) {
			add(auditRow{At: d.Decision.At, Type: "decision", By: d.Decision.By, What: d.ID, Outcome: string(d.State), Detail: d.Decision.Reason, Scope: d.Scope})
		}
		for call := range runs.Calls(tx, operator.Audience) {
			add(auditRow{At: call.At, Type: "call", By: call.Author, What: call.Tool, Outcome: string(call.Outcome), Detail: call.Arguments, Scope: call.Scope, DecidedBy: call.DecidedBy})
		}
		slices.SortStableFunc(rows, func(x, y auditRow) int { return x.At.Compare(y.At) })
		return rows
	})
}}
