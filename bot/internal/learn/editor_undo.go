package learn

import (
	"slices"
	"strings"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
)

// Undo takes back the last change that was made in a place, and returns what to say.
func (e *Editor) Undo(tx *storage.Tx, from origin.Origin) (string, error) {
	made, _ := chat.Undoable.Get(tx, from.Key())
	for i, change := range slices.Backward(made) {
		switch result, err := e.undo(tx, from, change); {
		case err != nil:
			return "", err
		case result != "":
			chat.Undoable.Put(tx, from.Key(), made[:i])
			return from.Say(wording.Undone, result), nil
		}
	}
	return from.Say(wording.NothingToUndo), nil
}

// UndoPost takes back all changes that a message tells of or none, and has the message say so.
func (e *Editor) UndoPost(tx *storage.Tx, from origin.Origin, post chat.Post) error {
	var results []string
	err := tx.Try(func() error {
		for _, change := range slices.Backward(post.Changes) {
			if result, err := e.undo(tx, from, change); err != nil {
				return err
			} else if result != "" {
				results = append(results, result)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	text := from.Say(wording.UndoneAlready)
	if len(results) > 0 {
		text = from.Say(wording.UndoneBy, wording.Text(access.Name(tx, from.Actor.ID)), strings.Join(results, ", "))
	}
	e.outbox.Rewrite(tx, chat.PostFor(from), post.Opening, text)
	return nil
}

// undo returns how things stand afterwards. That is empty if the change was taken back from elsewhere.
func (e *Editor) undo(tx *storage.Tx, from origin.Origin, change uint64) (result string, _ error) {
	from.Actor = from.Actor.Seeing(access.PersonScope(from.Actor.ID)) // a taste is noted for its person, wherever it is said
	edits, err := e.library.Inverse(tx, from.Actor.Audience, change)
	if err != nil || len(edits) == 0 {
		return "", err
	}
	applied, err := e.library.Apply(tx, from.Actor, e.wordless(tx, from, from.Say(wording.ReasonUndo, change), edits))
	return describeChange(from, applied), err
}
