package learn

import (
	"regexp"
	"slices"
	"strings"

	"azubi/skills"
)

var (
	negation = regexp.MustCompile(`(?i)\b(never|no\s|do not|not|don['’]t|avoid|omit|without|nie|niemals|nicht|kein(e[nmrs]?)?|ohne|vermeide|verzichte)\b`)
	// emphasis is what else differs between a rule and its opposite.
	emphasis = regexp.MustCompile(`(?i)\b(always|immer|stets|please|bitte)\b`)
)

// opposes reports whether two statements are the same sentence, and only one of them denies it.
// It lets !learn find that conflict without a model, and never decides whether something is a lesson.
func opposes(a, b string) bool {
	denies := func(text string) bool { return len(negation.FindAllString(text, -1)) == 1 }
	rest := func(text string) []string {
		return strings.Fields(strings.ToLower(strings.TrimRight(emphasis.ReplaceAllString(negation.ReplaceAllString(text, ""), ""), ".! ")))
	}
	aloneDenies := func(one, other string) bool { return denies(one) && !negation.MatchString(other) }
	opposed := aloneDenies(a, b) || aloneDenies(b, a)
	return opposed && slices.Equal(rest(a), rest(b))
}

// confirmSame checks a model's word that a statement only repeats an earlier one, since a wrong one would lose it.
func confirmSame(text, earlier string) relation {
	const leastAlike = 0.3
	switch {
	case opposes(text, earlier):
		return contradicts
	case skills.GistOf(text).Like(skills.GistOf(earlier)) < leastAlike, skills.Invented(text, earlier) != nil:
		return unrelated
	}
	return same
}
