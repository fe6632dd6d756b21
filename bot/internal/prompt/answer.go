package prompt

import (
	"regexp"
	"slices"
	"strings"
)

// skillsLine matches the line in which the model names the skills that it followed.
// Without its brackets it could be part of the answer, unless it says none.
var skillsLine = regexp.MustCompile(`(?im)[*_\x60]*\[skills?:([^\[\]\n]*)\][*_\x60.]*[ \t]*$|^skills?: none\.?\z`)

// echoedFrame matches a skill's frame in an answer.
var echoedFrame = regexp.MustCompile(`(?m)^` + skillStart + ` [^\n]*, revision \d+:\n?|^` + regexp.QuoteMeta(skillEnd) + `\s*\z`)

// Labels matches what the model calls passages.
var Labels = regexp.MustCompile(`\bpsg\d+\b`)

var (
	// sourcesLine matches the list that ends an answer, and any line that only lists labels.
	sourcesLine = regexp.MustCompile(`(?m)[*_\x60]*\[[Ss]ources:([^\[\]\n]*)\][*_\x60.]*\z|^[*_\x60]*\pL+:[*_\x60]*((?:[ ,]*\[?psg\d+\]?)+)[*_\x60.]*[ \t]*$`)
	citation    = regexp.MustCompile(`[ \t]*[\[(](?:\pL+:? )?psg\d+(?:[,;] *psg\d+)*[\])]`)
	// unknownMark stands at either end of a line, or before another closing mark.
	unknownMark = regexp.MustCompile(`(?im)^[*_\x60]*\[unanswered\][*_\x60.]*|[ \t]*[*_\x60]*\[unanswered\][*_\x60.]*[ \t]*($|\[)`)
	// silenceMark stands first or last.
	silenceMark = regexp.MustCompile(`(?i)^[*_\x60]*\[(thanked|not for me)\][*_\x60.]*(?:\s|$)|\s[*_\x60]*\[(thanked|not for me)\][*_\x60.]*$`)
)

// Closing is what the model says about its answer. A list is nil if it has left that out.
type Closing struct {
	Skills []string
	// Sources has labels, or whatever else the model has named.
	Sources []string
	// Unknown says that nothing answers the question.
	Unknown bool
	// Thanked and ForOthers say why a message needs no answer in words.
	Thanked, ForOthers bool
}

// SplitAnswer separates an answer from its closing lines and its citations.
func SplitAnswer(text string) (answer string, closing Closing) {
	text = strings.TrimSpace(echoedFrame.ReplaceAllString(text, ""))
	closing.Unknown, text = unknownMark.MatchString(text), unknownMark.ReplaceAllString(text, "$1")
	// Either list can follow the other in one line.
	for range 2 {
		if closing.Skills == nil {
			text, closing.Skills = cutLastList(skillsLine, text)
		}
		if closing.Sources == nil {
			text, closing.Sources = cutLastList(sourcesLine, text)
		}
	}
	text = strings.TrimSpace(text)
	if mark := silenceMark.FindStringSubmatch(text); mark != nil {
		closing.Thanked = strings.EqualFold(mark[1]+mark[2], "thanked")
		closing.ForOthers, text = !closing.Thanked, silenceMark.ReplaceAllString(text, "")
	}
	for i, name := range closing.Skills {
		closing.Skills[i] = strings.ReplaceAll(name, " ", "-")
	}
	closing.Sources = append(closing.Sources, Labels.FindAllString(text, -1)...)
	return strings.TrimSpace(citation.ReplaceAllString(text, "")), closing
}

func cutLastList(line *regexp.Regexp, text string) (rest string, names []string) {
	text = strings.TrimSpace(text)
	all := line.FindAllStringSubmatchIndex(text, -1)
	if all == nil {
		return text, nil
	}
	m := all[len(all)-1]
	for name := range strings.SplitSeq(string(line.ExpandString(nil, "$1$2", text, m)), ",") {
		names = append(names, strings.Trim(name, " `\"'[]"))
	}
	return text[:m[0]] + text[m[1]:], names
}

const unchanged = "[unchanged]"

// IsUnchanged reports whether a watch's answer says that there is no news. Within a line, the mark can be about just one of several things.
func IsUnchanged(answer string) bool {
	return slices.ContainsFunc(strings.Split(answer, "\n"), func(line string) bool { return strings.EqualFold(strings.Trim(line, " *_`.\r"), unchanged) })
}

// WithoutUnchanged puts a word in the place of that mark, in an answer that is posted.
func WithoutUnchanged(answer, word string) string { return strings.ReplaceAll(answer, unchanged, word) }

// JoinAnswer is the inverse of [SplitAnswer].
func JoinAnswer(answer string, closing Closing) string {
	if closing.Unknown {
		answer += "\n\n[unanswered]"
	}
	if closing.Sources != nil {
		answer += "\n\n[sources: " + strings.Join(closing.Sources, ", ") + "]"
	}
	if closing.Skills != nil {
		answer += "\n\n[skills: " + strings.Join(closing.Skills, ", ") + "]"
	}
	return answer
}

// writtenCall matches how a tool call starts when a model writes it out, and its server doesn't take it for one.
var writtenCall = regexp.MustCompile(`^(<tools?(_call)?>|\s|\x60{3}(json)?)*\{\s*"name":\s*"[\w-]+",\s*"(arguments|parameters)"`)

// IsWrittenCall reports whether a text is a failed tool call, and no answer.
func IsWrittenCall(text string) bool { return writtenCall.MatchString(text) }

// Partial hides the citations of a growing answer, and what may be the start of a closing line.
func Partial(text string) string {
	for {
		at := strings.LastIndexByte(text, '[')
		if at < 0 || !mayClose(strings.ToLower(strings.TrimSpace(text[at:]))) {
			return citation.ReplaceAllString(text, "")
		}
		text = text[:at]
	}
}

// mayClose reports whether a text is, so far, a citation that hasn't ended, or a closing line.
func mayClose(tail string) bool {
	if strings.HasPrefix(tail, "[psg") {
		return !strings.Contains(tail, "]")
	}
	return slices.ContainsFunc([]string{"[psg", "[skills:", "[sources:", "[unanswered]", "[thanked]", "[not for me]"}, func(opening string) bool {
		isLastLine := strings.HasPrefix(tail, opening) && !strings.Contains(tail, "\n")
		return strings.HasPrefix(opening, tail) || isLastLine
	})
}
