package learn

import (
	"slices"
	"strings"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

const (
	lessonsQuestion = "lessons"
	// ruleQuestion is what earlier releases have asked, about one [pendingRule].
	ruleQuestion = "rule"
)

// A pending lesson is ready to be kept. It has one of the pointers.
type pending struct {
	Text   string                 `json:"text"`
	Rule   *pendingRule           `json:"rule,omitempty"`
	Note   *pendingNote           `json:"note,omitempty"`
	Skill  *pendingSkill          `json:"skill,omitempty"`
	Ticket *reviewing.TicketOffer `json:"ticket,omitempty"`
	Files  *attachments           `json:"files,omitempty"`
}

// widens reports whether keeping it takes words out of a private place.
func (p pending) widens() bool {
	switch {
	case p.Rule != nil:
		return p.Rule.Widen
	case p.Skill != nil:
		return p.Skill.Widen
	case p.Ticket != nil:
		return p.Ticket.Ticket.Scope != access.Team
	}
	return false
}

// A plan is a pending lesson with the words to ask about it: alone, and as an item among others.
type plan struct {
	pending
	question, item string
	// needsYes says that it isn't kept unasked, however sure the model is.
	needsYes bool
}

// undecided is what a question about lessons is bound to.
type undecided struct {
	// From is where they were said. The question may be answered elsewhere.
	From    origin.Origin `json:"from"`
	Lessons []pending     `json:"lessons"`
}

// ask puts one question about all the plans.
func (e *Editor) ask(tx *storage.Tx, from origin.Origin, plans ...plan) {
	asked, text := undecided{From: from}, plans[0].question
	var items []string
	for _, p := range plans {
		if p.Rule != nil && p.Rule.Asked != 0 {
			p.Rule.learning().Check.Request = "" // its message may be deleted while the question waits
		}
		asked.Lessons, items = append(asked.Lessons, p.pending), append(items, "- "+p.item)
	}
	if len(plans) > 1 {
		text = from.Say(wording.AskKeepAll, strings.Join(items, "\n"))
		if slices.ContainsFunc(asked.Lessons, pending.widens) {
			text = wording.Paragraphs(text, from.Say(wording.EveryoneWillSeeThese))
		}
	}
	e.questions.AskAside(tx, from, chat.Question{
		Kind: lessonsQuestion, Action: chat.Action(asked), Text: text, Expires: tx.Now().Add(shareLifetime),
		Needs: access.Consent, Target: access.Target{Scope: from.Actor.Scope, Owner: from.Actor.ID},
	})
}

// AsksAboutLessons reports whether a question is one that a message can answer with more than yes or no.
func AsksAboutLessons(tx *storage.Tx, id string) bool {
	question, _ := chat.GetQuestion(tx, id)
	return question.Kind == lessonsQuestion && !question.Closed
}

func (e *Editor) lessonsAnswered(tx *storage.Tx, from origin.Origin, question chat.Question) (string, error) {
	return chat.Verdict(tx, from, question, func(asked undecided) (string, error) {
		if len(asked.Lessons) == 1 {
			kept, err := e.keep(tx, asked.From, from, asked.Lessons[0])
			return kept.whole, err
		}
		return oneLine(from, e.keepAll(tx, from, asked)), nil
	})
}

func (e *Editor) ruleAnswered(tx *storage.Tx, from origin.Origin, question chat.Question) (string, error) {
	return chat.Verdict(tx, from, question, func(rule pendingRule) (string, error) {
		kept, err := e.keepRule(tx, from, rule)
		return kept.whole, err
	})
}

// keepAll goes on after a lesson that can't be kept any more, and returns what to say of each.
func (e *Editor) keepAll(tx *storage.Tx, now origin.Origin, asked undecided) (said []confirmation) {
	for _, waiting := range asked.Lessons {
		kept, err := e.keep(tx, asked.From, now, waiting)
		if err != nil {
			kept = confirmation{whole: notLearned(now, waiting.Text, err)}
		}
		said = append(said, kept)
	}
	return said
}

func notLearned(to origin.Origin, text string, cause error) string {
	return to.Say(wording.NotLearned, wording.Code(wording.Clip(skills.Redact(text), 100)), wording.Text(to.Cause(cause)))
}

// keep stores a lesson in the scope where it was said, with the rights that its teacher has now. It returns what to say.
func (e *Editor) keep(tx *storage.Tx, said, now origin.Origin, waiting pending) (confirmation, error) {
	said.Actor.Role = now.Actor.Role
	switch {
	case waiting.Rule != nil:
		return e.keepRule(tx, now, *waiting.Rule)
	case waiting.Note != nil:
		return e.keepNote(tx, said, *waiting.Note)
	case waiting.Files != nil:
		return plainly(e.KeepFiles(tx, said, waiting.Files.cutAll(tx)), nil)
	case waiting.Skill != nil:
		return plainly(e.keepSkill(tx, said, *waiting.Skill))
	}
	return plainly(e.Tickets.Accept(tx, now, *waiting.Ticket))
}
