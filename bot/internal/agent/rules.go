package agent

import (
	"slices"

	"azubi/bot/internal/conversation"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/runs"
	"azubi/storage"
)

// rulesAhead returns the rules that the turn may need: the house rules, those of
// the skills that the last answer relied on, and last those of the best match.
func (a *Agent) rulesAhead(tx *storage.Tx, p *progress, wanted []skills.ID) []skills.Rule {
	ids := slices.Clone(wanted)
	for _, use := range p.lastRelied(tx) {
		ids = append(ids, use.ID)
	}
	return a.rulesOf(tx, p, ids)
}

// rulesEntry lists rules, to follow the request. If the conversation has the same
// list already, it repeats only a fifth as many, or a long list would soon crowd out the talk.
func (a *Agent) rulesEntry(tx *storage.Tx, p *progress, rules []skills.Rule, recent string) conversation.Entry {
	var listed []conversation.Loaded
	for _, rule := range rules {
		listed = append(listed, conversation.Loaded{ID: rule.Skill.ID, Revision: rule.Skill.Revision})
	}
	listed = slices.Compact(listed)
	size := a.Budget.Rules
	if slices.ContainsFunc(p.conversation.Entries, func(entry conversation.Entry) bool { return entry.InFull && slices.Equal(entry.Rules, listed) }) {
		size /= 5
	}
	if prompt.SizeOf(rules) > size {
		a.Library.Weigh(tx, rules, p.found.query.Meaning)
	}
	entry := userEntry(prompt.Rules(rules, p.run.Request+"\n"+recent, size))
	entry.Rules, entry.InFull = listed, size == a.Budget.Rules
	return entry
}

// rulesOf returns the house rules, and then the rules of these skills, from the last skill to the first.
func (a *Agent) rulesOf(tx *storage.Tx, p *progress, ids []skills.ID) (rules []skills.Rule) {
	seen := map[skills.ID]bool{}
	house := skills.Shipped(tx, skills.HouseRules)
	for _, id := range ids {
		if !seen[id] && id != house.ID {
			seen[id], rules = true, append(a.rulesOfSkill(tx, p, id), rules...)
		}
	}
	if house.Pristine() {
		return rules
	}
	return append(a.rulesOfSkill(tx, p, house.ID), rules...)
}

// rulesOfSkill reads a skill's text only if the turn hasn't yet, since that takes long.
func (a *Agent) rulesOfSkill(tx *storage.Tx, p *progress, id skills.ID) []skills.Rule {
	header, ok := a.Library.Header(tx, p.from.Actor.Audience, id)
	if !ok || header.State == skills.Archived {
		return nil
	}
	i := slices.IndexFunc(p.read, func(doc skills.Document) bool { return doc.ID == id && doc.Revision == header.Revision })
	if i < 0 {
		doc, _ := a.Library.Get(tx, p.from.Actor.Audience, id)
		i, p.read = len(p.read), append(p.read, doc)
	}
	return a.Library.Rules(tx, p.read[i])
}

func (p *progress) lastRelied(tx *storage.Tx) []runs.Use {
	last, _ := runs.Get(tx, p.from.Actor.Audience, p.conversation.LastRun)
	return last.Relied()
}
