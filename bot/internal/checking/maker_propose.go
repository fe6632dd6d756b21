package checking

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/checking/codecheck"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
)

//go:embed check.md
var checkPrompt string

const (
	mostClauses = 6
	anyArgument = "any"
)

// A proposedCheck is the model's answer. check.md explains the fields.
type proposedCheck struct {
	When     string          `json:"when"`
	Bad      string          `json:"bad"`
	Good     string          `json:"good"`
	Test     skills.Test     `json:"test"`
	Value    string          `json:"value"`
	Also     []skills.Clause `json:"also,omitempty"`
	Argument string          `json:"argument,omitempty"`
}

var checkChoices = map[string][]string{"test": append(codecheck.Tests(), string(skills.Judged))}

// makeCheck shows the model no reply and no request, so that a check holds nothing from where its rule was taught.
// With an error, it returns the check that is left when none of the model's tests is taken.
func (m *Maker) makeCheck(ctx context.Context, rule skills.Rule, known *evidence) (skills.RuleCheck, error) {
	request := prompt.Primed(origin.Background("check", rule.Skill.Scope), 400, checkPrompt, purposeOf(rule.Skill)+"\n"+known.tool()+"The rule: "+rule.Rule)
	request.Choices = checkChoices
	made := rule.Check
	made.Complete = made.Complete && known.isCaughtBy(made)
	var outage error
	_, err := llm.Structured(ctx, m.Model, request, func(proposed proposedCheck) error {
		made.When = conditionOf(rule, proposed.When)
		made.OnCalls, made.Argument = m.argumentOf(proposed, known)
		check, err := m.validated(ctx, rule, proposed, made, known)
		if llm.CauseOf(err) != "" {
			outage = err
			return nil
		}
		if err == nil {
			check.Passable = known.proves(check) || proposed.showsPassable(check)
			made = widened(check, rule.Check)
		}
		return err
	})
	return made, errors.Join(err, outage)
}

// wholeText matches a pattern that is anchored at both ends, as a small model writes one for any date or time.
var wholeText = regexp.MustCompile(`^\^(.+)\$$`)

// validated returns a check like another, with the proposed clauses, or what speaks against those.
func (m *Maker) validated(ctx context.Context, rule skills.Rule, proposed proposedCheck, check skills.RuleCheck, known *evidence) (_ skills.RuleCheck, err error) {
	check.Clauses, check.Complete = nil, true
	for _, clause := range append([]skills.Clause{{Test: proposed.Test, Value: proposed.Value}}, proposed.Also...) {
		if clause.Test == skills.Judged || len(check.Clauses) == mostClauses {
			check.Complete = false
			continue
		}
		if err := cmp.Or(codecheck.Validate(clause), m.grounded(clause, rule)); err != nil {
			return check, err
		}
		check.Clauses = append(check.Clauses, clause)
	}
	if len(check.Clauses) == 0 {
		return check, nil
	}
	if first := &check.Clauses[0]; m.Careful && first.Test == skills.Pattern && !known.proves(check) {
		first.Value = wholeText.ReplaceAllString(first.Value, "$1")
	}
	if known.proves(check) {
		return check, nil
	}
	if check.Clauses[0], err = proposed.fitted(check.Clauses[0]); err != nil {
		return check, err
	}
	// What a small model has mended often has the mistake still, so its own example can stand in.
	if m.Careful && proposed.isBorneOut(check, rule) && known.isCaughtBy(check) {
		return check, nil
	}
	return check, m.holdAgainst(ctx, rule, check, known)
}

// isBorneOut reports whether the model's good example passes each clause or, for a count, the rule has its number.
func (p proposedCheck) isBorneOut(check skills.RuleCheck, rule skills.Rule) bool {
	return !slices.ContainsFunc(check.Clauses, func(clause skills.Clause) bool {
		if _, _, counts := codecheck.Count(clause); counts {
			return !strings.Contains(rule.Rule, clause.Value)
		}
		return p.Good == "" || !codecheck.Passes(clause, p.Good)
	})
}

// showsPassable reports whether each clause only forbids some words, or is passed by the model's good example.
func (p proposedCheck) showsPassable(check skills.RuleCheck) bool {
	return !slices.ContainsFunc(check.Clauses, func(clause skills.Clause) bool {
		return clause.Test != skills.Lacks && (p.Good == "" || !codecheck.Passes(clause, p.Good))
	})
}

// grounded keeps a small model from demanding words that it has made up for its example.
func (m *Maker) grounded(clause skills.Clause, rule skills.Rule) error {
	demandsWords := slices.Contains([]skills.Test{codecheck.Has, codecheck.Starts, codecheck.Ends}, clause.Test)
	if m.Careful && demandsWords && !codecheck.IsFeature(clause.Value) && !codecheck.Passes(skills.Clause{Test: codecheck.Has, Value: clause.Value}, rule.Rule) {
		return fmt.Errorf("the rule doesn't say %q", clause.Value)
	}
	return nil
}

// fitted returns a clause that tells the model's own examples apart. A small model gets
// those and the value right more often than the test, so the two plain tests are tried too.
func (p proposedCheck) fitted(clause skills.Clause) (skills.Clause, error) {
	if _, _, counts := codecheck.Count(clause); counts || p.Bad == "" || p.Good == "" {
		return clause, nil
	}
	for _, test := range []skills.Test{clause.Test, codecheck.Has, skills.Lacks} {
		if tried := (skills.Clause{Test: test, Value: clause.Value}); codecheck.Passes(tried, p.Good) && !codecheck.Passes(tried, p.Bad) {
			return tried, nil
		}
	}
	// With further tests, the examples may be about one of those.
	if len(p.Also) > 0 && codecheck.Passes(clause, p.Good) {
		return clause, nil
	}
	return clause, errors.New(`the test doesn't tell "bad" from "good"`)
}

// argumentOf is wary, since a check on calls alone lets every reply pass. It goes by what was corrected, if anything was.
func (m *Maker) argumentOf(proposed proposedCheck, known *evidence) (onCalls bool, argument string) {
	argument = wording.Clip(proposed.Argument, 60)
	onModelsWord := known.corrected == "" && !m.Careful
	if onCalls = argument != "" && (known.called != "" || onModelsWord); !onCalls || argument == anyArgument {
		return onCalls, ""
	}
	return true, argument
}

// conditionOf takes a condition only if it has words of the rule, and says more than what its skill is for.
func conditionOf(rule skills.Rule, when string) string {
	gist := skills.GistOf(when)
	if gist.Within(skills.GistOf(rule.Rule)) < 0.5 || gist.Within(skills.GistOf(rule.Skill.Name+" "+rule.Skill.Description)) == 1 {
		return ""
	}
	return wording.Clip(strings.Trim(when, " ,."), 200)
}

// widened keeps the earlier clauses beside the new ones, since those have caught real mistakes.
func widened(check, earlier skills.RuleCheck) skills.RuleCheck {
	for _, clause := range earlier.Clauses {
		if clause = codecheck.Current(clause); !slices.Contains(check.Clauses, clause) && len(check.Clauses) < mostClauses {
			check.Clauses = append(check.Clauses, clause)
		}
	}
	return check
}
