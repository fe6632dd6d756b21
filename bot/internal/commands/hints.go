package commands

import (
	"slices"
	"strings"

	"azubi/bot/internal/hints"
	"azubi/bot/internal/wording"
	"azubi/skills/runs"
)

// hintsOf lists a run's hints that still hold, first those of the tools that it called.
func (c call) hintsOf(run runs.Run) string {
	var called, others []string
	for _, id := range run.Hints {
		hint, ok := hints.Get(c.tx, c.from.Actor.Audience, id)
		if !ok || hint.Undone {
			continue
		}
		line := c.from.Say(wording.HintLine, wording.Code(hint.Tool), hint.Words(c.from.Language), c.date(hint.At), hint.Run, hint.ID)
		if slices.ContainsFunc(run.Calls, func(made runs.ToolCall) bool { return made.Tool == hint.Tool }) {
			called = append(called, line)
		} else {
			others = append(others, line)
		}
	}
	lines := slices.Concat(called, others[:min(len(others), mostFound)])
	if len(lines) == 0 {
		return ""
	}
	return wording.Paragraphs(c.from.Say(wording.WhyHints), strings.Join(lines, "\n"))
}

func (c call) undoHint(hint hints.Hint) (string, error) {
	return c.from.Say(wording.Undone, c.from.Say(wording.HintNamed, hint.ID, wording.Code(hint.Tool))), hint.Undo(c.tx, c.from.Actor)
}
