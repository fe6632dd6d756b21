package outline

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	blankLine   = regexp.MustCompile(`\n\s*\n`)
	pageMark    = regexp.MustCompile(`(?m)^\[page (\d+)\]$`)
	sheetMark   = regexp.MustCompile(`(?m)^\[sheet (.+)\]$`)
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
		if heading := headingMark.FindStringSubmatch(line); heading != nil {
			r.heading(len(heading[1]), heading[2])
		} else if strings.HasPrefix(line, "- ") {
			r.item(line)
		} else {
			r.paragraph(line)
		}
	}
	r.rows(rows)
	return nil
}
