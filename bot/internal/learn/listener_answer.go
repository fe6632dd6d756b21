package learn

import (
	"slices"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// settleQuestion lets a message that says more than yes or no decide the open question about earlier lessons.
func (l *Listener) settleQuestion(tx *storage.Tx, x exchange, answered answer, lessons []prepared, out *outcome) {
	if !chat.IsOpen(tx, x.open.ID) {
		return
	}
	opening, _ := wording.ReadAnswer(x.run.Request)
	if l.Careful && !bearsOut(opening, answered) {
		answered = noAnswer
	}
	if answered == declines {
		l.decide(tx, x, false, out)
		return
	}
	yesBut := answered == amends || answered != agrees && bearsOut(opening, agrees)
	untouched := slices.DeleteFunc(slices.Clone(x.undecided.Lessons), func(earlier pending) bool {
		return slices.ContainsFunc(lessons, func(heard prepared) bool { return rewords(heard.Text, earlier.Text, yesBut) })
	})
	reworded := len(untouched) < len(x.undecided.Lessons)
	if len(untouched) == 0 || answered == amends && len(lessons) > 0 {
		l.closeAmended(tx, x)
		for _, dropped := range untouched {
			out.say(x.from.Say(wording.Dropped, wording.Code(wording.Clip(dropped.Text, longestRule))))
		}
		return
	}
	agreed := answered == agrees || yesBut && reworded
	switch {
	case agreed && !slices.ContainsFunc(untouched, pending.widens): // a model's word is no consent to that
		l.keepUntouched(tx, x, untouched, out)
	case agreed || answered == amends || opening == wording.Yes:
		out.say(x.from.Say(wording.StillOpen))
		chat.ComeBackTo(tx, x.from.Place, x.open.ID)
	}
}

// bearsOut reports whether a message begins as that answer would.
func bearsOut(opening wording.Answer, answered answer) bool {
	if answered == declines {
		return opening == wording.No
	}
	return opening == wording.Yes || opening == wording.Okay
}

func (l *Listener) keepUntouched(tx *storage.Tx, x exchange, untouched []pending, out *outcome) {
	if len(untouched) == len(x.undecided.Lessons) {
		l.decide(tx, x, true, out)
		return
	}
	l.closeAmended(tx, x)
	out.said = append(out.said, l.Editor.keepAll(tx, x.from, undecided{From: x.undecided.From, Lessons: untouched})...)
}

// rewords reports whether a lesson takes the place of an earlier one: it has all
// of that one's words or, after a "yes, but", some of them.
func rewords(text, earlier string, yesBut bool) bool {
	const leastAlike = 0.3
	gist, before := skills.GistOf(text), skills.GistOf(earlier)
	return before.Within(gist) == 1 || yesBut && before.Like(gist) >= leastAlike
}

func (l *Listener) decide(tx *storage.Tx, x exchange, yes bool, out *outcome) {
	verdict, err := l.Questions.Answer(tx, x.from, x.open.ID, yes, "")
	if err != nil {
		verdict = x.from.Refuse(err)
	}
	out.say(verdict)
}

func (l *Listener) closeAmended(tx *storage.Tx, x exchange) {
	l.Questions.Close(tx, x.open.ID, x.from.Say(wording.AnsweredOtherwise, wording.Text(access.Name(tx, x.from.Actor.ID))))
}
