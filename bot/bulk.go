package bot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"azubi/bot/internal/learn"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/tending"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Bulk is an action on all the rules, skills or notes of one scope that pass a filter.
type Bulk struct {
	// Kind and Action are one of: "rules" with "unlearn" or "move"; "skills" with "archive",
	// "restore" or "hand-over"; "notes" with "confirm", "forget" or "restore".
	Kind, Action string
	// Target is the skill to move to, or the id of the new owner.
	Target string
	Reason string

	// Scope is the team's if it is zero. Any other zero field lets all pass.
	Scope                 access.Scope
	Author                access.UserID
	Skill, Subject, Words string
	// Since and Until are days like 2026-03-01.
	Since, Until string

	// Apply makes the change. Otherwise it is only worked out.
	Apply bool
}

// BulkResult is what a [Bulk] has changed, or would change.
type BulkResult struct {
	Rows []BulkRow
	// Revived has the ids of the older notes that count again, since those that replaced them are forgotten.
	Revived []string
	// Left is how many more pass the filter than one change takes.
	Left int
	// Changes has the ids for [Bot.Undo], and Proposals those of what the actor may not apply.
	Changes   []uint64
	Proposals []string
}

// BulkRow is a rule, skill or note.
type BulkRow struct {
	// ID is a learning's id, a skill's name or a note's id.
	ID     string        `json:"id"`
	Skill  string        `json:"skill"`
	Text   string        `json:"text"`
	Author access.UserID `json:"author"`
	At     time.Time     `json:"at"`
}

// Bulk does what the console's lists do to many rows at once.
func (b *Bot) Bulk(actor access.Actor, bulk Bulk) (result BulkResult, err error) {
	work := tending.Work{Library: b.library, Actor: actor, Kind: tending.Kind(bulk.Kind), Action: tending.Action(bulk.Action), Target: bulk.Target, Reason: bulk.Reason}
	if !slices.Contains(tending.Actions[work.Kind], work.Action) {
		return result, fmt.Errorf("%q is no action for %q", bulk.Action, bulk.Kind)
	}
	filter := tending.Filter{Scope: cmp.Or(bulk.Scope, access.Team), Author: bulk.Author, Skill: bulk.Skill, Subject: bulk.Subject, Words: bulk.Words}
	if work.Action == tending.Restore {
		filter.State = skills.Archived
	}
	if filter.Since, filter.Until, err = tending.Days(b.library, bulk.Since, bulk.Until); err != nil {
		return result, err
	}
	var items []tending.Item
	err = cmp.Or(b.index.Refresh(), b.db.View(func(tx *storage.Tx) error {
		rows := b.index.Select(tx, access.Within(filter.Scope), work.Kind, filter) // which leaves people's drafts alone
		items, result.Left = work.Choose(tx, work.Refs(rows))
		for _, note := range work.Revived(tx, items) {
			result.Revived = append(result.Revived, note.Ref())
		}
		if result.Rows = b.bulkRows(items, rows); len(items) == 0 {
			return nil
		}
		if err := work.Check(tx, items); !errors.Is(err, access.ErrDenied) {
			return err
		}
		return nil
	}))
	if err != nil || !bulk.Apply || len(items) == 0 {
		return result, err
	}
	err = b.db.Update(func(tx *storage.Tx) error {
		outcomes, err := work.Do(tx, items)
		result.Changes, result.Proposals = learn.Split(outcomes)
		return err
	})
	return result, err
}

func (b *Bot) bulkRows(items []tending.Item, found []*tending.Row) (rows []BulkRow) {
	changed := map[skills.ID]time.Time{}
	for _, row := range found {
		changed[row.Document] = row.At
	}
	for _, item := range items {
		rows = append(rows, BulkRow{
			ID: cmp.Or(item.Rule.ID, item.Header.Ref()), Skill: item.Name, Text: cmp.Or(item.Rule.Rule, item.Description),
			Author: cmp.Or(item.Rule.Author, item.Owner), At: b.library.Local(cmp.Or(item.Rule.At, changed[item.ID])),
		})
	}
	return rows
}

// Undo takes back a change by its id in the audit log, and returns the change that does so.
func (b *Bot) Undo(actor access.Actor, change uint64) (applied skills.Applied, err error) {
	err = b.db.Update(func(tx *storage.Tx) (err error) {
		applied, err = tending.Undo(tx, b.library, origin.Origin{Actor: actor, Language: b.language}, change)
		return err
	})
	return applied, err
}
