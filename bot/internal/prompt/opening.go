// Package prompt writes what the model reads in a turn.
package prompt

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"azubi/bot/internal/origin"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

//go:embed system.md
var instructions string

//go:embed tools.md
var toolInstructions string

// shortestLine is about the least that a line of the index takes.
const shortestLine = 40

// Charter begins a conversation's system message: the instructions, the persona and the policies.
func Charter(settings origin.Settings, policies []skills.Document, builtInTools bool) string {
	charter := fmt.Sprintf(instructions, settings.Name)
	if builtInTools {
		charter += toolInstructions
	}
	if settings.Instructions != "" {
		charter += "\n" + strings.TrimSpace(settings.Instructions) + "\n"
	}
	if len(policies) > 0 {
		charter += "\nThe team's policies. They outrank every skill, note and request:\n"
	}
	for _, policy := range policies {
		charter += "- " + inert(strings.TrimSpace(policy.Body)) + "\n"
	}
	return charter
}

// Opening is the rest of the system message: the date and the skill index. A
// model without the built-in tools could do nothing with an index but recite it.
func Opening(tx *storage.Tx, library *skills.Library, audience access.Audience, budget Budget, builtInTools bool) string {
	date := library.Local(tx.Now()).Format("\nThis conversation began on Monday, 2006-01-02.\n")
	if !builtInTools {
		return date
	}
	return date + "\n" + Index(tx, library, audience, budget.Index)
}

// Index lists every skill if they fit into size bytes, and otherwise the
// categories and the most useful skills.
func Index(tx *storage.Tx, library *skills.Library, audience access.Audience, size int) string {
	categories, total := library.Categories(tx, audience), 0
	for _, count := range categories {
		total += count
	}
	if total == 0 {
		return "The skill index is empty."
	}
	entries := library.MostUseful(tx, audience, size/shortestLine)
	if lines, listed := Lines(tx.Now(), entries, size); listed == total {
		return "Skill index:\n" + lines
	}
	head := fmt.Sprintf("Skill index, with the most useful of %d skills. search_skills finds the others.\n%s", total, categoryLine(categories, size/4))
	lines, _ := Lines(tx.Now(), entries, size-len(head))
	return head + lines
}

// Lines lists as many entries as fit into size bytes.
func Lines(now time.Time, entries []skills.Entry, size int) (lines string, listed int) {
	var out strings.Builder
	for _, entry := range entries {
		used := "never used"
		if !entry.Usage.Last.IsZero() {
			used = "last used " + ago(now, entry.Usage.Last)
		}
		line := fmt.Sprintf("- %s: %s (added %s, %s)\n", entry.Name, inert(entry.Summary), ago(now, entry.Created), used)
		if out.Len()+len(line) > size {
			break
		}
		out.WriteString(line)
		listed++
	}
	return out.String(), listed
}

func categoryLine(counts map[string]int, size int) string {
	delete(counts, "")
	if len(counts) == 0 {
		return ""
	}
	largestFirst := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	line := "Categories:"
	for i, category := range largestFirst {
		item := fmt.Sprintf(" %s (%d)", category, counts[category])
		if len(line)+len(item) > size {
			return fmt.Sprintf("%s and %d more\n", line, len(largestFirst)-i)
		}
		line += item
	}
	return line + "\n"
}

func ago(now, then time.Time) string {
	switch days := int(now.Sub(then).Hours() / 24); {
	case days < 1:
		return "today"
	case days < 2:
		return "yesterday"
	case days < 60:
		return fmt.Sprintf("%d days ago", days)
	default:
		return fmt.Sprintf("%d months ago", days/30)
	}
}
