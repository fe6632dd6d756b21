package skillmd

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// A block is a top-level element of a body, with the blank lines after it.
type block struct {
	node       ast.Node
	start, end int
}

// blockParser leaves inline markup alone, which takes most of the time and makes no block.
var blockParser = sync.OnceValue(func() parser.Parser {
	parsers := parser.DefaultBlockParsers()
	for i, p := range parsers {
		if p.Value == parser.NewListParser() || p.Value == parser.NewBlockquoteParser() {
			parsers[i].Value = shallow{p.Value.(parser.BlockParser)}
		}
	}
	links := util.Prioritized(shortParagraphs{parser.LinkReferenceParagraphTransformer}, 100)
	return parser.NewParser(parser.WithBlockParsers(parsers...), parser.WithParagraphTransformers(links))
})

// Blocks yields the top-level elements of any Markdown, each with its text. A list comes
// item by item. Markdown that is nested too deeply is a [Fault].
func Blocks(body string) (iter.Seq2[ast.Node, string], error) {
	document, err := parseShallow(body)
	var nodes []ast.Node
	for node := range children(document) {
		if node.Kind() == ast.KindList {
			nodes = slices.AppendSeq(nodes, children(node))
		} else {
			nodes = append(nodes, node)
		}
	}
	return func(yield func(ast.Node, string) bool) {
		for _, b := range locate(body, slices.Values(nodes)) {
			if !yield(b.node, body[b.start:b.end]) {
				return
			}
		}
	}, err
}

func blocks(body string) []block {
	document, _ := parseShallow(body)
	return locate(body, children(document))
}

func locate(body string, nodes iter.Seq[ast.Node]) []block {
	var all []block
	for node := range nodes {
		start := lineStart(body, node.Pos())
		if last := len(all) - 1; last >= 0 {
			if start <= all[last].start {
				continue
			}
			all[last].end = start
		}
		all = append(all, block{node: node, start: start, end: len(body)})
	}
	return all
}

func children(parent ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
			if !yield(node) {
				return
			}
		}
	}
}

func lineStart(body string, offset int) int {
	return strings.LastIndexByte(body[:min(max(offset, 0), len(body))], '\n') + 1
}

// title is empty for a block that is no heading.
func (b block) title(body string) string {
	if b.node.Kind() != ast.KindHeading {
		return ""
	}
	var heading strings.Builder
	for _, line := range b.node.Lines().Sliced(0, b.node.Lines().Len()) {
		heading.WriteString(body[line.Start:line.Stop])
	}
	return Title(heading.String())
}

// Title is a heading's words in lower case, without emoji, numbers and punctuation.
func Title(heading string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) }), " ")
}

// Under returns the text below the first heading with one of these titles.
func Under(titles []string, body string) string {
	all := blocks(body)
	i := List{titles: titles}.find(body, all)
	if i < 0 {
		return ""
	}
	end := len(body)
	if n := slices.IndexFunc(all[i+1:], func(b block) bool { return b.node.Kind() == ast.KindHeading }); n >= 0 {
		end = all[i+1+n].start
	}
	return strings.TrimSpace(body[all[i].end:end])
}

// Lead is the start of a body's first paragraph, or else of its first line.
func Lead(body string) string {
	const mostWords = 50
	lead, _, _ := strings.Cut(strings.TrimLeft(body, "# \t\n"), "\n")
	for _, b := range blocks(body) {
		if b.node.Kind() == ast.KindParagraph {
			lead = body[b.start:b.end]
			break
		}
	}
	words := strings.Fields(lead)
	return strings.Join(words[:min(len(words), mostWords)], " ")
}
