package prompt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// shortestLine is about the least that a line of the index takes.
const shortestLine = 40

// Indexes keeps the index of a library that is too large to list, until a skill
// changes or a minute has passed. That saves reading its top, and lets providers cache it.
type Indexes struct {
	mu     sync.Mutex
	stamp  indexStamp
	byPart map[string]string // by the scopes that have skills
}

type indexStamp struct {
	change uint64
	minute int64
}

// Index is [Index], perhaps with the order and the summaries of a minute ago.
func (c *Indexes) Index(tx *storage.Tx, library *skills.Library, audience access.Audience, size int) string {
	key, total := "", 0
	for _, scope := range audience.Scopes {
		if count := sum(library.Categories(tx, access.Audience{Scopes: []access.Scope{scope}})); count > 0 {
			key, total = key+fmt.Sprintln(scope, count), total+count
		}
	}
	if total <= size/shortestLine {
		return Index(tx, library, audience, size)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if stamp := (indexStamp{library.LastChange(tx), tx.Now().Unix() / 60}); stamp != c.stamp || c.byPart == nil {
		c.stamp, c.byPart = stamp, map[string]string{}
	}
	if c.byPart[key] == "" {
		c.byPart[key] = Index(tx, library, audience, size)
	}
	return c.byPart[key]
}

func sum(counts map[string]int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// Index lists every skill if they fit into size bytes, and otherwise the
// categories and the most useful skills.
func Index(tx *storage.Tx, library *skills.Library, audience access.Audience, size int) string {
	categories := library.Categories(tx, audience)
	total := sum(categories)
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
