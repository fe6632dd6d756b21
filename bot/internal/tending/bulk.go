package tending

import (
	"cmp"
	"errors"
	"slices"

	"azubi/bot/internal/learn"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

// One change takes at most so many rows, and so many skills, since everyone else's writes wait for it.
const (
	MostRows   = 500
	mostSkills = 100
)

// Action is what is done to rows.
type Action string

// The actions. Move and HandOver need a target: a skill's name, or a person's id.
const (
	Unlearn  Action = "unlearn"
	Move     Action = "move"
	Archive  Action = "archive"
	Restore  Action = "restore"
	HandOver Action = "hand-over"
	Confirm  Action = "confirm"
	Forget   Action = "forget"
)

// Actions lists what can be done to each kind.
var Actions = map[Kind][]Action{Rules: {Unlearn, Move}, Skills: {Archive, Restore, HandOver}, Notes: {Confirm, Forget, Restore}}

// Work is an action on rows of one kind, by someone.
type Work struct {
	Library *skills.Library
	Actor   access.Actor
	Kind    Kind
	Action  Action
	Target  string
	Reason  string
	Source  skills.Source
}

// Choose returns the items that the action would change, as they are now and as many as one change takes.
// It also says how many it leaves for another.
func (w Work) Choose(tx *storage.Tx, refs []Ref) (items []Item, left int) {
	taken, documents := map[Ref]bool{}, map[skills.ID]bool{}
	for _, ref := range w.outsideTarget(tx, refs) {
		oneSkillTooMany := w.Kind != Notes && len(documents) == mostSkills && !documents[ref.Document]
		if oneSkillTooMany || len(items) == MostRows {
			left++
		} else if item, ok := Load(tx, w.Library, w.Actor.Audience, w.Kind, ref); ok && w.Changes(item.Header) && !taken[ref] {
			item.Ref.Revision = item.Revision
			items, taken[ref], documents[ref.Document] = append(items, item), true, true
		}
	}
	return items, left
}

// Exactly is [Work.Choose] for rows that someone has been shown. It refuses if one of them has changed since.
func (w Work) Exactly(tx *storage.Tx, refs []Ref) ([]Item, error) {
	refs = w.outsideTarget(tx, refs)
	items, _ := w.Choose(tx, refs)
	unchanged := func(item Item, ref Ref) bool { return item.Ref == ref || item.Ref.Learning != "" }
	if len(items) > 0 && !slices.EqualFunc(items, refs, unchanged) {
		return nil, skills.ErrStale
	}
	return items, nil
}

// outsideTarget leaves out the rules that a move would leave where they are.
func (w Work) outsideTarget(tx *storage.Tx, refs []Ref) []Ref {
	if w.Action != Move {
		return refs
	}
	into, _ := w.Library.Find(tx, w.Actor.Audience, w.Target)
	return slices.DeleteFunc(slices.Clone(refs), func(ref Ref) bool { return ref.Document == into.ID })
}

// Revived returns the notes that count again once those that have replaced them are forgotten.
func (w Work) Revived(tx *storage.Tx, items []Item) (older []skills.Header) {
	if w.Action != Forget {
		return nil
	}
	for _, item := range items {
		older = append(older, item.Replaced(tx, w.Library, w.Actor.Audience)...)
	}
	return older
}

// Refs names the rows of a list that the action may change. It spares [Work.Choose] reading the others.
// What has been replaced would stand beside its successor, so it comes back only if someone picks it.
func (w Work) Refs(rows []*Row) (refs []Ref) {
	for _, row := range rows {
		header := skills.Header{State: row.State, Scope: row.Scope, Owner: row.Author, About: skills.About{Unconfirmed: row.Unconfirmed}}
		if w.Changes(header) && !row.replaced {
			refs = append(refs, row.Ref)
		}
	}
	return refs
}

// Changes reports whether the action applies to a document, or to a rule of it.
func (w Work) Changes(item skills.Header) bool {
	if !slices.Contains(Actions[w.Kind], w.Action) {
		return false
	}
	switch _, personal := item.Scope.Person(); w.Action {
	case Restore: // a draft goes live through its tests
		return item.State == skills.Archived && !item.Unpublished
	case Confirm:
		return item.State == skills.Live && item.Unconfirmed
	case HandOver:
		return item.State == skills.Live && !personal && !item.Builtin && item.Owner != access.UserID(w.Target)
	case Archive:
		return item.State != skills.Archived && !item.Builtin
	default:
		return item.State != skills.Archived
	}
}

// plan makes one change for each scope, and one for its drafts, since whoever reviews a change sees all of it.
func (w Work) plan(tx *storage.Tx, items []Item) (changes []skills.Change, err error) {
	var into skills.Document
	if w.Action == Move {
		if into, err = w.Library.Find(tx, w.Actor.Audience, w.Target); err != nil {
			return nil, err
		}
	}
	if w.Action == HandOver && access.Handle(tx, access.UserID(w.Target)) == "" {
		return nil, errors.New(wording.NoSuchHeir)
	}
	type audience struct {
		scope access.Scope
		draft bool
	}
	positions := map[audience]int{}
	for _, item := range items {
		readers := audience{item.Scope, item.Unpublished}
		if _, begun := positions[readers]; !begun {
			positions[readers] = len(changes)
			changes = append(changes, skills.Change{Reason: w.Reason, Scope: item.Scope, Author: w.Actor.ID, Source: w.Source})
		}
		change := &changes[positions[readers]]
		change.Edits = append(change.Edits, w.edits(tx, item, into.ID)...)
	}
	return changes, nil
}

func (w Work) edits(tx *storage.Tx, item Item, into skills.ID) []skills.Edit {
	switch w.Action {
	case Unlearn:
		return item.Unlearning(tx, w.Library, w.Actor.Audience)
	case Move:
		return []skills.Edit{{Op: skills.Move, ID: item.ID, Learnings: []string{item.Rule.ID}, Into: into}}
	case Forget:
		return w.Library.Forgetting(tx, item.Header)
	case HandOver:
		return []skills.Edit{{Op: skills.HandOver, ID: item.ID, Base: item.Revision, Owner: access.UserID(w.Target)}}
	default:
		return []skills.Edit{item.Edit(map[Action]skills.Op{Archive: skills.Archive, Restore: skills.Activate, Confirm: skills.Confirm}[w.Action])}
	}
}

// Check returns why the work can't be done. That matches [access.ErrDenied] if it would become a proposal.
func (w Work) Check(tx *storage.Tx, items []Item) error {
	changes, err := w.plan(tx, items)
	for _, change := range changes {
		if err := w.Library.Check(tx, w.Actor, change); err != nil {
			return err
		}
	}
	return err
}

// Do applies the work, and proposes what the actor may not apply. After an error, the transaction has to be rolled back.
func (w Work) Do(tx *storage.Tx, items []Item) (outcomes []learn.Outcome, _ error) {
	changes, err := w.plan(tx, items)
	if w.Action == HandOver { // a card couldn't show it
		err = w.Check(tx, items)
	}
	if err != nil {
		return nil, err
	}
	kind := cmp.Or(map[Action]review.Kind{Archive: review.Archive, Forget: review.Archive, Restore: review.Activate}[w.Action], review.Update)
	for _, change := range changes {
		outcome, err := learn.Submit(tx, w.Library, w.Actor, kind, change)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}
