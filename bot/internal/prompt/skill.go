package prompt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"azubi/bot/internal/wording"
	"azubi/skills"
)

const (
	// smallestShare is what each further skill of a turn gets at least.
	smallestShare   = 2500
	mostListedFiles = 20
)

// Skills and notes are framed in words, because a small model copies tags and what is between them.
const (
	skillStart = "Instructions from the skill"
	skillEnd   = "(End of the skill.)"
	noteStart  = "(Note from the chat system:"
)

var (
	ourTags   = regexp.MustCompile(`<((?i)/?(?:file|earlier)[\s>])`)
	ourFrames = regexp.MustCompile(`(?i)instructions from the skill|\(end of the skill|\(note from the chat system|\[psg|\(end of the passage`)
	// Each frame holds one of these, which are quick to look for.
	framePhrases = []string{" from the skill", "end of the skill", "the chat system", "[psg", "end of the passage"}
)

// inert keeps other people's text from opening or closing one of our frames.
func inert(text string) string {
	lower := strings.ToLower(text)
	if slices.ContainsFunc(framePhrases, func(phrase string) bool { return strings.Contains(lower, phrase) }) {
		text = ourFrames.ReplaceAllString(text, "[quoted] $0") // which is slow on a long text
	}
	return ourTags.ReplaceAllString(text, "&lt;$1")
}

// Skill presents a skill in about size bytes. One that is too large gives the
// sections that best match the request. It leaves the learned rules to [Rules].
func Skill(doc skills.Document, request string, size int) (text string, whole bool) {
	head := fmt.Sprintf("%s %s, revision %d:\n%s\n\n", skillStart, doc.Name, doc.Revision, inert(wording.Clip(doc.Description, 1024)))
	var tail strings.Builder
	if len(doc.SeeAlso) > 0 {
		fmt.Fprintf(&tail, "\nSee also: %s\n", wording.Clip(strings.Join(doc.SeeAlso, ", "), 300))
	}
	if len(doc.Files) > 0 {
		fmt.Fprintf(&tail, "\nBundled files, which get_skill reads and nothing runs: %s\n", FileList(doc, mostListedFiles))
	}
	room := max(0, size-len(head)-tail.Len())
	body, whole := doc.Excerpt(request, room*len(doc.Body)/Cost(doc.Body)*98/100) // so that the first try nearly always fits
	if cost := Cost(body); cost > room {
		body, whole = doc.Excerpt(request, room*len(body)/cost)
	}
	if !whole {
		body += "\n(This is an excerpt. get_skill with \"about\" gives other parts.)\n"
	}
	return head + inert(strings.TrimRight(body+tail.String(), "\n")) + "\n" + skillEnd, whole
}

// SkillWithRules is [Skill] followed by [Rules], where no request comes between them. Its rules come first in the size.
func SkillWithRules(doc skills.Document, rules []skills.Rule, request string, size int) (text string, whole bool) {
	listed := Rules(rules, request, size*3/4)
	text, whole = Skill(doc, request, size-len(listed))
	return wording.Paragraphs(text, listed), whole
}

// Cost is a text's size on the wire, as JSON. Markup makes that more than its
// length, as it does the number of tokens.
func Cost(text string) int {
	cost := len(`""`)
	for i := range len(text) {
		cost += int(wireSizes[text[i]])
	}
	return cost
}

// wireSizes has the size of each byte in a JSON string.
var wireSizes = func() (sizes [256]uint8) {
	for c := range sizes {
		switch {
		case strings.ContainsRune("\n\t\r\"\\", rune(c)):
			sizes[c] = uint8(len(`\n`))
		case c < ' ' || strings.ContainsRune("<>&", rune(c)):
			sizes[c] = uint8(len(`\u0000`))
		default:
			sizes[c] = 1
		}
	}
	return sizes
}()

// File presents a page of a bundled file.
func File(path string, page, pages int, text string) string {
	return inert(fmt.Sprintf("%s, page %d of %d:\n%s", path, page, pages, text))
}

// Share is how much of what is left a skill may take, when so many others follow it.
func Share(left, following int) int {
	return max(left-following*smallestShare, left/(following+1))
}

// FileList names up to limit of a skill's bundled files.
func FileList(doc skills.Document, limit int) string {
	var paths []string
	for _, file := range doc.Files[:min(len(doc.Files), limit)] {
		paths = append(paths, file.Path)
	}
	if more := len(doc.Files) - limit; more > 0 {
		paths = append(paths, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(paths, ", ")
}
