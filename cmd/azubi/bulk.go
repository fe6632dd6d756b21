package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/bot"
	"azubi/cmd/internal/app"
)

func (c *cli) bulkCommand() *cobra.Command {
	undo := c.command("undo CHANGE", "Take a change back, by the number that it was given", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		change, err := strconv.ParseUint(args[0], 10, 64)
		if err != nil {
			return usageError{fmt.Errorf("a change is a number, not %q", args[0])}
		}
		return printResult(app.UndoChange.Call(ctx, c.client, change))
	})
	return group("bulk", "Change many rules, skills or notes at once. Without --apply, it only lists them",
		group("rules", "Change the rules that pass a filter",
			c.bulkAction("rules", "unlearn", "Take rules back"),
			c.bulkAction("rules", "move SKILL", "Move rules to a skill")),
		group("skills", "Change the skills that pass a filter",
			c.bulkAction("skills", "archive", "Take skills out of use"),
			c.bulkAction("skills", "restore", "Put archived skills back to use"),
			c.bulkAction("skills", "hand-over PERSON", "Give skills another owner")),
		group("notes", "Change the notes that pass a filter",
			c.bulkAction("notes", "confirm", "Confirm notes"),
			c.bulkAction("notes", "forget", "Forget notes"),
			c.bulkAction("notes", "restore", "Bring forgotten notes back")),
		undo)
}

func (c *cli) bulkAction(kind, use, short string) *cobra.Command {
	words := strings.Fields(use)
	var asJSON bool
	bulk := bot.Bulk{Kind: kind, Action: words[0]}
	command := c.command(use, short, cobra.ExactArgs(len(words)-1), func(ctx context.Context, args []string) error {
		if err := checkFilter(bulk); err != nil {
			return usageError{err}
		}
		bulk.Target, bulk.Reason = strings.Join(args, ""), cmp.Or(bulk.Reason, "By azubi bulk "+kind+" "+bulk.Action)
		result, err := app.Bulk.Call(ctx, c.client, bulk)
		if err != nil {
			return err
		}
		return printBulk(result, bulk, asJSON)
	})
	flags := command.Flags()
	flags.StringVar((*string)(&bulk.Author), "author", "", "only those that this `person` has taught or owns")
	if kind == "notes" {
		flags.StringVar(&bulk.Subject, "subject", "", "only those about this `subject`")
	} else {
		flags.StringVar(&bulk.Skill, "skill", "", "only those of this skill or category, by `name`")
	}
	flags.StringVar(&bulk.Words, "search", "", "only those with all these `words`")
	flags.StringVar(&bulk.Since, "since", "", "only those from this `day` on, like 2026-03-01; for a skill, its last change counts")
	flags.StringVar(&bulk.Until, "until", "", "only those up to and on this `day`")
	flags.StringVar((*string)(&bulk.Scope), "scope", "", "a private `scope`, as the lists show it, in place of the team's")
	flags.StringVar(&bulk.Reason, "reason", "", "why, for the history")
	flags.BoolVar(&bulk.Apply, "apply", false, "make the change")
	return jsonFlag(command, &asJSON)
}

func checkFilter(bulk bot.Bulk) error {
	if strings.TrimSpace(string(bulk.Author)+bulk.Skill+bulk.Subject+bulk.Words+bulk.Since+bulk.Until) == "" {
		return errors.New("give at least one filter, such as --author or --until")
	}
	if kind, _, _ := strings.Cut(string(bulk.Scope), ":"); !slices.Contains([]string{"", "team", "channel", "person"}, kind) {
		return fmt.Errorf("a scope is written like channel:slack:C0123ABCD, not %q", bulk.Scope)
	}
	for _, day := range []string{bulk.Since, bulk.Until} {
		if _, err := time.Parse(time.DateOnly, day); err != nil && day != "" {
			return fmt.Errorf("a day is written like 2026-03-01, not %q", day)
		}
	}
	return nil
}

// A bulkLine is a row with the change that it is part of. That is empty in a preview.
type bulkLine struct {
	bot.BulkRow
	Change string `json:"change"`
}

func printBulk(result bot.BulkResult, bulk bot.Bulk, asJSON bool) error {
	change := strings.Trim(fmt.Sprint(result.Changes), "[]") // the admin's work in one scope is one change
	var lines []bulkLine
	for _, row := range result.Rows {
		lines = append(lines, bulkLine{row, change})
	}
	err := printRows(lines, asJSON, "ID\tDATE\tAUTHOR\tTEXT", func(line bulkLine) []any {
		if bulk.Kind == "rules" {
			line.Text = line.Skill + ": " + line.Text
		}
		return []any{line.ID, day(&line.At), line.Author, fmt.Sprintf("%.120s", line.Text)}
	})
	switch {
	case len(lines) == 0:
	case bulk.Apply:
		fmt.Fprintf(os.Stderr, "Changed: %d. `azubi bulk undo %s` takes that back.\n", len(lines), change)
	default:
		fmt.Fprintf(os.Stderr, "This is a preview. Add --apply to change these %d.\n", len(lines))
	}
	if len(result.Revived) > 0 {
		fmt.Fprintf(os.Stderr, "They have replaced older notes, which then count again: %s. `azubi notes list --all` shows those.\n", strings.Join(result.Revived, ", "))
	}
	if result.Left > 0 {
		fmt.Fprintf(os.Stderr, "One change takes no more. Run it again for the other %d.\n", result.Left)
	}
	return err
}
