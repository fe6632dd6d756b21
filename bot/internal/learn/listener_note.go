package learn

import (
	"cmp"

	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/skills/sources"
	"azubi/storage"
)

// planNote plans a fact or a taste. A fact that corrects a skill becomes a learning of it, so that it goes wherever the skill goes.
// One that corrects a passage is tied to that.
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
	var plans []plan
	var passage sources.PassageID
	if heard.Kind == fact && !isTaste(about) && heard.preface == "" {
		corrected := other
		if related != contradicts {
			corrected = l.correctedBy(tx, x, heard.lesson)
		}
		passage = cmp.Or(x.passageOf(tx, corrected.in.ID), heard.corrects)
		if corrected.in.Kind == skills.Skill {
			var err error
			if plans, err = l.planLearning(tx, x, heard, corrected.in, corrected.text, out); err != nil || passage == 0 {
				return plans, err
			}
		} else {
			about.Corrects, about.Subjects = corrected.in.ID, append(about.Subjects, corrected.in.Subjects...)
			x.record(tx, runs.Correction, heard.Text)
		}
	}
	note := pendingNote{Text: heard.Text, About: about, Corrects: passage}
	if known := l.Editor.knownAs(tx, x.from, note); known != "" {
		out.say(x.from.Say(wording.NotedAlready, known))
		return plans, nil
	}
	noting, err := onePlan(l.Editor.planNote(tx, x.from, note))
	return append(plans, noting...), err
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
