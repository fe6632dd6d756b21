package checking

import (
	"context"
	_ "embed"
	"slices"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
)

//go:embed judge.md
var judgePrompt string

type judgement struct {
	Reason string `json:"reason"`
	Broken []struct {
		Number int    `json:"number"`
		Fault  string `json:"fault"`
		Wish   string `json:"wish,omitempty"`
	} `json:"broken"`
}

// isJudged reports whether a rule is left to the model, in whole or in part. A retired check leaves it all.
func isJudged(check skills.RuleCheck) bool {
	if check.OffBy != "" {
		return check.OffBy == access.Upkeep
	}
	return !check.Complete
}

// judge makes one call for all the rules that fit into it.
func (ch *Checker) judge(ctx context.Context, c Case, draft Draft, v *Verdict) {
	rules := slices.DeleteFunc(slices.Clone(v.Applied), func(rule skills.Rule) bool { return !isJudged(rule.Check) || v.Breaks(rule) })
	if rules = prompt.RulesThatFit(rules, c.Request, ch.Budget.Rules); len(rules) == 0 {
		return
	}
	c.Account.Purpose = "judge"
	material := wording.Paragraphs(c.policies(), numbered(rules, true), c.requests(), draft.shown)
	answer, err := ask[judgement](ctx, ch, llm.Ask(c.Account, 250+30*len(rules), judgePrompt, material))
	v.Remark, v.Unjudged = answer.Reason, err
	for _, broken := range answer.Broken {
		rule, ok := pick(rules, broken.Number)
		if ok && !v.Breaks(rule) && !ch.setAside(ctx, c, v, rule, broken.Wish) {
			v.Faults = append(v.Faults, Fault{Rule: rule, Reason: wording.Clip(broken.Fault, 300)})
		}
	}
}
