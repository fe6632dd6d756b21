package learn

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"azubi/skills"
)

// This file tells a person's own words from what they have quoted or pasted. It goes by layout, in any language.

var (
	listMark = regexp.MustCompile(`^\s*([-*+•]|\d+[.)])\s`)
	// mailStart matches "-----Original Message-----", "From: a@example.org" and "On Monday, <a@example.org> wrote:".
	mailStart = regexp.MustCompile(`^-{2,}[^-]+-{2,}$|^[\pL*_-]{2,15} ?:[*_]* .*\S@\S|\S@\S.*:$`)
	// header matches a line like "Subject: Prices". One alone may be a label, but two in a row are a mail's.
	header = regexp.MustCompile(`^[\pL*_-]{2,15} ?:[*_]* \S`)
	// salutation matches a line like "Dear team," which begins a letter if it follows a colon or a blank line.
	salutation = regexp.MustCompile(`^["“„«']?(\S+ ){0,4}\S+,$`)
	quotation  = regexp.MustCompile(`"[^"]+"|“[^”]+”|„[^“”]+[“”]|«[^»]+»|»[^«]+«|「[^」]+」`)
	address    = regexp.MustCompile(`https?://[^\s)>]*[\w/]|[\w.+-]+@[\w-]+\.[\w.]*\w`)
	omission   = regexp.MustCompile(`\[?(…|\.\.\.)]?`)
)

// A message is split by whose words they are.
type message struct{ own, quoted string }

// splitMessage takes block quotes, code blocks, and all from the start of a mail on for someone else's.
func splitMessage(text string) message {
	var own, quoted []string
	lines := strings.Split(text, "\n")
	fenced := false
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if !fenced && beginsMail(lines, i) {
			quoted = append(quoted, lines[i:]...)
			break
		}
		fences := strings.Count(line, "```")
		if fenced || fences > 0 || strings.HasPrefix(line, ">") {
			quoted = append(quoted, line)
		} else {
			own = append(own, line)
		}
		fenced = fenced != (fences%2 == 1)
	}
	return message{strings.Join(own, "\n"), strings.Join(quoted, "\n")}
}

func beginsMail(lines []string, i int) bool {
	line := strings.TrimSpace(lines[i])
	if strings.HasPrefix(line, ">") || i == len(lines)-1 {
		return false
	}
	if mailStart.MatchString(line) || header.MatchString(line) && header.MatchString(strings.TrimSpace(lines[i+1])) {
		return true
	}
	if i == 0 {
		return false
	}
	before := strings.TrimSpace(lines[i-1])
	introduced := before == "" || strings.HasSuffix(before, ":")
	return introduced && salutation.MatchString(line) && !listMark.MatchString(line)
}

// says reports whether a quote is in the sender's own words, and not just inside quotation marks.
func (m message) says(quote string) bool {
	parts := slices.DeleteFunc(omission.Split(quote, -1), func(part string) bool { return letters(part) == "" })
	onlyCited := func(part string) bool {
		cites := func(cited string) bool { return strings.Contains(letters(cited), letters(part)) }
		return slices.ContainsFunc(quotation.FindAllString(m.own, -1), cites) && !cites(quotation.ReplaceAllString(m.own, ""))
	}
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool {
		return !strings.Contains(letters(m.own), letters(part)) || onlyCited(part)
	})
}

// letters leaves out what a model doesn't copy faithfully: case, spaces, punctuation and markup.
func letters(text string) string { return strings.Join(wordsOf(text), "") }

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(norm.NFKC.String(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// borrows reports whether a lesson's text has an address that its sender didn't write, or more of other people's words than of theirs.
func borrows(text, own, others string) bool {
	for _, found := range address.FindAllString(text, -1) {
		if !strings.Contains(strings.ToLower(own), strings.ToLower(found)) {
			return true
		}
	}
	gist := skills.GistOf(text)
	theirs := gist.Within(skills.GistOf(own))
	return others != "" && gist.Within(skills.GistOf(own+"\n"+others))-theirs > theirs
}

// pastesBack reports whether a message is mostly the reply before it, as a draft with edits is.
func pastesBack(message, reply string) bool {
	pasted, original := wordPairs(message), wordPairs(reply)
	shared := 0
	for pair := range pasted {
		if original[pair] {
			shared++
		}
	}
	return shared > 1 && shared*5 >= max(len(pasted), len(original))*2
}

func wordPairs(text string) map[[2]string]bool {
	pairs, words := map[[2]string]bool{}, wordsOf(text)
	for i := 1; i < len(words); i++ {
		pairs[[2]string{words[i-1], words[i]}] = true
	}
	return pairs
}
