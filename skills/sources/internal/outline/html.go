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
	inline = strings.Fields("a abbr b bdi big button cite code del em font i img input ins kbd label mark q s samp small span strike strong sub sup time tt u var wbr")
	// marks stand before and after the elements whose text would mislead without them.
	marks = map[string][2]string{"del": {"~~", "~~"}, "s": {"~~", "~~"}, "strike": {"~~", "~~"}, "sup": {"^", ""}}
	// reopened are the elements that the parser copies into each block, for as long as they aren't closed.
	reopened = strings.Fields("b big code em font i nobr s small strike strong tt u")
)

func (r *reader) webPage(text string) error { return r.html(r.unwrap(text)) }

func (r *reader) html(text string) error {
	if text == "" {
		return nil
	}
	if swells(text) {
		return refusal.New("its HTML has too many elements that are never closed")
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
	prune(page)
	liftBlocks(page)
	r.element(page)
	return nil
}

// swells reports whether the parser would make more than a million copies.
func swells(text string) bool {
	const mostCopies = 1_000_000
	open, copies := 0, 0
	for tokens := html.NewTokenizer(strings.NewReader(text)); copies <= mostCopies; {
		kind := tokens.Next()
		name, _ := tokens.TagName()
		switch isReopened := slices.Contains(reopened, string(name)); {
		case kind == html.ErrorToken:
			return false
		case kind == html.EndTagToken && isReopened:
			open = max(0, open-1)
		case isReopened:
			open++
		case kind == html.StartTagToken:
			copies += max(0, open-3) // a few cost little, and a long page would be refused for them
		}
	}
	return true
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
		case isHeading(name):
			r.heading(int(name[1]-'0'), Words(textOf(node)))
		case name == "ul" || name == "ol":
			r.list(node)
		case name == "table" && !holds(node, "h1", "h2", "table"): // or it only arranges the page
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

func isHeading(name string) bool {
	return len(name) == 2 && name[0] == 'h' && '1' <= name[1] && name[1] <= '6'
}

// liftBlocks makes a div of each inline element around a heading, a list or a table, which would else be read as
// running text. It reports whether the node is or holds one of those.
func liftBlocks(node *html.Node) (found bool) {
	for child := range node.ChildNodes() {
		found = liftBlocks(child) || found
	}
	if node.Type != html.ElementNode {
		return found
	}
	if _, needsMark := marks[node.Data]; found && flows(node) && !needsMark {
		if address := attribute(node, "href"); leadsOut(address) {
			node.AppendChild(&html.Node{Type: html.TextNode, Data: " " + address})
		}
		node.Data = "div"
	}
	return found || isHeading(node.Data) || slices.Contains([]string{"ul", "ol", "table"}, node.Data)
}

// holds reports whether a node has one of these elements inside.
func holds(outer *html.Node, names ...string) bool {
	for node := range outer.Descendants() {
		if node.Type == html.ElementNode && slices.Contains(names, node.Data) {
			return true
		}
	}
	return false
}

func (r *reader) list(list *html.Node) {
	number, _ := strconv.Atoi(cmp.Or(attribute(list, "start"), "1"))
	for item := range list.ChildNodes() {
		if holds(item, "table") {
			r.element(item)
			continue
		}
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
		fromAbove := func() {
			for span := above[len(row)]; span.rows > 0; span = above[len(row)] {
				above[len(row)] = spanning{span.text, span.rows - 1}
				row = append(row, span.text)
			}
		}
		for cell := range node.ChildNodes() {
			if cell.Type != html.ElementNode {
				continue
			}
			fromAbove()
			down, _ := strconv.Atoi(attribute(cell, "rowspan"))
			across, _ := strconv.Atoi(attribute(cell, "colspan"))
			text := textOf(cell)
			above[len(row)] = spanning{clip(oneLine(text), longestRepeated), min(down, widestSpan) - 1}
			row = append(append(row, text), make([]string, max(1, min(across, widestSpan))-1)...)
		}
		fromAbove()
		rows = append(rows, row)
	}
	r.table(rows)
}
