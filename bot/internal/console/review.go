package console

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/tending"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
)

// mostDecided is how many decisions one page looks through.
const mostDecided = 150

// A card is a proposal or a ticket.
type card struct {
	ID       string
	Title    template.HTML
	Why      string
	State    review.State
	Scope    access.Scope
	Author   access.UserID
	Created  time.Time
	Evidence []review.Evidence
	Decision review.Decision
	// Decidable says that it is open, and the reader may decide it.
	Decidable bool

	// One of these is zero.
	Proposal review.Proposal
	Ticket   review.Ticket
}

func (v *visit) loadCard(id string) (card, bool) {
	if ticket, err := review.GetTicket(v.tx, v.audience, id); err == nil {
		c := card{
			ID: ticket.ID, Title: inline(wording.Text(v.label("problem", ticket.Type))), Why: ticket.Description, State: ticket.State, Scope: ticket.Scope,
			Created: ticket.Created, Evidence: ticket.Evidence, Decision: ticket.Decision, Ticket: ticket, Author: access.Erased,
			Decidable: ticket.State == review.Open && v.may(access.Restructure, ticket.Scope, ""),
		}
		if len(ticket.Evidence) > 0 {
			c.Author = ticket.Evidence[0].Reporter()
		}
		return c, true
	}
	p, err := review.Get(v.tx, v.audience, id)
	if err != nil {
		return card{}, false
	}
	return card{
		ID: p.ID, Title: inline(capitalised(reviewing.Aim(v.language, p))), Why: v.language.Word(p.Change.Reason), State: p.State, Scope: p.Change.Scope,
		Author: p.Change.Author, Created: p.Created, Evidence: p.Evidence, Decision: p.Decision, Proposal: p,
		Decidable: p.State == review.Open && v.may(p.Needs(), p.Change.Scope, ""),
	}, true
}

// openCards returns the ids of the open proposals and tickets, the latest first. A ticket that has led to a proposal is decided with that.
func (v *visit) openCards() []string {
	ids := review.PendingIDs(v.tx, v.audience)
	slices.Reverse(ids)
	for _, ticket := range slices.Backward(review.OpenTickets(v.tx, v.audience)) {
		if ticket.Proposal == "" || v.field("kind") == "t" {
			ids = append(ids, ticket.ID)
		}
	}
	return ids
}

func (v *visit) cardFits(id string, f tending.Filter) (card, bool) {
	if !strings.HasPrefix(id, v.field("kind")) {
		return card{}, false
	}
	c, ok := v.loadCard(id)
	return c, ok && f.Admits(c.Author, c.Scope, c.Created) && hasWords(f.Words, c.ID, c.Why, c.Proposal.Diff, strings.Join(c.Ticket.Skills, " "))
}

type reviewPage struct {
	list[card]
	choices
	AnyDecidable bool
}

func (v *visit) review() error {
	return v.show("review", func() (any, error) {
		filter, err := v.filter(v.r.URL.Query())
		if err != nil {
			return nil, err
		}
		p := reviewPage{choices: choices{v.everyone(), v.scopes()}}
		if filter.State == "decided" {
			p.list = v.decidedCards(filter)
			return p, nil
		}
		var open []card
		for _, id := range v.openCards() {
			if c, fits := v.cardFits(id, filter); fits {
				open, p.AnyDecidable = append(open, c), p.AnyDecidable || c.Decidable
			}
		}
		p.list = paged(v, open, func(c card) (card, bool) { return c, true })
		return p, nil
	})
}

func (v *visit) decidedCards(filter tending.Filter) list[card] {
	var ids []string
	for decided := range review.Decisions(v.tx, v.audience) {
		ids = append(ids, decided.ID)
	}
	ids = distinct(ids)
	return scanned(v, 1, len(ids), mostDecided, func(number int) (card, int, bool) {
		c, fits := v.cardFits(ids[number-1], filter)
		return c, 1, fits
	})
}

type cardPage struct {
	card
	Trial    string
	Concerns []skills.Header
	// Runs has those behind the evidence that the reader may see.
	Runs    map[runs.ID]bool
	MayUndo bool
}

func (v *visit) card() error {
	return v.show("card", func() (any, error) {
		c, ok := v.loadCard(v.r.PathValue("id"))
		if !ok {
			return nil, errNotFound
		}
		p := cardPage{card: c, Runs: map[runs.ID]bool{}, MayUndo: c.Proposal.State == review.Approved && v.may(c.Proposal.Needs(), c.Scope, "")}
		if len(c.Proposal.Change.Edits) > 0 {
			p.Trial = reviewing.TrialText(v.language, c.Proposal)
		}
		for _, edit := range c.Proposal.Change.Edits[:min(len(c.Proposal.Change.Edits), pageSize)] {
			if header, ok := v.Library.Header(v.tx, v.audience, edit.ID); ok {
				p.Concerns = append(p.Concerns, header)
			}
		}
		for _, name := range c.Ticket.Skills {
			if skill, err := v.Library.Find(v.tx, v.audience, name); err == nil {
				p.Concerns = append(p.Concerns, skill.Header)
			}
		}
		p.Concerns = slices.CompactFunc(p.Concerns, func(a, b skills.Header) bool { return a.ID == b.ID })
		for _, evidence := range c.Evidence {
			_, p.Runs[evidence.Run] = runs.Get(v.tx, v.audience, evidence.Run)
		}
		return p, nil
	})
}

func (v *visit) selectedCards() (cards []card, err error) {
	ids, err := v.selected()
	if len(ids) > pageSize {
		return nil, errTooManyRows
	}
	for _, id := range ids {
		c, ok := v.loadCard(id)
		if !ok {
			return nil, errNotFound
		}
		cards = append(cards, c)
	}
	return cards, err
}

func (v *visit) previewDecision() error {
	return v.show("decision", func() (any, error) { return v.selectedCards() })
}

// decide answers the cards as a ✅ or ❌ would, which also updates them in the chat.
func (v *visit) decide() error {
	return v.write(func() (told notice, _ error) {
		cards, err := v.selectedCards()
		verdict := v.field("verdict")
		if verdict != "approve" && verdict != "reject" {
			err = cmp.Or(err, error(errBadForm))
		}
		if err != nil {
			return told, err
		}
		for _, c := range cards {
			if _, err := v.Cards.Decide(v.tx, v.reader.In(c.Scope), c.ID, verdict == "approve", wording.Clip(v.field("reason"), longestReason)); err != nil {
				return told, err
			}
			switch c, _ = v.loadCard(c.ID); {
			case c.State == review.Withdrawn:
				told.Problems = append(told.Problems, v.say("%s no longer fits, and is withdrawn: %s", c.ID, sentence(v.language.Word(c.Decision.Reason))))
			case c.Decision.Applied != 0:
				told.Changes = append(told.Changes, c.Decision.Applied)
				fallthrough
			default:
				told.Text += fmt.Sprintf("%s: %s. ", c.ID, v.label("state", c.State))
			}
		}
		return told, nil
	})
}
