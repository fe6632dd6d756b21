// Package tickets files problems that one rule can't fix, and works out the changes that would solve them.
package tickets

import (
	"slices"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/questions"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

const (
	offerQuestion = "ticket-offer"
	offerLifetime = 7 * 24 * time.Hour
)

// Office takes tickets in.
type Office struct {
	DB        *storage.DB
	Library   *skills.Library
	Model     *llm.Client
	Questions *questions.Desk
	// Settled hears of a ticket that was approved, and for which no change was found.
	Settled func(*storage.Tx, review.Ticket)
}

// Register hands the office's question and job to their runners.
func (o *Office) Register(runner *jobs.Runner) {
	o.Questions.Handle(offerQuestion, questions.Handler{Answered: o.offerAnswered})
	runner.Handle(review.PlanJob, o.plan)
}

// An offer is the team's ticket that a yes files.
type offer struct {
	Ticket review.Ticket   `json:"ticket"`
	Report review.Evidence `json:"report"`
	// Private is the ticket whose place it takes.
	Private string `json:"private,omitempty"`
}

// File files a person's report about a run, which may be zero, and returns what
// to say. In a private place it also asks whether the reviewers may see it.
func (o *Office) File(tx *storage.Tx, from origin.Origin, problem review.Problem, description string, run runs.Run) (string, error) {
	ticket := review.Ticket{Type: problem, Scope: from.Actor.Scope, Description: description, Skills: runs.Names(run.Relied())}
	filed, err := o.Store(tx, from.Actor, ticket, review.Evidence{Run: run.ID, Source: from.Source()})
	if err != nil {
		return "", err
	}
	if ticket.Scope != access.Team {
		o.ask(tx, from, offer{Ticket: ticket, Private: filed.ID}, wording.AskShareTicket)
	}
	return confirmation(from, filed), nil
}

// Offer asks whether to file a ticket for the team, and shows its exact words.
func (o *Office) Offer(tx *storage.Tx, from origin.Origin, problem review.Problem, description string, run runs.Run) {
	ticket := review.Ticket{Type: problem, Scope: from.Actor.Scope, Description: wording.Clip(description, 1000), Skills: runs.Names(run.Relied())}
	o.ask(tx, from, offer{Ticket: ticket, Report: review.Evidence{Run: run.ID, Source: from.Source()}}, wording.AskTicket)
}

func (o *Office) ask(tx *storage.Tx, from origin.Origin, what offer, format string) {
	what.Ticket.Description = skills.Redact(what.Ticket.Description)
	if what.Ticket.Scope != access.Team { // only the words leave a private place
		what.Report = review.Evidence{}
		what.Ticket.Skills = slices.DeleteFunc(slices.Clone(what.Ticket.Skills), func(name string) bool {
			_, err := o.Library.Find(tx, access.Within(access.Team), name)
			return err != nil
		})
	}
	o.Questions.AskAside(tx, from, questions.Question{
		Kind: offerQuestion, Action: questions.Action(what), Expires: tx.Now().Add(offerLifetime),
		Needs: access.Consent, Target: access.Target{Scope: from.Actor.Scope, Owner: from.Actor.ID},
		Text: from.Say(format, wording.Code(what.Ticket.Description)),
	})
}

func (o *Office) offerAnswered(tx *storage.Tx, from origin.Origin, question questions.Question) (string, error) {
	return questions.Verdict(tx, from, question, func(what offer) (string, error) {
		what.Ticket.Scope = access.Team
		filed, err := o.Store(tx, from.Actor.Seeing(access.Team), what.Ticket, what.Report)
		if err == nil && what.Private != "" {
			review.PassOn(tx, what.Private, filed.ID)
		}
		return confirmation(from, filed), err
	})
}

// Store files a ticket. A change is worked out ahead only for the team's, so that their cards can show it.
func (o *Office) Store(tx *storage.Tx, actor access.Actor, ticket review.Ticket, report review.Evidence) (review.Ticket, error) {
	ticket.Planned = !o.Model.Configured() || ticket.Scope != access.Team || actor.ID.IsAzubi()
	return review.File(tx, actor, ticket, report)
}

func confirmation(from origin.Origin, ticket review.Ticket) string {
	if ticket.Reports > 1 {
		return from.Say(wording.TicketKnown, ticket.ID, ticket.Reports)
	}
	return from.Say(wording.TicketFiled, ticket.ID)
}
