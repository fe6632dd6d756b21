package skillmd

import (
	"cmp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"go.yaml.in/yaml/v3"

	"azubi/skills/internal/refusal"
)

// The parsers' time and memory grow faster than their input. These limits keep both small.
const (
	// mostDepth is how deep lists and quotes may nest, and the front matter's lists and maps.
	mostDepth = 20
	// mostNested is how many lists and quotes may stand inside others.
	mostNested = 10_000
	mostLines  = 30_000
	// The front matter is measured as written, and again with its aliases written out.
	largestFrontMatter = 64 << 10
	mostValues         = 2000
	// A paragraph of more lines than this isn't searched for link definitions.
	mostLinkLines = 200
)

// CheckBody refuses Markdown that is too long or too deeply nested. Its error is a [Fault].
func CheckBody(body string) error {
	if strings.Count(body, "\n") > mostLines {
		return Fault{mostLines + 1, refusal.New("the text can have at most %d lines", mostLines)}
	}
	if !mayNestTooMuch(body) {
		return nil
	}
	_, err := parseShallow(body)
	return err
}

// parseShallow returns a document even with its error.
func parseShallow(body string) (ast.Node, error) {
	context := parser.NewContext()
	document := blockParser().Parse(text.NewReader([]byte(body)), parser.WithContext(context))
	if line := nestingOf(context).firstExcess; line > 0 {
		return document, Fault{line, refusal.New("lists and quotes can be nested at most %d deep, and %d times in all", mostDepth, mostNested)}
	}
	return document, nil
}

// mayNestTooMuch spares most bodies the parser. Each level takes at least one column at the start of a line.
func mayNestTooMuch(body string) bool {
	all := 0
	for line := range strings.Lines(body) {
		markers := line[:len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789"))]
		columns := len(markers) + 3*strings.Count(markers, "\t")
		if all += columns; columns > mostDepth || all > mostNested {
			return true
		}
	}
	return false
}

// nesting is what one parse has seen of lists and quotes inside others.
type nesting struct {
	count int
	// firstExcess is the number of the first line that is past a limit, or 0.
	firstExcess int
}

var nestingKey = parser.NewContextKey()

func nestingOf(context parser.Context) *nesting {
	return context.ComputeIfAbsent(nestingKey, func() any { return &nesting{} }).(*nesting)
}

// shallow is a parser of lists or quotes that takes markers past the limits
// for text. So a stored body parses quickly too, however deep it is.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	line, position := reader.Position()
	opened, state := s.BlockParser.Open(parent, reader, context)
	if opened == nil || parent.Kind() == ast.KindDocument {
		return opened, state
	}
	seen := nestingOf(context)
	if seen.count++; seen.count <= mostNested && depthOf(parent) < mostDepth {
		return opened, state
	}
	seen.firstExcess = cmp.Or(seen.firstExcess, line+1)
	reader.SetPosition(line, position)
	return nil, parser.NoChildren
}

func depthOf(node ast.Node) (depth int) {
	for ; node != nil; node = node.Parent() {
		if node.Kind() == ast.KindListItem || node.Kind() == ast.KindBlockquote {
			depth++
		}
	}
	return depth
}

// shortParagraphs keeps a transformer away from long paragraphs. That of link
// definitions copies the paragraph's lines once for each definition.
type shortParagraphs struct{ parser.ParagraphTransformer }

func (s shortParagraphs) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	if paragraph.Lines().Len() <= mostLinkLines {
		s.ParagraphTransformer.Transform(paragraph, reader, context)
	}
}

func frontMatterTooLarge(line int) Fault {
	return Fault{line, refusal.New("the front matter can have at most %d KiB and %d keys and values, with its aliases written out", largestFrontMatter>>10, mostValues)}
}

// An expansion counts what front matter comes to once its aliases are written out.
type expansion struct{ values, bytes int }

// add stops at the first limit that is passed, which also ends an alias that refers to itself.
func (e *expansion) add(node *yaml.Node, depth int) error {
	if node.Kind == yaml.AliasNode {
		return e.add(node.Alias, depth)
	}
	if depth > mostDepth {
		return Fault{node.Line, refusal.New("the front matter can be nested at most %d deep", mostDepth)}
	}
	const punctuation = 4
	e.values++
	e.bytes += 2*depth + len(node.Value) + punctuation
	if node.Style&yaml.TaggedStyle != 0 {
		e.bytes += len(node.Tag)
	}
	if e.values > mostValues || e.bytes > largestFrontMatter {
		return frontMatterTooLarge(node.Line)
	}
	for _, child := range node.Content {
		if err := e.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys refuses a key that a map has twice. The YAML library would word an error for each pair of them.
func checkKeys(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		seen := map[string]bool{}
		for i := 0; i < len(node.Content); i += 2 {
			key := node.Content[i]
			if seen[key.Value] {
				return Fault{key.Line, refusal.New("the front matter has the key %q twice", key.Value)}
			}
			seen[key.Value] = true
		}
	}
	for _, child := range node.Content {
		if err := checkKeys(child); err != nil {
			return err
		}
	}
	return nil
}
