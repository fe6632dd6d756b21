package agent

import (
	"slices"

	"azubi/bot/internal/conversation"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/runs"
	"azubi/storage"
)

// rulesEntry lists the rules that the turn may need, to follow its request: the house
// rules, those of the skills that the last answer relied on, and last those of the best match.
func (a *Agent) rulesEntry(tx *storage.Tx, p *progress, wanted []skills.ID, recent string) []conversation.Entry {
	ids := slices.Clone(wanted)
	for _, use := range p.lastRelied(tx) {
		ids = append(ids, use.ID)
	}
	rules := a.rulesOf(tx, p, ids)
	if len(rules) == 0 {
		return nil
	}
	entry := userEntry(prompt.Rules(rules, p.run.Request+"\n"+recent, a.Budget.Rules))
	for _, rule := range rules {
		entry.Rules = append(entry.Rules, conversation.Loaded{ID: rule.Skill.ID, Revision: rule.Skill.Revision})
	}
	entry.Rules = slices.Compact(entry.Rules)
	return []conversation.Entry{entry}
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
