package outline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"azubi/skills/internal/refusal"
	"azubi/skills/internal/skillmd"
)

var (
	link           = regexp.MustCompile(`(!?)\[([^\[\]]*)\]\(((?:[^()]|\([^()]*\))*)\)`)
	codeOrLink     = regexp.MustCompile("`[^`\n]+`|" + link.String())
	autolink       = regexp.MustCompile(`<([^\s<>"=]+(@|://)[^\s<>"]+)>`)
	tableRule      = regexp.MustCompile(`^\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?\s*$`)
	headingAnchor  = regexp.MustCompile(`\{[#:][^{}]*\}|</?\w[^<>]*>|\*\*`)
	embeddedImages = regexp.MustCompile(`data:image/[\w+.-]+;base64,[\w+/=]+`)
)

// mostLines bounds the parser's memory, which is up to a kilobyte for each.
const mostLines = 150_000

func (r *reader) markdown(text string) error {
	if strings.Count(text, "\n") > mostLines {
		return refusal.New("the text can have at most %d lines", mostLines)
	}
	text = embeddedImages.ReplaceAllString(r.unwrap(text), "")
	blocks, err := skillmd.Blocks(text)
	if err != nil {
		return err
	}
	// Markdown ends a block of HTML at a blank line, which may be in the middle of a table.
	var html strings.Builder
	for node, written := range blocks {
		if node.Kind() == ast.KindHTMLBlock || node.Kind() == ast.KindCodeBlock && html.Len() > 0 {
			html.WriteString(autolink.ReplaceAllString(written, "$1"))
			continue
		}
		if err := r.html(html.String()); err != nil {
			return err
		}
		html.Reset()
		r.markdownBlock(node, written, text)
	}
	return r.html(html.String())
}

func (r *reader) markdownBlock(node ast.Node, written, document string) {
	switch node := node.(type) {
	case *ast.Heading:
		var words strings.Builder
		for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
			words.WriteString(document[line.Start:line.Stop] + " ")
		}
		r.heading(node.Level, headingAnchor.ReplaceAllString(Words(words.String()), ""))
	case *ast.ThematicBreak:
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		r.paragraph(written)
	case *ast.ListItem:
		r.item(withoutLocalLinks(written))
	default:
		r.paragraphOrTable(withoutLocalLinks(written))
	}
}

func (r *reader) paragraphOrTable(text string) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	rule := slices.IndexFunc(lines, tableRule.MatchString)
	if rule < 1 {
		r.paragraph(text)
		return
	}
	r.paragraph(strings.Join(lines[:rule-1], "\n"))
	var rows []string
	for _, line := range slices.Delete(lines, rule, rule+1)[rule-1:] {
		rows = append(rows, "| "+oneLine(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), "|"), "|"))+" |")
	}
	r.rows(rows)
}

// withoutLocalLinks leaves only the words of images, and of links that would lead nowhere from a chat.
func withoutLocalLinks(text string) string {
	if !strings.Contains(text, "](") {
		return text
	}
	return codeOrLink.ReplaceAllStringFunc(text, func(written string) string {
		parts := codeOrLink.FindStringSubmatch(written)
		if isCode, isImage := written[0] == '`', parts[1] != ""; isCode || !isImage && leadsOut(parts[3]) {
			return written
		}
		return parts[2]
	})
}

func leadsOut(address string) bool {
	return strings.HasPrefix(address, "http") || strings.HasPrefix(address, "mailto:")
}

// Words is a passage's text without the addresses of its links, which say little of what it is about.
func Words(text string) string {
	if !strings.Contains(text, "](") {
		return text
	}
	return link.ReplaceAllString(text, "$2")
}
