package codecheck

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"azubi/skills"
)

// This file looks for words and signs in a text.

func (t *text) find(test skills.Test, wanted string) string {
	if f, ok := features[wanted]; ok {
		part := t.edge(test)
		return remembered(part.features, wanted, func() string { return f.find(part) })
	}
	var found bool
	switch sought := plain(wanted); {
	case test == Starts:
		found = beginsWith(t.plain(), sought) || beginsWith(strings.TrimLeftFunc(t.plain(), isDecoration), sought)
	case test == Ends:
		sought = strings.TrimSuffix(sought, ".")
		found = strings.HasSuffix(t.plain(), sought) || strings.HasSuffix(strings.TrimRightFunc(t.plain(), isDecoration), sought) ||
			strings.HasSuffix(strings.TrimRight(t.plain(), `.")>_ `), sought)
	case hasWords(sought) && test == skills.Lacks && !strings.ContainsAny(sought, "./") && !strings.HasPrefix(sought, "http"):
		found = hasPhrase(t.wording(), sought)
	case hasWords(sought):
		found = hasPhrase(t.plain(), sought)
	default:
		found = strings.Contains(t.prose(), lookalikes.Replace(wanted)) || strings.Trim(wanted, "`") == "" && strings.Contains(t.source, wanted)
	}
	if found {
		return wanted
	}
	return ""
}

// edge is the part in which a test looks for a feature: the first or last word, or all.
func (t *text) edge(test skills.Test) *text {
	words := strings.Fields(t.source)
	switch {
	case test == Starts && len(words) > 1:
		return newText(words[0] + " " + words[1]) // so that the mark of a heading or a list has its text
	case test == Ends && len(words) > 1:
		return newText(words[len(words)-1])
	}
	return t
}

// isDecoration is true for what may stand before a fixed start or after a fixed end.
func isDecoration(r rune) bool { return !isWordy(r) && r != '[' && r != ']' }

// hasPhrase looks for a phrase at the start of a word. A short one has to be the whole word, or its plural.
func hasPhrase(text, phrase string) bool {
	const shortestStem = 5
	first, _ := utf8.DecodeRuneInString(phrase)
	last, _ := utf8.DecodeLastRuneInString(phrase)
	for from := 0; ; {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			return false
		}
		at += from
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text[at+len(phrase):], "s"))
		endsInWord := oneWord(last, after) && utf8.RuneCountInString(phrase) < shortestStem
		if !oneWord(before, first) && !endsInWord {
			return true
		}
		from = at + 1
	}
}

func beginsWith(text, phrase string) bool {
	rest, ok := strings.CutPrefix(text, phrase)
	last, _ := utf8.DecodeLastRuneInString(phrase)
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !oneWord(last, next)
}

// oneWord reports whether two neighbours belong to one word, in a script that puts spaces between words.
func oneWord(a, b rune) bool {
	return unicode.IsLetter(a) && unicode.IsLetter(b) && !isUnspaced(a) && !isUnspaced(b)
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
