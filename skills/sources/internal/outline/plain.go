package outline

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

var (
	blankLine   = regexp.MustCompile(`\n\s*\n`)
	pageMark    = regexp.MustCompile(`(?m)^\[page (\d+)\]$`)
	sheetMark   = regexp.MustCompile(`(?m)^\[((?:hidden )?sheet .+)\]$`)
	headingMark = regexp.MustCompile(`^(#{1,9}) (.*)`)
)

func (r *reader) plain(text string) error {
	for _, paragraph := range blankLine.Split(text, -1) {
		r.paragraph(paragraph)
	}
	return nil
}

// eachPart calls read with the text after each mark, and with what the mark says.
func eachPart(text string, mark *regexp.Regexp, read func(label, text string)) {
	label, start := "", 0
	for _, found := range mark.FindAllStringSubmatchIndex(text, -1) {
		read(label, text[start:found[0]])
		label, start = text[found[2]:found[3]], found[1]
	}
	read(label, text[start:])
}

func (r *reader) pages(text string) error {
	eachPart(text, pageMark, func(number, page string) {
		r.page, _ = strconv.Atoi(number)
		r.paragraph(page)
	})
	return nil
}

func (r *reader) word(text string) error {
	var rows []string
	titleLevels := 0 // how far a title has pushed the headings down
	for line := range strings.Lines(text) {
		if line == "# [comments]\n" { // the rest is what reviewers said about the document
			break
		}
		if strings.HasPrefix(line, "| ") {
			rows = append(rows, oneLine(line)+" |")
			continue
		}
		r.rows(rows)
		rows = nil
		if title, ok := strings.CutPrefix(line, "[title] "); ok {
			r.wordTitle(title)
			titleLevels = 1
		} else if heading := headingMark.FindStringSubmatch(line); heading != nil {
			r.heading(titleLevels+len(heading[1]), heading[2])
		} else if strings.HasPrefix(line, "- ") {
			r.item(line)
		} else {
			r.paragraph(line)
		}
	}
	r.rows(rows)
	return nil
}

// wordTitle adds a top heading. The first is the document's title, which may go on in the next paragraph.
func (r *reader) wordTitle(text string) {
	if last := len(r.blocks) - 1; last >= 0 && r.blocks[last] == (block{text: r.title, level: 1}) {
		text = r.title + " " + text
		r.title, r.blocks = "", r.blocks[:last]
	}
	r.title = cmp.Or(r.title, oneLine(text))
	r.heading(1, text)
}
