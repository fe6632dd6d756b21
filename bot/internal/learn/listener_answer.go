package learn

import (
	"slices"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// answer lets a message that says more than yes or no decide the open question about
// earlier lessons.
func (l *Listener) answer(tx *storage.Tx, x exchange, answered answer, lessons []prepared, out *outcome) {
	if !chat.IsOpen(tx, x.open.ID) {
		return
	}
	if l.Careful {
		answered = noAnswer
	}
	opening, _ := wording.ReadAnswer(x.run.Request)
	agreesInPart := answered != agrees && (opening == wording.Yes || opening == wording.Okay)
	untouched := slices.DeleteFunc(slices.Clone(x.undecided.Lessons), func(earlier pending) bool {
		return slices.ContainsFunc(lessons, func(heard prepared) bool { return rewords(heard.Text, earlier.Text, agreesInPart) })
	})
	switch {
	case answered == declines:
		l.decide(tx, x, false, out)
	case len(untouched) == 0, answered == amends && len(lessons) > 0:
		l.closeAmended(tx, x)
	case answered == noAnswer || answered == "":
	case answered == amends || slices.ContainsFunc(untouched, pending.widens): // a model's word is no consent to that
		out.said = append(out.said, x.from.Say(wording.StillOpen))
		chat.ComeBackTo(tx, x.from.Place, x.open.ID)
	case len(untouched) < len(x.undecided.Lessons):
		l.closeAmended(tx, x)
		out.said = append(out.said, l.Editor.keepAll(tx, x.from, undecided{From: x.undecided.From, Lessons: untouched}))
	default:
		l.decide(tx, x, true, out)
	}
}

// rewords reports whether a lesson takes the place of an earlier one: it has all
// of that one's words or, after a "yes, but", some of them.
func rewords(text, earlier string, agreesInPart bool) bool {
	gist, before := skills.GistOf(text), skills.GistOf(earlier)
	return before.Within(gist) == 1 || agreesInPart && before.Like(gist) >= 0.3
}

func (l *Listener) decide(tx *storage.Tx, x exchange, yes bool, out *outcome) {
	verdict, err := l.Questions.Answer(tx, x.from, x.open.ID, yes, "")
	if err != nil {
		verdict = x.from.Refuse(err)
	}
	out.said = append(out.said, verdict)
}

func (l *Listener) closeAmended(tx *storage.Tx, x exchange) {
	l.Questions.Close(tx, x.open.ID, x.from.Say(wording.AnsweredOtherwise, wording.Text(access.Name(tx, x.from.Actor.ID))))
}
