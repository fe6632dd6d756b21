package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"azubi/skills/access"
	"azubi/storage"
)

type personRow struct {
	ID     access.UserID `json:"id"`
	Name   string        `json:"name"`
	Handle string        `json:"handle"`
}

type erasure struct {
	Person    string `json:"person"`
	KeepNotes bool   `json:"keep_notes"`
}

func (c *cli) peopleCommand() *cobra.Command {
	var asJSON bool
	list := c.command("list", "List who has talked to the bot", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		rows, err := listPeople.call(ctx, c, none{})
		if err != nil {
			return err
		}
		return printRows(rows, asJSON, "ID\tNAME\tHANDLE", func(row personRow) []any { return []any{row.ID, row.Name, row.Handle} })
	})
	handover := c.command("handover PERSON HEIR", "Give a person's skills, drafts and tickets to another, and stop their schedules", cobra.ExactArgs(2), func(ctx context.Context, args []string) error {
		return printResult(handOver.call(ctx, c, [2]string(args)))
	})
	export := c.command("export PERSON", "Print all that is stored about a person, as JSON Lines", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		if args[0] == "" {
			return usageError{errors.New("name a person")}
		}
		return c.export(ctx, args[0], os.Stdout)
	})
	var wanted erasure
	erase := c.command("erase PERSON", "Destroy a person's text and what was derived from it; this can't be undone", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		wanted.Person = args[0]
		return printResult(erasePerson.call(ctx, c, wanted))
	})
	erase.Flags().BoolVar(&wanted.KeepNotes, "keep-notes", false, "keep the confirmed notes that they gave the team or a channel, without their name")
	return group("people", "Look after personal data. A person is an id like slack:U0123ABCD, or a handle", jsonFlag(list, &asJSON), handover, export, erase)
}

// findPerson takes a whole id, one without its platform, or a handle. A display name proves nothing.
func findPerson(tx *storage.Tx, person string) (access.UserID, error) {
	var found []access.UserID
	for user, handle := range access.Everyone(tx) {
		if _, id := user.Split(); !user.IsAzubi() && (string(user) == person || id == person || handle == person) {
			found = append(found, user)
		}
	}
	if len(found) == 0 {
		return "", fmt.Errorf("nobody with the id %q has talked to the bot; `azubi people list` shows who has", person)
	}
	if len(found) > 1 {
		return "", fmt.Errorf("%q is the id of %d people; `azubi people list` has the whole ids", person, len(found))
	}
	return found[0], nil
}

var listPeople = operation[none, []personRow]{"people.list", func(a *app, _ context.Context, _ none) ([]personRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) (rows []personRow) {
		for user, handle := range access.Everyone(tx) {
			if !user.IsAzubi() {
				rows = append(rows, personRow{user, access.Name(tx, user), handle})
			}
		}
		return rows
	})
}}

var handOver = operation[[2]string, string]{"people.handover", func(a *app, _ context.Context, names [2]string) (string, error) {
	people, err := view(a, func(tx *storage.Tx) ([2]access.UserID, error) {
		user, err := findPerson(tx, names[0])
		heir, fault := findPerson(tx, names[1])
		return [2]access.UserID{user, heir}, errors.Join(err, fault)
	})
	if err != nil {
		return "", err
	}
	done, err := a.offline().HandOver(operator, people[0], people[1])
	return fmt.Sprintf("Skills and drafts handed over: %d. Tickets: %d. Schedules stopped: %d.\n", done.Skills, done.Tickets, done.Schedules), err
}}

var erasePerson = operation[erasure, string]{"people.erase", func(a *app, _ context.Context, wanted erasure) (string, error) {
	user, err := view(a, func(tx *storage.Tx) (access.UserID, error) { return findPerson(tx, wanted.Person) })
	if err == nil {
		err = a.offline().Erase(operator, user, wanted.KeepNotes)
	}
	if err != nil {
		return "", err
	}
	if err := a.db.Compact(); err != nil {
		return "", fmt.Errorf("the records are erased, but their remains are still in the file until `azubi compact` works: %w", err)
	}
	return fmt.Sprintf(`%s is erased, and the database is compacted. The team's skills and rules stay, without the name.
Out of reach from here:
- backups, such as those in %s, and copies in %s from a restore or a migration
- the git history in %s and its clones, which has their rules, their handle and their reasons for changes
- their messages and the bot's replies on the chat platform
- what the model's provider and the tool servers have kept
- what colleagues have written about them
`, user, a.backupFolder(), a.dataDir, a.mirrorFolder()), nil
}}
