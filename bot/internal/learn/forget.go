package learn

import (
	"context"
	"errors"
	"time"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// ForgetAnswer withdraws the unconfirmed note that was made of a deleted answer.
func (e *Editor) ForgetAnswer(tx *storage.Tx, run runs.Run) {
	upkeep := access.Itself(access.Upkeep, run.Scope)
	note, of, waits := e.Unconfirmed(tx, upkeep.Audience, run.Conversation)
	if waits && of == run.ID {
		change := skills.Change{Edits: e.library.Forgetting(tx, note), Reason: wording.ReasonWithdrawn, Scope: note.Scope, Author: access.Upkeep}
		_, _ = e.library.Apply(tx, upkeep, change) // a deletion goes on without it
	}
}

// ForgetPerson drops what waits to be heard from a person, or to be told to them.
func ForgetPerson(tx *storage.Tx, user access.UserID) {
	for key, filed := range results.Readable(tx, "") {
		if filed.Untold != nil && filed.Untold.Basis.Requester == user {
			filed.Untold = nil
			results.Put(tx, key, filed)
		}
	}
	for _, table := range []storage.Table[origin.Origin]{unheard, fresh} {
		for key, from := range table.Readable(tx, "") {
			if from.Actor.ID == user {
				table.Delete(tx, key)
			}
		}
	}
	for place, line := range toldLines.Readable(tx, "") {
		if line.To == user {
			toldLines.Delete(tx, place)
		}
	}
}

// ForgetBefore drops the lists for !undo whose last change is from before a time, and the links from the runs
// up to one to their notes. An unconfirmed note keeps its link, since a late vote decides it.
func (e *Editor) ForgetBefore(ctx context.Context, db *storage.DB, before time.Time, through runs.ID) error {
	everything := access.Audience{Operator: true}
	return errors.Join(
		chat.Undoable.Sweep(ctx, db, func(tx *storage.Tx, place string, made []uint64) {
			if len(made) == 0 || e.applied(tx, made[len(made)-1]).At.Before(before) {
				chat.Undoable.Delete(tx, place)
			}
		}),
		toldLines.Sweep(ctx, db, func(tx *storage.Tx, place string, line toldLine) {
			if e.applied(tx, line.Changes[0]).At.Before(before) {
				toldLines.Delete(tx, place)
			}
		}),
		results.Sweep(ctx, db, func(tx *storage.Tx, key string, filed filedResult) {
			note, _ := e.library.Header(tx, everything, filed.Note)
			if waits := note.State == skills.Live && note.Unconfirmed; !waits && filed.Run <= through {
				results.Delete(tx, key)
			}
		}))
}
