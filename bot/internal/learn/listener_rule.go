package learn

import (
	"errors"
	"slices"

	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// planRule returns two plans for a house rule that contradicts a skill's rule, which would otherwise win there.
func (l *Listener) planRule(tx *storage.Tx, x exchange, heard prepared, out *outcome) ([]plan, error) {
	home, certain := l.home(tx, x, heard.Skill)
	other, related := l.relation(x, heard.lesson)
	inHome := other.in.ID == home.ID
	if related == same && (inHome || other.in.Name == skills.HouseRules) {
		l.ruleKnown(tx, x, heard, other, out)
		return nil, nil
	}
	var replaced string
	if related == contradicts && inHome {
		replaced = other.text
	}
	plans, err := l.planLearning(tx, x, heard, home, replaced, out)
	if related == contradicts && home.Name == skills.HouseRules && other.in.Kind == skills.Skill && !inHome && err == nil {
		var more []plan
		more, err = l.planLearning(tx, x, heard, other.in, other.text, out)
		plans = append(plans, more...)
	}
	for i := range plans {
		plans[i].needsYes = plans[i].needsYes || !certain
	}
	return plans, err
}

func (l *Listener) planLearning(tx *storage.Tx, x exchange, heard prepared, home skills.Header, replaced string, out *outcome) ([]plan, error) {
	wanted := Rule{
		Skill: home.ID, Text: heard.Text, Aspect: heard.Aspect, Check: x.check(), Asked: x.task.ID,
		Contradicts: replaced, Reason: x.from.Say(wording.ReasonCorrection),
	}
	if x.missed(home) {
		wanted.Missed = new(x.feedback(runs.Correction, heard.Text))
	}
	planned, err := l.Editor.planRule(tx, x.from, wanted)
	if errors.Is(err, skills.ErrUnchanged) {
		l.ruleKnown(tx, x, heard, statement{heard.Text, home}, out)
		return nil, nil
	}
	if err == nil && heard.preface == "" {
		l.vindicate(tx, x, home)
		x.record(tx, runs.Correction, heard.Text)
	}
	return onePlan(planned, err)
}

// home returns the skill that the model has named, or the house rules if it has named none.
// If there is no such skill, it is a guess.
func (l *Listener) home(tx *storage.Tx, x exchange, name string) (_ skills.Header, certain bool) {
	audience, house := x.from.Aside().Actor.Audience, skills.Shipped(tx, skills.HouseRules)
	if named, err := l.Library.Find(tx, audience, name); name != "" && err == nil && named.State != skills.Archived && named.ID != house.ID {
		return named.Header, true
	}
	unnamed := name == "" || name == skills.HouseRules
	if x.from.Exposed() && x.from.Actor.Role >= access.Member { // so the model was shown none of the team's skills
		if hits := l.Library.Recall(tx, audience, x.task.Request+"\n"+x.run.Request, ""); len(hits) > 0 {
			return hits[0].Header, false
		}
	}
	if !unnamed && len(x.inPlay) > 0 {
		return x.inPlay[0].Header, false
	}
	return house, unnamed
}

// relation returns how a lesson stands to a known statement. Code overrules the model where that would lose the lesson.
func (l *Listener) relation(x exchange, heard lesson) (statement, relation) {
	other, ok := x.other(heard)
	alike := skills.GistOf(heard.Text).Like(skills.GistOf(other.text))
	switch {
	case !ok, l.Careful && alike == 0:
		return statement{}, unrelated
	case heard.Relation == same:
		return other, confirmSame(heard.Text, other.text)
	}
	return other, heard.Relation
}

// ruleKnown records that a rule was broken. It keeps quiet if the model has only repeated what it was shown.
func (l *Listener) ruleKnown(tx *storage.Tx, x exchange, heard prepared, known statement, out *outcome) {
	from := x.from
	if x.echoes(heard.lesson) {
		return
	}
	l.vindicate(tx, x, known.in)
	x.record(tx, runs.Broken, known.text)
	l.Editor.Strengthen(tx, from, x.corrected, known.in.ID, known.text, x.check())
	switch {
	case from.Actor.Role < access.Member:
		out.say(from.Say(wording.GuestRuleKnown))
	case x.corrected.ID == 0:
		out.aside = append(out.aside, from.Say(wording.RuleKnown, wording.Code(known.in.Name), wording.Code(known.text)))
	default:
		out.aside = append(out.aside, from.Say(wording.RuleBroken, wording.Code(known.in.Name), wording.Code(known.text)))
	}
}

// echoes reports whether a lesson is a known statement that the message doesn't mention.
func (x exchange) echoes(heard lesson) bool {
	shown := slices.ContainsFunc(x.known, func(known statement) bool { return letters(known.text) == letters(heard.Text) })
	return shown && !splitMessage(x.run.Request).says(heard.Quote)
}

func (l *Listener) vindicate(tx *storage.Tx, x exchange, skill skills.Header) {
	if x.from.Actor.Role >= access.Member {
		runs.Vindicate(tx, l.Library, x.corrected, skill.ID)
	}
}

// missed reports whether the corrected reply's own request should have found a skill, and didn't.
func (x exchange) missed(skill skills.Header) bool {
	return x.corrected.ID != 0 && x.corrected.Request == x.task.Request && !skill.Builtin &&
		!slices.ContainsFunc(x.corrected.Skills, func(use runs.Use) bool { return use.ID == skill.ID && !use.Picked })
}

// check is the case from which a rule's check is validated, and on which it is tried.
func (x exchange) check() skills.Check {
	return skills.Check{Request: x.task.Request, Asker: x.asker, Scope: x.run.Scope, Corrected: uint64(x.corrected.ID), Mended: uint64(x.run.ID)}
}
