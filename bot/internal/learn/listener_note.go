package learn

import (
	"regexp"
	"slices"
	"strings"

	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// planNote plans a fact or a taste. A fact that corrects a skill becomes a learning of it, so that it goes wherever the skill goes.
func (l *Listener) planNote(tx *storage.Tx, x exchange, heard prepared, out *outcome) ([]plan, error) {
	other, related := l.relation(x, heard.lesson)
	if x.echoes(heard.lesson) {
		return nil, nil
	}
	if related == same {
		out.aside = append(out.aside, x.from.Say(wording.NotedAlready, other.in.Ref()))
		return nil, nil
	}
	about := x.about(heard.lesson)
	if heard.Kind == fact && !isTaste(about) && heard.preface == "" {
		replaces := related == contradicts
		if !replaces {
			other, replaces = l.correctedBy(tx, x, heard.lesson)
		}
		if other.in.Kind == skills.Skill {
			if !replaces {
				other.text = ""
			}
			return l.planLearning(tx, x, heard, other.in, other.text, out)
		}
		about.Corrects, about.Subjects = other.in.ID, append(about.Subjects, other.in.Subjects...)
		x.record(tx, runs.Correction, heard.Text)
	}
	note := pendingNote{Text: heard.Text, About: about}
	if known := l.Editor.knownAs(tx, x.from, note); known != "" {
		out.said = append(out.said, x.from.Say(wording.NotedAlready, known))
		return nil, nil
	}
	return one(l.Editor.planNote(tx, x.from, note))
}

// about sorts a note. A taste follows its person into channels if the model calls it one in style, or it was said in front of the team.
func (x exchange) about(heard lesson) skills.About {
	topic, subject := heard.Topic, wording.Clip(heard.Subject, 80)
	if heard.Kind == taste {
		if topic == skills.Style || topic != skills.Preference && x.from.Actor.Scope == access.Team {
			return skills.About{Topic: skills.Style}
		}
		return skills.About{Topic: skills.Preference}
	}
	about := skills.About{Topic: skills.Fact}
	if letters(subject) != "" {
		about.Subjects = []string{subject}
	}
	subjectsWish := topic == skills.Preference && len(about.Subjects) > 0
	if subjectsWish || topic == skills.Decision || topic == skills.OpenPoint {
		about.Topic = topic
	}
	return about
}

// correctedBy returns what a fact corrects though the model hasn't said so, or nothing. It goes by
// figures, and else by the skill that the model has named. Replaces says that there is no doubt about the line.
func (l *Listener) correctedBy(tx *storage.Tx, x exchange, heard lesson) (_ statement, replaces bool) {
	named, err := l.Library.Find(tx, x.from.Actor.Audience, heard.Skill)
	isNamed := heard.Skill != "" && err == nil && named.State != skills.Archived && !named.Builtin
	concerned := x.inPlay
	if isNamed {
		concerned = []skills.Document{named}
	}
	var candidates []statement
	for _, skill := range concerned {
		for _, text := range slices.Backward(skill.Rules()) {
			candidates = append(candidates, statement{text, skill.Header})
		}
		candidates = append(candidates, linesOf(skill)...)
	}
	gist := skills.GistOf(heard.Text)
	for _, candidate := range mostAlike(gist, append(candidates, l.notesInPlay(tx, x)...)) {
		if differs, certain := figureDiffers(heard, x.run.Request, candidate); differs {
			return candidate, certain
		}
	}
	if text := named.Description + "\n" + named.Body; isNamed && concerns(heard.Subject, text) && gist.Like(skills.GistOf(text)) > 0 {
		return statement{in: named.Header}, false
	}
	return statement{}, false
}

var figure = regexp.MustCompile(`\d+([.,:]\d+)*`)

// figureDiffers reports whether a fact gives another figure for what a statement says.
// That is certain if the message names the old figure, and the fact has dropped it.
func figureDiffers(heard lesson, message string, old statement) (differs, certain bool) {
	oldFigures, newFigures, said := figure.FindAllString(old.text, -1), figure.FindAllString(heard.Text, -1), figure.FindAllString(message, -1)
	if len(oldFigures) == 0 || !slices.ContainsFunc(newFigures, func(f string) bool { return !slices.Contains(oldFigures, f) }) {
		return false, false
	}
	names := func(f string) bool { return len(f) > 1 && slices.Contains(said, f) }
	drops := func(f string) bool { return names(f) && !slices.Contains(newFigures, f) }
	words := skills.GistOf(figure.ReplaceAllString(heard.Text, "")).Within(skills.GistOf(old.text))
	sameSubject := concerns(heard.Subject, old.text+" "+strings.Join(old.in.Subjects, " "))
	if slices.ContainsFunc(oldFigures, drops) {
		return words > 0 || sameSubject, words > 0 && sameSubject
	}
	sameMatter := words >= 0.5 || words > 0 && slices.ContainsFunc(oldFigures, names)
	return sameSubject && sameMatter, false
}

// concerns reports whether a text can be about a subject. Any can be about none.
func concerns(subject, text string) bool {
	return letters(subject) == "" || skills.GistOf(subject).Within(skills.GistOf(text)) > 0
}
