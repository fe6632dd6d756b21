package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"azubi/cmd/internal/folders"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

func (c *cli) exportCommand() *cobra.Command {
	return c.command("export DIR", "Write each live team skill as a folder with its SKILL.md", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		rows, err := listSkills.call(ctx, c, none{})
		if err != nil {
			return err
		}
		if err := os.MkdirAll(args[0], 0o755); err != nil {
			return err
		}
		root, err := os.OpenRoot(args[0])
		if err != nil {
			return err
		}
		defer func() { _ = root.Close() }()

		exported := 0
		for _, row := range rows {
			if row.State != skills.Live || row.Scope != access.Team || row.Builtin && row.Revision == 1 {
				continue
			}
			bundle, err := exportSkill.call(ctx, c, row.ID)
			if err == nil {
				err = folders.Write(root, bundle)
			}
			if err != nil {
				return fmt.Errorf("export %s: %w", row.Name, err)
			}
			exported++
		}
		return printText(fmt.Sprintf("Skills: %d exported.\n", exported))
	})
}

var exportSkill = operation[skills.ID, skills.Bundle]{"skills.export", func(a *app, _ context.Context, id skills.ID) (skills.Bundle, error) {
	return view(a, func(tx *storage.Tx) (skills.Bundle, error) {
		doc, ok := a.library.Get(tx, access.Within(access.Team), id)
		if !ok {
			return skills.Bundle{}, skills.ErrNotFound
		}
		return a.library.Export(tx, doc), nil
	})
}}
