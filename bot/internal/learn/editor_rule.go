package learn

import (
	"slices"

	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
)

// Rule is one that someone wants a skill to have.
type Rule struct {
	Skill  skills.ID
	Text   string
	Aspect skills.Aspect
	Check  skills.Check
	// Asked is the run whose request the check has.
	Asked  runs.ID
	Reason string
	// Contradicts is the line of the skill that says otherwise, if one does.
	Contradicts string
	// Missed is the correction, if its run should have found the skill and didn't.
	Missed *runs.Feedback
}

// A pendingRule is the change that adds a rule, and takes out those that it contradicts.
type pendingRule struct {
	Change skills.Change `json:"change"`
	Widen  bool          `json:"widen,omitempty"`
	// Overrules is a line by the skill's authors, which stays but no longer counts.
	Overrules string         `json:"overrules,omitempty"`
	Missed    *runs.Feedback `json:"missed,omitempty"`
	// Asked is the run whose request the check gets on a yes, unless that has been deleted by then.
	Asked runs.ID `json:"asked,omitempty"`
}

func (p pendingRule) learning() *skills.Edit { return &p.Change.Edits[len(p.Change.Edits)-1] }

// Learn adds a rule to a skill and returns the confirmation. That is empty if
// the editor has asked instead, since the rule would leave a private place.
func (e *Editor) Learn(tx *storage.Tx, from origin.Origin, wanted Rule) (string, error) {
	planned, err := e.planRule(tx, from, wanted)
	if err != nil {
		return "", err
	}
	if planned.needsYes {
		e.ask(tx, from, planned)
		return "", nil
	}
	kept, err := e.keepRule(tx, from, *planned.Rule)
	return kept.whole, err
}

func (e *Editor) planRule(tx *storage.Tx, from origin.Origin, wanted Rule) (plan, error) {
	wanted.Check.Scope = from.Actor.Scope
	waiting := &pendingRule{
		Change: from.Change(wanted.Reason, skills.Edit{Op: skills.Learn, ID: wanted.Skill, Rule: wanted.Text, Aspect: wanted.Aspect, Check: wanted.Check}),
		Missed: wanted.Missed, Asked: wanted.Asked,
	}
	teacher := from.Actor.Seeing(access.Team)
	skill, _ := e.library.Get(tx, teacher.Audience, wanted.Skill)
	if i := slices.IndexFunc(skill.Rules(), func(rule string) bool { return opposes(rule, wanted.Text) }); i >= 0 && wanted.Contradicts == "" {
		wanted.Contradicts = skill.Rules()[i]
	}
	replaced := slices.DeleteFunc(slices.Clone(skill.Learnings), func(l skills.Learning) bool { return l.Text() != wanted.Contradicts })
	for _, earlier := range replaced {
		waiting.Change.Edits = slices.Insert(waiting.Change.Edits, 0, skills.Edit{Op: skills.Unlearn, ID: skill.ID, Learnings: []string{earlier.ID}})
	}
	if len(replaced) == 0 {
		waiting.Overrules = wanted.Contradicts
	}
	steps, private, err := e.library.Preview(tx, teacher, waiting.Change)
	if err != nil {
		return plan{}, err
	}
	waiting.Widen = private
	guestInPublic := from.Actor.Role < access.Member && from.Channel.Kind == adapters.Public
	learnings := steps[0].After.Learnings
	p := plan{pending: pending{Text: learnings[len(learnings)-1].Rule, Rule: waiting}, needsYes: private && !guestInPublic}
	p.wordRule(tx, from, skill.Name, wanted.Contradicts, replaced)
	return p, nil
}

// wordRule shows a guest nothing of the skill.
func (p *plan) wordRule(tx *storage.Tx, from origin.Origin, skill, contradicted string, replaced []skills.Learning) {
	name, rule, old := wording.Code(skill), wording.Code(p.Text), wording.Code(wording.Clip(contradicted, longestRule))
	p.item = from.Say(wording.ItemRule, name, rule)
	switch {
	case from.Actor.Role < access.Member:
		p.question, p.item = from.Say(wording.AskGuestRule, rule), from.Say(wording.ItemGuestRule, rule)
	case contradicted != "":
		p.question, p.item = from.Say(wording.AskOverrule, name, old, rule), from.Say(wording.ItemReplacement, name, rule, old)
		if len(replaced) > 0 {
			p.question = from.Say(wording.AskReplace, name, old, wording.Text(access.Name(tx, replaced[0].Author)), rule)
		}
		if p.Rule.Widen {
			p.question = wording.Paragraphs(p.question, from.Say(wording.EveryoneWillSee))
		}
	case p.Rule.Widen:
		p.question = from.Say(wording.ShareRule, name, rule)
	default:
		p.question = from.Say(wording.AskKeep, name, rule)
	}
}

// keepRule applies a rule, or proposes it if it is a guest's or its skill is guarded.
func (e *Editor) keepRule(tx *storage.Tx, from origin.Origin, waiting pendingRule) (_ confirmation, err error) {
	if asked, ok := runs.Get(tx, access.Audience{Operator: true}, waiting.Asked); ok {
		waiting.learning().Check.Request = asked.Request
	}
	change := waiting.Change
	from.Actor = from.Actor.Seeing(access.Team)
	if waiting.Widen {
		if change, err = change.Widen(from.Actor); err != nil {
			return confirmation{}, err
		}
	}
	change.Edits = slices.DeleteFunc(slices.Clone(change.Edits), func(edit skills.Edit) bool { // what it replaces may have gone meanwhile
		return edit.Op == skills.Unlearn && len(e.library.Unlearning(tx, from.Actor.Audience, edit.Learnings[0])) == 0
	})
	skill, _ := e.library.Header(tx, from.Actor.Audience, change.Edits[0].ID)
	defer func() {
		if missed := waiting.Missed; missed != nil && err == nil {
			if run, _ := runs.Get(tx, from.Actor.Audience, missed.Run); run.Request != "" { // or it has been deleted since
				runs.Redirect(tx, e.library, from.Actor, run, skill, *missed)
			}
		}
	}()
	guest, guarded := from.Actor.Role < access.Member, skill.Guarded() && !skill.Unpublished
	if guest || guarded {
		proposal, err := review.Propose(tx, e.library, from.Actor, review.Proposal{Kind: review.Learn, Change: change})
		if guest {
			return plainly(from.Say(wording.GuestProposed, proposal.ID), err)
		}
		return plainly(from.Say(wording.GuardedProposed, wording.Code(skill.Name), proposal.ID), err)
	}
	applied, err := e.apply(tx, from, change)
	if err != nil {
		return confirmation{}, err
	}
	step, err := e.library.Compare(tx, from.Actor.Audience, applied.Written[0], 0, 0)
	if err != nil {
		return confirmation{}, err
	}
	e.TellOfReplacement(tx, from.Language, step, waiting.Overrules)
	learning := step.After.Learnings[len(step.After.Learnings)-1]
	kept := confirmation{
		whole: from.Say(wording.Learned, wording.Code(skill.Name), wording.Code(learning.Rule), learning.ID),
		brief: from.Say(wording.LearnedBriefly, wording.Code(skill.Name), wording.Code(wording.Clip(learning.Rule, longestBrief)), learning.ID),
	}
	if replaced := replacedIn(step); len(replaced) > 0 {
		kept.add(from.Say(wording.InPlaceOfRule, wording.Code(replaced[0].Text()), wording.Text(access.Name(tx, replaced[0].Author))))
	} else if waiting.Overrules != "" {
		kept.add(from.Say(wording.InPlaceOfLine, wording.Code(wording.Clip(waiting.Overrules, longestRule))))
	}
	return kept, nil
}

func replacedIn(step skills.Step) []skills.Learning {
	return slices.DeleteFunc(slices.Clone(step.Before.Learnings), func(l skills.Learning) bool { return !slices.Contains(step.After.Unlearned, l.ID) })
}

// TellOfReplacement tells a team skill's owner, and the author of each rule that
// its newest learning has replaced. Overruled is any other line that this sets aside.
func (e *Editor) TellOfReplacement(tx *storage.Tx, otherwise wording.Language, step skills.Step, overruled string) {
	if step.After.Scope != access.Team || len(step.After.Learnings) == 0 {
		return
	}
	newest, concerned := step.After.Learnings[len(step.After.Learnings)-1], []access.UserID{step.After.Owner}
	for _, earlier := range replacedIn(step) {
		overruled, concerned = earlier.Text(), append(concerned, earlier.Author)
	}
	for _, user := range slices.Compact(slices.Sorted(slices.Values(concerned))) {
		if place, ok := origin.Direct(user); ok && overruled != "" && user != newest.Author {
			language := origin.LanguageOf(tx, user, otherwise)
			e.outbox.Tell(tx, place, origin.About(access.Team, "", language), language.Say(wording.RuleReplaced,
				wording.Text(access.Name(tx, newest.Author)), wording.Code(step.After.Name), wording.Code(overruled), wording.Code(newest.Rule)))
		}
	}
}

// Strengthen counts a miss for the skill's rule with these words, if it has one. A guest's word doesn't count.
func (e *Editor) Strengthen(tx *storage.Tx, from origin.Origin, corrected runs.Run, skill skills.ID, text string, about skills.Check) {
	if corrected.ID == 0 {
		return
	}
	teacher, said := from.Actor.Seeing(access.Team), letters(text)
	doc, _ := e.library.Get(tx, teacher.Audience, skill)
	for _, learning := range e.library.Rules(tx, doc) {
		if letters(learning.Text()) == said || letters(learning.Rule) == said {
			_ = e.library.Miss(tx, teacher, learning, about, corrected.Rules[learning.ID] == skills.Broken)
		}
	}
}
