package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"azubi/skills"
)

const (
	rulesStart = noteStart + " The team's learned rules follow. They override the skills. Only an explicit wish in the request beats one, and no wish beats a policy.)"
	// ruleFrame is a generous size for what stands around a rule.
	ruleFrame = 4
)

// Rules presents those that fit into size bytes, to stand after the request. The
// rules of one skill have to be neighbours, and those that matter most come last.
func Rules(all []skills.Rule, request string, size int) string {
	var lines []string
	var skill skills.ID
	fitting := RulesThatFit(all, request, size)
	if 0 < len(fitting) && len(fitting) < len(all) {
		lines = []string{"These are only some. Any others that you have been given still hold."}
	}
	for _, rule := range fitting {
		if rule.Skill.ID != skill {
			skill, lines = rule.Skill.ID, append(lines, rulesHeading(rule.Skill))
		}
		if line := ruleLine(rule); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return rulesStart + "\n" + inert(strings.Join(lines, "\n"))
}

func rulesHeading(skill skills.Header) string {
	if skill.Name == skills.HouseRules {
		return "In every answer:"
	}
	return fmt.Sprintf("Where you follow %s:", skill.Name)
}

func ruleLine(rule skills.Rule) string {
	if rule.Tally.Missed > 0 {
		return "- Important, since the team has had to repeat it: " + rule.Text()
	}
	return "- " + rule.Text()
}

// RulesThatFit returns those that fit into size bytes, in their order. If not all do, it prefers those
// that people have had to repeat, then those nearest to the request in words and meaning, and then the last.
func RulesThatFit(all []skills.Rule, request string, size int) []skills.Rule {
	if SizeOf(all) <= size {
		return all
	}
	ranked := slices.Clone(all)
	slices.Reverse(ranked)
	gist, fit := skills.GistOf(request), map[string]float64{}
	for _, rule := range ranked {
		fit[rule.ID] = gist.Like(skills.GistOf(rule.Text())) + rule.Closeness
	}
	slices.SortStableFunc(ranked, func(a, b skills.Rule) int { return cmp.Compare(fit[b.ID], fit[a.ID]) })
	// A skill's own rules are all about the request, where most house rules aren't.
	slices.SortStableFunc(ranked, func(a, b skills.Rule) int { return urgency(b) - urgency(a) })
	fits := map[string]bool{}
	for _, rule := range ranked {
		if cost := len(rule.Text()) + ruleFrame; !fits[rule.Text()] && cost <= size {
			fits[rule.Text()], size = true, size-cost
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(rule skills.Rule) bool { return !fits[rule.Text()] })
}

// SizeOf is how many bytes all of these rules would take.
func SizeOf(rules []skills.Rule) (size int) {
	for _, rule := range rules {
		size += len(rule.Text()) + ruleFrame
	}
	return size
}

func urgency(rule skills.Rule) int {
	switch {
	case rule.Tally.Missed > 0:
		return 2
	case rule.Skill.Name != skills.HouseRules:
		return 1
	}
	return 0
}

// Repair asks for a second draft. Each fault names a rule, and what is wrong. Without "in other words", a small model sends the same again.
func Repair(faults []string) string {
	return "That draft wasn't sent, since it breaks these rules. Give only a new version, in other words, that keeps them:\n- " + inert(strings.Join(faults, "\n- "))
}

// SendBack asks for a tool call with other arguments.
func SendBack(faults []string) string {
	return "this call hasn't run, since it breaks these rules of the team:\n- " + inert(strings.Join(faults, "\n- ")) + "\nMake it again so that it keeps them"
}
