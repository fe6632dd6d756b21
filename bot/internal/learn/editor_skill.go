package learn

import (
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
)

// A pendingSkill makes or revises its author's draft, or proposes to extend a live skill.
type pendingSkill struct {
	Change skills.Change `json:"change"`
	Draft  bool          `json:"draft,omitempty"`
	Widen  bool          `json:"widen,omitempty"`
}

func (e *Editor) planSkill(tx *storage.Tx, from origin.Origin, text string, edit skills.Edit) (plan, error) {
	change := from.Change(from.Say(wording.ReasonExplained), edit)
	steps, private, err := e.library.Preview(tx, from.Actor, change)
	if err != nil {
		return plan{}, err
	}
	skill := steps[0].After
	name, gist := wording.Code(skill.Name), wording.Code(wording.Clip(text, 300))
	p := plan{pending: pending{Text: text, Skill: &pendingSkill{Change: change, Draft: skill.Unpublished, Widen: private}}, needsYes: private}
	switch {
	case private:
		p.question, err = e.shareText(tx, from, change)
		p.item = p.question + "\n"
	case skill.Unpublished:
		p.question, p.item = from.Say(wording.AskDraft, name, gist), from.Say(wording.ItemDraft, name, gist)
	default:
		p.question, p.item = from.Say(wording.AskExtend, name, gist), from.Say(wording.ItemExtension, name, gist)
	}
	return p, err
}

func (e *Editor) keepSkill(tx *storage.Tx, from origin.Origin, waiting pendingSkill) (_ string, err error) {
	change := waiting.Change
	if waiting.Draft {
		return e.Gate.Draft(tx, from, change.Reason, change.Edits[0])
	}
	if waiting.Widen {
		if change, err = change.Widen(from.Actor); err != nil {
			return "", err
		}
	}
	id, err := e.Propose(tx, from, review.Update, change)
	return from.Say(wording.ProposedExtension, id), err
}

// planTicket always asks, since a ticket takes the reviewers' time and has no undo.
func (e *Editor) planTicket(tx *storage.Tx, from origin.Origin, problem review.Problem, text string, about runs.Run) plan {
	offer := e.Tickets.NewOffer(tx, from, problem, text, about)
	words := wording.Code(offer.Ticket.Description)
	return plan{
		pending:  pending{Text: offer.Ticket.Description, Ticket: &offer},
		question: from.Say(wording.AskTicket, words), item: from.Say(wording.ItemTicket, words), needsYes: true,
	}
}
