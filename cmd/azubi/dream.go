package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/adapters/llm"
	"azubi/adapters/terminal"
	"azubi/dream"
	"azubi/skills/review"
	"azubi/storage"
	"azubi/storage/jobs"
)

type dreamOutcome struct {
	Considered []string      `json:"considered"`
	Proposals  []proposalRow `json:"proposals"`
	Skipped    []string      `json:"skipped"`
	// Failure is part of the outcome, since the proposals made before it stand.
	Failure string `json:"failure"`
}

func (c *cli) dreamCommand() *cobra.Command {
	var asJSON, dryRun bool
	command := c.command("dream", "Look for things to tidy up now, and propose what passes its trial", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		outcome, err := dreamNow.call(ctx, c, dryRun)
		if err != nil {
			return err
		}
		if dryRun {
			err = printCandidates(outcome.Considered, asJSON)
		} else {
			err = outcome.print(asJSON)
		}
		if outcome.Failure != "" {
			return errors.New(outcome.Failure)
		}
		return err
	})
	command.Flags().BoolVar(&dryRun, "dry-run", false, "list what it would look into, without calling the model")
	return jsonFlag(command, &asJSON)
}

func printCandidates(considered []string, asJSON bool) error {
	type row struct {
		Kind  string `json:"kind"`
		About string `json:"about"`
	}
	var rows []row
	for _, line := range considered {
		kind, about, _ := strings.Cut(line, ": ")
		rows = append(rows, row{kind, about})
	}
	return printRows(rows, asJSON, "KIND\tABOUT", func(r row) []any { return []any{r.Kind, r.About} })
}

func (o dreamOutcome) print(asJSON bool) error {
	for _, skipped := range o.Skipped {
		fmt.Fprintln(os.Stderr, "Skipped", terminal.Printable(skipped))
	}
	fmt.Fprintf(os.Stderr, "Candidates: %d. New proposals: %d.\n", len(o.Considered), len(o.Proposals))
	if len(o.Proposals) == 0 {
		return nil
	}
	return printProposals(o.Proposals, asJSON)
}

var dreamNow = operation[bool, dreamOutcome]{"dream", func(a *app, ctx context.Context, dryRun bool) (dreamOutcome, error) {
	began, err := storage.Read(a.db, jobs.Present)
	if err = cmp.Or(err, a.wake()); err != nil {
		return dreamOutcome{}, err
	}
	report, err := a.dream.Run(ctx, dream.Options{DryRun: dryRun})
	outcome := dreamOutcome{Considered: report.Considered, Skipped: report.Skipped}
	if err != nil {
		outcome.Failure = "the dream stopped early: " + llm.Explain(err)
	}
	if dryRun {
		return outcome, nil
	}
	if err := cmp.Or(a.jobs.Drain(ctx, began, review.TrialJob), a.bot.Settle(false)); err != nil {
		return outcome, err
	}
	return view(a, func(tx *storage.Tx) (dreamOutcome, error) {
		for _, proposed := range report.Proposals {
			if now, _ := review.Get(tx, operator.Audience, proposed.ID); now.State == review.Dropped {
				outcome.Skipped = append(outcome.Skipped, fmt.Sprintf("%s after its trial: %s", now.ID, now.Decision.Reason))
			} else {
				outcome.Proposals = append(outcome.Proposals, proposalRows([]review.Proposal{now})...)
			}
		}
		return outcome, nil
	})
}}

func (a *app) dreamJob(ctx context.Context, key string) error {
	report, err := a.dream.Run(ctx, dream.Options{Nightly: key == ""})
	a.log.Info("dreamed", "considered", len(report.Considered), "proposals", len(report.Proposals), "skipped", len(report.Skipped))
	return err
}

// awaitLull lets the nightly dream wait for a quiet minute, but not for ever in a team that never sleeps.
func (a *app) awaitLull(ctx context.Context) error {
	patient, cancel := context.WithTimeout(ctx, 20*time.Minute)
	defer cancel()
	_ = a.bot.Idle(patient, time.Minute)
	return ctx.Err()
}
