package chat

import (
	"slices"

	"azubi/bot/internal/origin"
	"azubi/storage"
)

// Undoable lists, by place, the changes that were made there, oldest first.
const Undoable storage.Table[[]uint64] = "learning.undoable"

// LastChangeIn returns the id of the change that `!undo` would begin with, or zero.
func LastChangeIn(tx *storage.Tx, place origin.Place) uint64 {
	made, _ := Undoable.Get(tx, place.Key())
	return slices.Max(append(made, 0))
}

// WatchChanges returns a function that lists the changes made in a place since this call, within its transaction.
func WatchChanges(tx *storage.Tx, place origin.Place) (made func() []uint64) {
	before := LastChangeIn(tx, place)
	return func() []uint64 {
		all, _ := Undoable.Get(tx, place.Key())
		return slices.DeleteFunc(all, func(change uint64) bool { return change <= before })
	}
}
