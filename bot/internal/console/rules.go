package console

import (
	"html/template"
	"slices"
	"strings"

	"azubi/bot/internal/learn"
	"azubi/bot/internal/tending"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
)

// A ruleRow is a rule with the message that taught it.
type ruleRow struct {
	tending.Item
	// Taught is zero if that message is gone or private, or was a command.
	Taught runs.Run
	// Link leads to it in the chat.
	Link string
}

type rulesPage struct {
	list[ruleRow]
	choices
	Policies []skills.Document
}

var ruleOrders = map[string]func(skills.Tally) int{
	"applied": func(t skills.Tally) int { return t.Applied },
	"broken":  func(t skills.Tally) int { return t.Broken<<20 + t.Repaired },
}

func (v *visit) rules() error {
	return v.show("rules", func() (any, error) {
		rows, offered, err := v.selection(tending.Rules)
		if err != nil {
			return nil, err
		}
		if rank, ok := ruleOrders[v.field("sort")]; ok {
			ranks := map[*tending.Row]int{}
			for _, row := range rows {
				ranks[row] = rank(v.Index.Tally(v.tx, row))
			}
			slices.SortStableFunc(rows, func(a, b *tending.Row) int { return ranks[b] - ranks[a] })
		}
		found := paged(v, rows, func(row *tending.Row) (ruleRow, bool) { return v.loadRule(row.Ref) })
		return rulesPage{found, offered, v.Library.Policies(v.tx, v.audience)}, nil
	})
}

func (v *visit) loadRule(ref tending.Ref) (ruleRow, bool) {
	item, ok := v.load(tending.Rules, ref)
	row := ruleRow{Item: item, Link: v.Outbox.Link(item.Rule.Source)}
	// A rule's case moves on to the latest message that had to say it again.
	run, _ := runs.Get(v.tx, v.audience, runs.ID(v.Library.Case(v.tx, item.Rule).Mended))
	if run.Source != item.Rule.Source {
		run = v.runOf(item.Rule.Source, item.Rule.At)
	}
	if run.Request != "" {
		row.Taught = run
	}
	return row, ok
}

func (v *visit) describeCheck(check skills.RuleCheck) template.HTML {
	return inline(v.Checks.Check(v.tx, v.language, check, wording.Code))
}

func (v *visit) namedRule() (ruleRow, error) {
	rule, ok := v.loadRule(tending.ParseRef(v.r.PathValue("rule")))
	if !ok || rule.State == skills.Archived {
		return rule, errNotFound
	}
	return rule, nil
}

type rulePage struct {
	ruleRow
	Proposes, MaySwitch bool
}

func (v *visit) rule() error {
	return v.show("rule", func() (any, error) {
		rule, err := v.namedRule()
		teach, tend := access.Teach, access.Tend
		if rule.Guarded() {
			teach, tend = access.Govern, access.Govern
		}
		return rulePage{rule, !v.may(teach, rule.Scope, ""), v.may(tend, rule.Scope, rule.Rule.Author)}, err
	})
}

// rewordRule teaches a rule in the place of another, as a correction in chat does. So the new words get their own author and check.
func (v *visit) rewordRule() error {
	err := v.write(func() (notice, error) {
		old, err := v.namedRule()
		if err != nil {
			return notice{}, err
		}
		edit := skills.Edit{Op: skills.Learn, ID: old.ID, Rule: v.field("text"), Aspect: old.Rule.Aspect}
		if strings.Join(strings.Fields(edit.Rule), " ") == old.Rule.Rule {
			return notice{}, skills.ErrUnchanged
		}
		if example := v.Library.Case(v.tx, old.Rule); example.Scope == old.Scope {
			edit.Check = skills.Check{Request: example.Request, Asker: example.Asker}
		}
		change := v.change(old.Scope, v.say("Reworded in the console"), append(old.Unlearning(v.tx, v.Library, v.audience), edit)...)
		outcome, err := learn.Submit(v.tx, v.Library, v.reader.Actor, review.Learn, change)
		if err != nil {
			return notice{}, err
		}
		for _, step := range v.Library.Steps(v.tx, v.audience, outcome.Applied.ID) {
			if step.After.ID == old.ID && !old.Unpublished {
				v.Editor.TellOfReplacement(v.tx, v.Language, step, "")
			}
		}
		return v.noticeOf(v.say("The rule has its new words."), outcome), nil
	})
	return v.orAgain(err, (*visit).rule)
}

func (v *visit) switchCheck() error {
	return v.write(func() (notice, error) {
		rule, err := v.namedRule()
		if err != nil {
			return notice{}, err
		}
		on, told := v.field("check") == "on", notice{Text: v.say("The check is off. The rule stays in the prompt.")}
		if on {
			told.Text = v.say("Azubi will make a new check.")
		}
		actor := v.reader.Actor
		actor.Audience.Scopes = []access.Scope{rule.Scope} // a shared skill's copy has the same ids
		_, err = v.Library.SwitchCheck(v.tx, actor, rule.Rule.ID, on)
		return told, err
	})
}
