// Package codecheck applies a rule's clauses to a reply or a tool call. It goes by layout, and calls no model.
package codecheck

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"
)

// A text is Markdown, with the views of it that the tests need. Each is worked out once, and only on demand.
type text struct {
	source string
	// plain is in lower case and on one line, without the marks for emphasis.
	plain func() string
	// prose lacks all in which a sign isn't punctuation: code, addresses and the marks of headings.
	prose     func() string
	sentences func() []string
	blocks    func() []block
}

var (
	emphasis = regexp.MustCompile("[*`\\\\]|\\b_+|_+\\b")
	notProse = regexp.MustCompile("(?s:```.*?```)|`[^`\n]+`|(?m:^[ \t>]*#{1,6}[ \t])|\\]\\([^)\\s]*\\)|!\\[|<[#!][^>\n]*>|&#?\\w+;|" + webAddress + `|#[\w.=-]+:[\w.-]+\.\w+`)
	// lookalikes are what people type for the same sign.
	lookalikes = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "„", `"`, "\uFE0F", "", "‑", "-", "！", "!", "？", "?", "＃", "#")
)

const webAddress = `(?:https?://|www\.|\b[\w-]+\.[a-z]{2,}/)[^\s<>)]*[\w/#=]`

func newText(source string) *text {
	t := &text{source: strings.TrimSpace(norm.NFC.String(strings.ReplaceAll(source, "\r\n", "\n")))}
	t.plain = sync.OnceValue(func() string { return plain(t.source) })
	t.prose = sync.OnceValue(func() string { return notProse.ReplaceAllString(lookalikes.Replace(t.source), " ") })
	t.sentences = sync.OnceValue(func() []string { return sentences(t.source) })
	t.blocks = sync.OnceValue(func() []block { return blocksOf(t.source) })
	return t
}

func plain(source string) string {
	return strings.Join(strings.Fields(strings.ToLower(emphasis.ReplaceAllString(lookalikes.Replace(norm.NFC.String(source)), ""))), " ")
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func hasWords(s string) bool { return strings.ContainsFunc(s, isWordy) }

func countWords(s string) int {
	return len(slices.DeleteFunc(strings.Fields(listMark.ReplaceAllString(s, "")), func(field string) bool { return !hasWords(field) }))
}

var (
	listMark = regexp.MustCompile(`(?m)^ ?(?:[-*+•–]|\d+[.)])[ \t]+`)
	// abbreviated matches the end of "Dr.", "z. B." and "am 3.", after which a sentence goes on.
	abbreviated = regexp.MustCompile(`(?:^|[\s(])(?:\pL|\p{Lu}\p{Ll}|Mrs|Prof|ca|\d\d?|(?:\pL\.)+\pL)\.\s*$`)
	sentenceEnd = regexp.MustCompile(`[.!?…。！？][^\pL\pN]*$`)
)

// sentences leaves out a line that is none, such as a title, a salutation or a signature.
func sentences(source string) (all []string) {
	for line := range strings.Lines(source) {
		var sentence string
		for rest := listMark.ReplaceAllString(line, ""); rest != ""; {
			var part string
			part, rest, _ = uniseg.FirstSentenceInString(rest, -1)
			if sentence += part; rest != "" && abbreviated.MatchString(part) {
				continue
			}
			if hasWords(sentence) && (sentenceEnd.MatchString(sentence) || listMark.MatchString(line)) {
				all = append(all, strings.TrimSpace(sentence))
			}
			sentence = ""
		}
	}
	if len(all) == 0 && hasWords(source) {
		return []string{source}
	}
	return all
}

// units are what a clause can count.
var units = map[string]func(*text) int{
	"words":      func(t *text) int { return countWords(t.source) },
	"characters": func(t *text) int { return uniseg.GraphemeClusterCount(t.source) },
	"sentences":  func(t *text) int { return len(t.sentences()) },
	"items":      func(t *text) int { return len(listMark.FindAllStringIndex(t.source, -1)) },
	"paragraphs": func(t *text) int { return len(t.blocks()) },
	"lines": func(t *text) int {
		return len(slices.DeleteFunc(strings.Split(t.source, "\n"), func(line string) bool { return !hasWords(line) }))
	},
}

// A feature is a kind of thing that a text can have, with the view in which to look for it.
type feature struct {
	pattern *regexp.Regexp
	inProse bool
}

// Hashtag is the feature that the value "#" stands for.
const Hashtag = "<hashtag>"

var features = map[string]feature{
	Hashtag:      {regexp.MustCompile(`(?:^|[^\pL\pN#/])(#[\pN_.]*\pL[\pL\pN_]*)`), true},
	"<emoji>":    {regexp.MustCompile(`([\x{1F000}-\x{1FAFF}\x{2600}-\x{27BF}\x{231A}\x{231B}\x{23E9}-\x{23FA}\x{2B50}\x{2B55}]|\B:[a-z][a-z_]+:\B)`), true},
	"<digit>":    {regexp.MustCompile(`(\d+)`), true},
	"<capitals>": {regexp.MustCompile(`(\p{Lu}{5,})`), true},
	"<link>":     {regexp.MustCompile(`(` + webAddress + `)`), false},
	"<list>":     {regexp.MustCompile(`(` + listMark.String() + `\S+)`), false},
	"<bold>":     {regexp.MustCompile(`(\*\*[^*\n]+\*\*|__[^_\n]+__)`), false},
	"<heading>":  {regexp.MustCompile(`(?m)^(#{1,6} .+)`), false},
	"<table>":    {regexp.MustCompile(`(?m)^(\|? ?:?-{3,}:? ?\|.*)`), false},
	"<code>":     {regexp.MustCompile("(```|`[^`\n]+`)"), false},
}

func (f feature) find(t *text) string {
	view := t.source
	if f.inProse {
		view = t.prose()
	}
	if m := f.pattern.FindStringSubmatch(view); m != nil {
		return m[1]
	}
	return ""
}
