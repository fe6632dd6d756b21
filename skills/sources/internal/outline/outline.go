// Package outline cuts a document's text into passages that follow its headings, lists, tables and pages.
package outline

import (
	"cmp"
	"path"
	"regexp"
	"strings"
)

// Document is a file's passages.
type Document struct {
	// Title is the document's own, or else made of the file's name.
	Title    string
	Passages []Passage
}

// Passage is a piece of a document that can be read by itself.
type Passage struct {
	// Headings are those above it, the outermost first.
	Headings []string
	Page     int
	Text     string
}

// A block is a heading, a paragraph, an item of a list, or a row of a table.
type block struct {
	text string
	// level is above zero for a heading.
	level int
	page  int
	// lead is what a passage that starts here has to repeat: a table's header, or the line that introduces a list.
	lead string
	// tight blocks follow their own kind without a blank line.
	tight bool
}

// A reader collects a document's blocks.
type reader struct {
	title  string
	blocks []block
	page   int
}

// readers has the kinds of file that can be a source, by their endings.
var readers = map[string]func(*reader, string) error{
	".md": (*reader).markdown, ".markdown": (*reader).markdown, ".mdx": (*reader).markdown, ".html": (*reader).webPage, ".htm": (*reader).webPage,
	".txt": (*reader).plain, ".text": (*reader).plain, ".vtt": (*reader).plain, ".pdf": (*reader).pages, ".docx": (*reader).word,
	".csv": (*reader).sheet, ".tsv": (*reader).sheet, ".xlsx": (*reader).workbook, ".xlsm": (*reader).workbook,
	".rst": (*reader).plain, ".adoc": (*reader).plain,
}

// Knows reports whether a file's name is that of a document.
func Knows(name string) bool { return readers[strings.ToLower(path.Ext(name))] != nil }

// Of takes a file's name, and its text as the package formats gives it. A kind that it doesn't know counts as plain text.
func Of(name, text string) (Document, error) {
	read := (*reader).plain
	if Knows(name) {
		read = readers[strings.ToLower(path.Ext(name))]
	}
	var r reader
	if err := read(&r, text); err != nil {
		return Document{}, err
	}
	if len(r.blocks) > 0 && r.blocks[0].level == 1 {
		r.title = cmp.Or(r.title, r.blocks[0].text)
	}
	return Document{Title: clip(cmp.Or(r.title, titleOf(name)), longestHeading), Passages: cut(r.blocks)}, nil
}

// exportID matches what Notion and Confluence add to a page's name.
var exportID = regexp.MustCompile(`( [0-9a-f]{32}(_all)?|_\d{5,})$`)

func titleOf(name string) string {
	stem := exportID.ReplaceAllString(strings.TrimSuffix(path.Base(name), path.Ext(name)), "")
	return oneLine(strings.NewReplacer("-", " ", "_", " ").Replace(stem))
}

func (r *reader) add(b block) {
	if b.text, b.page = strings.TrimSpace(b.text), r.page; b.text != "" {
		r.blocks = append(r.blocks, b)
	}
}

func (r *reader) heading(level int, text string) {
	if text = oneLine(text); len(text) > longestHeading { // it only looks like one
		level = 0
	}
	r.add(block{text: text, level: level})
}

func (r *reader) paragraph(text string) { r.add(block{text: text}) }

func (r *reader) item(text string) {
	item := block{text: text, tight: true}
	if len(r.blocks) > 0 {
		switch last := r.blocks[len(r.blocks)-1]; {
		case last.tight && !strings.HasPrefix(last.text, "|"):
			item.lead = last.lead
		case last.level == 0 && strings.HasSuffix(strings.TrimRight(last.text, "*_"), ":") && len(last.text) <= longestHeading:
			item.lead = last.text
		}
	}
	r.add(item)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}
