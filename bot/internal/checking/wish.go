package checking

import (
	"context"
	_ "embed"
	"slices"

	"azubi/bot/internal/wording"
	"azubi/skills"
)

//go:embed wish.md
var wishPrompt string

// mostlyPolicy is how much of a rule's gist a policy has to have, for code to take them for the same.
const mostlyPolicy = 0.6

// setAside drops a rule if the quote is a wish that may do so. No wish beats the rule of a locked or red skill, or one that a policy repeats.
func (ch *Checker) setAside(ctx context.Context, c Case, v *Verdict, rule skills.Rule, quote string) bool {
	isPolicy := slices.ContainsFunc(c.Policies, func(policy string) bool {
		return skills.GistOf(rule.Rule).Within(skills.GistOf(policy)) >= mostlyPolicy
	})
	if c.Wishes == nil || rule.Skill.Guarded() || isPolicy || !c.Wishes(quote) {
		return false
	}
	if ch.Careful && ch.isPlainTask(ctx, c, quote) {
		return false
	}
	v.drop(rule)
	v.SetAside = append(v.SetAside, rule)
	return true
}

// isPlainTask doubts a small model, which takes any request that has a banned word for a wish.
// It then often quotes the whole task, and knows better if it isn't shown the rule.
func (ch *Checker) isPlainTask(ctx context.Context, c Case, quote string) bool {
	if c.Earlier == "" && 3*len(quote) > 2*len(c.Request) {
		return true
	}
	type sorted struct {
		Gist string `json:"gist"`
		Kind string `json:"kind"`
	}
	const plain = "plain"
	request := wording.WithoutMiddle(c.Request, longestShown/2)
	return consult[sorted](ctx, ch, c, "wish", wishPrompt, request, map[string][]string{"kind": {plain, exception, unsaid}}).Kind == plain
}
