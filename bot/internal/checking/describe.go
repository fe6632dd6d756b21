package checking

import (
	"cmp"
	"strings"
	"time"

	"azubi/bot/internal/checking/codecheck"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Describer puts checks into plain words.
type Describer struct {
	Library *skills.Library
	// Judging says that judged checks are turned on.
	Judging bool
}

// Line is a rule's check and its counts, as Markdown.
func (d Describer) Line(tx *storage.Tx, l wording.Language, rule skills.Rule) string {
	line := l.Say(wording.CheckLine, d.Check(tx, l, rule.Check, wording.Code), rule.Tally.Applied, rule.Tally.Repaired, rule.Tally.Broken)
	if rule.Tally.Missed > 0 {
		line += " " + l.Say(wording.CheckMissed, rule.Tally.Missed)
	}
	return line
}

// InQuotes marks words in plain text.
func InQuotes(words string) string { return `"` + strings.Join(strings.Fields(words), " ") + `"` }

// Check words a check. Quote marks people's and models' words in it.
func (d Describer) Check(tx *storage.Tx, l wording.Language, check skills.RuleCheck, quote func(string) string) string {
	var parts []string
	switch day := d.Library.Local(check.OffAt).Format(time.DateOnly); check.OffBy {
	case "":
		for _, clause := range check.Clauses {
			parts = append(parts, demand(l, clause, quote))
		}
	case access.Upkeep:
		parts = append(parts, l.Say(wording.CheckRetired, day))
	default:
		return l.Say(wording.CheckOff, quote(access.Name(tx, check.OffBy)), day)
	}
	switch {
	case !check.Made && len(parts) == 0:
		parts = append(parts, l.Say(wording.CheckPending))
	case isJudged(check) && d.Judging:
		parts = append(parts, l.Say(wording.CheckJudged))
	case len(parts) == 0:
		parts = append(parts, l.Say(wording.CheckUnjudged))
	}
	text := strings.Join(parts, "; ")
	switch {
	case check.Argument != "":
		text = l.Say(wording.CheckOnArgument, quote(check.Argument), text)
	case check.OnCalls:
		text = l.Say(wording.CheckOnCalls, text)
	}
	if check.When != "" {
		text = l.Say(wording.CheckWhen, text, quote(check.When))
	}
	return text
}

var (
	demands = map[skills.Test]string{
		skills.Lacks: wording.MustLack, codecheck.Has: wording.MustHave, codecheck.Starts: wording.MustStart, codecheck.Ends: wording.MustEnd,
		skills.Pattern: wording.MustMatch, codecheck.NoPattern: wording.MustNotMatch,
	}
	bounds = map[codecheck.Bound]string{codecheck.AtMost: wording.MustAtMost, codecheck.AtLeast: wording.MustAtLeast, codecheck.Exactly: wording.MustExactly}
	// nouns has the units and the features.
	nouns = map[string]string{
		"words": wording.Words, "characters": wording.Characters, "sentences": wording.Sentences, "items": wording.Items,
		"paragraphs": wording.ParagraphCount, "lines": wording.Lines,
		"<hashtag>": wording.AHashtag, "<emoji>": wording.AnEmoji, "<digit>": wording.ADigit, "<capitals>": wording.InCapitals, "<link>": wording.ALink,
		"<list>": wording.AList, "<bold>": wording.BoldText, "<heading>": wording.AHeading, "<table>": wording.ATable, "<code>": wording.SomeCode,
	}
)

func demand(l wording.Language, clause skills.Clause, quote func(string) string) string {
	clause = codecheck.Current(clause)
	if bound, unit, counts := codecheck.Count(clause); counts && codecheck.Validate(clause) == nil {
		return l.Say(bounds[bound], strings.TrimSpace(clause.Value), l.Word(nouns[unit]))
	}
	format, known := demands[clause.Test]
	if !known || clause.Test == skills.Pattern || clause.Test == codecheck.NoPattern {
		return l.Say(cmp.Or(format, wording.MustMatch), quote(clause.Value))
	}
	var things []string
	for _, thing := range codecheck.Alternatives(clause.Value) {
		if codecheck.IsFeature(thing) {
			things = append(things, l.Word(nouns[thing]))
		} else {
			things = append(things, quote(thing))
		}
	}
	return l.Say(format, strings.Join(things, l.Word(wording.Or)))
}

// Named words the faults for the model that is to mend them.
func (v Verdict) Named() (lines []string) {
	for _, fault := range v.Faults {
		lines = append(lines, strings.TrimSpace(fault.Rule.Rule+" "+fault.Why()))
	}
	return lines
}

// Why says in English what is wrong.
func (f Fault) Why() string {
	sentences := []string{f.Reason}
	for _, finding := range f.Findings {
		sentence := "It " + demand(wording.English, finding.Clause, InQuotes)
		if _, _, counts := codecheck.Count(finding.Clause); counts {
			sentence += ", but has " + finding.Found
		} else if found := InQuotes(wording.Clip(finding.Found, 60)); finding.Found != "" && !strings.Contains(sentence, found) {
			sentence += ", but has " + found
		}
		sentences = append(sentences, sentence+".")
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}
