package commands

import (
	"cmp"
	"regexp"
	"strings"

	"azubi/bot/internal/reports"
	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage/jobs"
)

func (c call) review() (string, error) {
	if strings.HasPrefix(strings.ToLower(bare(c.args)), "t") {
		return c.tickets()
	}
	if c.args != "" {
		proposal, err := review.Get(c.tx, c.from.Actor.Audience, bare(c.args))
		if err != nil {
			return "", err
		}
		card, rest := c.Cards.Text(c.tx, c.from.Language, proposal)
		return wording.Paragraphs(card, rest, c.from.Say(wording.ProposalState, proposal.ID, proposal.State)), nil
	}
	var lines []string
	for _, proposal := range review.Pending(c.tx, c.from.Actor.Audience) {
		lines = append(lines, "- "+reviewing.CardTitle(c.from.Language, proposal))
	}
	return cmp.Or(strings.Join(lines, "\n"), c.from.Say(wording.NoProposals)), nil
}

func (c call) feedback() (string, error) {
	return c.Tickets.File(c.tx, c.from, review.Other, c.args, c.lastRun())
}

func (c call) tickets() (string, error) {
	if c.args != "" {
		ticket, err := review.GetTicket(c.tx, c.from.Actor.Audience, bare(c.args))
		if err != nil {
			return "", err
		}
		return wording.Paragraphs(c.Cards.TicketText(c.tx, c.from.Language, ticket), c.from.Say(wording.ProposalState, ticket.ID, ticket.State)), nil
	}
	var lines []string
	for _, ticket := range review.OpenTickets(c.tx, c.from.Actor.Audience) {
		lines = append(lines, c.from.Say(wording.TicketLine, ticket.ID, ticket.Type, ticket.Reports, wording.Text(wording.Clip(ticket.Description, 200))))
	}
	return cmp.Or(strings.Join(lines, "\n"), c.from.Say(wording.NoTickets)), nil
}

var hereFirst = regexp.MustCompile(`(?is)^(?:here|hier):\s*(.*)`)

// policy proposes one for the team or, after "here:", for this channel.
func (c call) policy() (string, error) {
	if err := access.Permit(c.from.Actor, access.Teach, access.Target{Scope: c.from.Actor.Scope}); err != nil {
		return "", err
	}
	reason := c.from.Say(wording.ReasonAsked)
	if m := hereFirst.FindStringSubmatch(c.args); m != nil {
		return c.proposePolicy(c.from.Change(reason, skills.NewPolicy(m[1], c.from.ChannelScope())))
	}
	change := c.from.Change(reason, skills.NewPolicy(c.args, ""))
	if change.Scope != access.Team {
		return "", c.Editor.AskToShare(c.tx, c.from, review.Policy, change)
	}
	return c.proposePolicy(change)
}

func (c call) proposePolicy(change skills.Change) (string, error) {
	id, err := c.Editor.Propose(c.tx, c.from, review.Policy, change)
	return c.from.Say(wording.Proposed, id), err
}

func (c call) policies() (string, error) {
	var lines []string
	for _, policy := range c.Library.Policies(c.tx, c.from.Actor.Audience) {
		if policy.Channel == "" || policy.Channel == c.from.ChannelScope() {
			lines = append(lines, "- "+wording.Code(policy.Ref())+": "+wording.Text(policy.Body))
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), c.from.Say(wording.NoPolicies)), nil
}

func (c call) report() (string, error) {
	return reports.Build(c.tx, c.Checks, c.from.Actor.Audience, c.from.Language).Markdown(c.from.Language), nil
}

func (c call) approve() (string, error) { return c.decide(true) }
func (c call) reject() (string, error)  { return c.decide(false) }

func (c call) decide(approve bool) (string, error) {
	id := strings.Fields(c.args)[0]
	return c.Cards.Decide(c.tx, c.from, strings.TrimRight(bare(id), ":,."), approve, strings.TrimPrefix(c.args, id))
}

func (c call) dream() (string, error) {
	if err := access.Permit(c.from.Actor, access.Restructure, access.Target{Scope: access.Team}); err != nil {
		return "", err
	}
	jobs.Enqueue(c.tx, c.DreamJob, "now")
	return c.from.Say(wording.Dreaming), nil
}
