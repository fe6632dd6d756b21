package codecheck

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"azubi/skills"
)

// Sample is a reply or a tool call, ready to be tested.
type Sample struct {
	// whole is the reply, or all values of the call, one to a line.
	whole *text
	// readings begin with the piece. A call's piece is its longest text.
	readings []*text
	// arguments is nil for a reply. Its names are in lower case.
	arguments map[string]*text
	// prose has those of a call's values that are more than a name or a number.
	prose *text
}

// Reply reads an answer.
func Reply(markdown string) Sample {
	s := Sample{whole: newText(markdown)}
	for _, reading := range readings(s.whole.source) {
		if reading == s.whole.source {
			s.readings = append(s.readings, s.whole)
		} else {
			s.readings = append(s.readings, newText(reading))
		}
	}
	return s
}

// Call reads a tool call's arguments, which are JSON.
func Call(arguments string) Sample {
	var decoded any
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded) // the call is refused for that anyway
	var all, prose []string
	byName, longest := map[string][]string{}, ""
	walk(decoded, "", func(name, value string) {
		all, byName[name] = append(all, value), append(byName[name], value)
		if len(strings.Fields(value)) > 1 {
			prose = append(prose, value)
			longest = slices.MaxFunc([]string{longest, value}, func(a, b string) int { return len(a) - len(b) })
		}
	})
	s := Sample{whole: newText(strings.Join(all, "\n")), readings: []*text{newText(longest)}, arguments: map[string]*text{}, prose: newText(strings.Join(prose, "\n"))}
	for name, values := range byName {
		s.arguments[name] = newText(strings.Join(values, "\n"))
	}
	for _, value := range prose {
		s.readings = append(s.readings, newText(value))
	}
	return s
}

func walk(value any, name string, visit func(name, value string)) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			walk(value[key], strings.ToLower(key), visit)
		}
	case []any:
		for _, item := range value {
			walk(item, name, visit)
		}
	case nil:
	default:
		visit(name, fmt.Sprint(value))
	}
}

// IsCall reports whether the sample is a tool call.
func (s Sample) IsCall() bool { return s.arguments != nil }

// HasProse reports whether a call sends any text, and not just names and numbers.
func (s Sample) HasProse() bool { return s.prose != nil && s.prose.source != "" }

// AsksBack reports whether a reply looks like a question back: it is short or a list of questions, and ends in one.
func (s Sample) AsksBack() bool {
	const mostStatements = 2
	if s.IsCall() || !isQuestion(s.whole.source) {
		return false
	}
	statements := slices.DeleteFunc(slices.Clone(s.whole.sentences()), isQuestion)
	return len(statements) <= mostStatements && (s.readings[0] == s.whole || len(statements) == 0)
}

func isQuestion(sentence string) bool {
	return strings.ContainsAny(sentenceEnd.FindString(sentence), "?？")
}

// A Finding is a clause that a sample has failed, with the words or the count that were found instead.
type Finding struct {
	skills.Clause
	Found string
}

// Test returns the clauses of a check that the sample fails. With everywhere, a ban holds around the piece too.
func (s Sample) Test(check skills.RuleCheck, everywhere bool) (findings []Finding) {
	for _, clause := range check.Clauses {
		passes := compile(clause)
		texts := s.textsFor(check, clause, everywhere)
		if !slices.ContainsFunc(texts, func(t *text) bool { ok, _ := passes(t); return ok }) {
			_, found := passes(texts[0])
			findings = append(findings, Finding{clause, found})
		}
	}
	return findings
}

// textsFor returns the texts of which one has to pass a clause.
func (s Sample) textsFor(check skills.RuleCheck, clause skills.Clause, everywhere bool) []*text {
	bans, limits := clause.Test == skills.Lacks || clause.Test == NoPattern, Forbids(clause)
	if argument, ok := s.arguments[strings.ToLower(check.Argument)]; ok && check.OnCalls && check.Argument != "" {
		return []*text{argument}
	}
	switch {
	case s.IsCall() && bans && check.OnCalls:
		return []*text{s.whole}
	case s.IsCall() && bans:
		return []*text{s.prose} // since "#general" names a channel
	case bans && everywhere:
		return []*text{s.whole}
	case bans, s.IsCall() && limits:
		return s.readings[:1]
	case s.IsCall():
		return append(slices.Clip(s.readings), s.whole)
	}
	return s.readings
}
