package slack

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/slack-go/slack"
	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"

	"azubi/adapters/internal/markdown"
)

// Slack's limits.
const (
	deepestList           = 8
	mostRows, mostColumns = 100, 20
)

type (
	style = slack.RichTextSectionTextStyle
	span  = slack.RichTextSectionElement
)

// richBlocks renders Markdown as rich text. In that, a mention is an element of
// its own kind, which this never makes. Slack's Markdown block would find
// mentions in the text.
func richBlocks(source string) []slack.Block {
	return (&page{source: []byte(source)}).render()
}

// richBlock is richBlocks for a view, in which a table is lined up as text. It returns one block.
func richBlock(source string) slack.Block {
	return (&page{source: []byte(source), hasTable: true}).render()[0]
}

// plainBlocks shows Markdown as it was written. That is rich text too, since Slack lets nothing else replace rich text.
func plainBlocks(source string) []slack.Block {
	return []slack.Block{slack.NewRichTextBlock("", section([]span{text(cmp.Or(strings.TrimSpace(source), "…"), style{})}))}
}

func (p *page) render() []slack.Block {
	p.children(markdown.Parse(p.source), place{})
	if onlyTable := len(p.blocks) == 1 && p.blocks[0].BlockType() == slack.MBTTable; onlyTable && len(p.elements) == 0 {
		p.elements = append(p.elements, section(nil)) // or it couldn't replace the message that it has grown in
	}
	if p.endBlock(); len(p.blocks) == 0 {
		return plainBlocks(string(p.source))
	}
	return p.blocks
}

// A page is a message in the making.
type page struct {
	source   []byte
	blocks   []slack.Block
	elements []slack.RichTextElement // of the block that is still open
	hasTable bool
}

// A place says what a node is nested in. Rich text is flat, and marks that on each element.
type place struct{ quoted, indent int }

func (p *page) endBlock() {
	if len(p.elements) > 0 {
		p.blocks, p.elements = append(p.blocks, slack.NewRichTextBlock("", p.elements...)), nil
	}
}

func (p *page) children(parent ast.Node, at place) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		p.block(node, at)
	}
}

func (p *page) block(node ast.Node, at place) {
	switch node := node.(type) {
	case *ast.Heading:
		p.paragraph(p.inline(node, style{Bold: true}), at)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		p.preformatted(string(node.Lines().Value(p.source)), at)
	case *ast.Blockquote:
		p.children(node, place{quoted: 1, indent: at.indent})
	case *ast.List:
		p.list(node, at)
	case *ast.ThematicBreak:
		p.paragraph([]span{text("———", style{})}, at)
	case *extast.Table:
		p.table(node, at)
	default:
		p.paragraph(p.inline(node, style{}), at)
	}
}

func text(words string, s style) span {
	if s == (style{}) {
		return slack.NewRichTextSectionTextElement(words, nil)
	}
	return slack.NewRichTextSectionTextElement(words, &s)
}

// paragraph continues the element before it if that is of its kind, since Slack puts no gap between elements.
func (p *page) paragraph(spans []span, at place) {
	if len(spans) == 0 {
		return
	}
	var last slack.RichTextElement
	if len(p.elements) > 0 {
		last = p.elements[len(p.elements)-1]
	}
	after := func(gap string) []span { return append([]span{text(gap, style{})}, spans...) }
	prose, _ := last.(*slack.RichTextSection)
	quote, _ := last.(*slack.RichTextQuote)
	switch {
	case at.quoted > 0 && quote != nil:
		quote.Elements = append(quote.Elements, after("\n\n")...)
	case at.quoted > 0:
		p.elements = append(p.elements, &slack.RichTextQuote{Type: slack.RTEQuote, Elements: spans})
	case prose != nil:
		prose.Elements = append(prose.Elements, after("\n\n")...)
	case last != nil:
		p.elements = append(p.elements, slack.NewRichTextSection(after("\n")...))
	default:
		p.elements = append(p.elements, slack.NewRichTextSection(spans...))
	}
}

func (p *page) preformatted(code string, at place) {
	spans := []span{text(cmp.Or(strings.TrimRight(code, "\n"), " "), style{})}
	p.elements = append(p.elements, &slack.RichTextPreformatted{Type: slack.RTEPreformatted, Elements: spans, Border: at.quoted})
}

// list starts a new element, with the numbers going on, after an item that holds more than a line.
func (p *page) list(list *ast.List, at place) {
	var open *slack.RichTextList
	offset := max(list.Start-1, 0)
	for item := list.FirstChild(); item != nil; item, offset = item.NextSibling(), offset+1 {
		if open == nil {
			open = slack.NewRichTextList(slack.RTEListBullet, min(at.indent, deepestList))
			if open.Border = at.quoted; list.IsOrdered() {
				open.Style, open.Offset = slack.RTEListOrdered, offset
			}
			p.elements = append(p.elements, open)
		}
		var spans []span
		rest := item.FirstChild()
		if rest != nil && (rest.Kind() == ast.KindParagraph || rest.Kind() == ast.KindTextBlock) {
			spans, rest = p.inline(rest, style{}), rest.NextSibling()
		}
		open.Elements = append(open.Elements, section(spans))
		for ; rest != nil; rest, open = rest.NextSibling(), nil {
			p.block(rest, place{quoted: at.quoted, indent: at.indent + 1})
		}
	}
}

// section stands in for an empty item or cell with a space, since Slack refuses those.
func section(spans []span) *slack.RichTextSection {
	if len(spans) == 0 {
		spans = []span{text(" ", style{})}
	}
	return slack.NewRichTextSection(spans...)
}

// table lines up in a code block what Slack doesn't take as a table: a large one, or a message's second.
func (p *page) table(table *extast.Table, at place) {
	if p.hasTable || at != (place{}) || table.ChildCount() > mostRows || len(table.Alignments) > mostColumns {
		var lines strings.Builder
		columns := tabwriter.NewWriter(&lines, 0, 0, 2, ' ', 0)
		for row := table.FirstChild(); row != nil; row = row.NextSibling() {
			var cells []string
			for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
				cells = append(cells, words(p.inline(cell, style{}), true))
			}
			_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
		}
		_ = columns.Flush()
		p.preformatted(lines.String(), at)
		return
	}
	block := slack.NewTableBlock("")
	for _, alignment := range table.Alignments {
		if alignment == extast.AlignNone {
			alignment = extast.AlignLeft
		}
		block.ColumnSettings = append(block.ColumnSettings, slack.ColumnSetting{Align: slack.ColumnAlignment(alignment.String()), IsWrapped: true})
	}
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []slack.TableCell
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, slack.NewTableRichTextCell(section(p.inline(cell, style{Bold: row.Kind() == extast.KindTableHeader}))))
		}
		block.AddRow(cells...)
	}
	p.endBlock()
	p.blocks, p.hasTable = append(p.blocks, block), true
}

func (p *page) inline(parent ast.Node, s style) (spans []span) {
	var run strings.Builder // the parser cuts plain text into many nodes
	add := func(more ...span) {
		if run.Len() > 0 {
			spans = append(spans, text(run.String(), s))
		}
		run.Reset()
		spans = append(spans, more...)
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		inner := s
		switch node := node.(type) {
		case *ast.Text:
			if node.IsRaw() {
				run.Write(node.Value(p.source))
			} else {
				run.WriteString(markdown.Literal(node.Value(p.source)))
			}
			if node.SoftLineBreak() || node.HardLineBreak() {
				run.WriteByte('\n')
			}
			continue
		case *ast.String:
			run.Write(node.Value)
			continue
		case *ast.Link:
			add(slack.NewRichTextSectionLinkElement(string(node.Destination), words(p.inline(node, s), false), nil))
			continue
		case *ast.CodeSpan:
			inner.Code = true
		case *ast.Emphasis:
			inner.Italic, inner.Bold = s.Italic || node.Level == 1, s.Bold || node.Level == 2
		case *extast.Strikethrough:
			inner.Strike = true
		}
		add(p.inline(node, inner)...)
	}
	add()
	return spans
}

// words drops the styles and, unless they are wanted, the links' addresses.
func words(spans []span, addresses bool) string {
	var out strings.Builder
	for _, s := range spans {
		switch s := s.(type) {
		case *slack.RichTextSectionTextElement:
			out.WriteString(s.Text)
		case *slack.RichTextSectionLinkElement:
			if out.WriteString(s.Text); addresses && s.Text != s.URL {
				out.WriteString(" (" + s.URL + ")")
			}
		}
	}
	return out.String()
}
