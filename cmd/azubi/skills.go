package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

func (c *cli) skillsCommand() *cobra.Command {
	return group("skills", "Work with the library",
		c.importCommand(), c.exportCommand(), c.listCommand(), c.showCommand(), c.searchCommand(), c.teachCommand(),
		c.historyCommand(), c.diffCommand(), c.revertCommand(), c.mirrorCommand(), c.testCommand(), c.markCommand(),
		c.stateCommand("archive", "Take a skill out of use", skills.Archive),
		c.stateCommand("restore", "Put an archived skill back to use", skills.Activate))
}

type skillRow struct {
	ID       skills.ID     `json:"id,string"`
	Name     string        `json:"name"`
	Summary  string        `json:"summary"`
	State    skills.State  `json:"state"`
	Revision int           `json:"revision"`
	LastUsed *time.Time    `json:"last_used"`
	Uses     int           `json:"uses"`
	Scope    access.Scope  `json:"scope"`
	Builtin  bool          `json:"builtin,omitempty"`
	Risk     skills.Risk   `json:"risk"`
	Locked   bool          `json:"locked"`
	Pinned   bool          `json:"pinned"`
	Owner    access.UserID `json:"owner"`
}

func (c *cli) listCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(c.command("list", "List the skills, in every state", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := listSkills.call(ctx, c, none{})
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "NAME\tSTATE\tREVISION\tLAST USED\tSUMMARY", func(row skillRow) []any {
			state := string(row.State)
			if row.Scope != access.Team {
				state += ", private"
			}
			return []any{row.Name, state, row.Revision, day(row.LastUsed), row.Summary}
		})
	}), &asJSON)
}

var listSkills = operation[none, []skillRow]{"skills.list", func(a *app, _ context.Context, _ none) ([]skillRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) (rows []skillRow) {
		for entry := range a.library.Skills(tx, operator.Audience) {
			row := skillRow{
				ID: entry.ID, Name: entry.Name, Summary: entry.Summary, State: entry.State,
				Revision: entry.Revision, Uses: entry.Usage.Uses, Scope: entry.Scope,
				Builtin: entry.Builtin, Risk: entry.Risk.Stricter(skills.Green), Locked: entry.Locked, Pinned: entry.Pinned, Owner: entry.Owner,
			}
			if !entry.Usage.Last.IsZero() {
				row.LastUsed = new(a.library.Local(entry.Usage.Last))
			}
			rows = append(rows, row)
		}
		slices.SortStableFunc(rows, func(x, y skillRow) int { return strings.Compare(x.Name, y.Name) })
		return rows
	})
}}

// A revisionName picks a revision of a skill. Zero is the latest.
type revisionName struct {
	Skill    string `json:"skill"`
	Revision int    `json:"revision"`
}

func (c *cli) showCommand() *cobra.Command {
	var revision int
	command := c.command("show NAME", "Print a skill as SKILL.md", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		return printResult(showSkill.call(ctx, c, revisionName{Skill: args[0], Revision: revision}))
	})
	command.Flags().IntVar(&revision, "revision", 0, "an earlier revision's `number`")
	return command
}

var showSkill = operation[revisionName, string]{"skills.show", func(a *app, _ context.Context, wanted revisionName) (string, error) {
	return view(a, func(tx *storage.Tx) (string, error) {
		if wanted.Revision == 0 {
			doc, err := a.library.Find(tx, operator.Audience, wanted.Skill)
			return access.WithNames(tx, doc.Markdown()), err
		}
		doc, err := a.library.FindOriginal(tx, operator.Audience, wanted.Skill)
		if err != nil {
			return "", err
		}
		revision, err := a.library.Revision(tx, operator.Audience, doc.ID, wanted.Revision)
		return access.WithNames(tx, revision.Document.Markdown()), err
	})
}}
