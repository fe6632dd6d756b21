package agent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"azubi/bot/internal/checking"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/storage"
)

// noteVerdict records the rules of a verdict in the turn, and its faults as repaired or broken.
func (p *progress) noteVerdict(v checking.Verdict, faults skills.Keeping) {
	if p.applied == nil {
		p.applied = map[string]skills.Rule{}
	}
	mark := func(rule skills.Rule, keeping skills.Keeping) {
		if p.run.Rules == nil {
			p.run.Rules = map[string]skills.Keeping{}
		}
		if p.run.Rules[rule.ID] != skills.Broken {
			p.run.Rules[rule.ID] = keeping
		}
	}
	for _, rule := range slices.Concat(v.Applied, v.SetAside) {
		p.applied[rule.ID] = rule
	}
	for _, rule := range v.SetAside {
		mark(rule, skills.SetAside)
	}
	for _, fault := range v.Faults {
		mark(fault.Rule, faults)
	}
}

// mostNamed is how many rules a sentence names.
const mostNamed = 5

// count adds the turn to its rules' tallies. It returns the ids of those that are broken, and what the answer has to say of them.
func (a *Agent) count(tx *storage.Tx, p *progress) (broken []string, admission string) {
	byKeeping := map[skills.Keeping][]skills.Rule{}
	for _, id := range slices.Sorted(maps.Keys(p.applied)) {
		rule, keeping := p.applied[id], cmp.Or(p.run.Rules[id], skills.Kept)
		if byKeeping[keeping] = append(byKeeping[keeping], rule); keeping == skills.Broken {
			broken = append(broken, id)
		}
		if a.Library.Count(tx, rule, keeping) {
			a.tellOfRetirement(tx, rule)
		}
	}
	for _, rule := range byKeeping[skills.SetAside][:min(len(byKeeping[skills.SetAside]), mostNamed)] {
		p.remarks = append(p.remarks, p.from.Say(wording.RuleSetAside, wording.Clip(rule.Rule, 100)))
	}
	return broken, nameRules(p.from.Language, wording.RulesNotKept, byKeeping[skills.Broken])
}

// nameRules lists rules after a sentence, or is empty without any.
func nameRules(l wording.Language, sentence string, rules []skills.Rule) string {
	if len(rules) == 0 {
		return ""
	}
	var names []string
	for _, rule := range rules[:min(len(rules), mostNamed)] {
		names = append(names, wording.Code(rule.Rule)+" ("+rule.ID+")")
	}
	if len(rules) > mostNamed {
		names = append(names, l.Say(wording.AndMoreRules, len(rules)-mostNamed))
	}
	return l.Say(sentence, strings.Join(names, ", "))
}

func (a *Agent) tellOfRetirement(tx *storage.Tx, rule skills.Rule) {
	if place, ok := origin.Direct(rule.Author); ok {
		language := origin.LanguageOf(tx, rule.Author, a.Language)
		a.Outbox.Tell(tx, place, origin.About(rule.Skill.Scope, rule.Author, language), language.Say(wording.CheckWasRetired, wording.Code(rule.Rule), rule.ID))
	}
}
