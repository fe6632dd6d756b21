package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

type runRow struct {
	ID       runs.ID      `json:"id,string"`
	At       time.Time    `json:"at"`
	User     string       `json:"user"`
	Platform string       `json:"platform"`
	Channel  string       `json:"channel"`
	Scope    access.Scope `json:"scope"`
	Request  string       `json:"request"`
	Reply    string       `json:"reply"`
	Failure  string       `json:"failure"`
	// Used has the skills, notes and policies that the model had before it.
	Used   []usedRow       `json:"used"`
	Calls  []runs.ToolCall `json:"calls"`
	Tokens runs.Tokens     `json:"tokens"`
	Cost   float64         `json:"cost"`
}

type usedRow struct {
	Name     string `json:"name"`
	Revision int    `json:"revision"`
	Relied   bool   `json:"relied"`
}

type runFilter struct {
	ID    runs.ID `json:"id"`
	Limit int     `json:"limit"`
}

func (c *cli) runsCommand() *cobra.Command {
	var asJSON bool
	var wanted runFilter
	list := c.command("list", "List the latest runs", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := listRuns.call(ctx, c, wanted)
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "ID\tTIME\tUSER\tTOKENS\tREQUEST", func(row runRow) []any {
			return []any{row.ID, row.At.Format("2006-01-02 15:04"), row.User, row.Tokens.In + row.Tokens.Out, fmt.Sprintf("%.80s", row.Request)}
		})
	})
	list.Flags().IntVar(&wanted.Limit, "limit", 20, "the most runs to print")
	show := c.command("show ID", "Print a run as JSON, with the revisions that it used", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		id, _ := strconv.ParseUint(args[0], 10, 64)
		if id == 0 {
			return usageError{fmt.Errorf("a run's id is a number from 1, not %q", args[0])}
		}
		rows, err := listRuns.call(ctx, c, runFilter{ID: runs.ID(id)})
		if err != nil {
			return err
		}
		return printRows(rows, true, "", nil)
	})
	return group("runs", "Look up what each turn did", jsonFlag(list, &asJSON), show)
}

var listRuns = operation[runFilter, []runRow]{"runs.list", func(a *app, _ context.Context, wanted runFilter) ([]runRow, error) {
	return view(a, func(tx *storage.Tx) (rows []runRow, _ error) {
		if run, ok := runs.Get(tx, operator.Audience, wanted.ID); ok {
			return []runRow{a.runRow(run)}, nil
		} else if wanted.ID != 0 {
			return nil, fmt.Errorf("there is no run %d", wanted.ID)
		}
		for run := range runs.Recent(tx, operator.Audience, time.Time{}) {
			if len(rows) >= wanted.Limit {
				break
			}
			rows = append(rows, a.runRow(run))
		}
		return rows, nil
	})
}}

func (a *app) runRow(run runs.Run) runRow {
	platform, user := run.Author.Split()
	row := runRow{
		ID: run.ID, At: a.library.Local(run.Started), User: user, Platform: platform, Channel: run.Source.Channel, Scope: run.Scope,
		Request: run.Request, Reply: run.Reply, Failure: run.Failure, Used: []usedRow{}, Calls: append([]runs.ToolCall{}, run.Calls...),
		Tokens: run.Tokens, Cost: run.Cost.Float(),
	}
	for _, use := range slices.Concat(run.Skills, run.Notes) {
		row.Used = append(row.Used, usedRow{use.Name, use.Revision, use.Relied})
	}
	return row
}
