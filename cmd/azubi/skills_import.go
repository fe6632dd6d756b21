package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"azubi/adapters/terminal"
	"azubi/cmd/internal/app"
	"azubi/cmd/internal/folders"
	"azubi/skills"
)

// A batch is one call of the operation, which commits it in smaller steps.
const (
	batchSkills = 25
	batchBytes  = 8 << 20
)

func (c *cli) importCommand() *cobra.Command {
	return c.command("import PATH...", "Import every SKILL.md in folders, archives or git URLs as a live skill", cobra.MinimumNArgs(1), func(ctx context.Context, paths []string) error {
		run := &importRun{cli: c, outcomes: map[skills.Outcome]int{}, first: map[string]folders.Skill{}}
		defer func() {
			for _, source := range run.sources {
				source.Close()
			}
		}()
		for _, path := range paths {
			if err := run.importPath(ctx, path); err != nil {
				return err
			}
		}
		if err := c.embed(ctx); err != nil {
			return err
		}
		err := printText(fmt.Sprintf("Skills: %d added, %d updated, %d unchanged.\n", run.outcomes[skills.Added], run.outcomes[skills.Updated], run.outcomes[skills.Unchanged]))
		if run.refused > 0 {
			return fmt.Errorf("files refused: %d", run.refused)
		}
		return err
	})
}

type importRun struct {
	cli      *cli
	sources  []*folders.Source
	bar      *progressbar.ProgressBar
	outcomes map[skills.Outcome]int
	refused  int
	// first has the file that claimed each name in this run.
	first map[string]folders.Skill

	batch app.ImportBatch
	files []string // of the batch's bundles
	size  int
}

func (r *importRun) importPath(ctx context.Context, path string) error {
	source, err := folders.Open(ctx, path)
	if err != nil {
		r.refuse(err)
		return ctx.Err()
	}
	r.sources = append(r.sources, source)
	found, faults := source.Skills()
	if r.refuse(faults...); len(found) == 0 {
		r.refuse(fmt.Errorf("%s: there is no %s in it", source.Label, skills.FileName))
		return nil
	}

	r.bar = newBar(len(found), "Importing")
	defer func() { _, r.bar = r.bar.Finish(), nil }()
	r.batch.Source = source.Label
	for _, skill := range found {
		r.add(skill)
		if len(r.files) == batchSkills || r.size > batchBytes {
			if err := r.flush(ctx); err != nil {
				return err
			}
		}
		_ = r.bar.Add(1)
	}
	return r.flush(ctx)
}

func (r *importRun) add(skill folders.Skill) {
	bundle, faults := skill.Read()
	if r.refuse(faults...); bundle.Markdown == nil {
		return
	}
	name := strings.ToLower(skill.Name)
	if first, taken := r.first[name]; taken {
		if other, _ := first.Read(); !reflect.DeepEqual(bundle, other) {
			r.refuse(fmt.Errorf("%s: %s has the name %s too, and came first; rename one of the folders", skill.File, first.File, skill.Name))
		}
		return
	}
	r.first[name] = skill
	r.batch.Bundles, r.files = append(r.batch.Bundles, bundle), append(r.files, skill.File)
	r.size += len(bundle.Markdown)
	for _, file := range bundle.Files {
		r.size += len(file.Data)
	}
}

func (r *importRun) flush(ctx context.Context) error {
	results, err := app.ImportSkills.Call(ctx, r.cli.client, r.batch)
	for i, result := range results {
		if result.Refusal != "" {
			r.refuse(errors.New(r.files[i] + ": " + result.Refusal))
		}
		r.outcomes[result.Outcome]++
	}
	r.batch.Bundles, r.files, r.size = nil, nil, 0
	return err
}

func (r *importRun) refuse(faults ...error) {
	for _, fault := range faults {
		if r.bar != nil {
			_ = r.bar.Clear()
		}
		r.refused++
		fmt.Fprintln(os.Stderr, terminal.Printable(fault.Error()))
	}
}
