// Package review keeps what waits for a person: proposals, which are changes,
// and tickets, which are problems.
package review

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Kind is what a proposal sets out to do.
type Kind string

// The kinds.
const (
	Create   Kind = "create"
	Update   Kind = "update"
	Archive  Kind = "archive"
	Activate Kind = "activate"
	// Learn is a correction that its author may not apply.
	Learn  Kind = "learn"
	Policy Kind = "policy"

	AntiPattern Kind = "anti-pattern"
	Merge       Kind = "merge"
	Parent      Kind = "parent"
	Link        Kind = "link"
	FillOut     Kind = "fill-out"
	Improve     Kind = "improve"
	Condense    Kind = "condense"
	// Reword words a rule anew that keeps being broken.
	Reword Kind = "reword"
	// Rehome moves a house rule into the skill that it is about.
	Rehome Kind = "rehome"
	Gap    Kind = "gap"
	Notes  Kind = "notes"
	// ToolUse adds what failed calls show to the skill of their tool server.
	ToolUse Kind = "tool-use"
)

// TrialJob is queued, with a proposal's id as its key, when the proposal has
// something to be tried on. Its handler calls [Tried] or [Withdraw].
const TrialJob = "review.trial"

// personBenefit ranks what a person has asked for above what Azubi thought of.
const personBenefit = 1000

// State is how far a proposal has come. Only Open ones wait.
type State string

// The states.
const (
	Open     State = "open"
	Approved State = "approved"
	Rejected State = "rejected"
	// Withdrawn proposals no longer fit the skills that they were made from.
	Withdrawn State = "withdrawn"
	// Revised proposals have given way to another.
	Revised State = "revised"
	// Dropped proposals failed their trial.
	Dropped State = "dropped"
	// Undone proposals were approved, and then taken back.
	Undone  State = "undone"
	Expired State = "expired"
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

	Evidence []Evidence `json:"evidence,omitempty"`
	// Benefit ranks it among the others that wait for a card.
	Benefit float64 `json:"benefit"`
	// Waits says that nobody is waiting for it, so its card comes at the review hour.
	Waits bool  `json:"waits,omitempty"`
	Trial Trial `json:"trial"`
	// Ticket is the one that it carries out, and Revises the proposal whose place it takes.
	Ticket  string `json:"ticket,omitempty"`
	Revises string `json:"revises,omitempty"`

	Decision Decision `json:"decision,omitzero"`
}

// Evidence is something that was said or happened.
type Evidence struct {
	Text   string        `json:"text"`
	Author access.UserID `json:"author"`
	// Heir has taken over from the author.
	Heir   access.UserID `json:"heir,omitempty"`
	Run    runs.ID       `json:"run,omitempty"`
	Source skills.Source `json:"source,omitzero"`
	At     time.Time     `json:"at"`
}

// EvidenceOf quotes something that was said in a run.
func EvidenceOf(run runs.Run, text string) Evidence {
	words := strings.Fields(skills.Redact(text))
	return Evidence{Text: strings.Join(words[:min(len(words), 60)], " "), Author: run.Author, Run: run.ID, Source: run.Source, At: run.Started}
}

// Trial is how a proposal's text has fared.
type Trial struct {
	Pending bool `json:"pending,omitempty"`
	// Passed of Checks pass on the new text. The others fail on the old one too.
	Checks int `json:"checks,omitempty"`
	Passed int `json:"passed,omitempty"`
	// Requests counts the past requests that still find their skill.
	Requests int  `json:"requests,omitempty"`
	Repaired bool `json:"repaired,omitempty"`
	// Failure is why the checks couldn't run.
	Failure string `json:"failure,omitempty"`
}

// Decision is how a proposal ended.
type Decision struct {
	By     access.UserID `json:"by,omitempty"`
	At     time.Time     `json:"at"`
	Reason string        `json:"reason,omitempty"`
	// Applied is an approved change's id in the audit log.
	Applied uint64 `json:"applied,omitempty"`
	// UndoneBy is who took that back.
	UndoneBy access.UserID `json:"undone_by,omitempty"`
}

const (
	proposals storage.Table[Proposal] = "proposals"
	// pending holds the scope of each open proposal.
	pending storage.Table[access.Scope] = "proposals.open"
)

// Propose stores a proposal, of which the caller gives the kind, the change and
// what speaks for it. A change that is open already isn't stored twice. It
// returns [skills.ErrPrivate] for one that has to be widened first.
func Propose(tx *storage.Tx, library *skills.Library, actor access.Actor, proposal Proposal) (Proposal, error) {
	steps, err := proposal.preview(tx, library, actor)
	if err != nil {
		return Proposal{}, err
	}
	for _, other := range Pending(tx, access.Within(proposal.Change.Scope)) {
		sameRule := other.Kind == Learn && slices.EqualFunc(other.Change.Edits, proposal.Change.Edits, func(a, b skills.Edit) bool {
			return a.Op == b.Op && a.ID == b.ID && strings.EqualFold(strings.TrimSpace(a.Rule), strings.TrimSpace(b.Rule))
		})
		if other.Diff == proposal.Diff || sameRule {
			return other, nil
		}
	}
	if !proposal.Change.Author.IsAzubi() {
		proposal.Benefit = personBenefit
	}
	proposal.ID = "p" + strconv.FormatUint(proposals.NextID(tx), 10)
	proposal.State, proposal.Created, proposal.Decision = Open, tx.Now(), Decision{}
	proposal.Trial = Trial{Pending: needsTrial(tx, library, steps)}
	if proposal.Trial.Pending {
		jobs.Enqueue(tx, TrialJob, proposal.ID)
	}
	proposal.store(tx)
	return proposal, nil
}

func (p *Proposal) preview(tx *storage.Tx, library *skills.Library, actor access.Actor) ([]skills.Step, error) {
	steps, private, err := library.Preview(tx, actor, p.Change)
	if err != nil {
		return nil, err
	}
	if private {
		return nil, skills.ErrPrivate
	}
	p.Diff, p.Skills = Diff(steps), nil
	for _, step := range steps {
		p.Skills = append(p.Skills, step.After.Ref())
	}
	return steps, nil
}

func (p Proposal) store(tx *storage.Tx) {
	proposals.Put(tx, p.ID, p)
	if p.State == Open {
		pending.Put(tx, p.ID, p.Change.Scope)
	} else {
		pending.Delete(tx, p.ID)
	}
}

// needsTrial reports whether a change rewords what has checks or past requests.
func needsTrial(tx *storage.Tx, library *skills.Library, steps []skills.Step) bool {
	reworded := slices.ContainsFunc(steps, func(step skills.Step) bool {
		differs := step.Before.Body != step.After.Body || step.Before.Description != step.After.Description
		rewritesLiveSkill := differs && step.Before.Kind == skills.Skill && step.After.State == skills.Live
		return rewritesLiveSkill || step.After.MergedInto != 0
	})
	return reworded && slices.ContainsFunc(steps, func(step skills.Step) bool {
		audience := access.Within(step.Before.Scope)
		return len(library.Checks(tx, audience, step.Before))+len(library.Requests(tx, audience, step.Before.ID)) > 0 || library.Entry(tx, step.Before.Header).Usage.Uses > 0
	})
}

// Tried stores the result of an open proposal's trial, with its change as that has left it.
func Tried(tx *storage.Tx, library *skills.Library, id string, change skills.Change, trial Trial) error {
	proposal, _ := proposals.Get(tx, id)
	if proposal.State != Open || !proposal.Trial.Pending {
		return nil
	}
	proposal.Change, proposal.Trial = change, trial
	if _, err := proposal.preview(tx, library, access.Itself(access.Upkeep, change.Scope)); err != nil {
		return err
	}
	proposal.store(tx)
	return nil
}

// Get returns a proposal in any state, if the audience may see it.
func Get(tx *storage.Tx, audience access.Audience, id string) (Proposal, error) {
	if proposal, ok := proposals.Get(tx, strings.ToLower(id)); ok && audience.Sees(proposal.Change.Scope) {
		return proposal, nil
	}
	return Proposal{}, refusal.New("there is no proposal %q", id)
}

// All yields the proposals that the audience may see, in any state and no particular order.
func All(tx *storage.Tx, audience access.Audience) iter.Seq[Proposal] {
	return func(yield func(Proposal) bool) {
		for _, proposal := range proposals.Scan(tx, "") {
			if audience.Sees(proposal.Change.Scope) && !yield(proposal) {
				return
			}
		}
	}
}

// PendingIDs returns the ids of the open proposals that the audience may see, oldest first.
func PendingIDs(tx *storage.Tx, audience access.Audience) []string {
	return idsIn(tx, pending, audience)
}

func idsIn(tx *storage.Tx, open storage.Table[access.Scope], audience access.Audience) (ids []string) {
	for id, scope := range open.Scan(tx, "") {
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
