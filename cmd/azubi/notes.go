package main

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

type noteRow struct {
	ID           string       `json:"id"`
	Topic        skills.Topic `json:"topic"`
	State        skills.State `json:"state"`
	Subjects     []string     `json:"subjects"`
	Text         string       `json:"text"`
	Confirmed    bool         `json:"confirmed"`
	SupersededBy string       `json:"superseded_by,omitempty"`
	Scope        access.Scope `json:"scope"`
	Created      time.Time    `json:"created"`
}

type noteFilter struct {
	Subject string `json:"subject"`
	All     bool   `json:"all"`
}

func (c *cli) notesCommand() *cobra.Command {
	var asJSON, all bool
	list := c.command("list [SUBJECT]", "List the current notes, newest first", cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
		rows, err := listNotes.call(ctx, c, noteFilter{Subject: strings.Join(args, ""), All: all})
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "ID\tDATE\tSTATE\tSUBJECTS\tTEXT", func(row noteRow) []any {
			return []any{row.ID, day(&row.Created), row.standing(), strings.Join(row.Subjects, ", "), fmt.Sprintf("%.120s", row.Text)}
		})
	})
	list.Flags().BoolVar(&all, "all", false, "list the superseded and forgotten ones too")
	subjects := c.command("subjects", "List the context map", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := listSubjects.call(ctx, c, none{})
		if err != nil {
			return err
		}
		for i := range rows {
			rows[i].Aliases = append([]string{}, rows[i].Aliases...)
		}
		return printRows(rows, asJSON, "SUBJECT\tNOTES\tALIASES\tSCOPE", func(s skills.Subject) []any { return []any{s.Name, s.Notes, strings.Join(s.Aliases, ", "), s.Scope} })
	})
	export := c.command("export", "Print the team's context map as Markdown", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := listNotes.call(ctx, c, noteFilter{})
		return printResult(contextMap(rows), err)
	})
	return group("notes", "See what the team knows", jsonFlag(list, &asJSON), jsonFlag(subjects, &asJSON), export)
}

func (row noteRow) standing() string {
	switch {
	case row.SupersededBy != "":
		return "superseded by " + row.SupersededBy
	case row.State == skills.Live && !row.Confirmed:
		return "unconfirmed"
	}
	return string(row.State)
}

// contextMap has each note in a code block, so that its words stay words wherever the file is shown.
func contextMap(rows []noteRow) string {
	bySubject := map[string]string{}
	for _, row := range rows {
		if len(row.Subjects) == 0 {
			row.Subjects = []string{"(no subject)"}
		}
		for _, subject := range row.Subjects {
			if row.Scope == access.Team {
				bySubject[subject] += fmt.Sprintf("\n%s, %s, %s, %s:\n\n    %s\n", row.ID, row.Topic, day(&row.Created), row.standing(), strings.ReplaceAll(row.Text, "\n", "\n    "))
			}
		}
	}
	var page strings.Builder
	page.WriteString("# Context map\n")
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		page.WriteString("\n## " + regexp.MustCompile("[\\\\`*_\\[\\]<>&~#]").ReplaceAllString(subject, `\$0`) + "\n" + bySubject[subject])
	}
	return page.String()
}

var listNotes = operation[noteFilter, []noteRow]{"notes.list", func(a *app, _ context.Context, wanted noteFilter) ([]noteRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) (rows []noteRow) {
		names := append(a.library.Named(tx, operator.Audience, wanted.Subject), wanted.Subject)
		about := func(subject string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, subject) })
		}
		for header := range a.library.Notes(tx, operator.Audience) {
			if header.State != skills.Live && !wanted.All || wanted.Subject != "" && !slices.ContainsFunc(header.Subjects, about) {
				continue
			}
			note, _ := a.library.Get(tx, operator.Audience, header.ID)
			row := noteRow{
				ID: note.Ref(), Topic: note.Topic, State: note.State, Subjects: append([]string{}, note.Subjects...), Text: strings.TrimSpace(note.Body),
				Confirmed: !note.Unconfirmed, Scope: note.Scope, Created: a.library.Local(note.Created),
			}
			if note.MergedInto != 0 {
				row.SupersededBy = skills.Header{Kind: skills.Note, ID: note.MergedInto}.Ref()
			}
			rows = append(rows, row)
		}
		return rows
	})
}}

var listSubjects = operation[none, []skills.Subject]{"notes.subjects", func(a *app, _ context.Context, _ none) ([]skills.Subject, error) {
	return storage.Read(a.db, func(tx *storage.Tx) []skills.Subject { return a.library.Subjects(tx, operator.Audience) })
}}
