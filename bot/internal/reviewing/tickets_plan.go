package reviewing

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
	"azubi/storage/jobs"
)

//go:embed plan.md
var planPrompt string

type ticketPlan struct {
	Edits []struct {
		Action string `json:"action"`
		Skill  string `json:"skill,omitempty"`
		Text   string `json:"text"`
	} `json:"edits"`
}

// ticketPlan proposes the change that would solve a ticket, if the model finds one.
func (t *Tickets) plan(ctx context.Context, id string) error {
	related := map[string]skills.Document{}
	ticket, err := storage.Read(t.DB, func(tx *storage.Tx) review.Ticket {
		ticket, _ := review.GetTicket(tx, access.Audience{Operator: true}, id)
		audience, names := access.Within(ticket.Scope), slices.Clone(ticket.Skills)
		for _, hit := range t.Library.Recall(tx, audience, ticket.Description, "") {
			names = append(names, hit.Name)
		}
		for _, name := range append(names[:min(len(names), 7)], skills.HouseRules) {
			if doc, err := t.Library.Find(tx, audience, name); err == nil && doc.State == skills.Live {
				related[doc.Name] = doc
			}
		}
		return ticket
	})
	isNew := ticket.State == review.Open && !ticket.Planned
	wantsPlan := isNew || ticket.State == review.Approved
	if err != nil || ticket.Proposal != "" || !wantsPlan {
		return err
	}
	proposal := review.Proposal{Kind: review.Update, Ticket: id, Evidence: ticket.Evidence, Benefit: ticket.Benefit(), Change: skills.Change{
		Reason: ticket.Description, Scope: ticket.Scope, Author: access.Upkeep, Source: ticket.Evidence[0].Source,
	}}
	report := "The report: " + ticket.Description + "\n" + ticket.Decision.Reason
	var listed strings.Builder
	for _, name := range slices.Sorted(maps.Keys(related)) {
		fmt.Fprintf(&listed, "- %s: %s\n", name, wording.Clip(related[name].Description, 200))
	}
	request := llm.Ask(origin.Background("plan", ticket.Scope), 800, planPrompt, report+"\nThe skills:\n"+listed.String())
	request.Cheap, request.Choices = true, map[string][]string{"action": {"rule", "note", "policy", "skill", "risk"}}
	_, err = llm.Structured(ctx, t.Model, request, func(answer ticketPlan) error { return answer.fill(&proposal, related, report) })
	worthWaiting := err != nil && ticket.State == review.Approved && isOutage(llm.CauseOf(err))
	if ctx.Err() != nil || worthWaiting {
		return cmp.Or[error](ctx.Err(), jobs.Postponed{Until: t.DB.Now().Add(origin.OutagePause)})
	}
	if err != nil {
		proposal.Change.Edits = nil
	}
	return t.DB.Update(func(tx *storage.Tx) error {
		if now, _ := review.GetTicket(tx, access.Audience{Operator: true}, id); now.State != ticket.State {
			return nil // it was decided meanwhile, and an approval has queued this job again
		}
		// A change that the Library refuses is as good as none.
		stored, _ := review.Propose(tx, t.Library, access.Itself(access.Upkeep, ticket.Scope), proposal)
		if stored.Ticket != id {
			stored.ID = ""
		}
		if ticket = review.Plan(tx, id, stored.ID); ticket.State == review.ForPeople {
			t.Settled(tx, ticket)
		}
		return nil
	})
}

func (p ticketPlan) fill(proposal *review.Proposal, related map[string]skills.Document, report string) error {
	proposal.Kind, proposal.Change.Edits = review.Update, nil
	for _, wanted := range p.Edits {
		doc, listed := related[wanted.Skill]
		edit := skills.NewNote(wanted.Text, skills.About{Topic: skills.Fact})
		needsSkill := wanted.Action == "rule" || wanted.Action == "risk"
		switch risk := skills.Risk(strings.ToLower(wanted.Text)); {
		case needsSkill && !listed:
			return fmt.Errorf("%q isn't one of the listed skills", wanted.Skill)
		case wanted.Action == "rule":
			edit = skills.Edit{Op: skills.Learn, ID: doc.ID, Rule: wanted.Text}
		case wanted.Action == "risk" && risk.Stricter(skills.Green) != risk:
			return errors.New("a risk is green, yellow or red")
		case wanted.Action == "risk":
			edit = doc.Edit(skills.Mark)
			edit.Marks = skills.Marks{Risk: risk, Locked: doc.Locked, Pinned: doc.Pinned}
		case wanted.Action == "policy":
			edit, proposal.Kind = skills.NewPolicy(wanted.Text, ""), review.Policy
		case wanted.Action == "skill":
			edit = skills.Edit{Op: skills.Create, State: skills.Draft, Name: skills.Slug(wanted.Skill), Content: skills.ContentOf(wanted.Text)}
		}
		if err := skills.Invented(wanted.Text, report); err != nil {
			return err
		}
		proposal.Change.Edits = append(proposal.Change.Edits, edit)
	}
	return nil
}
