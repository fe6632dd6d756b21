package learn

import (
	"regexp"
	"slices"
	"strings"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// This file finds what a fact corrects where the model hasn't said so.

// correctedBy returns the skill or note that a fact should travel with, or nothing. The
// statement has a text only if the fact is that very line with another figure.
func (l *Listener) correctedBy(tx *storage.Tx, x exchange, heard lesson) statement {
	concerned := x.inPlay
	named, err := l.Library.Find(tx, x.from.Actor.Audience, heard.Skill)
	isNamed := err == nil && named.State != skills.Archived && !named.Builtin
	if isNamed {
		concerned = []skills.Document{named}
	}
	candidates := l.notesInPlay(tx, x)
	for _, skill := range concerned {
		candidates = slices.Concat(candidates, rulesOf(skill), linesOf(skill))
	}
	gist := skills.GistOf(heard.Text)
	// A mere likeness must not turn a private fact into a question about sharing it.
	mayGuess := x.from.Actor.Scope == access.Team
	for _, old := range mostAlike(gist, candidates) {
		change := x.figureChange(heard, old)
		if change == restated {
			return old
		}
		if change == mentioned || change == likely && mayGuess && old.in.Kind == skills.Skill {
			return statement{in: old.in}
		}
	}
	text := named.Description + "\n" + named.Body
	if isNamed && mayGuess && concerns(heard.Subject, text) && gist.Like(skills.GistOf(text)) > 0 {
		return statement{in: named.Header}
	}
	return statement{}
}

// A figureChange is how surely a fact gives another figure for what an older statement says.
type figureChange int

const (
	unchanged figureChange = iota
	// likely: the two share half of the fact's words.
	likely
	// mentioned: the message, or the reply that it corrects, has the old figure.
	mentioned
	// restated: the message has the old figure, and the two differ in nothing but figures.
	restated
)

var figure = regexp.MustCompile(`\d+([.,:]\d+)*`)

func (x exchange) figureChange(heard lesson, old statement) figureChange {
	const leastShared = 0.5
	oldFigures, newFigures := figure.FindAllString(old.text, -1), figure.FindAllString(heard.Text, -1)
	if len(oldFigures) == 0 || !slices.ContainsFunc(newFigures, func(f string) bool { return !slices.Contains(oldFigures, f) }) {
		return unchanged
	}
	hasOldFigure := func(text string) bool { // one digit could be anything
		return slices.ContainsFunc(figure.FindAllString(text, -1), func(f string) bool { return len(f) > 1 && slices.Contains(oldFigures, f) })
	}
	words, oldWords := figure.ReplaceAllString(heard.Text, ""), figure.ReplaceAllString(old.text, "")
	shared := skills.GistOf(words).Within(skills.GistOf(oldWords))
	sameSubject := concerns(heard.Subject, old.text+" "+strings.Join(old.in.Subjects, " "))
	saidOld, keepsOld := hasOldFigure(x.run.Request), hasOldFigure(heard.Text)
	switch {
	case saidOld && letters(words) == letters(oldWords):
		return restated
	case saidOld && !keepsOld && (sameSubject || shared > 0), saidOld && sameSubject && shared > 0:
		return mentioned
	case !sameSubject || shared < leastShared:
		return unchanged
	case hasOldFigure(x.corrected.Reply):
		return mentioned
	}
	return likely
}

// concerns reports whether a text can be about a subject. Any can be about none.
func concerns(subject, text string) bool {
	return letters(subject) == "" || skills.GistOf(subject).Within(skills.GistOf(text)) > 0
}
