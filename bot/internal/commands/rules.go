package commands

import (
	"slices"
	"strings"

	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/runs"
)

// mostRules is how many rules a list shows.
const mostRules = 60

// rules lists a skill's rules, one rule, those that are near the arguments in words or meaning, or else all.
func (c call) rules() (string, error) {
	audience, wanted := c.from.Actor.Audience, bare(c.args)
	found := c.Library.RulesWithID(c.tx, audience, strings.ToLower(wanted))
	if len(found) > 0 {
		found = found[:1]
	} else if doc, err := c.Library.Find(c.tx, audience, wanted); wanted != "" && err == nil {
		found = c.Library.Rules(c.tx, doc)
	} else {
		found = c.Library.AllRules(c.tx, audience)
		gist := skills.GistOf(wanted)
		c.Library.Weigh(c.tx, found, c.meaning)
		found = slices.DeleteFunc(found, func(rule skills.Rule) bool {
			return wanted != "" && gist.Within(skills.GistOf(rule.Skill.Name+" "+rule.Rule))+max(0, rule.Closeness) < 0.5
		})
	}
	if len(found) == 0 {
		return c.from.Say(wording.NoRules), nil
	}
	var parts []string
	for rest := found[:min(len(found), mostRules)]; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(rule skills.Rule) bool { return rule.Skill.ID != rest[0].Skill.ID })
		if end < 0 {
			end = len(rest)
		}
		parts, rest = append(parts, wording.Code(rest[0].Skill.Name)+"\n"+c.ruleList(rest[:end], runs.Run{})), rest[end:]
	}
	return wording.Paragraphs(append(parts, c.moreRules(len(found)))...), nil
}

var keepings = map[skills.Keeping]string{skills.Repaired: wording.WhyRepaired, skills.Broken: wording.WhyBroken, skills.SetAside: wording.WhySetAside}

// ruleList begins with the rules that the run didn't simply keep. The run may be zero.
func (c call) ruleList(rules []skills.Rule, run runs.Run) string {
	rules = slices.Clone(rules)
	slices.SortStableFunc(rules, func(a, b skills.Rule) int { return len(run.Rules[b.ID]) - len(run.Rules[a.ID]) })
	var lines []string
	for _, rule := range rules[:min(len(rules), mostRules)] {
		line := c.learningLine(rule.Learning) + "\n  " + c.Checks.Line(c.tx, c.from.Language, rule)
		if keeping, ok := keepings[run.Rules[rule.ID]]; ok {
			line += " " + c.from.Word(keeping)
		}
		lines = append(lines, line)
	}
	return wording.Paragraphs(strings.Join(lines, "\n"), c.moreRules(len(rules)))
}

func (c call) moreRules(all int) string {
	if all <= mostRules {
		return ""
	}
	return c.from.Say(wording.MoreRules, all-mostRules)
}

func (c call) learningLine(learning skills.Learning) string {
	return c.from.Say(wording.WhyRule, wording.Code(learning.Rule), c.name(learning.Author), c.date(learning.At), learning.ID)
}

func (c call) check() (string, error) {
	words := strings.Fields(strings.ToLower(c.args))
	if len(words) != 2 || !slices.Contains([]string{"on", "off"}, words[1]) {
		return "", errUsage
	}
	on := words[1] == "on"
	rule, err := c.Library.SwitchCheck(c.tx, c.from.Actor, wording.Clip(bare(words[0]), 40), on)
	if on {
		return c.from.Say(wording.CheckTurnedOn, wording.Code(rule.Rule)), err
	}
	return c.from.Say(wording.CheckTurnedOff, wording.Code(rule.Rule), rule.ID), err
}
