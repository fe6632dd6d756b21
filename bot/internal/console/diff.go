package console

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"azubi/skills/access"
)

// longestCompared is the most bytes of a line whose changed words are marked.
const longestCompared = 2000

// A diffLine is a line of a unified diff. Its Kind is file, hunk, added, removed or same.
type diffLine struct {
	Kind  string
	Parts []diffPart
}

type diffPart struct {
	Text    string
	Changed bool
}

// diff splits a unified diff into lines, and marks the words in which a rewritten line differs.
func (v *visit) diff(unified string) []diffLine { return parseDiff(access.WithNames(v.tx, unified)) }

func parseDiff(unified string) (lines []diffLine) {
	if unified == "" {
		return nil
	}
	all := strings.Split(strings.TrimSuffix(unified, "\n"), "\n")
	add := func(kind, text string) { lines = append(lines, diffLine{kind, []diffPart{{Text: text}}}) }
	for i := 0; i < len(all); i++ {
		switch line := all[i]; {
		case startsFile(all[i:]):
			add("file", fileLabel(line[4:], all[i+1][4:]))
			i += 2
		case strings.HasPrefix(line, "@@"):
			add("hunk", "⋯")
		case strings.HasPrefix(line, "+"):
			add("added", line[1:])
		case strings.HasPrefix(line, "-"):
			add("removed", line[1:])
		case !strings.HasPrefix(line, `\`): // which only says that the last line has no end
			add("same", strings.TrimPrefix(line, " "))
		}
	}
	markRewrites(lines)
	return lines
}

// startsFile looks at three lines, since a removed one can begin with dashes too.
func startsFile(rest []string) bool {
	return len(rest) > 2 && strings.HasPrefix(rest[0], "--- ") && strings.HasPrefix(rest[1], "+++ ") && strings.HasPrefix(rest[2], "@@")
}

// fileLabel is the document's name, without its revision.
func fileLabel(before, after string) string {
	if after == "/dev/null" {
		after = before
	}
	name, _, _ := strings.Cut(after, " (revision ")
	return name
}

// markRewrites pairs off the removed lines with as many added ones that follow them.
func markRewrites(lines []diffLine) {
	run := func(start int, kind string) (length int) {
		for start+length < len(lines) && lines[start+length].Kind == kind {
			length++
		}
		return length
	}
	for i := 0; i < len(lines); i++ {
		removed := run(i, "removed")
		if removed > 0 && run(i+removed, "added") == removed {
			for j := i; j < i+removed; j++ {
				markWords(&lines[j], &lines[j+removed])
			}
		}
		i += removed
	}
}

var wordOrGap = regexp.MustCompile(`[\pL\pN]+|.`)

// markWords compares two lines as texts that have a word on each line.
func markWords(before, after *diffLine) {
	old, rewritten := before.Parts[0].Text, after.Parts[0].Text
	if max(len(old), len(rewritten)) > longestCompared {
		return
	}
	spread := func(line string) string { return wordOrGap.ReplaceAllString(line, "$0\n") }
	add := func(line *diffLine, words string, changed bool) {
		if words != "" {
			line.Parts = append(line.Parts, diffPart{strings.ReplaceAll(words, "\n", ""), changed})
		}
	}
	old, before.Parts, after.Parts = spread(old), nil, nil
	done := 0
	for _, edit := range append(udiff.Lines(old, spread(rewritten)), udiff.Edit{Start: len(old), End: len(old)}) {
		add(before, old[done:edit.Start], false)
		add(after, old[done:edit.Start], false)
		add(before, old[edit.Start:edit.End], true)
		add(after, edit.New, true)
		done = edit.End
	}
}
