package codecheck

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"azubi/skills"
)

// Sample is a reply or a tool call, ready to be tested.
type Sample struct {
	// whole is the reply, or all values of the call, one to a line.
	whole *text
	// readings begin with all that may be the piece. For a call that is its longest text.
	readings []*text
	// arguments is nil for a reply. It is keyed by [keyOf].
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

// Call reads a tool call's arguments, which are JSON. Those that its tool declares and it leaves out are empty.
func Call(arguments string, declared ...string) Sample {
	var decoded any
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded) // the call is refused for that anyway
	var all, prose []string
	byName := map[string][]string{}
	for _, name := range declared {
		byName[keyOf(name)] = nil
	}
	walk(decoded, "", false, func(name, value string, listed bool) {
		all, byName[keyOf(name)] = append(all, value), append(byName[keyOf(name)], value)
		if len(strings.Fields(value)) > 1 || listed || strings.ContainsFunc(value, isUnspaced) {
			prose = append(prose, value)
		}
	})
	s := Sample{whole: newText(strings.Join(all, "\n")), arguments: map[string]*text{}, prose: newText(strings.Join(prose, "\n"))}
	for name, values := range byName {
		s.arguments[name] = newText(strings.Join(values, "\n"))
	}
	slices.SortStableFunc(prose, func(a, b string) int { return len(b) - len(a) })
	for _, value := range append(prose, "") {
		s.readings = append(s.readings, newText(value))
	}
	return s
}

// keyOf lets "Labels" stand for "label".
func keyOf(argument string) string { return strings.TrimSuffix(strings.ToLower(argument), "s") }

func walk(value any, name string, listed bool, visit func(name, value string, listed bool)) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			walk(value[key], key, false, visit)
		}
	case []any:
		for _, item := range value {
			walk(item, name, true, visit)
		}
	case nil:
	default:
		visit(name, fmt.Sprint(value), listed)
	}
}

// IsCall reports whether the sample is a tool call.
func (s Sample) IsCall() bool { return s.arguments != nil }

// HasProse reports whether a call sends any text, and not just names and numbers.
func (s Sample) HasProse() bool { return s.prose != nil && s.prose.source != "" }

// CanTest reports whether the sample has what a check is about: any reply does, and a call whose tool has the argument.
func (s Sample) CanTest(check skills.RuleCheck) bool {
	return check.Argument == "" || s.arguments[keyOf(check.Argument)] != nil
}

// LeadIn returns a reply's first line, if the piece may begin only after it.
func (s Sample) LeadIn() string {
	if s.IsCall() || len(s.readings) < 2 {
		return ""
	}
	line, _, _ := strings.Cut(s.whole.source, "\n")
	return line
}

// AsksBack reports whether a reply looks like a question back: it is short or a list of questions, and ends in one.
func (s Sample) AsksBack() bool {
	const mostStatements = 2
	if s.IsCall() || !isQuestion(s.whole.source) {
		return false
	}
	statements := slices.DeleteFunc(slices.Clone(s.whole.sentences()), isQuestion)
	blocks := s.whole.blocks()
	inOneBreath := len(blocks) == 1 || blocks[len(blocks)-1].kind == ast.KindList
	return len(statements) == 0 || len(statements) <= mostStatements && inOneBreath
}

func isQuestion(sentence string) bool {
	return strings.ContainsAny(sentenceEnd.FindString(sentence), "?？")
}

// A Finding is a clause that a sample has failed, with the words or the count that were found instead.
type Finding struct {
	skills.Clause
	Found string
}

// Test returns the clauses of a check that the sample fails. With everywhere, a ban or a limit holds around the piece too.
func (s Sample) Test(check skills.RuleCheck, everywhere bool) (findings []Finding) {
	for _, clause := range check.Clauses {
		passes := compile(clause)
		texts := s.textsFor(check, clause, everywhere)
		passed, found := passes(texts[0])
		if !passed && !slices.ContainsFunc(texts[1:], func(t *text) bool { ok, _ := passes(t); return ok }) {
			findings = append(findings, Finding{clause, found})
		}
	}
	return findings
}

// textsFor returns the texts of which one has to pass a clause.
func (s Sample) textsFor(check skills.RuleCheck, clause skills.Clause, everywhere bool) []*text {
	bans, limits := clause.Test == skills.Lacks || clause.Test == NoPattern, Forbids(clause)
	if argument, ok := s.arguments[keyOf(check.Argument)]; ok && check.Argument != "" {
		return []*text{argument}
	}
	switch {
	case s.IsCall() && bans && check.OnCalls:
		return []*text{s.whole}
	case s.IsCall() && bans:
		return []*text{s.prose} // since "#general" names a channel
	case limits && everywhere && !s.IsCall():
		return []*text{s.whole}
	case bans, s.IsCall() && limits:
		return s.readings[:1]
	case s.IsCall():
		return append(slices.Clip(s.readings), s.whole)
	}
	return s.readings
}
