package checking

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
)

// unsaid is the choice of a model that can't tell.
const unsaid = "none"

// consult asks the model one short question. The answer is zero if that fails, so that no failure costs the reply.
func consult[T any](ctx context.Context, ch *Checker, c Case, purpose, file, material string, choices map[string][]string) T {
	c.Account.Purpose = purpose
	request := prompt.Primed(c.Account, 200+len(material)/4, file, material)
	request.Choices, request.Once = choices, true
	answer, _ := ask[T](ctx, ch, request)
	return answer
}

// patience is how long an answer waits for one of its checks.
const patience = 90 * time.Second

func ask[T any](ctx context.Context, ch *Checker, request llm.Request) (T, error) {
	limited, cancel := context.WithTimeoutCause(ctx, patience, llm.Failure{Cause: llm.Silent})
	defer cancel()
	answer, err := llm.Structured[T](limited, ch.Model, request, nil)
	if err != nil && ctx.Err() == nil {
		err = cmp.Or(context.Cause(limited), err)
		ch.Log.Warn("a check couldn't run", "call", request.Account.Purpose, "error", err)
	}
	return answer, err
}

func (c Case) requests() string {
	present := "The request:\n" + wording.WithoutMiddle(c.Request, longestShown/2)
	if c.Earlier == "" {
		return present
	}
	return "Asked earlier:\n" + wording.Clip(c.Earlier, 600) + "\n\n" + present
}

func (c Case) policies() string {
	var lines []string
	for _, policy := range c.Policies {
		lines = append(lines, "A policy: "+strings.TrimSpace(policy))
	}
	return strings.Join(lines, "\n")
}

// numbered lists rules. With purposes it says what each one's skill is for, since a rule needn't say what it is about.
func numbered(rules []skills.Rule, purposes bool) string {
	var lines []string
	for i, rule := range rules {
		if nextSkill := i == 0 || rule.Skill.ID != rules[i-1].Skill.ID; purposes && nextSkill {
			lines = append(lines, purposeOf(rule.Skill))
		}
		line := fmt.Sprintf("%d. %s", i+1, rule.Rule)
		if rule.Check.When != "" {
			line += " (only: " + rule.Check.When + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func purposeOf(skill skills.Header) string {
	if skill.Name == skills.HouseRules {
		return "The skill: Any work for the team."
	}
	return "The skill: " + wording.Clip(skill.Description, 200)
}

// pick takes a rule out of a numbered list, so that a number counts once.
func pick(rules []skills.Rule, number int) (rule skills.Rule, ok bool) {
	if number < 1 || number > len(rules) {
		return rule, false
	}
	rule, rules[number-1] = rules[number-1], rule
	return rule, rule.Rule != ""
}
