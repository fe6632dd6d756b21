package e2e

import (
	"fmt"
	"slices"
	"time"
)

// checks has the model turn every rule into this test.
func (m *model) checks(test, value string) {
	m.on("check", saysJSON(fields{"test": test, "value": value}))
}

// drafts has the model write one text first, and another when it is asked to repair that.
func (m *model) drafts(first, second string) {
	m.on(turn, func(r request) reply {
		if r.repairs() {
			return reply{text: second}
		}
		return reply{text: first}
	})
}

// sends has the model send one text, another when that call is sent back, and then answer.
func (m *model) sends(first, second, answer string) {
	m.on(turn, func(r request) reply {
		switch {
		case r.repairs():
			return reply{tool: "tools__send", arguments: fmt.Sprintf(`{"text":%q}`, second)}
		case r.last().Role == "tool":
			return reply{text: answer}
		}
		return reply{tool: "tools__send", arguments: fmt.Sprintf(`{"text":%q}`, first)}
	})
}

func (m *model) repairs() []request {
	return slices.DeleteFunc(m.got(turn), func(r request) bool { return !r.repairs() })
}

// judges finds the first rule broken, or none.
func judges(broken bool) script {
	faults := []fields{}
	if broken {
		faults = append(faults, fields{"number": 1, "fault": "It is stiff."})
	}
	return saysJSON(fields{"reason": "", "broken": faults})
}

// excepts gives its verdict on the first rule that code has failed.
func (m *model) excepts(verdict, quote string) {
	m.on("exception", saysJSON(fields{"rules": []fields{{"number": 1, "verdict": verdict, "quote": quote}}}))
}

type ruleRow struct {
	ID, Skill, Text, When, Author, Check, Wording string
	Taught                                        time.Time
	Applied, Repaired, Broken, Missed             int
}

func (r ruleRow) counts() []int { return []int{r.Applied, r.Repaired, r.Broken} }

func (tm *team) rules() []ruleRow {
	return decodeLines[ruleRow](tm.t, tm.run("rules", "list", "--json"))
}

// teach has u1 add a rule, waits for its check, and returns its id.
func (tm *team) teach(skill, rule string) string {
	tm.after(event{Text: "!learn " + skill + ": " + rule})
	rules := tm.rules()
	return rules[slices.IndexFunc(rules, func(r ruleRow) bool { return r.Text == rule })].ID
}
