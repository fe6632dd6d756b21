package skills

import (
	"slices"

	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/storage"
)

// An undoing is a step of an applied change, with its document as that is now.
type undoing struct {
	Step
	now Document
}

// Inverse returns the edits that take back an applied change. Later learnings
// stay, and so do later unlearnings. It refuses if anything else that the change has set was changed again.
func (l *Library) Inverse(tx *storage.Tx, audience access.Audience, change uint64) ([]Edit, error) {
	applied, _ := audit.Get(tx, storage.Ordinal(change))
	var steps []undoing
	for _, written := range applied.Written {
		now, ok := l.Get(tx, audience, written.ID)
		if !ok {
			return nil, refusal.Of(ErrNotFound, "that change can't be seen from here")
		}
		step, err := l.Compare(tx, audience, now.Header, 0, written.Revision)
		if err != nil {
			return nil, err
		}
		steps = append(steps, undoing{step, now})
	}
	var edits, unlearnings []Edit
	learnedIsGone := false
	for _, learning := range applied.Learned {
		holders := l.Unlearning(tx, audience, learning)
		unlearnings, learnedIsGone = append(unlearnings, holders...), learnedIsGone || len(holders) == 0
	}
	departed := departedSince(steps)
	for _, u := range steps {
		edits = append(edits, u.state(tx, steps)...)
		if u.Before.ID == 0 {
			edits = append(edits, reinstating(tx, u.now.Header)...)
			continue
		}
		settings, err := u.textAndSettings()
		if err != nil {
			return nil, err
		}
		gained, lost := u.learnings(applied.Learned, departed)
		// The rule that took their place has given way to yet another, or to none.
		if learnedIsGone && slices.ContainsFunc(lost.Learnings, func(id string) bool { return u.now.learning(id) == nil }) {
			return nil, u.stale()
		}
		edits = slices.Concat(edits, settings, slices.DeleteFunc([]Edit{gained, lost}, func(edit Edit) bool { return len(edit.Learnings) == 0 }))
	}
	// A note is in use again before it takes another's place.
	last := map[Op]int{Supersede: 1}
	slices.SortStableFunc(edits, func(a, b Edit) int { return last[a.Op] - last[b.Op] })
	return append(edits, unlearnings...), nil
}

func (u undoing) stale() error {
	return refusal.New("%s was rewritten since, and is at revision %d: %w", u.now.Ref(), u.now.Revision, ErrStale)
}

// departedSince has the learnings that a change has brought into a document, and that have left it since.
func departedSince(steps []undoing) map[string]bool {
	departed := map[string]bool{}
	for _, u := range steps {
		for _, learning := range u.After.Learnings {
			if u.Before.learning(learning.ID) == nil && u.now.learning(learning.ID) == nil {
				departed[learning.ID] = true
			}
		}
	}
	return departed
}

// state returns the edit that brings back the document's earlier state, if one is needed.
func (u undoing) state(tx *storage.Tx, all []undoing) []Edit {
	created, stateChanged := u.Before.ID == 0, u.now.State != u.After.State
	switch {
	case stateChanged && !created, stateChanged && u.now.State == Archived: // that has been taken back already
	case created, u.Before.State != Live && u.After.State == Live:
		edit := u.now.Edit(Archive)
		if u.Before.Kind == Note && willBeLive(tx, all, u.Before.MergedInto) {
			edit.Op, edit.Into = Supersede, u.Before.MergedInto
		}
		return []Edit{edit}
	case u.Before.State == Live && u.After.State == Archived:
		return []Edit{u.now.Edit(Activate)}
	case u.Before.State == Draft && u.After.State == Archived:
		edit := u.now.Edit(Revise) // which takes a draft up again
		edit.Content = u.now.Content()
		return []Edit{edit}
	}
	return nil
}

// willBeLive reports whether a document is in use once a change is undone.
func willBeLive(tx *storage.Tx, change []undoing, id ID) bool {
	for _, u := range change {
		if u.now.ID == id && u.now.State == u.After.State {
			return u.Before.State == Live
		}
	}
	header, _ := headers.Get(tx, id.key())
	return header.State == Live
}

func (u undoing) textAndSettings() (edits []Edit, _ error) {
	before, after, now := u.Before, u.After, u.now
	if u.rewrites() {
		if (Step{Before: after, After: now}).rewrites() {
			return nil, u.stale()
		}
		edits = append(edits, now.revertTo(before))
	}
	if overtaken(before.Marks, after.Marks, now.Marks) || overtaken(before.Owner, after.Owner, now.Owner) {
		return nil, u.stale()
	}
	if before.Marks != after.Marks {
		edits = append(edits, Edit{Op: Mark, ID: now.ID, Base: now.Revision, Marks: before.Marks})
	}
	if before.Owner != after.Owner {
		edits = append(edits, Edit{Op: HandOver, ID: now.ID, Base: now.Revision, Owner: before.Owner})
	}
	if before.Unconfirmed != after.Unconfirmed {
		edits = append(edits, now.Edit(map[bool]Op{true: Unconfirm, false: Confirm}[before.Unconfirmed]))
	}
	return edits, nil
}

// overtaken reports whether a value that a step has set is yet another one now.
func overtaken[T comparable](before, after, now T) bool {
	return before != after && now != after && now != before
}

// learnings returns the edits that take out what the step has moved in, and bring back what it has taken out.
func (u undoing) learnings(learned []string, departed map[string]bool) (gained, lost Edit) {
	gained, lost = Edit{Op: Unlearn, ID: u.now.ID}, Edit{Op: Relearn, ID: u.now.ID, Base: u.Before.Revision}
	for _, learning := range u.Before.Learnings {
		after := u.After.learning(learning.ID)
		reworded := after != nil && after.Condensed != learning.Condensed && u.now.learning(learning.ID) != nil
		if takenOut := after == nil && !departed[learning.ID]; takenOut || reworded {
			lost.Learnings = append(lost.Learnings, learning.ID)
		}
	}
	for _, learning := range u.After.Learnings {
		if u.Before.learning(learning.ID) == nil && u.now.learning(learning.ID) != nil && !slices.Contains(learned, learning.ID) {
			gained.Learnings = append(gained.Learnings, learning.ID)
		}
	}
	return gained, lost
}
