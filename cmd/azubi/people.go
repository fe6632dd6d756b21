package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"azubi/cmd/internal/app"
)

func (c *cli) peopleCommand() *cobra.Command {
	var asJSON bool
	list := c.command("list", "List who has talked to the bot", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := app.ListPeople.Call(ctx, c.client, app.None{})
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "ID\tNAME\tHANDLE", func(row app.PersonRow) []any { return []any{row.ID, row.Name, row.Handle} })
	})
	handover := c.command("handover PERSON HEIR", "Give a person's skills, drafts, sources and tickets to another, and stop their schedules", cobra.ExactArgs(2), func(ctx context.Context, args []string) error {
		return printResult(app.HandOver.Call(ctx, c.client, [2]string(args)))
	})
	export := c.command("export PERSON", "Print all that is stored about a person, as JSON Lines", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		if args[0] == "" {
			return usageError{errors.New("name a person")}
		}
		return c.client.Export(ctx, args[0], os.Stdout)
	})
	var wanted app.Erasure
	erase := c.command("erase PERSON", "Destroy a person's text and what was derived from it; this can't be undone", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		wanted.Person = args[0]
		return printResult(app.ErasePerson.Call(ctx, c.client, wanted))
	})
	erase.Flags().BoolVar(&wanted.KeepNotes, "keep-notes", false, "keep the confirmed notes that they gave the team or a channel, without their name")
	return group("people", "Look after personal data. A person is an id like slack:U0123ABCD, or a handle", jsonFlag(list, &asJSON), handover, export, erase)
}
