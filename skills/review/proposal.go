// Package review keeps proposals: changes that wait for a person.
package review

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/storage"
)

// Kind is what a proposal sets out to do.
type Kind string

// The kinds.
const (
	Create   Kind = "create"
	Update   Kind = "update"
	Archive  Kind = "archive"
	Activate Kind = "activate"
	Merge    Kind = "merge"
	Condense Kind = "condense"
)

// State is how far a proposal has come. Every state but Open is final.
type State string

// The states.
const (
	Open     State = "open"
	Approved State = "approved"
	Rejected State = "rejected"
	// Withdrawn proposals no longer fit the skills that they were made from.
	Withdrawn State = "withdrawn"
	Expired   State = "expired"
)

// Proposal is a change that waits for a person.
type Proposal struct {
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	State State  `json:"state"`
	// Change carries the proposal's scope, author, reason and source.
	Change skills.Change `json:"change"`
	// Skills names what the change touches, and Diff shows how.
	Skills  []string  `json:"skills"`
	Diff    string    `json:"diff"`
	Created time.Time `json:"created"`

	Decision Decision `json:"decision,omitzero"`
}

// Decision is how a proposal ended.
type Decision struct {
	By     access.UserID `json:"by,omitempty"`
	At     time.Time     `json:"at"`
	Reason string        `json:"reason,omitempty"`
	// Applied is an approved change's id in the audit log.
	Applied uint64 `json:"applied,omitempty"`
}

const (
	proposals storage.Table[Proposal] = "proposals"
	// pending holds the scope of each open proposal.
	pending storage.Table[access.Scope] = "proposals.open"
)

// Propose stores a change for a person to decide. A change that is open already
// isn't stored twice. It returns [skills.ErrPrivate] for one that has to be widened first.
func Propose(tx *storage.Tx, library *skills.Library, actor access.Actor, kind Kind, change skills.Change) (Proposal, error) {
	steps, private, err := library.Preview(tx, actor, change)
	if err != nil {
		return Proposal{}, err
	}
	if private {
		return Proposal{}, skills.ErrPrivate
	}
	proposal := Proposal{Kind: kind, State: Open, Change: change, Created: tx.Now(), Diff: Diff(steps)}
	for _, step := range steps {
		proposal.Skills = append(proposal.Skills, step.After.Name)
	}
	for _, other := range Pending(tx, access.Within(change.Scope)) {
		if other.Diff == proposal.Diff {
			return other, nil
		}
	}
	proposal.ID = "p" + strconv.FormatUint(proposals.NextID(tx), 10)
	proposals.Put(tx, proposal.ID, proposal)
	pending.Put(tx, proposal.ID, change.Scope)
	return proposal, nil
}

// Get returns a proposal in any state, if the audience may see it.
func Get(tx *storage.Tx, audience access.Audience, id string) (Proposal, error) {
	if proposal, ok := proposals.Get(tx, strings.ToLower(id)); ok && audience.Sees(proposal.Change.Scope) {
		return proposal, nil
	}
	return Proposal{}, refusal.New("there is no proposal %q", id)
}

// PendingIDs returns the ids of the open proposals that the audience may see, oldest first.
func PendingIDs(tx *storage.Tx, audience access.Audience) []string {
	var ids []string
	for id, scope := range pending.Scan(tx, "") {
		if audience.Sees(scope) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return ids
}

// Pending returns the proposals that [PendingIDs] names.
func Pending(tx *storage.Tx, audience access.Audience) []Proposal {
	var open []Proposal
	for _, id := range PendingIDs(tx, audience) {
		proposal, _ := proposals.Get(tx, id)
		open = append(open, proposal)
	}
	return open
}

// Watch returns a channel that signals after a proposal was opened or closed.
func Watch(db *storage.DB) <-chan struct{} { return pending.Watch(db) }

// Decide approves or rejects an open proposal. Approval applies its change in
// the same transaction; if the change no longer fits, the proposal is withdrawn.
func Decide(tx *storage.Tx, library *skills.Library, actor access.Actor, id string, approve bool, reason string) (Proposal, error) {
	proposal, err := Get(tx, actor.Audience, id)
	if err != nil {
		return Proposal{}, err
	}
	if err := access.Permit(actor, access.Restructure, access.Target{Scope: proposal.Change.Scope}); err != nil {
		return Proposal{}, err
	}
	if proposal.State != Open {
		return Proposal{}, refusal.New("%s was %s already", proposal.ID, proposal.State)
	}
	state, decision := Rejected, Decision{By: actor.ID, Reason: reason}
	if approve {
		change := proposal.Change
		change.Reason = fmt.Sprintf("Proposal %s: %s", proposal.ID, change.Reason)
		applied, err := library.Apply(tx, actor, change)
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

// Expire ends a proposal that nobody decided in time.
func Expire(tx *storage.Tx, id string) {
	if proposal, _ := proposals.Get(tx, id); proposal.State == Open {
		finish(tx, proposal, Expired, Decision{})
	}
}

func finish(tx *storage.Tx, proposal Proposal, state State, decision Decision) Proposal {
	decision.At = tx.Now()
	proposal.State, proposal.Decision = state, decision
	proposals.Put(tx, proposal.ID, proposal)
	pending.Delete(tx, proposal.ID)
	return proposal
}
