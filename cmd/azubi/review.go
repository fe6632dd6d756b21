package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/bot"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
	"azubi/storage/jobs"
)

type proposalRow struct {
	ID      string       `json:"id"`
	Kind    review.Kind  `json:"kind"`
	State   review.State `json:"state"`
	Skills  []string     `json:"skills"`
	Scope   access.Scope `json:"scope"`
	Created time.Time    `json:"created"`
}

type decision struct {
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
	Reason  string `json:"reason"`
}

func (c *cli) reviewCommand() *cobra.Command {
	var asJSON bool
	list := c.command("list", "List the open proposals", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := listProposals.call(ctx, c, none{})
		if err != nil {
			return err
		}
		return printProposals(rows, asJSON)
	})
	show := c.command("show ID", "Print a proposal with its whole diff", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		return printResult(showProposal.call(ctx, c, args[0]))
	})
	decide := func(approve bool) func(context.Context, []string) error {
		return func(ctx context.Context, args []string) error {
			return printResult(decideProposal.call(ctx, c, decision{ID: args[0], Approve: approve, Reason: strings.Join(args[1:], " ")}))
		}
	}
	undo := c.command("undo ID", "Take an approved proposal back as a whole", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		return printResult(undoProposal.call(ctx, c, args[0]))
	})
	return group("review", "Decide proposals and tickets", jsonFlag(list, &asJSON), show, undo,
		c.command("approve ID", "Approve a proposal or ticket, as the admin", cobra.ExactArgs(1), decide(true)),
		c.command("reject ID [REASON]", "Turn one down, as the admin", cobra.MinimumNArgs(1), decide(false)))
}

func proposalRows(proposals []review.Proposal) (rows []proposalRow) {
	for _, p := range proposals {
		rows = append(rows, proposalRow{ID: p.ID, Kind: p.Kind, State: p.State, Skills: p.Skills, Scope: p.Change.Scope, Created: p.Created})
	}
	return rows
}

func printProposals(rows []proposalRow, asJSON bool) error {
	return printRows(rows, asJSON, "ID\tKIND\tDATE\tSKILLS", func(row proposalRow) []any {
		return []any{row.ID, row.Kind, day(&row.Created), strings.Join(row.Skills, ", ")}
	})
}

var listProposals = operation[none, []proposalRow]{"review.list", func(a *app, _ context.Context, _ none) ([]proposalRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) []proposalRow { return proposalRows(review.Pending(tx, operator.Audience)) })
}}

var showProposal = operation[string, string]{"review.show", func(a *app, _ context.Context, id string) (string, error) {
	return view(a, func(tx *storage.Tx) (string, error) {
		p, err := review.Get(tx, operator.Audience, id)
		state := string(p.State)
		if p.Decision.By != "" {
			state += " by " + access.Name(tx, p.Decision.By)
		}
		if p.Decision.Reason != "" {
			state += ": " + p.Decision.Reason
		}
		return fmt.Sprintf("%s: %s %s (%s)\nFrom %s: %s\n\n%s", p.ID, p.Kind, strings.Join(p.Skills, ", "), state,
			access.Name(tx, p.Change.Author), p.Change.Reason, access.WithNames(tx, p.Diff)), err
	})
}}

var decideProposal = operation[decision, string]{"review.decide", func(a *app, ctx context.Context, d decision) (string, error) {
	began, err := storage.Read(a.db, jobs.Present)
	_ = a.wake() // a missing key mustn't hold up the review
	if err == nil {
		_, err = a.offline().Decide(operator, d.ID, d.Approve, d.Reason)
	}
	if err == nil {
		err = a.jobs.Drain(ctx, began, review.PlanJob, review.TrialJob, bot.GateJob)
	}
	if err != nil {
		return "", err
	}
	return view(a, func(tx *storage.Tx) (string, error) {
		if ticket, err := review.GetTicket(tx, operator.Audience, d.ID); err == nil && ticket.State == review.Approved && ticket.Proposal != "" {
			return fmt.Sprintf("%s is approved, and proposal %s would carry it out.\n", ticket.ID, ticket.Proposal), nil
		} else if err == nil {
			return fmt.Sprintf("%s is %s.\n", ticket.ID, ticket.State), nil
		}
		p, err := review.Get(tx, operator.Audience, d.ID)
		if p.State == review.Withdrawn {
			err = fmt.Errorf("%s is withdrawn, and nothing has changed: %s", p.ID, p.Decision.Reason)
		}
		return fmt.Sprintf("%s is %s.\n", p.ID, p.State), err
	})
}}

var undoProposal = operation[string, string]{"review.undo", func(a *app, _ context.Context, id string) (string, error) {
	return update(a, func(tx *storage.Tx) (string, error) {
		_, err := review.Undo(tx, a.library, operator, id)
		return id + " is undone.\n", err
	})
}}
