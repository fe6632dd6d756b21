package codecheck

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"azubi/skills"
)

// The tests beside [skills.Lacks], [skills.Pattern] and the counts, which are named like "max-words".
const (
	Has       skills.Test = "has"
	Starts    skills.Test = "starts"
	Ends      skills.Test = "ends"
	NoPattern skills.Test = "no-pattern"
)

// A Bound says how a count has to compare with a clause's number.
type Bound string

// The bounds.
const (
	AtMost  Bound = "max"
	AtLeast Bound = "min"
	Exactly Bound = "exactly"
)

// These keep a check quick, whoever has worded its rule.
const (
	longestValue = 300 // characters
	// largestProgram is in instructions of a compiled pattern.
	largestProgram = 500
	largestCount   = 10_000
)

// Tests lists the names of all tests.
var Tests = sync.OnceValue(func() []string {
	all := []string{string(skills.Lacks), string(Has), string(Starts), string(Ends), string(skills.Pattern), string(NoPattern)}
	for _, unit := range slices.Sorted(maps.Keys(units)) {
		for _, bound := range []Bound{AtMost, AtLeast, Exactly} {
			all = append(all, string(bound)+"-"+unit)
		}
	}
	return slices.Clip(all)
})

// Current gives a clause's test the name that [Tests] has for it.
func Current(clause skills.Clause) skills.Clause {
	switch clause.Test {
	case skills.Contains:
		clause.Test = Has
	case skills.Length:
		clause.Test = "max-words"
	default:
	}
	return clause
}

// Count returns what a clause counts, if it does.
func Count(clause skills.Clause) (_ Bound, unit string, counts bool) {
	bound, unit, _ := strings.Cut(string(Current(clause).Test), "-")
	return Bound(bound), unit, units[unit] != nil
}

// Forbids reports whether a clause only forbids something, so that saying nothing would pass it.
func Forbids(clause skills.Clause) bool {
	bound, _, _ := Count(clause)
	return clause.Test == skills.Lacks || clause.Test == NoPattern || bound == AtMost
}

// Alternatives splits a value such as "sorry|apologise", and names its features.
func Alternatives(value string) (all []string) {
	for part := range strings.SplitSeq(value, "|") {
		if part = strings.TrimSpace(part); part == "#" {
			all = append(all, Hashtag)
		} else if part != "" {
			all = append(all, part)
		}
	}
	if len(all) == 0 {
		return []string{strings.TrimSpace(value)}
	}
	return all
}

// IsFeature reports whether an alternative names a kind of thing, like "<emoji>".
func IsFeature(alternative string) bool { return features[alternative].pattern != nil }

// Validate returns why a clause can't be used: it is too large, or every text would pass it, or none.
func Validate(clause skills.Clause) error {
	clause = Current(clause)
	value := strings.TrimSpace(clause.Value)
	_, _, counts := Count(clause)
	switch {
	case !slices.Contains(Tests(), string(clause.Test)):
		return fmt.Errorf("there is no test %q", clause.Test)
	case value == "" || utf8.RuneCountInString(value) > longestValue:
		return fmt.Errorf("a value has 1 to %d characters", longestValue)
	case counts:
		if n, err := strconv.Atoi(value); err != nil || n < 1 || n > largestCount {
			return fmt.Errorf("the value of %s is a number from 1 to %d", clause.Test, largestCount)
		}
	case clause.Test == skills.Pattern || clause.Test == NoPattern:
		return validatePattern(clause)
	}
	return nil
}

func validatePattern(clause skills.Clause) error {
	parsed, err := syntax.Parse(clause.Value, syntax.Perl)
	if err != nil {
		return err
	}
	if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > largestProgram {
		return errors.New("the pattern is too large")
	}
	pattern := regexp.MustCompile(clause.Value)
	if !slices.ContainsFunc([]string{"Ab.", "7", "ж\n-"}, func(s string) bool { return !pattern.MatchString(s) }) {
		return errors.New("the pattern matches every text")
	}
	return nil
}

// Passes applies one clause to the whole of a text.
func Passes(clause skills.Clause, markdown string) bool {
	passed, _ := compile(clause)(newText(markdown))
	return passed
}

// A tester reports whether a text passes, and what it has found in one that doesn't.
type tester func(*text) (passed bool, found string)

// compile lets all texts pass a clause that isn't valid, so that no stored one can silence the bot.
func compile(clause skills.Clause) tester {
	if clause = Current(clause); Validate(clause) != nil {
		return func(*text) (bool, string) { return true, "" }
	}
	if bound, unit, counts := Count(clause); counts {
		wanted, _ := strconv.Atoi(strings.TrimSpace(clause.Value))
		return func(t *text) (bool, string) {
			n := remembered(t.counts, unit, func() int { return units[unit](t) })
			return map[Bound]bool{AtMost: n <= wanted, AtLeast: n >= wanted, Exactly: n == wanted}[bound], strconv.Itoa(n)
		}
	}
	find := finderOf(clause)
	return func(t *text) (bool, string) {
		found := find(t)
		return (found == "") == Forbids(clause), found
	}
}

// finderOf returns the function that gives what a clause looks for, or nothing.
func finderOf(clause skills.Clause) func(*text) string {
	if clause.Test == skills.Pattern || clause.Test == NoPattern {
		pattern := regexp.MustCompile(clause.Value)
		return func(t *text) string {
			if m := pattern.FindStringSubmatch(t.source); m != nil {
				return cmp.Or(m[0], clause.Value)
			}
			return ""
		}
	}
	alternatives := Alternatives(clause.Value)
	return func(t *text) string {
		for _, wanted := range alternatives {
			if found := t.find(clause.Test, wanted); found != "" {
				return found
			}
		}
		return ""
	}
}
