// Package checking makes a check of each learned rule, and applies those checks to replies and
// tool calls, in turns and in trials alike. Code tests what it can, and the model judges the rest.
package checking

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"

	"azubi/adapters/llm"
	"azubi/bot/internal/checking/codecheck"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
)

// Checker applies checks.
type Checker struct {
	Model  *llm.Client
	Budget prompt.Budget
	// Careful takes less on the model's word when it says that a rule doesn't apply.
	Careful bool
	Log     *slog.Logger
}

// A Case is what a reply or a call was made for.
type Case struct {
	Account llm.Account
	// Request is the present one, and Earlier what was asked before it in the thread.
	Request, Earlier string
	Policies         []string
	// Wishes reports whether some words are a wish that may set a rule aside. If it is nil, none may.
	Wishes func(quote string) bool
	// Judge has the model judge what code can't test.
	Judge bool
	// Delivered says that the work has gone out through a tool, so that the reply probably just reports it.
	Delivered bool
}

// A Draft is a reply or a tool call that isn't final yet.
type Draft struct {
	codecheck.Sample
	// text is a reply's, and shown is how the model is given the draft.
	text, shown string
}

// longestShown is in characters.
const longestShown = 8000

// Reply is the draft of an answer.
func Reply(text string) Draft {
	return Draft{codecheck.Reply(text), text, "The reply:\n" + wording.WithoutMiddle(text, longestShown)}
}

// Call is the draft of a call, of a tool with these arguments.
func Call(call llm.Call, schema llm.Schema) Draft {
	var declared struct{ Properties map[string]any }
	encoded, _ := schema.MarshalJSON()
	_ = json.Unmarshal(encoded, &declared) // a tool can do without any
	sample := codecheck.Call(call.Arguments, slices.Collect(maps.Keys(declared.Properties))...)
	return Draft{sample, "", "The call of the tool " + call.Tool + ":\n" + wording.WithoutMiddle(call.Arguments, longestShown)}
}

// A Fault is a rule that a draft breaks.
type Fault struct {
	Rule skills.Rule
	// Findings are code's. Without any, Reason is the judge's.
	Findings []codecheck.Finding
	Reason   string
}

// Verdict is how a draft has fared.
type Verdict struct {
	// Applied are the rules that hold for the draft, and Faults those of them that it breaks.
	Applied []skills.Rule
	Faults  []Fault
	// SetAside are the rules that the request has asked to break.
	SetAside []skills.Rule
	// Remark is the judge's reason, and Unjudged why it gave none.
	Remark   string
	Unjudged error
}

// Breaks reports whether a rule is among the faults.
func (v Verdict) Breaks(rule skills.Rule) bool {
	return slices.ContainsFunc(v.Faults, func(f Fault) bool { return f.Rule.ID == rule.ID })
}

// Broken returns the faults' rules.
func (v Verdict) Broken() (rules []skills.Rule) {
	for _, fault := range v.Faults {
		rules = append(rules, fault.Rule)
	}
	return rules
}

// dropAll takes out the rules that don't hold here.
func (v *Verdict) dropAll(match func(skills.Rule) bool) {
	v.Applied = slices.DeleteFunc(v.Applied, match)
	v.Faults = slices.DeleteFunc(v.Faults, func(f Fault) bool { return match(f.Rule) })
}

func (v *Verdict) drop(rule skills.Rule) {
	v.dropAll(func(other skills.Rule) bool { return other.ID == rule.ID })
}

// Check applies rules to a draft. It asks the model only to judge, and whether the rules that code has failed hold here at all.
func (ch *Checker) Check(ctx context.Context, c Case, rules []skills.Rule, draft Draft) Verdict {
	v := test(rules, draft)
	ch.place(ctx, c, draft, &v)
	ch.except(ctx, c, &v)
	if c.Judge {
		ch.judge(ctx, c, draft, &v)
	}
	return v
}

// Recheck applies to a second draft the rules that held for the first. It has the
// model judge again only if that has found fault, and counts those faults if it can't.
func (ch *Checker) Recheck(ctx context.Context, c Case, first Verdict, draft Draft) Verdict {
	v := test(first.Applied, draft)
	v.SetAside = first.SetAside
	// Nobody has asked whether these hold, since the first draft passed them.
	v.Faults = slices.DeleteFunc(v.Faults, func(f Fault) bool { return f.Rule.Check.When != "" && !first.Breaks(f.Rule) })
	judged := slices.DeleteFunc(slices.Clone(first.Faults), func(f Fault) bool { return len(f.Findings) > 0 || v.Breaks(f.Rule) })
	if len(judged) > 0 {
		if ch.judge(ctx, c, draft, &v); v.Unjudged != nil {
			v.Faults = append(v.Faults, judged...)
		}
	}
	return v
}

// test is code's part.
func test(rules []skills.Rule, draft Draft) (v Verdict) {
	for _, rule := range rules {
		if !concerns(rule, draft) {
			continue
		}
		if !draft.CanTest(rule.Check) { // it is about another tool, or has guessed the argument's name wrong
			rule.Check.Clauses, rule.Check.Complete = nil, false
		}
		v.Applied = append(v.Applied, rule)
		if rule.Check.OffBy != "" {
			continue
		}
		if findings := draft.Test(rule.Check, holdsEverywhere(rule)); len(findings) > 0 {
			v.Faults = append(v.Faults, Fault{Rule: rule, Findings: findings})
		}
	}
	return v
}

// concerns reports whether a rule is about this kind of draft. One about texts holds for a text that a tool sends too.
func concerns(rule skills.Rule, draft Draft) bool {
	if rule.Check.OnCalls {
		return draft.IsCall()
	}
	return !draft.IsCall() || draft.HasProse()
}

// holdsEverywhere reports whether a rule is about all that the bot says, and not about one piece of work.
func holdsEverywhere(rule skills.Rule) bool {
	return rule.Skill.Name == skills.HouseRules && rule.Check.When == ""
}
