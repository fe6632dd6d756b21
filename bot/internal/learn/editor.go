package learn

import (
	"errors"
	"strings"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

// Editor makes and proposes changes on behalf of people in chat.
type Editor struct {
	// Gate and Tickets take the procedures and the problems. Set them before use.
	Gate    *reviewing.Gate
	Tickets *reviewing.Tickets

	library   *skills.Library
	questions *chat.Questions
	outbox    *chat.Outbox
}

// NewEditor returns an editor, and sets the handlers for its questions.
func NewEditor(library *skills.Library, questions *chat.Questions, out *chat.Outbox) *Editor {
	e := &Editor{library: library, questions: questions, outbox: out}
	questions.Handle(shareQuestion, chat.QuestionHandler{Answered: e.shareAnswered, Casual: true})
	questions.Handle(ruleQuestion, chat.QuestionHandler{Answered: e.ruleAnswered, Casual: true})
	questions.Handle(lessonsQuestion, chat.QuestionHandler{Answered: e.lessonsAnswered, Casual: true})
	questions.Handle(changedQuestion, chat.QuestionHandler{Answered: e.changeAnswered})
	return e
}

const mostUndoable = 50

// Make applies a change that carries no private words, or proposes it if the
// person may not apply it. It returns what to tell them.
func (e *Editor) Make(tx *storage.Tx, from origin.Origin, kind review.Kind, reason string, edits ...skills.Edit) (string, error) {
	outcome, err := Submit(tx, e.library, from.Actor, kind, e.wordless(tx, from, reason, edits))
	if err != nil || outcome.Proposal != "" {
		return from.Say(wording.Proposed, outcome.Proposal), err
	}
	makeUndoable(tx, from, outcome.Applied)
	return from.Say(wording.Changed, describeChange(from, outcome.Applied)), nil
}

// Outcome is what has become of a change: it was applied, or is the proposal with this id.
type Outcome struct {
	Applied  skills.Applied
	Proposal string
}

// Split returns the ids of the changes that were applied, and those of the proposals.
func Split(outcomes []Outcome) (changes []uint64, proposals []string) {
	for _, outcome := range outcomes {
		if outcome.Proposal != "" {
			proposals = append(proposals, outcome.Proposal)
		} else {
			changes = append(changes, outcome.Applied.ID)
		}
	}
	return changes, proposals
}

// Submit applies a change, or proposes it if the actor may not apply it.
func Submit(tx *storage.Tx, library *skills.Library, actor access.Actor, kind review.Kind, change skills.Change) (Outcome, error) {
	applied, err := library.Apply(tx, actor, change)
	if !errors.Is(err, access.ErrDenied) {
		return Outcome{Applied: applied}, err
	}
	proposal, err := review.Propose(tx, library, actor, review.Proposal{Kind: kind, Change: change})
	return Outcome{Proposal: proposal.ID}, err
}

// Draft applies an edit that makes or revises the sender's draft.
func (e *Editor) Draft(tx *storage.Tx, from origin.Origin, reason string, edit skills.Edit) (skills.Header, error) {
	applied, err := e.apply(tx, from, from.Change(reason, edit))
	if err != nil {
		return skills.Header{}, err
	}
	return applied.Written[0], nil
}

// Propose stores a proposal and returns its id. That is empty if the editor has
// asked a question instead.
func (e *Editor) Propose(tx *storage.Tx, from origin.Origin, kind review.Kind, change skills.Change) (string, error) {
	proposal, err := review.Propose(tx, e.library, from.Actor, review.Proposal{Kind: kind, Change: change})
	if errors.Is(err, skills.ErrPrivate) {
		return "", e.AskToShare(tx, from, kind, change)
	}
	return proposal.ID, err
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
		makeUndoable(tx, from, applied)
	}
	return applied, err
}

func makeUndoable(tx *storage.Tx, from origin.Origin, applied skills.Applied) {
	made, _ := chat.Undoable.Get(tx, from.Key())
	chat.Undoable.Put(tx, from.Key(), append(made[max(0, len(made)-mostUndoable):], applied.ID))
}

func describeChange(from origin.Origin, applied skills.Applied) string {
	var parts []string
	for _, written := range applied.Written {
		parts = append(parts, from.Say(wording.NowAt, wording.Code(written.Ref()), written.State, written.Revision))
	}
	return strings.Join(parts, ", ")
}
