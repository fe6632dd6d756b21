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
	listMark = regexp.MustCompile(`^\s*([-*+•–]|\d+[.)])\s`)
	fence    = regexp.MustCompile("^(```|~~~)[^`]*$")
	// divider matches "---", "-----Original Message-----", and the ">>>" that quotes all the rest in Slack.
	divider = regexp.MustCompile(`^(-{3,}|_{3,}|-{2,}[^-]+-{2,}|>>>.*)$`)
	// sender matches "From: Kern <k@example.org>".
	sender = regexp.MustCompile(`^[\pL*_-]{2,15} ?:[*_]* (\S+ ){0,2}\S+@\S+$`)
	// header matches "Subject: Prices" or "[10:02] Kern: Hello". One alone may be a label, but two in a row are pasted.
	header = regexp.MustCompile(`^(\[[^]]+] )?[\pL*_-]{2,15} ?:[*_]* \S`)
	// greeting matches a line like "Dear team," or "Best regards,", and signOff one like "Best, Kern".
	greeting = regexp.MustCompile(`^(\S+ ){0,6}\S+,$`)
	signOff  = regexp.MustCompile(`^(\pL+ )?\pL+, \p{Lu}\pL+$`)
	// inlineLetter matches the end of "Answer this: Hi team, … Regards, Kern".
	inlineLetter = regexp.MustCompile(`: (\pL+ ){0,2}\pL+, .+[.!?] (\pL+ )?\pL+, \p{Lu}\pL+\.?$`)

	quotation = regexp.MustCompile(`"[^"]+"|“[^”]+”|„[^“”]+[“”]|«[^»]+»|»[^«]+«|「[^」]+」|(^|\s)['‘]\S([^'‘’]|\b['’]\b){20,}['’]\B|\x60[^\x60]+\x60`)
	address   = regexp.MustCompile(`https?://[^\s)>]*[\w/]|[\w.+-]+@[\w-]+\.[\w.]*\w`)
	omission  = regexp.MustCompile(`\[?(…|\.\.\.)]?`)
)

// A message is split by whose words they are.
type message struct{ own, quoted string }

// splitMessage takes block quotes, code blocks, and all from the start of a pasted text on for someone else's.
func splitMessage(text string) message {
	var own, quoted []string
	lines := strings.Split(strings.TrimSpace(text), "\n")
	fenced := false
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		if !fenced && beginsPaste(lines, i) {
			quoted = append(quoted, lines[i:]...)
			break
		}
		indented := strings.HasPrefix(strings.ReplaceAll(line, "\t", "    "), "    ") && !listMark.MatchString(line)
		togglesFence := fence.MatchString(trimmed) || strings.Count(line, "```")%2 == 1
		if fenced || togglesFence || indented || strings.HasPrefix(trimmed, ">") {
			quoted = append(quoted, trimmed)
		} else {
			letter := inlineLetter.FindString(trimmed)
			own, quoted = append(own, strings.TrimSuffix(trimmed, letter)), append(quoted, letter)
		}
		fenced = fenced != togglesFence
	}
	return message{strings.Join(own, "\n"), strings.TrimSpace(strings.Join(quoted, "\n"))}
}

func beginsPaste(lines []string, i int) bool {
	line := strings.TrimSpace(lines[i])
	if divider.MatchString(line) {
		return true
	}
	setApart := strings.HasPrefix(line, ">") || listMark.MatchString(line) || fence.MatchString(line)
	if line == "" || setApart {
		return false
	}
	if before := strings.TrimSpace(strings.Join(lines[max(0, i-3):i], "")); strings.HasSuffix(before, ":") { // as in "Kern wrote:"
		return true
	}
	rest := lines[i+1:]
	if len(rest) == 0 {
		return false
	}
	if sender.MatchString(line) || header.MatchString(line) && header.MatchString(strings.TrimSpace(rest[0])) {
		return true
	}
	// A message may well begin with a greeting to the bot. It is a letter if it is signed too.
	return greeting.MatchString(line) && (i > 0 || slices.ContainsFunc(rest, signs))
}

func signs(line string) bool {
	line = strings.TrimSpace(line)
	return greeting.MatchString(line) || signOff.MatchString(line)
}

// InOwnWords reports whether a quote is something that a message's sender says, and not part of what they have pasted.
func InOwnWords(message, quote string) bool { return splitMessage(message).says(quote) }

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

// namesOtherAddress reports whether a lesson's text has an address for the web or for mail that its sender didn't write.
func namesOtherAddress(text, own string) bool {
	return slices.ContainsFunc(address.FindAllString(text, -1), func(found string) bool {
		return !strings.Contains(strings.ToLower(own), strings.ToLower(found))
	})
}

// borrows reports whether a lesson's text seems to come from other people's words: it has many of those, or none of the sender's.
func borrows(text, own, others string) bool {
	const mostBorrowed = 0.3
	gist := skills.GistOf(text)
	theirs := gist.Within(skills.GistOf(own))
	return others != "" && (theirs == 0 || gist.Within(skills.GistOf(own+"\n"+others))-theirs > mostBorrowed)
}

// pastesBack reports whether a message is mostly the reply before it, as a draft with edits is.
func pastesBack(message, reply string) bool {
	const leastShared = 0.4
	pasted, original := wordPairs(message), wordPairs(reply)
	shared := 0
	for pair := range pasted {
		if original[pair] {
			shared++
		}
	}
	return shared > 1 && float64(shared) >= leastShared*float64(max(len(pasted), len(original)))
}

func wordPairs(text string) map[[2]string]bool {
	pairs, words := map[[2]string]bool{}, wordsOf(text)
	for i := 1; i < len(words); i++ {
		pairs[[2]string{words[i-1], words[i]}] = true
	}
	return pairs
}
