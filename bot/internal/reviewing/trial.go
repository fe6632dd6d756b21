package reviewing

import (
	"cmp"
	"context"
	"slices"

	"azubi/adapters/llm"
	"azubi/bot/internal/checking"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Trials runs checks against a skill's text, on the model that answers people.
// A trial offers the model no tool, so it has no effects.
type Trials struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
	Budget  prompt.Budget
	Checker *checking.Checker
}

// TrialResult is how a reply fared with a check.
type TrialResult struct {
	Check  skills.Check
	Reply  string
	Passed bool
	// Remark is what was wrong, or else the judge's reason.
	Remark string
}

// Run answers each of the checks' requests once with the skill, and applies the checks.
func (t *Trials) Run(ctx context.Context, account llm.Account, doc skills.Document, checks []skills.Check) (results []TrialResult, err error) {
	for i, check := range checks {
		sameRequest := func(other skills.Check) bool { return other.Request == check.Request }
		if slices.ContainsFunc(checks[:i], sameRequest) {
			continue
		}
		group := slices.DeleteFunc(slices.Clone(checks), func(other skills.Check) bool { return !sameRequest(other) })
		tried, err := t.tryTogether(ctx, account, fullAudience(doc), doc, group)
		if err != nil {
			return results, err
		}
		results = append(results, tried...)
	}
	return results, nil
}

// Try is Run for one check. The result has the reply even if that couldn't be judged.
// The reply draws only on what the audience may see.
func (t *Trials) Try(ctx context.Context, account llm.Account, audience access.Audience, doc skills.Document, check skills.Check) (TrialResult, error) {
	results, err := t.tryTogether(ctx, account, audience, doc, []skills.Check{check})
	if len(results) == 0 {
		return TrialResult{}, err
	}
	return results[0], err
}

// tryTogether applies checks that share a request to one reply, as a turn would, but repairs nothing.
func (t *Trials) tryTogether(ctx context.Context, account llm.Account, audience access.Audience, doc skills.Document, checks []skills.Check) ([]TrialResult, error) {
	request := checks[0].Request
	reply, learned, err := t.reply(ctx, account, audience, doc, request)
	if err != nil {
		return nil, err
	}
	rules := make([]skills.Rule, len(checks))
	for i, check := range checks {
		rules[i] = t.ruleFor(check, doc, learned)
	}
	verdict := t.Checker.Check(ctx, checking.Case{Account: account, Request: request, Judge: true}, rules, checking.Reply(reply))
	var results []TrialResult
	for i, check := range checks {
		result := TrialResult{Check: check, Reply: reply, Passed: verdict.Unjudged == nil, Remark: verdict.Remark}
		if fault := slices.IndexFunc(verdict.Faults, func(f checking.Fault) bool { return f.Rule.ID == rules[i].ID }); fault >= 0 {
			result.Passed, result.Remark = false, verdict.Faults[fault].Why()
		}
		results = append(results, result)
	}
	return results, verdict.Unjudged
}

// ruleFor returns the rule that a check guards. A test case's demand is a rule to be judged,
// and so is one about tool calls, which a trial's reply only describes.
func (t *Trials) ruleFor(check skills.Check, doc skills.Document, learned []skills.Rule) skills.Rule {
	i := slices.IndexFunc(learned, func(rule skills.Rule) bool { return rule.ID == check.Learning })
	if i >= 0 && !learned[i].Check.OnCalls {
		return learned[i]
	}
	demand := wording.Pages(check.Demand, t.Budget.Rules/2)[0] // or it wouldn't fit into the judge's call
	return skills.Rule{Learning: skills.Learning{ID: cmp.Or(check.Learning, demand), Rule: demand}, Skill: doc.Header}
}

// fullAudience sees all that a member's turn with the skill can.
func fullAudience(doc skills.Document) access.Audience {
	return access.Within(slices.Compact([]access.Scope{doc.Scope, access.Team})...)
}

// reply also returns the rules that the model had.
func (t *Trials) reply(ctx context.Context, account llm.Account, audience access.Audience, doc skills.Document, request string) (_ string, rules []skills.Rule, _ error) {
	if audience.Sees(access.Team) {
		audience = fullAudience(doc)
	} else {
		audience = access.Audience{} // among outsiders, a turn gets neither house rules nor notes
	}
	material, err := storage.Read(t.DB, func(tx *storage.Tx) (parts []string) {
		if house, ok := t.Library.Get(tx, audience, skills.Shipped(tx, skills.HouseRules).ID); ok && house.ID != doc.ID && !house.Pristine() {
			text, _ := prompt.Skill(house, request, t.Budget.Skills)
			parts, rules = append(parts, text), t.Library.Rules(tx, house)
		}
		text, _ := prompt.Skill(doc, request, t.Budget.Skills)
		parts, rules = append(parts, text), append(rules, t.Library.Rules(tx, doc)...)
		for _, subject := range t.Library.Named(tx, audience, request+"\n"+doc.Context()) {
			for _, header := range t.Library.NotesOn(tx, audience, subject, 3) {
				note, _ := t.Library.Get(tx, audience, header.ID)
				parts = append(parts, prompt.Note(note, t.Library.Local(note.Created), ""))
			}
		}
		return append(parts, request, prompt.Rules(rules, request, t.Budget.Rules))
	})
	if err != nil {
		return "", nil, err
	}
	response, err := t.Model.Chat(ctx, llm.Ask(account, t.Budget.ReplyTokens, prompt.Trial, wording.Paragraphs(material...)))
	answer, _ := prompt.SplitAnswer(response.Message.Text)
	return answer, rules, err
}
