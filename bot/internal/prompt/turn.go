package prompt

import (
	"fmt"
	"strings"
	"time"

	"azubi/bot/internal/wording"
)

// Fixed texts for the model.
const (
	Outdated   = "(This text is out of date and was removed.)"
	Unanswered = "(I gave no answer.)"
	Deleted    = "(This was deleted.)"
	Unseen     = noteStart + " An image was attached here, but you can't see images. Say so.)"
	NotRun     = "(This call was never run.)"
	NoRoom     = "there is no room for this result, so answer now with what you have"
	Repeated   = "you made this very call already, so answer now with what you have"
	Awaiting   = "this call hasn't run: it waits for a person's approval, and you will be told if it gets one"
	HeldBack   = "this call hasn't run, since an earlier one waits for approval; make it again after that"
	DoneBefore = "this tool had its effect for this request already, and isn't run again; work with that result"
	Asked      = "(I asked for approval.)"
	TooLarge   = "(This result was removed to make room.)"

	// Trial is the system message of a trial.
	Trial = "You are a colleague in a team's chat. Answer the message by the skills that come before it, and keep each of the learned rules that come after it. " +
		"Do what was asked, and don't recite the skill. Be brief, and answer in the language of the message. " +
		"You have no tools now: where you would call one, say which, and with which arguments."
	// TicketTypes explains [review.Problems].
	TicketTypes = `The types of problem: "skills" (several skills need a change), "missing-skill", "context" (knowledge is missing or out of date), ` +
		`"governance" (a risk level or policy is wrong), "set-up" (a tool or setting is at fault), "idea" and "other".`
)

const quotedLength = 200

// Message presents a person's words.
func Message(name, text string) string {
	return inert(fmt.Sprintf("Message from %s:\n%s", wording.Clip(name, 60), text))
}

// Now comes before each request, and not in the system message, which has to stay as it is to be cached.
func Now(at time.Time) string {
	zone := at.Location().String()
	if at.Location() == time.Local {
		zone, _ = at.Zone()
	}
	return note("For this person it is now %s, in the time zone %s (UTC%s).", at.Format("Monday, 2006-01-02, 15:04"), zone, at.Format("-07:00"))
}

// MessageText is the inverse of [Message], and also drops the first line of other material.
func MessageText(message string) string {
	_, text, _ := strings.Cut(message, "\n")
	return strings.TrimSuffix(strings.TrimSuffix(text, "</earlier>"), "</file>")
}

// Changed introduces a newer revision of a skill.
func Changed(name string) string {
	return note("The skill %s has changed. Use this revision from now on.", name) + "\n"
}

// Praise tells the model that an answer got a 👍.
func Praise(request string) string {
	return note("Your answer to %q got a 👍. That approach worked, so keep to it for similar requests.", wording.Clip(request, quotedLength))
}

// Reconsider tells the model that an answer got a 👎, and asks for a better one.
func Reconsider(request, answer string) string {
	return note("Your answer %q got a 👎. Reconsider: did you use the right skill, and keep each of its steps and learned rules? "+
		"Use your tools if another skill may fit better, or if a skill is itself wrong. "+
		"Then write a new, better answer. If you can't tell what was wrong, ask. The request was:\n%s",
		wording.Clip(answer, quotedLength), wording.Clip(request, 5*quotedLength))
}

// NeedsWords follows a reply that has wrongly passed a message over.
const NeedsWords = noteStart + " That message is for you, and needs an answer in words.)"

// RepliesTo tells the model which of its earlier answers the next message is about.
func RepliesTo(request, answer string) string {
	return note("The next message replies to your earlier answer %q. The request then was:\n%s", wording.Clip(answer, 5*quotedLength), wording.Clip(request, 5*quotedLength))
}

// Approved tells the model that a call which had to wait may run.
func Approved(tool, by string) string {
	return note("%s has approved your call of %s. It runs now.", wording.Clip(by, 60), tool)
}

// Scheduled introduces a request that nobody has just typed.
const Scheduled = noteStart + " This request was scheduled, and is due now. Carry it out, and don't schedule it again.)"

// Watch follows [Scheduled] for a request that is to report only news. The last report and the last results may be empty.
func Watch(told string, results []string) string {
	if told == "" && len(results) == 0 {
		return note("This is the first look of a watch, which from now on reports only changes. Look, and say briefly how things stand.")
	}
	parts := []string{note("This is a watch: the person wants to hear only of changes. Look now. If nothing that they asked about has changed, answer with just [unchanged]. " +
		"Otherwise say what has changed. What follows is material from the earlier looks.")}
	if told != "" {
		parts = append(parts, Earlier("your last report", told))
	}
	for _, result := range results {
		parts = append(parts, Earlier("a tool, at the last look", result))
	}
	return strings.Join(parts, "\n")
}

// MayAnswer comes before a message that seems to answer a question about what to learn, which the model hasn't seen.
const MayAnswer = noteStart + " The person was asked whether to keep a lesson for the future. If they answer that now, the chat system deals with it, so just thank them.)"

// Retry asks again for an answer that never came.
func Retry(request string) string {
	return note("This request is still unanswered. Answer it now:\n%s", wording.Clip(request, 5*quotedLength))
}

func note(format string, args ...any) string {
	return noteStart + " " + inert(fmt.Sprintf(format, args...)) + ")"
}
