package app

import (
	"context"
	"strings"
	"time"

	"azubi/skills"
	"azubi/storage"
)

// RuleRow is one learning, with its check in plain words and its counts.
type RuleRow struct {
	ID       string    `json:"id"`
	Skill    string    `json:"skill"`
	Text     string    `json:"text"`
	When     string    `json:"when"`
	Author   string    `json:"author"`
	Platform string    `json:"platform"`
	Taught   time.Time `json:"taught"`
	Check    string    `json:"check"`
	Applied  int       `json:"applied"`
	Repaired int       `json:"repaired"`
	Broken   int       `json:"broken"`
	Missed   int       `json:"missed"`
	// Wording is set if the skill has other words for the rule than its author's.
	Wording string `json:"wording,omitempty"`
}

// ListRules lists the rules of the named skill, or of all that are in use.
var ListRules = Operation[string, []RuleRow]{"rules.list", func(a *app, _ context.Context, name string) ([]RuleRow, error) {
	bot := a.offline()
	return view(a, func(tx *storage.Tx) (rows []RuleRow, _ error) {
		var rules []skills.Rule
		if name == "" {
			rules = a.library.AllRules(tx, operator.Audience)
		} else if doc, err := a.library.Find(tx, operator.Audience, name); err == nil {
			rules = a.library.Rules(tx, doc)
		} else {
			return nil, err
		}
		for _, rule := range rules {
			platform, author := rule.Author.Split()
			rows = append(rows, RuleRow{
				ID: rule.ID, Skill: rule.Skill.Name, Text: rule.Rule, When: rule.Check.When, Author: author, Platform: platform,
				Taught: a.library.Local(rule.At), Check: bot.DescribeCheck(tx, rule.Check), Wording: rule.Condensed,
				Applied: rule.Tally.Applied, Repaired: rule.Tally.Repaired, Broken: rule.Tally.Broken, Missed: rule.Tally.Missed,
			})
		}
		return rows, nil
	})
}}

// CheckSwitch says what is to become of a rule's check.
type CheckSwitch struct {
	Learning string `json:"learning"`
	On       bool   `json:"on"`
}

// SwitchCheck turns a rule's check off, or has a new one made. It returns the rule.
var SwitchCheck = Operation[CheckSwitch, string]{"rules.check", func(a *app, _ context.Context, wanted CheckSwitch) (string, error) {
	return update(a, func(tx *storage.Tx) (string, error) {
		rule, err := a.library.SwitchCheck(tx, operator, strings.ToLower(wanted.Learning), wanted.On)
		return rule.Rule, err
	})
}}
