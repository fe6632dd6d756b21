package wording

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	markup     = regexp.MustCompile("[\\\\`*_\\[\\]<>&~|]")
	blockStart = regexp.MustCompile(`^(\d*)([#+=.)-])`)
	backticks  = regexp.MustCompile("`+")
)

// Text makes someone's words a single line that means nothing to Markdown.
func Text(words string) string {
	return blockStart.ReplaceAllString(markup.ReplaceAllString(oneLine(words), `\$0`), `$1\$2`)
}

// Code quotes someone's words to the letter, in a single line.
func Code(words string) string {
	words = oneLine(words)
	ticks := fence(words, 1)
	if strings.HasPrefix(words, "`") || strings.HasSuffix(words, "`") {
		words = " " + words + " "
	}
	return ticks + words + ticks
}

// Codes lists names.
func Codes(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, Code(name))
	}
	return strings.Join(quoted, ", ")
}

// Block quotes text to the letter. Beyond limit bytes it keeps whole lines only,
// and returns how many it left out.
func Block(language, text string, limit int) (block string, omitted int) {
	text = strings.TrimRight(text, "\n") + "\n"
	if len(text) > limit {
		end := strings.LastIndexByte(text[:limit], '\n') + 1
		text, omitted = text[:end], strings.Count(text[end:], "\n")
	}
	ticks := fence(text, 3)
	return ticks + language + "\n" + text + ticks, omitted
}

// Quote sets someone's Markdown apart. Nothing in it, not even an open code
// block, reaches past its end.
func Quote(markdown string) string {
	if markdown = strings.TrimSpace(markdown); markdown == "" {
		return ""
	}
	return "> " + strings.ReplaceAll(markdown, "\n", "\n> ")
}

// List makes a bullet of each of someone's lines.
func List(lines []string) string {
	var items []string
	for _, line := range lines {
		items = append(items, "- "+Text(line))
	}
	return strings.Join(items, "\n")
}

// Clip shortens text to at most limit characters.
func Clip(text string, limit int) string {
	runes := []rune(oneLine(text))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit-1]) + "…"
}

// WithoutMiddle shortens a text to about so many characters, and keeps how it begins and ends.
func WithoutMiddle(text string, longest int) string {
	runes := []rune(text)
	if len(runes) <= longest {
		return text
	}
	return string(runes[:longest/2]) + "\n[…]\n" + string(runes[len(runes)-longest/2:])
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// fence is a run of backticks that is longer than any in text.
func fence(text string, shortest int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		shortest = max(shortest, len(run)+1)
	}
	return strings.Repeat("`", shortest)
}

// Paragraphs joins the parts that aren't empty.
func Paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

// Pages cuts text into pieces of at most size bytes: after a line where it can,
// else after a word. Joined, they are the text.
func Pages(text string, size int) (pages []string) {
	for len(text) > size {
		end := strings.LastIndexByte(text[:size], '\n') + 1
		if end <= size/2 {
			end = strings.LastIndexAny(text[:size], " \n") + 1
		}
		if end <= size/2 {
			for end = size; end > 1 && !utf8.RuneStart(text[end]); {
				end--
			}
		}
		pages, text = append(pages, text[:end]), text[end:]
	}
	return append(pages, text)
}

// Closed ends a code block that a cut has left open, so that what follows isn't part of it.
func Closed(markdown string) string {
	if strings.Count("\n"+markdown, "\n```")%2 == 1 {
		return markdown + "\n```"
	}
	return markdown
}
