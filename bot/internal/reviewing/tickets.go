package reviewing

import (
	"slices"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

const (
	ticketQuestion = "ticket-offer"
	ticketLifetime = 7 * 24 * time.Hour
)

// Tickets files problems that one rule can't fix, and works out the changes that would solve them.
type Tickets struct {
	DB        *storage.DB
	Library   *skills.Library
	Model     *llm.Client
	Questions *chat.Questions
	// Settled hears of a ticket that was approved, and for which no change was found.
	Settled func(*storage.Tx, review.Ticket)
}

// Register sets the handlers for the tickets' question and job.
func (t *Tickets) Register(runner *jobs.Runner) {
	t.Questions.Handle(ticketQuestion, chat.QuestionHandler{Answered: t.offerAnswered, Casual: true})
	runner.Handle(review.PlanJob, t.plan)
}

// A TicketOffer is the team's ticket that a yes files.
type TicketOffer struct {
	Ticket review.Ticket   `json:"ticket"`
	Report review.Evidence `json:"report"`
	// Private is the ticket whose place it takes.
	Private string `json:"private,omitempty"`
}

// File files a person's report about a run, which may be zero, and returns what
// to say. In a private place it also asks whether the reviewers may see it.
func (t *Tickets) File(tx *storage.Tx, from origin.Origin, problem review.Problem, description string, run runs.Run) (string, error) {
	ticket := review.Ticket{Type: problem, Scope: from.Actor.Scope, Description: description, Skills: runs.Names(run.Relied())}
	filed, err := t.Store(tx, from.Actor, ticket, review.Evidence{Run: run.ID, Source: from.Source()})
	if err != nil {
		return "", err
	}
	if ticket.Scope != access.Team {
		t.ask(tx, from, t.forTeam(tx, TicketOffer{Ticket: ticket, Private: filed.ID}), wording.AskShareTicket)
	}
	return ticketConfirmation(from, filed), nil
}

// Offer asks whether to file a ticket for the team, and shows its exact words.
func (t *Tickets) Offer(tx *storage.Tx, from origin.Origin, problem review.Problem, description string, run runs.Run) {
	t.ask(tx, from, t.NewOffer(tx, from, problem, description, run), wording.AskTicket)
}

// NewOffer words the ticket that [Tickets.Accept] would file.
func (t *Tickets) NewOffer(tx *storage.Tx, from origin.Origin, problem review.Problem, description string, run runs.Run) TicketOffer {
	ticket := review.Ticket{Type: problem, Scope: from.Actor.Scope, Description: wording.Clip(description, 1000), Skills: runs.Names(run.Relied())}
	return t.forTeam(tx, TicketOffer{Ticket: ticket, Report: review.Evidence{Run: run.ID, Source: from.Source()}})
}

// forTeam leaves of an offer what the team may see.
func (t *Tickets) forTeam(tx *storage.Tx, what TicketOffer) TicketOffer {
	what.Ticket.Description = skills.Redact(what.Ticket.Description)
	if what.Ticket.Scope != access.Team { // only the words leave a private place
		what.Report = review.Evidence{}
		what.Ticket.Skills = slices.DeleteFunc(slices.Clone(what.Ticket.Skills), func(name string) bool {
			_, err := t.Library.Find(tx, access.Within(access.Team), name)
			return err != nil
		})
	}
	return what
}

func (t *Tickets) ask(tx *storage.Tx, from origin.Origin, what TicketOffer, format string) {
	t.Questions.AskAside(tx, from, chat.Question{
		Kind: ticketQuestion, Action: chat.Action(what), Expires: tx.Now().Add(ticketLifetime),
		Needs: access.Consent, Target: access.Target{Scope: from.Actor.Scope, Owner: from.Actor.ID},
		Text: from.Say(format, wording.Code(what.Ticket.Description)),
	})
}

func (t *Tickets) offerAnswered(tx *storage.Tx, from origin.Origin, question chat.Question) (string, error) {
	return chat.Verdict(tx, from, question, func(what TicketOffer) (string, error) { return t.Accept(tx, from, what) })
}

// Accept files an offer to which its reporter has said yes, and returns what to say.
func (t *Tickets) Accept(tx *storage.Tx, from origin.Origin, what TicketOffer) (string, error) {
	what.Ticket.Scope = access.Team
	filed, err := t.Store(tx, from.Actor.Seeing(access.Team), what.Ticket, what.Report)
	if err == nil && what.Private != "" {
		review.PassOn(tx, what.Private, filed.ID)
	}
	return ticketConfirmation(from, filed), err
}

// Store files a ticket. A change is worked out ahead only for the team's, so that their cards can show it.
func (t *Tickets) Store(tx *storage.Tx, actor access.Actor, ticket review.Ticket, report review.Evidence) (review.Ticket, error) {
	ticket.Planned = !t.Model.Configured() || ticket.Scope != access.Team || actor.ID.IsAzubi()
	return review.File(tx, actor, ticket, report)
}

func ticketConfirmation(from origin.Origin, ticket review.Ticket) string {
	if ticket.Reports > 1 {
		return from.Say(wording.TicketKnown, ticket.ID, ticket.Reports)
	}
	return from.Say(wording.TicketFiled, ticket.ID)
}
