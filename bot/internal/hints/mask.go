package hints

import (
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// vocabulary has the words that APIs build their syntax from. They are nobody's data, so a hint can have them.
//
//go:embed vocabulary.txt
var vocabulary string

// A masker hides a value's data, and keeps its syntax. It has the words that may stay, in lower case.
type masker map[string]bool

func newMasker(schema []byte) masker {
	m := masker{}
	for _, word := range run.FindAllString(strings.ToLower(vocabulary+" "+string(schema)), -1) {
		m[word] = len(word) <= longestMask && !unicode.IsDigit([]rune(word)[0])
	}
	return m
}

// longestMask is in bytes.
const longestMask = 80

var (
	// run matches digits, or whatever else isn't punctuation or space.
	run = regexp.MustCompile(`\d+|[^\d[:punct:]\s]+`)
	// code matches a short abbreviation, such as P1 or FRA.
	code    = regexp.MustCompile(`^([A-Z]{2,3}|[A-Za-z]{1,2}\d|[a-z]{2})$`)
	standIn = regexp.MustCompile(`(?i)9|word|\ba{1,3}\b`)
	prose   = regexp.MustCompile(`(?i)\bword( word){2,}`)
)

// text keeps punctuation and known words. Each digit becomes a 9, a short code letters like AAA, and any other word a fixed one.
func (m masker) text(text string) string {
	masked := run.ReplaceAllStringFunc(text, func(found string) string {
		kinds := strings.Map(kindOf, found)
		switch {
		case m[strings.ToLower(found)]:
			return found
		case kinds[0] == '9' || code.MatchString(text):
			return kinds
		case !strings.Contains(kinds, "a"):
			return "WORD"
		case kinds[0] == 'A':
			return "Word"
		}
		return "word"
	})
	masked = prose.ReplaceAllString(strings.Join(strings.Fields(masked), " "), "some words")
	return strings.ToValidUTF8(masked[:min(len(masked), longestMask)], "")
}

func kindOf(r rune) rune {
	switch {
	case '0' <= r && r <= '9':
		return '9'
	case unicode.IsUpper(r):
		return 'A'
	}
	return 'a'
}

// outline is a JSON value with its keys masked, one item of each list, and only the types of the rest.
func (m masker) outline(value any) string {
	switch value := value.(type) {
	case []any:
		if len(value) > 0 {
			return "[" + m.outline(value[0]) + "]"
		}
	case object:
		var fields []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields = append(fields, encode(m.text(key))+": "+m.outline(value[key]))
		}
		if outline := "{" + strings.Join(slices.Compact(fields), ", ") + "}"; len(outline) <= 2*longestMask {
			return outline
		}
	}
	return typeOf(value)
}

var (
	digits  = regexp.MustCompile(`\d+`)
	letters = regexp.MustCompile(`[^\d[:punct:]\s]+(\s+[^\d[:punct:]\s]+)*`)
)

// syntax is what a text and its mask have in common, whatever the lengths of their numbers and phrases.
func syntax(text string) string {
	return letters.ReplaceAllString(digits.ReplaceAllString(text, "9"), "a")
}

func isMark(r rune) bool { return r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// marksOnlyIn returns each punctuation mark and space that a text has and another lacks.
func marksOnlyIn(text, other string) (marks string) {
	for _, r := range text {
		if isMark(r) && unicode.IsPrint(r) && !strings.ContainsRune(other+marks, r) {
			marks += string(r)
		}
	}
	return marks
}

// space shows one among punctuation marks.
const space = "␣"
