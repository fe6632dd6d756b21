package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"azubi/skills/access"
	"azubi/storage"
)

// PersonRow is someone who has talked to the bot.
type PersonRow struct {
	ID     access.UserID `json:"id"`
	Name   string        `json:"name"`
	Handle string        `json:"handle"`
}

// Erasure names a person to erase.
type Erasure struct {
	Person    string `json:"person"`
	KeepNotes bool   `json:"keep_notes"`
}

// findPerson takes a whole id, one without its platform, or a handle. A display name proves nothing.
func findPerson(tx *storage.Tx, person string) (access.UserID, error) {
	var found []access.UserID
	for user, handle := range access.Everyone(tx) {
		_, id := user.Split()
		named := person == string(user) || person == id || person == handle
		if named && !user.IsAzubi() {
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

// ListPeople lists who has talked to the bot.
var ListPeople = Operation[None, []PersonRow]{"people.list", func(a *app, _ context.Context, _ None) ([]PersonRow, error) {
	return storage.Read(a.db, func(tx *storage.Tx) (rows []PersonRow) {
		for user, handle := range access.Everyone(tx) {
			if !user.IsAzubi() {
				rows = append(rows, PersonRow{user, access.Name(tx, user), handle})
			}
		}
		return rows
	})
}}

// HandOver gives the first person's skills, drafts, sources and tickets to the second.
var HandOver = Operation[[2]string, string]{"people.handover", func(a *app, _ context.Context, names [2]string) (string, error) {
	people, err := view(a, func(tx *storage.Tx) ([2]access.UserID, error) {
		user, err := findPerson(tx, names[0])
		heir, fault := findPerson(tx, names[1])
		return [2]access.UserID{user, heir}, errors.Join(err, fault)
	})
	if err != nil {
		return "", err
	}
	done, err := a.offline().HandOver(operator, people[0], people[1])
	var said strings.Builder
	fmt.Fprintf(&said, "Skills and drafts handed over: %d. Tickets: %d. Schedules stopped: %d. Sources: %d.\n", done.Skills, done.Tickets, done.Schedules, done.Sources)
	for _, name := range slices.Sorted(maps.Keys(a.config.Sources)) {
		if access.UserID(a.config.Sources[name].Owner) == people[0] {
			fmt.Fprintf(&said, "Change sources.%s.owner in the config, or the next sync gives that folder back.\n", name)
		}
	}
	return said.String(), err
}}

// ErasePerson destroys a person's text and compacts the database.
var ErasePerson = Operation[Erasure, string]{"people.erase", func(a *app, _ context.Context, wanted Erasure) (string, error) {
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
