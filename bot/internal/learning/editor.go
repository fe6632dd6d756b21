// Package learning takes what was said in a conversation to the Library: at once
// where the speaker may, as a proposal where they may not, and out of a private
// place only after they have seen the exact words and said yes.
package learning

import (
	"errors"
	"strings"

	"azubi/bot/internal/origin"
	"azubi/bot/internal/questions"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

// Editor makes and proposes changes on behalf of people in chat.
type Editor struct {
	library   *skills.Library
	questions *questions.Desk
}

// NewEditor returns an editor that asks its questions at the desk.
func NewEditor(library *skills.Library, desk *questions.Desk) *Editor {
	e := &Editor{library: library, questions: desk}
	desk.Handle(shareQuestion, questions.Handler{Answered: e.shareAnswered})
	return e
}

// undoable lists, by place, the changes that were made there, oldest first.
const undoable storage.Table[[]uint64] = "learning.undoable"

// Learn adds a rule to a skill and returns the confirmation. That is empty if
// the editor has asked a question instead.
func (e *Editor) Learn(tx *storage.Tx, from origin.Origin, skill skills.Header, rule string) (string, error) {
	change := from.Change(from.Say(wording.ReasonLearn), skills.Edit{Op: skills.Learn, ID: skill.ID, Rule: rule})
	confirmation, err := e.learn(tx, from, change)
	if errors.Is(err, skills.ErrPrivate) {
		return "", e.askToShare(tx, from, share{Change: change})
	}
	return confirmation, err
}

func (e *Editor) learn(tx *storage.Tx, from origin.Origin, change skills.Change) (string, error) {
	applied, err := e.apply(tx, from, change)
	if err != nil {
		return "", err
	}
	doc, _ := e.library.Get(tx, from.Actor.Audience, applied.Written[0].ID)
	learning := doc.Learnings[len(doc.Learnings)-1]
	return from.Say(wording.Learned, wording.Code(doc.Name), wording.Code(learning.Rule), learning.ID), nil
}

// Make applies a change that carries no private words, or proposes it if the
// person may not apply it. It returns what to tell them.
func (e *Editor) Make(tx *storage.Tx, from origin.Origin, kind review.Kind, reason string, edits ...skills.Edit) (string, error) {
	change := e.wordless(tx, from, reason, edits)
	applied, err := e.apply(tx, from, change)
	if errors.Is(err, access.ErrDenied) {
		proposal, err := review.Propose(tx, e.library, from.Actor, kind, change)
		return from.Say(wording.Proposed, proposal.ID), err
	}
	return from.Say(wording.Changed, outcome(from, applied)), err
}

// Draft makes a Markdown file the sender's draft, and returns what to tell them.
func (e *Editor) Draft(tx *storage.Tx, from origin.Origin, fileName string, markdown []byte) (string, error) {
	edit, err := e.library.DraftOf(tx, from.Actor, fileName, markdown)
	if err != nil {
		return "", err
	}
	applied, err := e.apply(tx, from, from.Change(from.Say(wording.ReasonFile), edit))
	if err != nil {
		return "", err
	}
	name := applied.Written[0].Name
	reach := from.Say(wording.DraftForTeam, name)
	if from.Actor.Scope != access.Team {
		reach = from.Say(wording.DraftStaysHere, name)
	}
	return from.Say(wording.Drafted, wording.Code(name)) + " " + reach, nil
}

// Propose stores a proposal and returns its id. That is empty if the editor has
// asked a question instead.
func (e *Editor) Propose(tx *storage.Tx, from origin.Origin, kind review.Kind, change skills.Change) (string, error) {
	proposal, err := review.Propose(tx, e.library, from.Actor, kind, change)
	if errors.Is(err, skills.ErrPrivate) {
		return "", e.askToShare(tx, from, share{Change: change, Proposal: kind})
	}
	return proposal.ID, err
}

// Undo takes back the last change that was made in a place, and returns what to say.
func (e *Editor) Undo(tx *storage.Tx, from origin.Origin) (string, error) {
	made, _ := undoable.Get(tx, from.Key())
	for len(made) > 0 {
		last := made[len(made)-1]
		made = made[:len(made)-1]
		edits, err := e.library.Inverse(tx, from.Actor.Audience, last)
		if err != nil {
			return "", err
		}
		if len(edits) == 0 {
			continue // it was taken back from elsewhere
		}
		applied, err := e.library.Apply(tx, from.Actor, e.wordless(tx, from, from.Say(wording.ReasonUndo, last), edits))
		if err != nil {
			return "", err
		}
		undoable.Put(tx, from.Key(), made)
		return from.Say(wording.Undone, outcome(from, applied)), nil
	}
	return from.Say(wording.NothingToUndo), nil
}

// wordless is a change that carries no words from here, so it takes its skill's
// scope. From a private place, it doesn't say where it came from.
func (e *Editor) wordless(tx *storage.Tx, from origin.Origin, reason string, edits []skills.Edit) skills.Change {
	skill, _ := e.library.Header(tx, from.Actor.Audience, edits[0].ID)
	change := from.Change(reason, edits...)
	if !change.Scope.FlowsTo(skill.Scope) {
		change.Source = skills.Source{}
	}
	change.Scope = skill.Scope
	return change
}

func (e *Editor) apply(tx *storage.Tx, from origin.Origin, change skills.Change) (skills.Applied, error) {
	applied, err := e.library.Apply(tx, from.Actor, change)
	if err == nil {
		made, _ := undoable.Get(tx, from.Key())
		undoable.Put(tx, from.Key(), append(made, applied.ID))
	}
	return applied, err
}

func outcome(from origin.Origin, applied skills.Applied) string {
	var parts []string
	for _, written := range applied.Written {
		parts = append(parts, from.Say(wording.NowAt, wording.Code(written.Name), written.State, written.Revision))
	}
	return strings.Join(parts, ", ")
}
