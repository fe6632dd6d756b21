package console

import (
	"cmp"
	"slices"
	"strings"

	"azubi/bot/internal/learn"
	"azubi/bot/internal/tending"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/review"
)

// mostSubjects is how many a page offers. Any other can be typed.
const mostSubjects = 24

type notesPage struct {
	list[tending.Item]
	choices
	// Subjects are the commonest among the notes found. Beside a chosen subject, they are those that it is linked to.
	Subjects []skills.Subject
	Aliases  []string
}

func (v *visit) notes() error {
	return v.show("notes", func() (any, error) {
		rows, offered, err := v.selection(tending.Notes)
		if err != nil {
			return nil, err
		}
		chosen := v.field("subject")
		p := notesPage{choices: offered, Subjects: subjectsOf(rows, chosen)}
		p.list = paged(v, rows, func(row *tending.Row) (tending.Item, bool) { return v.load(tending.Notes, row.Ref) })
		if chosen != "" {
			for _, subject := range v.Library.Subjects(v.tx, v.audience) {
				if strings.EqualFold(subject.Name, chosen) {
					p.Aliases = append(p.Aliases, subject.Aliases...)
				}
			}
		}
		return p, nil
	})
}

func subjectsOf(notes []*tending.Row, except string) (commonest []skills.Subject) {
	counts := map[string]int{}
	for _, note := range notes {
		for _, subject := range note.Subjects {
			counts[subject]++
		}
	}
	for name, count := range counts {
		if !strings.EqualFold(name, except) {
			commonest = append(commonest, skills.Subject{Name: name, Notes: count})
		}
	}
	slices.SortFunc(commonest, func(a, b skills.Subject) int { return cmp.Or(b.Notes-a.Notes, strings.Compare(a.Name, b.Name)) })
	return commonest[:min(len(commonest), mostSubjects)]
}

type notePage struct {
	skills.Document
	Row tending.Ref
	// Link leads to the message that it came from.
	Link string
	// Successor has taken its place, and Corrected is an older note that it overrules. Either may be zero.
	Successor, Corrected skills.Header
	// Replaced are those whose place it has taken, and Corrections those that overrule it.
	Replaced, Corrections []skills.Header
	Revisions             list[skills.Revision]
}

func (v *visit) note() error {
	return v.show("note", func() (any, error) {
		note, err := v.document(skills.Note)
		if err != nil {
			return nil, err
		}
		first, _ := v.Library.Revision(v.tx, v.audience, note.ID, 1)
		p := notePage{Document: note, Row: tending.RefOf(note.Header), Link: v.Outbox.Link(first.Source), Revisions: v.revisions(note.Header)}
		p.Successor, _ = v.Library.Header(v.tx, v.audience, note.MergedInto)
		p.Corrected, _ = v.Library.Header(v.tx, v.audience, note.Corrects)
		p.Corrections = v.Library.WithCorrections(v.tx, v.audience, []skills.Header{note.Header})
		p.Corrections = p.Corrections[:len(p.Corrections)-1]
		p.Replaced = tending.Item{Header: note.Header}.Replaced(v.tx, v.Library, v.audience)
		return p, nil
	})
}

func (v *visit) correctNote() error {
	err := v.write(func() (notice, error) {
		old, err := v.document(skills.Note)
		switch {
		case err != nil:
			return notice{}, err
		case old.State != skills.Live || old.Revision != v.number("base"):
			return notice{}, skills.ErrStale
		case v.field("text") == strings.TrimSpace(old.Body):
			return notice{}, skills.ErrUnchanged
		}
		outcome, err := v.correct(old, v.field("text"))
		told := v.noticeOf(v.say("The note is corrected."), outcome)
		if told.next = addressOf(old.Header); len(outcome.Applied.Written) > 0 {
			told.next = addressOf(outcome.Applied.Written[0])
		}
		return told, err
	})
	return v.orAgain(err, (*visit).note)
}

// correct lets a new note supersede the old one, as in chat, so that each keeps its author. Undoing the new one brings the old one back.
func (v *visit) correct(old skills.Document, text string) (learn.Outcome, error) {
	actor, reason := v.reader.Actor, v.say("Corrected in the console")
	if old.Topic == skills.AntiPattern { // which has a name, and changes as a skill does
		edit := old.Edit(skills.Revise)
		edit.Content = skills.ContentOf(text)
		return learn.Submit(v.tx, v.Library, actor, review.Update, v.change(old.Scope, reason, edit))
	}
	about := old.About
	about.Unconfirmed = false
	created, err := v.Library.Apply(v.tx, actor, v.change(old.Scope, reason, skills.NewNote(text, about)))
	if err != nil {
		return learn.Outcome{}, err
	}
	edit := old.Edit(skills.Supersede)
	edit.Into = created.Written[0].ID
	_, err = v.Library.Apply(v.tx, actor, v.change(old.Scope, v.say(wording.ReasonSuperseded, created.Written[0].Ref()), edit))
	return learn.Outcome{Applied: created}, err
}
