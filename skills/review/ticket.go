package review

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Problem is a ticket's type.
type Problem string

// The types.
const (
	SeveralSkills Problem = "skills"
	MissingSkill  Problem = "missing-skill"
	// Context is knowledge that is missing or out of date.
	Context Problem = "context"
	// Governance is a wrong risk level or policy.
	Governance Problem = "governance"
	SetUp      Problem = "set-up"
	Idea       Problem = "idea"
	Other      Problem = "other"
)

// Problems lists the types by their names.
func Problems() []string {
	return []string{string(SeveralSkills), string(MissingSkill), string(Context), string(Governance), string(SetUp), string(Idea), string(Other)}
}

// The states that only a ticket has. It is Open until a person decides it, and
// Approved while it is being carried out.
const (
	Done State = "done"
	// ForPeople tickets were approved, but need more than a change to the library.
	ForPeople State = "for people"
)

// PlanJob is queued, with a ticket's id as its key, when the ticket needs a change
// worked out. Its handler calls [Plan].
const PlanJob = "review.plan"

// Ticket is a problem that one learning can't fix.
type Ticket struct {
	ID          string       `json:"id"`
	Type        Problem      `json:"type"`
	State       State        `json:"state"`
	Scope       access.Scope `json:"scope"`
	Description string       `json:"description"`
	Skills      []string     `json:"skills,omitempty"`
	// Source names the source and the place in it that the notes in Corrections say are wrong.
	Source      string      `json:"source,omitempty"`
	Corrections []skills.ID `json:"corrections,omitempty"`
	// Evidence has the latest reports, and Reports counts all.
	Evidence []Evidence `json:"evidence"`
	Reports  int        `json:"reports"`
	Created  time.Time  `json:"created"`

	// Planned says that the search for a change is over, and Proposal is the one that it led to.
	Planned  bool     `json:"planned,omitempty"`
	Proposal string   `json:"proposal,omitempty"`
	Decision Decision `json:"decision,omitzero"`
}

const (
	tickets storage.Table[Ticket] = "tickets"
	// openTickets holds the scope of each.
	openTickets storage.Table[access.Scope] = "tickets.open"

	longestTicket = 2000 // characters
	mostEvidence  = 20
	// mostOpenFindings bounds the tickets that the bot files by itself while nobody decides them.
	mostOpenFindings = 100
	// A rejection keeps the bot from filing the same again for this long.
	rejectionHolds = 90 * 24 * time.Hour
)

// errUnwanted means that the bot's own finding was rejected before, or that enough of them wait.
var errUnwanted = errors.New("that finding isn't wanted")

// File stores a ticket, of which the caller gives type, scope, description and
// skills. The same problem again is more evidence on the open ticket.
func File(tx *storage.Tx, actor access.Actor, ticket Ticket, report Evidence) (Ticket, error) {
	if err := access.Permit(actor, access.Propose, access.Target{Scope: ticket.Scope}); err != nil {
		return Ticket{}, err
	}
	ticket.Description = skills.Redact(strings.Join(strings.Fields(ticket.Description), " "))
	if n := utf8.RuneCountInString(ticket.Description); n == 0 || n > longestTicket {
		return Ticket{}, refusal.New("a ticket needs some words, and can have %d characters", longestTicket)
	}
	report.Text, report.Author, report.At = ticket.Description, actor.ID, tx.Now()
	open := OpenTickets(tx, access.Within(ticket.Scope))
	if i := slices.IndexFunc(open, ticket.sameAs()); i >= 0 {
		known := open[i]
		known.Evidence = append(known.Evidence[max(0, len(known.Evidence)-mostEvidence+1):], report)
		known.Skills = slices.Compact(slices.Sorted(slices.Values(append(known.Skills, ticket.Skills...))))
		if known.Reports++; known.Source != "" {
			known.Description, known.Corrections = ticket.Description, append(known.Corrections, ticket.Corrections...) // the latest correction holds
		}
		known.store(tx)
		return known, nil
	}
	if actor.ID.IsAzubi() {
		if len(open) >= mostOpenFindings || ticket.wasRejected(tx) {
			return Ticket{}, errUnwanted
		}
	}
	if !slices.Contains(Problems(), string(ticket.Type)) {
		ticket.Type = Other
	}
	ticket.ID = "t" + strconv.FormatUint(tickets.NextID(tx), 10)
	ticket.State, ticket.Created, ticket.Evidence, ticket.Reports = Open, tx.Now(), []Evidence{report}, 1
	ticket.store(tx)
	if !ticket.Planned {
		jobs.Enqueue(tx, PlanJob, ticket.ID)
	}
	return ticket, nil
}

func (t Ticket) sameAs() func(Ticket) bool {
	gist := skills.GistOf(t.Description)
	return func(other Ticket) bool {
		if t.Source != "" || other.Source != "" {
			return t.Source == other.Source
		}
		alike := 0.7
		if t.Type == other.Type && len(t.Skills) > 0 && slices.Equal(t.Skills, other.Skills) {
			alike = 0.5
		}
		return strings.EqualFold(t.Description, other.Description) || gist.Like(skills.GistOf(other.Description)) >= alike
	}
}

// wasRejected reads only the recent end of the log, where a ticket was decided itself or through its proposal.
func (t Ticket) wasRejected(tx *storage.Tx) bool {
	same := t.sameAs()
	for _, decided := range decisions.Backward(tx, "") {
		if tx.Now().Sub(decided.Decision.At) >= rejectionHolds {
			break
		}
		if decided.State != Rejected || decided.Scope != t.Scope {
			continue
		}
		proposal, _ := proposals.Get(tx, decided.ID)
		if other, _ := tickets.Get(tx, cmp.Or(proposal.Ticket, decided.ID)); other.State == Rejected && same(other) {
			return true
		}
	}
	return false
}

func (t Ticket) store(tx *storage.Tx) {
	tickets.Put(tx, t.ID, t)
	if t.State == Open {
		openTickets.Put(tx, t.ID, t.Scope)
	} else {
		openTickets.Delete(tx, t.ID)
	}
}

// FromPerson reports whether anyone but the bot has reported it.
func (t Ticket) FromPerson() bool {
	return slices.ContainsFunc(t.Evidence, func(report Evidence) bool { return !report.Author.IsAzubi() })
}

// GetTicket returns a ticket in any state, if the audience may see it.
func GetTicket(tx *storage.Tx, audience access.Audience, id string) (Ticket, error) {
	if ticket, ok := tickets.Get(tx, strings.ToLower(id)); ok && audience.Sees(ticket.Scope) {
		return ticket, nil
	}
	return Ticket{}, refusal.New("there is no ticket %q", id)
}

// Tickets yields those that the audience may see, in any state and no particular order.
func Tickets(tx *storage.Tx, audience access.Audience) iter.Seq[Ticket] {
	return func(yield func(Ticket) bool) {
		for _, ticket := range tickets.Scan(tx, "") {
			if audience.Sees(ticket.Scope) && !yield(ticket) {
				return
			}
		}
	}
}

// OpenTickets returns those that the audience may see, oldest first.
func OpenTickets(tx *storage.Tx, audience access.Audience) (open []Ticket) {
	for _, id := range idsIn(tx, openTickets, audience) {
		ticket, _ := tickets.Get(tx, id)
		open = append(open, ticket)
	}
	return open
}

// WatchTickets returns a channel that signals after a ticket was written.
func WatchTickets(db *storage.DB) <-chan struct{} { return openTickets.Watch(db) }

// Plan records the proposal that would carry a ticket out, or that none was found.
func Plan(tx *storage.Tx, id, proposal string) Ticket {
	ticket, _ := tickets.Get(tx, id)
	ticket.Planned, ticket.Proposal = true, proposal
	if ticket.State == Approved && proposal == "" {
		ticket.State = ForPeople
	}
	ticket.store(tx)
	return ticket
}

// PassOn closes a private ticket whose reporter has filed it for the team.
func PassOn(tx *storage.Tx, id, as string) {
	if ticket, _ := tickets.Get(tx, id); ticket.State == Open {
		ticket.State, ticket.Decision = Withdrawn, Decision{At: tx.Now(), Reason: as}
		ticket.store(tx)
	}
}

// WithdrawUncorrected closes the tickets about sources whose corrections have all been dropped or undone, and returns their ids.
func WithdrawUncorrected(tx *storage.Tx, library *skills.Library) (ids []string) {
	everything := access.Audience{Operator: true}
	holds := func(note skills.ID) bool {
		_, ok := library.InUse(tx, everything, note)
		return ok
	}
	for _, ticket := range OpenTickets(tx, everything) {
		if ticket.Source != "" && !slices.ContainsFunc(ticket.Corrections, holds) {
			ticket.State, ticket.Decision = Withdrawn, Decision{At: tx.Now(), Reason: "no correction holds any more"}
			ticket.store(tx)
			ids = append(ids, ticket.ID)
		}
	}
	return ids
}

// Benefit ranks a ticket among what waits for a card.
func (t Ticket) Benefit() float64 {
	if t.FromPerson() {
		return float64(personBenefit + t.Reports)
	}
	return float64(2 * t.Reports)
}

// DecideTicket approves or rejects an open ticket. Approval has a change worked out for it.
func DecideTicket(tx *storage.Tx, actor access.Actor, id string, approve bool, reason string) (Ticket, error) {
	ticket, err := GetTicket(tx, actor.Audience, id)
	if err != nil {
		return Ticket{}, err
	}
	if err := access.Permit(actor, access.Restructure, access.Target{Scope: ticket.Scope}); err != nil {
		return Ticket{}, err
	}
	if ticket.State != Open {
		return Ticket{}, refusal.New("%s was %s already", ticket.ID, ticket.State)
	}
	ticket.State, ticket.Decision = Rejected, Decision{By: actor.ID, At: tx.Now(), Reason: reason}
	if approve {
		ticket.State = Approved
		jobs.Enqueue(tx, PlanJob, ticket.ID)
	}
	Decided{ticket.ID, ticket.State, ticket.Scope, ticket.Decision}.log(tx)
	ticket.store(tx)
	return ticket, nil
}

// Settle gives a ticket the outcome of the proposal that was to carry it out.
// One that nobody decided leaves it open.
func Settle(tx *storage.Tx, proposal Proposal) Ticket {
	ticket, _ := tickets.Get(tx, proposal.Ticket)
	switch {
	case proposal.State == Approved:
		ticket.State, ticket.Decision = Done, proposal.Decision
	case proposal.State == Rejected:
		ticket.State, ticket.Decision = Rejected, proposal.Decision
	case ticket.State == Approved:
		ticket.State, ticket.Proposal = Open, ""
	default:
		ticket.Proposal = ""
	}
	ticket.store(tx)
	return ticket
}
