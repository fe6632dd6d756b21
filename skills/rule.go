package skills

import (
	"slices"
	"time"

	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/storage"
	"azubi/storage/jobs"
)

// CheckJob is queued, with a learning's id as its key, when the learning's check is due. Its handler calls [Library.SetCheck].
const CheckJob = "skills.check"

// Rule is a learning in its skill, with its check and how it has fared.
type Rule struct {
	Learning
	Skill Header
	Check RuleCheck
	Tally Tally
	// Closeness is to the meaning of a request, once [Library.Weigh] has filled it in: about 0 for an unrelated rule, and at most 1.
	Closeness float64
}

// RuleCheck says how a rule is checked. It is made from the rule's words alone, so it has the rule's scope.
type RuleCheck struct {
	// Clauses are tests for code. A good reply passes all.
	Clauses []Clause `json:"clauses,omitempty"`
	// Complete says that the clauses cover the whole rule. Otherwise the model judges it.
	Complete bool `json:"complete,omitempty"`
	// When is the rule's condition, if it has one.
	When string `json:"when,omitempty"`
	// OnCalls says that the rule is about tool calls alone, and Argument about which of their arguments, if one.
	OnCalls  bool   `json:"on_calls,omitempty"`
	Argument string `json:"argument,omitempty"`

	// Made is false while the check waits for its [CheckJob].
	Made bool `json:"made,omitempty"`
	// Passable says that some text has passed the clauses.
	Passable bool `json:"passable,omitempty"`
	// OffBy is who has turned the check off, and OffAt when. Azubi does so itself if nothing passes it.
	OffBy access.UserID `json:"off_by,omitempty"`
	OffAt time.Time     `json:"off_at,omitzero"`
}

// Clause is one test with its value.
type Clause struct {
	Test  Test   `json:"test"`
	Value string `json:"value"`
}

type storedRule struct {
	Check RuleCheck `json:"check,omitzero"`
	Tally Tally     `json:"tally,omitzero"`
}

// rules is keyed by learning, and not by skill, so that a check and its counts follow every merge, move and undo.
const rules storage.Table[storedRule] = "documents.rules"

// key holds the scope and the words too, since a copy of a skill can claim any id.
func (r Rule) key() string {
	return storage.Key(r.ID, hash([]byte(storage.Key(string(r.Skill.Scope), r.Rule)))[:16])
}

func (r Rule) update(tx *storage.Tx, change func(*storedRule)) {
	// It may have been erased during a model call.
	if holders.Has(tx, storage.Key(r.ID, r.Skill.ID.key())) {
		stored := r.load(tx)
		change(&stored)
		rules.Put(tx, r.key(), stored)
	}
}

// load falls back on the test that came with the learning, unless that was made in a narrower scope.
func (r Rule) load(tx *storage.Tx) storedRule {
	stored, ok := rules.Get(tx, r.key())
	if ok {
		return stored
	}
	if given, _ := checks.Get(tx, r.caseKey()); given.Value != "" && given.Test != Judged && given.Scope.FlowsTo(r.Skill.Scope) {
		stored.Check = RuleCheck{Clauses: []Clause{{given.Test, given.Value}}, Complete: true}
	}
	return stored
}

func (r Rule) caseKey() string { return storage.Key(r.Skill.ID.key(), r.ID) }

// Rules returns a skill's learnings as rules, oldest first.
func (*Library) Rules(tx *storage.Tx, doc Document) []Rule {
	all := make([]Rule, len(doc.Learnings))
	for i, learning := range doc.Learnings {
		all[i] = ruleOf(tx, doc.Header, learning)
	}
	return all
}

func ruleOf(tx *storage.Tx, skill Header, learning Learning) Rule {
	rule := Rule{Learning: learning, Skill: skill}
	stored := rule.load(tx)
	rule.Check, rule.Tally = stored.Check, stored.Tally
	return rule
}

// AllRules returns the rules of every skill in use that the audience may see, by skill.
func (l *Library) AllRules(tx *storage.Tx, audience access.Audience) (all []Rule) {
	var ids []ID
	for _, id := range holders.Scan(tx, "") {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if doc, ok := l.Get(tx, audience, id); ok && doc.State != Archived {
			all = append(all, l.Rules(tx, doc)...)
		}
	}
	return all
}

// RulesWithID returns a learning from each skill that has it and that the audience may see, the archived ones last.
func (l *Library) RulesWithID(tx *storage.Tx, audience access.Audience, learning string) []Rule {
	var inUse, archived []Rule
	for _, id := range holders.Scan(tx, storage.Key(learning)) {
		doc, ok := l.Get(tx, audience, id)
		switch {
		case !ok:
		case doc.State == Archived:
			archived = append(archived, ruleOf(tx, doc.Header, *doc.learning(learning)))
		default:
			inUse = append(inUse, ruleOf(tx, doc.Header, *doc.learning(learning)))
		}
	}
	return append(inUse, archived...)
}

// Unchecked returns the ids of the learnings that have no check and no job for one, as those from an older database.
func (*Library) Unchecked(tx *storage.Tx) (ids []string) {
	known := map[string]bool{}
	for key := range rules.Keys(tx, "") {
		known[storage.Parts(key)[0]] = true
	}
	for key := range holders.Keys(tx, "") {
		if id := storage.Parts(key)[0]; !known[id] {
			ids = append(ids, id)
		}
	}
	return slices.Compact(ids)
}

// Case returns the request whose reply a rule was last said about. It can be private, and is zero if there is none.
func (*Library) Case(tx *storage.Tx, rule Rule) Check {
	check, _ := checks.Get(tx, rule.caseKey())
	return check
}

// SetCheck stores the check that was made for a rule. One that is turned off stays off.
func (*Library) SetCheck(tx *storage.Tx, rule Rule, check RuleCheck) {
	rule.update(tx, func(stored *storedRule) {
		check.Made, check.OffBy, check.OffAt = true, stored.Check.OffBy, stored.Check.OffAt
		stored.Check, stored.Tally.Unpassed = check, 0
	})
}

// SwitchCheck turns a rule's check off, or has a new one made. The rule stays in the prompt either way.
func (l *Library) SwitchCheck(tx *storage.Tx, actor access.Actor, learning string, on bool) (Rule, error) {
	found := l.RulesWithID(tx, actor.Audience, learning)
	if len(found) == 0 {
		return Rule{}, refusal.Of(ErrNotFound, "there is no learning %q", learning)
	}
	rule, action := found[0], access.Tend
	if rule.Skill.Guarded() {
		action = access.Govern
	}
	if err := access.Permit(actor, action, access.Target{Scope: rule.Skill.Scope, Owner: rule.Author}); err != nil {
		return Rule{}, err
	}
	access.Meet(tx, actor.ID, "")
	rule.update(tx, func(stored *storedRule) {
		if on {
			stored.Check = RuleCheck{}
			jobs.Enqueue(tx, CheckJob, rule.ID)
		} else {
			stored.Check.OffBy, stored.Check.OffAt = actor.ID, tx.Now()
		}
	})
	return rule, nil
}

// trackRules queues the check of each new learning, and gives a reworded one a fresh start.
func trackRules(tx *storage.Tx, before, after Document) {
	wordings := map[string]string{}
	for _, learning := range before.Learnings {
		wordings[learning.ID] = learning.Text()
	}
	for _, learning := range after.Learnings {
		rule := Rule{Learning: learning, Skill: after.Header}
		switch earlier, known := wordings[learning.ID]; {
		case !known && !rule.load(tx).Check.Made:
			jobs.Enqueue(tx, CheckJob, learning.ID)
		case known && earlier != learning.Text() && rules.Has(tx, rule.key()):
			rule.update(tx, func(stored *storedRule) { stored.Tally.Trouble = 0 })
		}
	}
}

// destroyRules removes the checks and counts of all that a skill has ever learned, unless another skill of its scope has that too.
func destroyRules(tx *storage.Tx, skill Header) {
	seen := map[string]bool{}
	for _, revision := range revisions.Scan(tx, storage.Key(skill.ID.key())) {
		for _, learning := range revision.Document.Learnings {
			rule := Rule{Learning: learning, Skill: skill}
			if !seen[rule.key()] && !rule.heldElsewhere(tx) {
				rules.Delete(tx, rule.key())
			}
			seen[rule.key()] = true
		}
	}
}

func (r Rule) heldElsewhere(tx *storage.Tx) bool {
	for _, id := range holders.Scan(tx, storage.Key(r.ID)) {
		if other, _ := headers.Get(tx, id.key()); id != r.Skill.ID && other.Scope == r.Skill.Scope {
			return true
		}
	}
	return false
}
