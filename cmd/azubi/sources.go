package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"azubi/adapters/terminal"
	"azubi/cmd/internal/app"
	"azubi/cmd/internal/config"
	"azubi/cmd/internal/folders"
	"azubi/skills"
)

func (c *cli) sourcesCommand() *cobra.Command {
	var asJSON bool
	list := c.command("list", "List the sources", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := app.ListSources.Call(ctx, c.client, app.None{})
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "NAME\tPASSAGES\tUPDATED\tOWNER\tSCOPE", func(row app.SourceRow) []any {
			return []any{row.Name, row.Passages, day(&row.Updated), row.Owner, row.Scope}
		})
	})
	var removal app.Removal
	remove := c.command("remove NAME...", "Remove sources with their passages", cobra.MinimumNArgs(1), func(ctx context.Context, names []string) error {
		removal.Names = names
		return printResult(app.RemoveSources.Call(ctx, c.client, removal))
	})
	remove.Flags().StringVar((*string)(&removal.Scope), "scope", "", "look only in this `scope`, as the list shows it")
	sync := c.command("sync", "Sync the config's folders now", cobra.NoArgs, c.syncSources)
	return group("sources", "Keep the team's documents, to answer from them",
		c.addCommand(), jsonFlag(list, &asJSON), c.searching("Rank the passages", c.searchSources), sync, remove)
}

func (c *cli) addCommand() *cobra.Command {
	var filing app.Filing
	command := c.command("add PATH...", "Keep each document in files, folders, archives or git URLs for the team", cobra.MinimumNArgs(1), func(ctx context.Context, paths []string) error {
		if err := config.CheckLink(filing.Link); err != nil {
			return usageError{fmt.Errorf("--link %w", err)}
		}
		if err := config.CheckOwner(string(filing.Owner)); err != nil {
			return usageError{fmt.Errorf("--owner %w", err)}
		}
		return c.addSources(ctx, filing, paths)
	})
	command.Flags().StringVar(&filing.Link, "link", "", "where people read them: an `address` with {path}, or {stem} for the path without its ending")
	command.Flags().StringVar((*string)(&filing.Owner), "owner", "", "who hears of corrections, as an `id` like slack:U0123ABCD (default: the first admin)")
	return command
}

func (c *cli) addSources(ctx context.Context, filing app.Filing, paths []string) error {
	run := &app.Import{Client: c.client, Filing: filing}
	// Embedding takes most of the time, so it keeps pace with the bar. A model that fails is waited for only once.
	var unembedded string
	embed := func() (err error) {
		if unembedded == "" {
			unembedded, err = app.Embed.Call(ctx, c.client, app.None{})
		}
		return err
	}
	for _, path := range paths {
		if err := addPath(ctx, run, path, embed); err != nil {
			return err
		}
	}
	err := embed()
	if unembedded != "" {
		fmt.Fprintln(os.Stderr, terminal.Printable(unembedded))
	}
	for _, name := range run.Updated { // which may have been another folder's README.md
		fmt.Fprintln(os.Stderr, terminal.Printable(name+": replaced the source of that name"))
	}
	return cmp.Or(err, printTally("Sources", run.Tally))
}

func addPath(ctx context.Context, run *app.Import, path string, embed func() error) error {
	source, err := folders.OpenDocuments(ctx, path)
	if err != nil {
		run.Refused = append(run.Refused, err.Error())
		return ctx.Err()
	}
	defer source.Close()
	listing := source.Documents()
	if len(listing.Documents) == 0 {
		listing.Faults = append(listing.Faults, fmt.Errorf("%s: there is no document in it", source.Label))
	}
	bar := newBar(max(1, len(listing.Documents)), "Adding")
	defer func() { _ = bar.Finish() }()
	run.Progress = func(files int) {
		_ = embed() // the last call reports a failure
		_ = bar.Add(files)
	}
	return run.Add(ctx, listing)
}

func (c *cli) syncSources(ctx context.Context, _ []string) error {
	all, err := app.SyncSources.Call(ctx, c.client, app.None{})
	if err != nil {
		return err
	}
	err = c.embed(ctx)
	for _, synced := range all {
		err = cmp.Or(err, printTally(synced.Folder, synced.Tally))
	}
	return err
}

// printTally fails if a file was refused.
func printTally(title string, tally app.Tally) error {
	for _, file := range tally.Empty {
		fmt.Fprintln(os.Stderr, terminal.Printable(file+": skipped, since it holds no text"))
	}
	for _, refusal := range tally.Refused {
		fmt.Fprintln(os.Stderr, terminal.Printable(refusal))
	}
	if err := printText(fmt.Sprintf("%s: %s.\n", title, tally)); err != nil || len(tally.Refused) == 0 {
		return err
	}
	return fmt.Errorf("files refused: %d", len(tally.Refused))
}

func (c *cli) searchSources(ctx context.Context, query skills.Query, asJSON bool) error {
	hits, err := app.SearchSources.Call(ctx, c.client, query)
	if err != nil {
		return err
	}
	if asJSON {
		return printRows([]map[string]any{{"hits": hits}}, true, "", nil)
	}
	return printRows(hits, false, "NAME\tHEADING\tSCORE\tRECALLED\tTEXT", func(hit app.PassageRow) []any {
		recalled := "no"
		if hit.Recalled {
			recalled = "yes"
		}
		if hit.Page > 0 {
			hit.Heading = fmt.Sprint("page ", hit.Page)
		}
		return []any{hit.Name, fmt.Sprintf("%.40s", hit.Heading), fmt.Sprintf("%.2f", hit.Score), recalled, fmt.Sprintf("%.60s", hit.Text)}
	})
}
