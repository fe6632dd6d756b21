package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"azubi/adapters/llm"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

type checkRow struct {
	Skill   string      `json:"skill"`
	Demand  string      `json:"demand"`
	Test    skills.Test `json:"test"`
	Passed  bool        `json:"passed"`
	Request string      `json:"request"`
	Reply   string      `json:"reply"`
	Remark  string      `json:"remark"`
}

func (c *cli) testCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(c.command("test [NAME]", "Run the checks of one skill, or of all live team skills; fail if one does", cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
		rows, err := testSkills.call(ctx, c, strings.Join(args, ""))
		if err != nil {
			return err
		}
		err = printRows(rows, asJSON, "RESULT\tSKILL\tTEST\tDEMAND", func(row checkRow) []any {
			return []any{map[bool]string{true: "pass", false: "FAIL"}[row.Passed], row.Skill, row.Test, row.Demand}
		})
		if all, failed := len(rows), slices.DeleteFunc(rows, func(row checkRow) bool { return row.Passed }); len(failed) > 0 {
			return fmt.Errorf("%d of %d checks failed; --json has the replies", len(failed), all)
		}
		return err
	}), &asJSON)
}

var testSkills = operation[string, []checkRow]{"skills.test", func(a *app, ctx context.Context, name string) (rows []checkRow, _ error) {
	docs, err := view(a, func(tx *storage.Tx) (docs []skills.Document, _ error) {
		if name != "" {
			doc, err := a.library.Find(tx, operator.Audience, name)
			return []skills.Document{doc}, err
		}
		for entry := range a.library.Skills(tx, access.Within(access.Team)) {
			if doc, _ := a.library.Get(tx, operator.Audience, entry.ID); doc.State == skills.Live && len(a.library.Checks(tx, operator.Audience, doc)) > 0 {
				docs = append(docs, doc)
			}
		}
		return docs, nil
	})
	if err = cmp.Or(err, a.wake()); err != nil {
		return nil, err
	}
	for _, doc := range docs {
		// The replies may end up in a CI log, so no private request goes into a team skill's test.
		results, err := a.bot.Test(ctx, access.Actor{ID: operator.ID, Audience: access.Within(doc.Scope)}, doc)
		if err != nil {
			return nil, fmt.Errorf("test %s: %s", doc.Name, llm.Explain(err))
		}
		for _, r := range results {
			rows = append(rows, checkRow{doc.Name, r.Check.Demand, r.Check.Test, r.Passed, r.Check.Request, r.Reply, r.Remark})
		}
	}
	return rows, nil
}}
