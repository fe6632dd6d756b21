package prompt

import (
	"regexp"
	"strings"
)

// skillsLine matches the line in which the model names the skills that it followed.
// Without its brackets it could be part of the answer, unless it says none.
var skillsLine = regexp.MustCompile(`(?im)[*_\x60]*\[skills?:([^\[\]\n]*)\][*_\x60.]*[ \t]*$|^skills?: none\.?\z`)

// echoedFrame matches a skill's frame in an answer.
var echoedFrame = regexp.MustCompile(`(?m)^` + skillStart + ` [^\n]*, revision \d+:\n?|^` + regexp.QuoteMeta(skillEnd) + `\s*\z`)

// SplitAnswer separates an answer from its closing list of skills. Names is nil
// if the model left that out.
func SplitAnswer(text string) (answer string, names []string) {
	text = strings.TrimSpace(echoedFrame.ReplaceAllString(text, ""))
	all := skillsLine.FindAllStringSubmatchIndex(text, -1)
	if all == nil {
		return text, nil
	}
	m := all[len(all)-1]
	for name := range strings.SplitSeq(text[max(m[2], 0):max(m[3], 0)], ",") {
		names = append(names, strings.ReplaceAll(strings.Trim(name, " `\"'"), " ", "-"))
	}
	return strings.TrimSpace(text[:m[0]] + text[m[1]:]), names
}

// JoinAnswer is the inverse of [SplitAnswer].
func JoinAnswer(answer string, names []string) string {
	if names == nil {
		return answer
	}
	return answer + "\n\n[skills: " + strings.Join(names, ", ") + "]"
}

// writtenCall matches how a tool call starts when a model writes it out, and its server doesn't take it for one.
var writtenCall = regexp.MustCompile(`^(<tools?(_call)?>|\s|\x60{3}(json)?)*\{\s*"name":\s*"[\w-]+",\s*"(arguments|parameters)"`)

// IsWrittenCall reports whether a text is a failed tool call, and no answer.
func IsWrittenCall(text string) bool { return writtenCall.MatchString(text) }

// Partial hides what may be the start of the closing list in a growing answer.
func Partial(text string) string {
	const opening = "[skills:"
	if at := strings.LastIndexByte(text, '['); at >= 0 {
		tail := strings.ToLower(text[at:])
		isLastLine := strings.HasPrefix(tail, opening) && !strings.Contains(tail, "\n")
		if strings.HasPrefix(opening, tail) || isLastLine {
			return text[:at]
		}
	}
	return text
}
