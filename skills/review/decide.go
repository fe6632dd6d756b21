package review

import (
	"errors"
	"fmt"
	"slices"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/storage"
)

// Needs is the permission that deciding the proposal takes.
func (p Proposal) Needs() access.Action {
	if p.Kind == Policy || p.Kind == Learn {
		return access.Govern
	}
	return access.Restructure
}

// Decide approves or rejects an open proposal. Approval applies its change in
// the same transaction; if the change no longer fits, the proposal is withdrawn.
func Decide(tx *storage.Tx, library *skills.Library, actor access.Actor, id string, approve bool, reason string) (Proposal, error) {
	proposal, err := Get(tx, actor.Audience, id)
	if err != nil {
		return Proposal{}, err
	}
	if err := access.Permit(actor, proposal.Needs(), access.Target{Scope: proposal.Change.Scope}); err != nil {
		return Proposal{}, err
	}
	if proposal.State != Open {
		return Proposal{}, refusal.New("%s was %s already", proposal.ID, proposal.State)
	}
	state, decision := Rejected, Decision{By: actor.ID, Reason: reason}
	if approve {
		applied, err := library.Apply(tx, actor, proposal.approvedBy(actor.ID))
		switch {
		case errors.Is(err, access.ErrDenied):
			return Proposal{}, err
		case err != nil:
			state, decision = Withdrawn, Decision{Reason: err.Error()}
		default:
			state, decision.Applied = Approved, applied.ID
		}
	}
	return finish(tx, proposal, state, decision), nil
}

// approvedBy is the change to apply. A reviewer owns what Azubi has drafted, and
// what applies by itself has nobody to test it.
func (p Proposal) approvedBy(reviewer access.UserID) skills.Change {
	change := p.Change
	change.Reason, change.Edits = fmt.Sprintf("Proposal %s: %s", p.ID, change.Reason), slices.Clone(change.Edits)
	for i, edit := range change.Edits {
		if edit.Op != skills.Create || !change.Author.IsAzubi() {
			continue
		}
		if change.Edits[i].Owner = reviewer; reviewer == access.Auto {
			change.Edits[i].State = skills.Live
		}
	}
	return change
}

// Undo takes an approved proposal back as a whole. Later learnings stay.
func Undo(tx *storage.Tx, library *skills.Library, actor access.Actor, id string) (skills.Applied, error) {
	proposal, err := Get(tx, actor.Audience, id)
	if err != nil {
		return skills.Applied{}, err
	}
	if err := access.Permit(actor, proposal.Needs(), access.Target{Scope: proposal.Change.Scope}); err != nil {
		return skills.Applied{}, err
	}
	if proposal.State != Approved {
		return skills.Applied{}, refusal.New("%s is %s, so there is nothing to undo", proposal.ID, proposal.State)
	}
	edits, err := library.Inverse(tx, actor.Audience, proposal.Decision.Applied)
	if err != nil {
		return skills.Applied{}, err
	}
	applied, err := library.Apply(tx, actor, skills.Change{Edits: edits, Reason: "Undid proposal " + proposal.ID, Scope: proposal.Change.Scope, Author: actor.ID})
	if err == nil {
		proposal.State, proposal.Decision.UndoneBy = Undone, actor.ID
		Decided{proposal.ID, Undone, proposal.Change.Scope, Decision{By: actor.ID, At: tx.Now(), Applied: applied.ID}}.log(tx)
		proposal.store(tx)
	}
	return applied, err
}

// Stale returns why an open proposal no longer fits the library, or nil.
func (p Proposal) Stale(tx *storage.Tx, library *skills.Library) error {
	_, _, err := library.Preview(tx, access.Itself(access.Upkeep, p.Change.Scope), p.Change)
	return err
}

// Withdraw ends an open proposal without a decision, as Withdrawn, Revised, Dropped or Expired.
func Withdraw(tx *storage.Tx, id string, as State, reason string) Proposal {
	proposal, _ := proposals.Get(tx, id)
	if proposal.State != Open {
		return proposal
	}
	return finish(tx, proposal, as, Decision{Reason: reason})
}

func finish(tx *storage.Tx, proposal Proposal, state State, decision Decision) Proposal {
	decision.At = tx.Now()
	proposal.State, proposal.Decision = state, decision
	Decided{proposal.ID, state, proposal.Change.Scope, decision}.log(tx)
	proposal.store(tx)
	return proposal
}
