package tending

import (
	"errors"
	"slices"

	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

// Change returns an entry of the audit log, with only the documents that the audience may see. It is false if none is left.
func Change(tx *storage.Tx, library *skills.Library, audience access.Audience, id uint64) (skills.Applied, bool) {
	for change := range library.Changes(tx, everything, id-1) {
		change.Written = slices.DeleteFunc(change.Written, func(h skills.Header) bool { return !h.VisibleTo(audience) })
		return change, change.ID == id && audience.Sees(change.Scope) && len(change.Written) > 0
	}
	return skills.Applied{}, false
}

// Undo takes back a change by its id, and returns the change that does so.
func Undo(tx *storage.Tx, library *skills.Library, from origin.Origin, id uint64) (skills.Applied, error) {
	actor := from.Actor
	change, ok := Change(tx, library, actor.Audience, id)
	if !ok {
		return skills.Applied{}, errors.New(wording.NoSuchChange)
	}
	for decided := range review.Decisions(tx, actor.Audience) {
		if decided.State == review.Approved && decided.Decision.Applied == id {
			return review.Undo(tx, library, actor, decided.ID)
		}
	}
	edits, err := library.Inverse(tx, actor.Audience, id)
	if err != nil {
		return skills.Applied{}, err
	}
	// A team's change can have taught a private skill. Its undoing carries no words, and takes that skill's scope.
	return library.Apply(tx, actor, skills.Change{Edits: edits, Reason: from.Say(wording.ReasonUndo, id), Scope: change.Written[0].Scope, Author: actor.ID})
}
