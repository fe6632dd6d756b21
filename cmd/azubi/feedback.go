package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/skills/runs"
	"azubi/storage"
)

type feedbackRow struct {
	Kind     runs.Kind `json:"kind"`
	User     string    `json:"user"`
	Platform string    `json:"platform"`
	Skills   []string  `json:"skills"`
	Run      runs.ID   `json:"run,string"`
	At       time.Time `json:"at"`
	Text     string    `json:"text,omitempty"`
}

func (c *cli) feedbackCommand() *cobra.Command {
	var asJSON bool
	list := c.command("list", "List the standing feedback", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := listFeedback.call(ctx, c, none{})
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "DATE\tKIND\tUSER\tSKILLS\tTEXT", func(row feedbackRow) []any {
			return []any{day(&row.At), row.Kind, row.User, strings.Join(row.Skills, ", "), row.Text}
		})
	})
	return group("feedback", "See what people made of the answers", jsonFlag(list, &asJSON))
}

var listFeedback = operation[none, []feedbackRow]{"feedback.list", func(a *app, _ context.Context, _ none) ([]feedbackRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) (rows []feedbackRow) {
		for entry := range runs.Standing(tx, operator.Audience, 0) {
			platform, user := entry.Author.Split()
			rows = append(rows, feedbackRow{
				Kind: entry.Kind, User: user, Platform: platform, Skills: runs.Names(entry.Skills), Run: entry.Run, At: a.library.Local(entry.At), Text: entry.Text,
			})
		}
		return rows
	})
}}
