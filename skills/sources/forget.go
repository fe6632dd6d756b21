package sources

import (
	"slices"

	"azubi/skills/access"
	"azubi/storage"
)

// Remove destroys a source with its passages and vectors. The notes that corrected it stay, and follow their passages into another file.
func Remove(tx *storage.Tx, actor access.Actor, source Source) error {
	err := access.Permit(actor, access.Maintain, source.target())
	if now, exists := stored.Get(tx, source.ID.key()); err == nil && exists {
		moveCorrections(tx, now, Source{}, nil)
		destroy(tx, actor.ID, source.ID)
	}
	return err
}

func destroy(tx *storage.Tx, by access.UserID, id ID) {
	if source, ok := stored.Get(tx, id.key()); ok {
		source.span().Set(tx)
		corrections.Clear(tx, id.key())
		source.drop(tx)
		source.log(tx, by, Removed)
	}
}

// ForgetMessage destroys the sources that came with a message which has been deleted.
func ForgetMessage(tx *storage.Tx, platform, message string) {
	for _, id := range attached.Scan(tx, storage.Key(platform, message)) {
		destroy(tx, access.Upkeep, id)
	}
}

// Erase destroys a person's private sources and, unless keepShared is set, the others that they
// have kept in chat. It takes their names out of the log, and returns their ids.
func Erase(tx *storage.Tx, actor access.Actor, user access.UserID, keepShared bool) (destroyed []ID, _ error) {
	if err := access.Permit(actor, access.Administer, access.Target{Scope: access.Team}); err != nil {
		return nil, err
	}
	own := access.PersonScope(user)
	for _, source := range stored.Scan(tx, "") {
		if keptInChat := source.Owner == user && source.Attached.Message != ""; source.Scope == own || keptInChat && !keepShared {
			destroyed = append(destroyed, source.ID)
			destroy(tx, actor.ID, source.ID)
		}
	}
	for key, event := range events.Scan(tx, "") {
		if goneBefore := event.By == user && !stored.Has(tx, event.Source.key()); event.Scope == own || goneBefore {
			destroyed = append(destroyed, event.Source)
		}
		if slices.Contains(destroyed, event.Source) {
			event.Name = ""
			events.Put(tx, key, event)
		}
	}
	return destroyed, nil
}
