package reports

import (
	"slices"
	"time"

	"azubi/bot/internal/checking"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Learned is a rule, with its check in plain words.
type Learned struct {
	Skill string `json:"skill"`
	Rule  string `json:"rule"`
	ID    string `json:"id"`
	Check string `json:"check"`
	Counts

	// line is the check and the counts as Markdown.
	line string
}

// Counts say how often rules have applied, were repaired, and stayed broken.
type Counts struct {
	Applied  int `json:"applied"`
	Repaired int `json:"repaired"`
	Broken   int `json:"broken"`
}

func (r *Report) listRules(tx *storage.Tx, checks checking.Describer, audience access.Audience, language wording.Language, since time.Time) {
	entry := func(rule skills.Rule) Learned {
		return Learned{
			Skill: rule.Skill.Name, Rule: rule.Rule, ID: rule.ID, Check: checks.Check(tx, language, rule.Check, checking.InQuotes),
			Counts: Counts{rule.Tally.Applied, rule.Tally.Repaired, rule.Tally.Broken}, line: checks.Line(tx, language, rule),
		}
	}
	all := checks.Library.AllRules(tx, audience)
	for applied := range checks.Library.RecentChanges(tx, audience, since) {
		for _, written := range applied.Written {
			if written.Kind == skills.Note && written.Revision == 1 {
				r.Notes++
			}
		}
		for _, id := range applied.Learned {
			if i := slices.IndexFunc(all, func(rule skills.Rule) bool { return rule.ID == id }); i >= 0 {
				r.Learned = append(r.Learned, entry(all[i]))
			}
		}
	}
	slips := func(rule skills.Rule) int { return rule.Tally.Repaired + rule.Tally.Broken }
	slices.SortStableFunc(all, func(a, b skills.Rule) int { return slips(b) - slips(a) })
	for i, rule := range all {
		r.Rules = Counts{r.Rules.Applied + rule.Tally.Applied, r.Rules.Repaired + rule.Tally.Repaired, r.Rules.Broken + rule.Tally.Broken}
		if i < mostListed && slips(rule) > 0 {
			r.Hardest = append(r.Hardest, entry(rule))
		}
	}
}

func (l Learned) markdown() string {
	return wording.Code(l.Skill) + ": " + wording.Text(l.Rule) + "\n  " + l.line
}
