// Package codecheck applies a rule's clauses to a reply or a tool call. It goes by layout, and calls no model.
package codecheck

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"github.com/yuin/goldmark/ast"
	"golang.org/x/text/unicode/norm"
)

// A text is Markdown, with the views of it that the tests need. Each is worked out once, and only on demand.
type text struct {
	// source is without the white space around it, and indented has that still.
	source, indented string
	// plain is in lower case and on one line, without the marks for emphasis.
	plain func() string
	// wording is plain without the web addresses.
	wording func() string
	// prose lacks all in which a sign isn't punctuation: code, addresses and the marks of headings.
	prose     func() string
	sentences func() []string
	blocks    func() []block
	// counts are by unit, and features by name.
	counts   map[string]int
	features map[string]string
}

var (
	emphasis = regexp.MustCompile("[*`\\\\]|\\b_+|_+\\b")
	notProse = regexp.MustCompile("(?s:```.*?```)|`[^`\n]+`|(?m:^[ \t>]*#{1,6}[ \t])|\\]\\([^)\\s]*\\)|!\\[|<[#!][^>\n]*>|&#?\\w+;|" + webAddress + `|#[\w.=-]+:[\w.-]+\.\w+`)
	// lookalikes are what people type for the same sign.
	lookalikes = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "„", `"`, "\uFE0F", "", "‑", "-", "！", "!", "？", "?", "＃", "#")
)

const webAddress = `(?:https?://|www\.|\b[\w-]+\.[a-z]{2,}/)[^\s<>)]*[\w/#=]`

func newText(source string) *text {
	t := &text{indented: source, source: strings.TrimSpace(norm.NFC.String(strings.ReplaceAll(source, "\r\n", "\n")))}
	t.counts, t.features = map[string]int{}, map[string]string{}
	t.plain = sync.OnceValue(func() string { return plain(t.source) })
	t.wording = sync.OnceValue(func() string { return features["<link>"].pattern.ReplaceAllString(t.plain(), " ") })
	t.prose = sync.OnceValue(func() string { return notProse.ReplaceAllString(lookalikes.Replace(t.source), " ") })
	t.sentences = sync.OnceValue(func() []string { return sentences(t.source) })
	t.blocks = sync.OnceValue(func() []block { return blocksOf(t.source) })
	return t
}

func remembered[T any](known map[string]T, key string, workOut func() T) T {
	if _, ok := known[key]; !ok {
		known[key] = workOut()
	}
	return known[key]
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
	listMark = regexp.MustCompile(`(?m)^[ \t]*(?:[-*+•–]|\**\d+[.)]\**)[ \t]+`)
	// abbreviated matches the end of "Dr.", "z. B." and "am 3.", after which a sentence goes on.
	abbreviated = regexp.MustCompile(`(?:^|[\s(])(?:\p{Ll}|(?:\pL\. ?)+\pL|Dr|Mrs?|Ms|Prof|St|Nr|Inc|Ltd|Co|vs|ca|bzw|ggf|inkl|zzgl|evtl|(?i:am|im|vom|zum|de[mnr]|bis|ab) \d\d?)\.\s*$`)
	sentenceEnd = regexp.MustCompile(`[.!?…。！？][^\pL\pN]*$`)
)

// sentences leaves out a line that is none, such as a title, a salutation or a signature.
func sentences(source string) (all []string) {
	for line := range strings.Lines(source) {
		var sentence string
		for rest := listMark.ReplaceAllString(line, ""); rest != ""; {
			var part string
			part, rest, _ = uniseg.FirstSentenceInString(rest, -1)
			if sentence += part; rest != "" && abbreviated.MatchString(sentence) {
				continue
			}
			if hasWords(sentence) && (listMark.MatchString(line) || isSentence(sentence)) {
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

// isSentence takes words without a full stop for one if they end in an emoji, or are too many for a title.
func isSentence(words string) bool {
	const longestTitle = 7
	words = strings.TrimRight(words, "*_ \n\uFE0F")
	last, _ := utf8.DecodeLastRuneInString(words)
	return sentenceEnd.MatchString(words) || unicode.Is(unicode.So, last) || isWordy(last) && countWords(words) > longestTitle
}

// countItems counts those of the outermost list.
func countItems(t *text) (count int) {
	outermost := len(t.source)
	for _, mark := range listMark.FindAllString(t.indented, -1) {
		indent := len(mark) - len(strings.TrimLeft(mark, " \t"))
		if indent < outermost {
			outermost, count = indent, 0
		}
		if indent == outermost {
			count++
		}
	}
	return count
}

// units are what a clause can count.
var units = map[string]func(*text) int{
	"words":      func(t *text) int { return countWords(t.source) },
	"characters": func(t *text) int { return uniseg.GraphemeClusterCount(t.source) },
	"sentences":  func(t *text) int { return len(t.sentences()) },
	"items":      countItems,
	"paragraphs": func(t *text) int {
		return len(slices.DeleteFunc(slices.Clone(t.blocks()), func(b block) bool { return b.kind == ast.KindHeading || !hasWords(b.source) }))
	},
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
	"<emoji>":    {regexp.MustCompile(`([\x{1F000}-\x{1FAFF}\x{2600}-\x{2712}\x{2714}\x{2716}\x{2728}\x{2733}-\x{2767}\x{2795}-\x{2797}\x{27A1}\x{203C}\x{2049}\x{25B6}\x{25C0}\x{231A}\x{231B}\x{23E9}-\x{23FA}\x{2B50}\x{2B55}]|\B:[a-z][a-z_]+:\B)`), true},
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
