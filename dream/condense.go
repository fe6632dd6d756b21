package dream

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

//go:embed condense.md
var condensePrompt string

const (
	reasonCondense = "Its list of learned rules has grown long. Each of them is kept, in fewer words and where it belongs."
	// longList is how many learned rules are worth condensing.
	longList = 8
	// longestBatch is how many bytes of rules one proposal takes on. Later dreams take the rest.
	longestBatch = 8000
)

type condensed struct {
	Groups []struct {
		Numbers []int         `json:"numbers"`
		Rule    string        `json:"rule"`
		Aspect  skills.Aspect `json:"aspect,omitempty"`
	} `json:"groups"`
}

// Condense is the handler of [skills.CondenseJob]. It doesn't wait for the night, since the skill's rules may soon not fit into a prompt.
func (d *Dream) Condense(ctx context.Context, key string) error {
	n := &night{Config: d.config}
	s := &survey{night: n, kind: review.Condense}
	found, err := storage.Read(n.DB, func(tx *storage.Tx) []candidate {
		doc, _ := n.Library.Get(tx, access.Audience{Operator: true}, skills.ParseID(key))
		s.scope, s.audience = doc.Scope, access.Within(doc.Scope)
		return s.condensing(tx, doc, 1)
	})
	if err != nil || len(found) == 0 {
		return err
	}
	return n.consider(ctx, s, &queue{pass: pass{kind: review.Condense}}, found[0])
}

// condensings finds skills with a long list of learned rules.
func condensings(tx *storage.Tx, s *survey) (found []candidate) {
	for _, skill := range append(slices.Clip(s.skills), skills.Entry{Header: skills.Shipped(tx, skills.HouseRules)}) {
		if skill.Revision == 1 { // it has learned nothing here
			continue
		}
		if doc := s.get(tx, skill.ID); len(doc.Rules()) >= longList {
			found = append(found, s.condensing(tx, doc, longList/2)...)
		}
	}
	return found
}

// condensing returns the skill's candidate, if enough of its learnings are new to this pass.
func (s *survey) condensing(tx *storage.Tx, doc skills.Document, enoughNew int) []candidate {
	fresh := slices.DeleteFunc(slices.Clone(doc.Learnings), func(l skills.Learning) bool { return !s.fresh(tx, l.ID) })
	if len(fresh) < enoughNew || doc.State != skills.Live {
		return nil
	}
	rules := batchAround(fresh[0].Text(), doc.Rules(), min(longestBatch, s.ContextTokens/2))
	c := candidate{about: doc.Name, touches: []string{doc.Name}, benefit: float64(len(rules)) / 2}
	for _, learning := range fresh {
		if slices.Contains(rules, learning.Text()) {
			c.marks = append(c.marks, learning.ID)
		}
	}
	if doc.Scope != access.Team {
		c.source = doc.Learnings[len(doc.Learnings)-1].Source
	}
	c.draft = func(ctx context.Context) (_ string, edits []skills.Edit, err error) {
		var list strings.Builder
		for i, rule := range rules {
			fmt.Fprintf(&list, "%d. %s\n", i+1, rule)
		}
		_, err = ask(ctx, s, "condense", condensePrompt, list.String(), map[string][]string{"aspect": skills.Aspects()}, func(answer condensed) (err error) {
			edits, err = answer.edits(doc, rules)
			return err
		})
		// A group of none but old learnings has been offered before.
		return reasonCondense, slices.DeleteFunc(edits, func(edit skills.Edit) bool {
			return !slices.ContainsFunc(edit.Learnings, func(id string) bool { return slices.Contains(c.marks, id) })
		}), err
	}
	return []candidate{c}
}

func (c condensed) edits(doc skills.Document, rules []string) (edits []skills.Edit, err error) {
	used := map[int]bool{}
	for _, group := range c.Groups {
		edit, size := doc.Edit(skills.Condense), 0
		edit.Rule, edit.Aspect = group.Rule, group.Aspect
		for _, number := range group.Numbers {
			if number < 1 || number > len(rules) || used[number] {
				return nil, fmt.Errorf("there is no rule %d, or it is in two groups", number)
			}
			old := rules[number-1]
			if !saysAllOf(group.Rule, old) {
				return nil, fmt.Errorf("the new rule for %v leaves out what rule %d says", group.Numbers, number)
			}
			used[number], size = true, size+len(old)
			edit.Learnings = append(edit.Learnings, learningsWorded(doc, old)...)
		}
		if len(edit.Rule) > size {
			return nil, fmt.Errorf("the rule for %v is longer than those that it replaces", group.Numbers)
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

// batchAround returns the rules that are most like one of them and fit into size bytes, in their order.
func batchAround(first string, rules []string, size int) []string {
	ranked := slices.Concat([]string{first}, slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return rule == first }))
	skills.SortByLikeness(ranked[1:], skills.GistOf(first), func(rule string) string { return rule })
	taken := map[string]bool{}
	for _, rule := range ranked {
		size -= len(rule)
		taken[rule] = size >= 0 || rule == first
	}
	return slices.DeleteFunc(rules, func(rule string) bool { return !taken[rule] })
}

// saysAllOf reports whether a new wording has some of the old one's words, and all of its figures and addresses.
func saysAllOf(wording, old string) bool {
	return skills.GistOf(old).Within(skills.GistOf(wording)) > 0 && skills.Invented(old, wording) == nil
}

func learningsWorded(doc skills.Document, text string) (ids []string) {
	for _, learning := range doc.Learnings {
		if learning.Text() == text {
			ids = append(ids, learning.ID)
		}
	}
	return ids
}
