package checking

import (
	"context"
	_ "embed"
	"slices"

	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
)

//go:embed exception.md
var exceptionPrompt string

// exception.md explains the fields.
type exceptions struct {
	Rules []struct {
		Number  int    `json:"number"`
		Gist    string `json:"gist"`
		Verdict string `json:"verdict"`
		Quote   string `json:"quote,omitempty"`
	} `json:"rules"`
}

const holds, exception, unrelated = "holds", "exception", "unrelated"

// longestAsked is how many bytes of rules one call asks about.
const longestAsked = 2000

// except takes out the faults whose rule the request sets aside, or whose condition it doesn't meet. The
// model isn't shown the draft, which a small one would take for the wish. Where it says nothing, a condition is met if the request has its words.
func (ch *Checker) except(ctx context.Context, c Case, v *Verdict) {
	asked := prompt.RulesThatFit(v.Broken(), c.Request+"\n"+c.Earlier, longestAsked)
	if len(asked) == 0 {
		return
	}
	material := wording.Paragraphs(c.policies(), numbered(asked, false), c.requests())
	answer := consult[exceptions](ctx, ch, c, "exception", exceptionPrompt, material, map[string][]string{"verdict": {holds, exception, unrelated, unsaid}})
	var met []string
	for _, given := range answer.Rules {
		rule, ok := pick(asked, given.Number)
		// A house rule may be about one kind of work without its check knowing.
		mayBeUnrelated := rule.Check.When != "" || !ch.Careful && (rule.Skill.Name == skills.HouseRules || rule.Check.OnCalls)
		switch {
		case !ok, given.Verdict == unsaid:
		case given.Verdict == exception && ch.setAside(ctx, c, v, rule, given.Quote):
		case given.Verdict == unrelated && mayBeUnrelated:
			v.drop(rule)
		default:
			met = append(met, rule.ID)
		}
	}
	requested := skills.GistOf(c.Request + "\n" + c.Earlier)
	for _, rule := range v.Broken() {
		named := skills.GistOf(rule.Check.When).Within(requested) > 0.5
		if rule.Check.When != "" && !slices.Contains(met, rule.ID) && !named {
			v.drop(rule)
		}
	}
}
