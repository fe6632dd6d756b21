package commands

import (
	"cmp"
	"strings"

	"azubi/bot/internal/cards"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage/jobs"
)

func (c call) review() (string, error) {
	if c.args != "" {
		proposal, err := review.Get(c.tx, c.from.Actor.Audience, bare(c.args))
		if err != nil {
			return "", err
		}
		return wording.Paragraphs(cards.Text(c.tx, c.from.Language, proposal), c.from.Say(wording.ProposalState, proposal.ID, proposal.State)), nil
	}
	var lines []string
	for _, proposal := range review.Pending(c.tx, c.from.Actor.Audience) {
		lines = append(lines, "- "+cards.Title(c.from.Language, proposal))
	}
	return cmp.Or(strings.Join(lines, "\n"), c.from.Say(wording.NoProposals)), nil
}

func (c call) approve() (string, error) { return c.decide(true) }
func (c call) reject() (string, error)  { return c.decide(false) }

func (c call) decide(approve bool) (string, error) {
	id := strings.Fields(c.args)[0]
	return c.Board.Decide(c.tx, c.from, strings.TrimRight(bare(id), ":,."), approve, strings.TrimPrefix(c.args, id))
}

func (c call) dream() (string, error) {
	if err := access.Permit(c.from.Actor, access.Restructure, access.Target{Scope: access.Team}); err != nil {
		return "", err
	}
	jobs.Enqueue(c.tx, c.DreamJob, "")
	return c.from.Say(wording.Dreaming), nil
}
