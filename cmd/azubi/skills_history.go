package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

type revisionRow struct {
	Revision int          `json:"revision"`
	State    skills.State `json:"state"`
	User     string       `json:"user"`
	Platform string       `json:"platform"`
	Name     string       `json:"user_name"`
	At       time.Time    `json:"at"`
	Reason   string       `json:"reason"`
}

func (c *cli) historyCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(c.command("history NAME", "List who changed a skill, when and why", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		rows, err := skillHistory.call(ctx, c, args[0])
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "REVISION\tTIME\tSTATE\tBY\tREASON", func(row revisionRow) []any {
			return []any{row.Revision, row.At.Format("2006-01-02 15:04"), row.State, row.Name, row.Reason}
		})
	}), &asJSON)
}

var skillHistory = operation[string, []revisionRow]{"skills.history", func(a *app, _ context.Context, name string) ([]revisionRow, error) {
	return view(a, func(tx *storage.Tx) (rows []revisionRow, err error) {
		doc, err := a.library.FindOriginal(tx, operator.Audience, name)
		for _, revision := range a.library.History(tx, operator.Audience, doc.ID) {
			platform, user := revision.Actor.Split()
			rows = append(rows, revisionRow{
				Revision: revision.Document.Revision, State: revision.Document.State, User: user, Platform: platform,
				Name: access.Name(tx, revision.Actor), At: a.library.Local(revision.At), Reason: revision.Reason,
			})
		}
		return rows, err
	})
}}

type comparison struct {
	Skill string `json:"skill"`
	From  int    `json:"from"`
	To    int    `json:"to"`
}

func (c *cli) diffCommand() *cobra.Command {
	return c.command("diff NAME [FROM [TO]]", "Compare two revisions, by default the last two", cobra.RangeArgs(1, 3), func(ctx context.Context, args []string) error {
		numbers, err := revisionNumbers(args[1:])
		if err != nil {
			return err
		}
		numbers = append(numbers, 0, 0)
		return printResult(diffSkill.call(ctx, c, comparison{Skill: args[0], From: numbers[0], To: numbers[1]}))
	})
}

var diffSkill = operation[comparison, string]{"skills.diff", func(a *app, _ context.Context, wanted comparison) (string, error) {
	return view(a, func(tx *storage.Tx) (string, error) {
		doc, err := a.library.FindOriginal(tx, operator.Audience, wanted.Skill)
		if err != nil {
			return "", err
		}
		step, err := a.library.Compare(tx, operator.Audience, doc.Header, wanted.From, wanted.To)
		return access.WithNames(tx, step.Diff()), err
	})
}}

func revisionNumbers(args []string) (numbers []int, err error) {
	for _, arg := range args {
		number, _ := strconv.Atoi(arg)
		if number < 1 {
			return nil, usageError{fmt.Errorf("a revision is a number from 1, not %q", arg)}
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

// A skillEdit with the op Revise reverts to the revision.
type skillEdit struct {
	revisionName
	Op     skills.Op `json:"op"`
	Reason string    `json:"reason"`
	// Marks are the words of the op Mark.
	Marks []string `json:"marks"`
}

func (c *cli) revertCommand() *cobra.Command {
	var reason string
	command := c.command("revert NAME REVISION", "Bring back an earlier text, and keep the learned rules", cobra.ExactArgs(2), func(ctx context.Context, args []string) error {
		numbers, err := revisionNumbers(args[1:])
		if err != nil {
			return err
		}
		reason = cmp.Or(reason, "Reverted to revision "+args[1])
		return printResult(changeSkill.call(ctx, c, skillEdit{revisionName{args[0], numbers[0]}, skills.Revise, reason, nil}))
	})
	command.Flags().StringVar(&reason, "reason", "", "why, for the history")
	return command
}

func (c *cli) stateCommand(verb, short string, op skills.Op) *cobra.Command {
	var reason string
	command := c.command(verb+" NAME", short, cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		reason = cmp.Or(reason, "By azubi skills "+verb)
		return printResult(changeSkill.call(ctx, c, skillEdit{revisionName{Skill: args[0]}, op, reason, nil}))
	})
	command.Flags().StringVar(&reason, "reason", "", "why, for the history")
	return command
}

func (c *cli) markCommand() *cobra.Command {
	return c.command("mark NAME MARK...", "Mark a skill green, yellow, red, locked, unlocked, pinned or unpinned", cobra.MinimumNArgs(2), func(ctx context.Context, args []string) error {
		for _, word := range args[1:] {
			if _, known := (skills.Marks{}).With(word); !known {
				return usageError{fmt.Errorf("%q is no mark", word)}
			}
		}
		return printResult(changeSkill.call(ctx, c, skillEdit{revisionName{Skill: args[0]}, skills.Mark, "Marked " + strings.Join(args[1:], ", "), args[1:]}))
	})
}

var changeSkill = operation[skillEdit, string]{"skills.change", func(a *app, _ context.Context, wanted skillEdit) (outcome string, err error) {
	err = a.db.Update(func(tx *storage.Tx) error {
		doc, err := a.library.FindOriginal(tx, operator.Audience, wanted.Skill)
		edit := doc.Edit(wanted.Op)
		edit.Marks = doc.Marks
		for _, word := range wanted.Marks {
			edit.Marks, _ = edit.Marks.With(word)
		}
		if err == nil && wanted.Op == skills.Revise {
			edit, err = a.library.Revert(tx, operator.Audience, doc.Header, wanted.Revision)
		}
		if err != nil {
			return err
		}
		applied, err := a.library.Apply(tx, operator, skills.Change{Edits: []skills.Edit{edit}, Reason: wanted.Reason, Scope: doc.Scope, Author: operator.ID})
		for _, written := range applied.Written {
			outcome = fmt.Sprintf("%s is %s at revision %d.\n", written.Name, written.State, written.Revision)
		}
		return err
	})
	return outcome, err
}}
