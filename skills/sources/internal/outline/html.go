package outline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"azubi/skills/internal/refusal"
)

var (
	// furniture stands around a page's content. The ids are those of Confluence's export.
	furniture    = strings.Fields("head script style noscript template svg iframe nav footer button select")
	furnitureIDs = strings.Fields("breadcrumb-section footer")
	inline       = strings.Fields("a abbr b bdi big cite code del em font i img ins kbd label mark q s samp small span strong sub sup time tt u var wbr")
)

func (r *reader) webPage(text string) error { return r.html(r.unwrap(text)) }

func (r *reader) html(text string) error {
	if text == "" {
		return nil
	}
	page, err := html.Parse(strings.NewReader(text))
	if err != nil { // a string can be read, and any text is HTML, so this is the parser's limit
		return refusal.New("its HTML is nested more than 512 deep")
	}
	for node := range page.Descendants() {
		if node.Type == html.ElementNode && node.Data == "title" && node.Namespace == "" {
			r.title = cmp.Or(r.title, oneLine(textOf(node)))
		}
	}
	r.element(page)
	return nil
}

// element adds a node's children. Text and inline elements in a row make a paragraph.
func (r *reader) element(parent *html.Node) {
	var run strings.Builder
	for node := range parent.ChildNodes() {
		if flows(node) {
			writeText(&run, node)
			continue
		}
		r.paragraph(tidyLines(run.String()))
		run.Reset()
		switch name := node.Data; {
		case isFurniture(node):
		case len(name) == 2 && name[0] == 'h' && '1' <= name[1] && name[1] <= '6':
			r.heading(int(name[1]-'0'), Words(textOf(node)))
		case name == "ul" || name == "ol":
			r.list(node)
		case name == "table" && !isLayout(node):
			r.htmlTable(node)
		case name == "pre":
			r.paragraph(verbatim(node))
		default:
			r.element(node)
		}
	}
	r.paragraph(tidyLines(run.String()))
}

func flows(node *html.Node) bool {
	return node.Type != html.ElementNode || node.Data == "br" || slices.Contains(inline, node.Data)
}

func isFurniture(node *html.Node) bool {
	hidden := slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
	return hidden || slices.Contains(furniture, node.Data) || slices.Contains(furnitureIDs, attribute(node, "id"))
}

// isLayout reports whether a table only arranges the page.
func isLayout(table *html.Node) bool {
	for node := range table.Descendants() {
		if node.Type == html.ElementNode && slices.Contains([]string{"h1", "h2", "table"}, node.Data) {
			return true
		}
	}
	return false
}

func (r *reader) list(list *html.Node) {
	number, _ := strconv.Atoi(cmp.Or(attribute(list, "start"), "1"))
	for item := range list.ChildNodes() {
		text, mark := tidyLines(textOf(item)), "- "
		if text == "" {
			continue
		}
		if list.Data == "ol" {
			mark, number = strconv.Itoa(number)+". ", number+1
		}
		r.item(mark + strings.ReplaceAll(text, "\n", "\n  "))
	}
}

// htmlTable repeats a cell in each row that it spans, and keeps the columns in place.
func (r *reader) htmlTable(table *html.Node) {
	const widestSpan, longestRepeated = 20, 100
	type spanning struct {
		text string
		rows int
	}
	var rows [][]string
	above := map[int]spanning{} // by column
	for node := range table.Descendants() {
		if node.Type == html.ElementNode && node.Data == "caption" {
			r.paragraph(oneLine(textOf(node)))
		}
		if node.Type != html.ElementNode || node.Data != "tr" {
			continue
		}
		var row []string
		for cell := range node.ChildNodes() {
			if cell.Type != html.ElementNode {
				continue
			}
			for span := above[len(row)]; span.rows > 0; span = above[len(row)] {
				above[len(row)] = spanning{span.text, span.rows - 1}
				row = append(row, span.text)
			}
			down, _ := strconv.Atoi(attribute(cell, "rowspan"))
			across, _ := strconv.Atoi(attribute(cell, "colspan"))
			text := textOf(cell)
			above[len(row)] = spanning{clip(oneLine(text), longestRepeated), min(down, widestSpan) - 1}
			row = append(append(row, text), make([]string, max(1, min(across, widestSpan))-1)...)
		}
		rows = append(rows, row)
	}
	r.table(rows)
}

func textOf(node *html.Node) string {
	var text strings.Builder
	writeText(&text, node)
	return text.String()
}

func writeText(text *strings.Builder, node *html.Node) {
	if node.Type == html.TextNode {
		text.WriteString(strings.ReplaceAll(node.Data, "\n", " "))
	}
	if node.Type != html.ElementNode || isFurniture(node) {
		return
	}
	before, after := "", ""
	if address := attribute(node, "href"); node.Data == "a" && leadsOut(address) {
		before, after = "[", "]("+address+")"
	} else if !slices.Contains(inline, node.Data) {
		before, after = "\n", "\n"
	}
	text.WriteString(before)
	for child := range node.ChildNodes() {
		writeText(text, child)
	}
	text.WriteString(after)
}

func verbatim(pre *html.Node) string {
	var text strings.Builder
	for node := range pre.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return text.String()
}

func tidyLines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = oneLine(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func attribute(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
