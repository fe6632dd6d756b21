package learn

import (
	"slices"
	"strings"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// An exchange is a message, with what came before it and what it might change.
type exchange struct {
	from origin.Origin
	run  runs.Run
	// corrected is the last run before with a real answer, and task the one whose request began the work. Both may be zero.
	corrected, task runs.Run
	asker           access.UserID
	afterOutage     bool

	// inPlay are the skills that the thread has used or found, the likeliest first.
	inPlay []skills.Document
	// known is numbered for the model, from 1.
	known []statement
	// open is the question about the sender's earlier lessons, if there is one that the message could decide.
	open      chat.Question
	undecided undecided
	// mayAnswer says that the model is shown that question.
	mayAnswer bool
}

// A statement is a note, or a line or rule of a skill.
type statement struct {
	text string
	in   skills.Header
}

const (
	// mostEarlierRuns is how far back the start of a task is looked for.
	mostEarlierRuns = 10
	mostInPlay      = 4
)

func (l *Listener) exchangeOf(tx *storage.Tx, from origin.Origin, id runs.ID) exchange {
	x, audience := exchange{from: from}, from.Actor.Audience
	x.run, _ = runs.Get(tx, audience, id)
	earlier, ok := runs.Get(tx, audience, x.run.Follows)
	x.afterOutage = ok && earlier.HadOutage()
	for i := 0; ok && i < mostEarlierRuns; i++ {
		if x.corrected.ID == 0 && earlier.Ended() == runs.Succeeded {
			x.corrected = earlier
		}
		// A follow-up doesn't say what the task is. The request that found the skill does.
		x.task, x.asker = earlier, earlier.First(tx).Author
		if x.corrected.ID != 0 && slices.ContainsFunc(earlier.Relied(), func(use runs.Use) bool { return use.Recalled }) {
			break
		}
		earlier, ok = runs.Get(tx, audience, earlier.Follows)
	}
	for _, use := range slices.Concat(x.corrected.Relied(), x.run.Skills, x.corrected.Skills) {
		listed := slices.ContainsFunc(x.inPlay, func(doc skills.Document) bool { return doc.ID == use.ID })
		if listed || len(x.inPlay) == mostInPlay {
			continue
		}
		if doc, ok := l.Library.Get(tx, audience, use.ID); ok && doc.State != skills.Archived && !doc.Builtin {
			x.inPlay = append(x.inPlay, doc)
		}
	}
	return x
}

// other returns the known statement to which the model has related a lesson.
func (x exchange) other(heard lesson) (statement, bool) {
	if heard.Relation == unrelated || heard.Relation == "" || heard.Number < 1 || heard.Number > len(x.known) {
		return statement{}, false
	}
	return x.known[heard.Number-1], true
}

// handedTo reports whether the turn has passed a lesson to one of these tools, which then asks or proposes.
func (x exchange) handedTo(heard lesson, tools ...string) bool {
	const leastPassed = 0.5
	return slices.ContainsFunc(x.run.Calls, func(call runs.ToolCall) bool {
		arguments := skills.GistOf(strings.ReplaceAll(call.Arguments, `\n`, " "))
		passed := max(skills.GistOf(heard.Text).Within(arguments), skills.GistOf(heard.Quote).Within(arguments))
		return call.Ended() == runs.Succeeded && slices.Contains(tools, call.Tool) && passed >= leastPassed
	})
}

func (x exchange) record(tx *storage.Tx, kind runs.Kind, text string) {
	if x.corrected.ID != 0 {
		runs.Record(tx, x.corrected, x.feedback(kind, text))
	}
}

func (x exchange) feedback(kind runs.Kind, text string) runs.Feedback {
	return runs.Feedback{Kind: kind, Run: x.corrected.ID, Scope: x.run.Scope, Author: x.run.Author, Text: wording.Clip(text, 500), SaidIn: x.run.ID}
}
