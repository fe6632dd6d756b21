package outline

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// These are in bytes.
const (
	// usualPassage fits what small embedding models read, and is still more than a sentence out of context.
	usualPassage = 1000
	// A section or block of up to longestWhole isn't cut.
	longestWhole   = 1500
	longestHeading = 300
	longestLead    = 2000
)

// cut makes passages of each section, which is what stands under one heading and on one page.
func cut(blocks []block) (passages []Passage) {
	var above []block
	for len(blocks) > 0 {
		first := blocks[0]
		if first.level > 0 {
			above = append(slices.DeleteFunc(above, func(outer block) bool { return outer.level >= first.level }), first)
			blocks = blocks[1:]
		}
		end := slices.IndexFunc(blocks, func(b block) bool { return b.level > 0 || b.page != first.page })
		if end < 0 {
			end = len(blocks)
		}
		texts := pack(blocks[:end])
		blocks = blocks[end:]
		if headsOthers := len(blocks) > 0 && blocks[0].level > first.level; len(texts) == 0 && !headsOthers {
			texts = []string{first.text} // or its words would be lost
		}
		var headings []string
		for _, heading := range above {
			headings = append(headings, heading.text)
		}
		for _, text := range texts {
			passages = append(passages, Passage{Headings: headings, Page: first.page, Text: text})
		}
	}
	return passages
}

// pack joins a section's blocks into texts of about the usual size.
func pack(section []block) (texts []string) {
	left := 0
	for _, b := range section {
		left += len(b.text)
	}
	var text strings.Builder
	size, tight := 0, false
	for _, b := range section {
		for _, piece := range pieces(b.text) {
			if size > usualPassage/4 && size+len(piece) > usualPassage && size+left > longestWhole {
				texts, size = append(texts, text.String()), 0
				text.Reset()
			}
			switch {
			case size == 0 && b.lead != "":
				text.WriteString(clip(b.lead, longestLead) + "\n")
			case size == 0:
			case tight && b.tight:
				text.WriteString("\n")
			default:
				text.WriteString("\n\n")
			}
			text.WriteString(piece)
			size, left, tight = size+len(piece), left-len(piece), b.tight
		}
	}
	if size > 0 {
		texts = append(texts, text.String())
	}
	return texts
}

// pieces cuts a long block after a sentence where it can, else after a line or a word.
func pieces(text string) (all []string) {
	for len(text) > longestWhole {
		end := usualPassage
		for end > usualPassage-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		for _, mark := range []string{".\n", ". ", "。", "\n", " "} {
			if at := strings.LastIndex(text[:usualPassage], mark); at > usualPassage/2 {
				end = at + len(mark)
				break
			}
		}
		all, text = append(all, strings.TrimSpace(text[:end])), strings.TrimSpace(text[end:])
	}
	return append(all, text)
}
