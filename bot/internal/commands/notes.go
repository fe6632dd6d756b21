package commands

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"azubi/bot/internal/learn"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/sources"
)

// subjectFirst matches the "Müller:" of "!remember Müller: pays late", but not the start of a sentence with a colon.
var subjectFirst = regexp.MustCompile(`(?s)^(\pL[^\s:]*(?: [\p{Lu}\d&][^\s:]*){0,3}):\s+(\S.*)$`)

func (c call) remember() (string, error) {
	text, about := c.args, skills.About{Topic: skills.Fact}
	if m := subjectFirst.FindStringSubmatch(text); m != nil {
		about.Subjects = []string{m[1]}
	}
	return c.Editor.Remember(c.tx, c.from, text, about)
}

// notes shows one note, those of a subject, those that match, or else the context map.
func (c call) notes() (string, error) {
	audience := c.from.Actor.Audience
	if note, err := c.Library.FindNote(c.tx, audience, bare(c.args)); err == nil {
		return c.wholeNote(note), nil
	}
	var parts []string
	found := c.Library.NotesOn(c.tx, audience, bare(c.args), mostListed)
	if c.args == "" {
		subjects := c.Library.Subjects(c.tx, audience)
		slices.SortStableFunc(subjects, func(a, b skills.Subject) int { return b.Notes - a.Notes })
		for i, subject := range subjects[:min(len(subjects), 5*mostListed)] {
			if parts = append(parts, c.subjectLine(subject)); i < mostFound {
				found = append(found, c.Library.NotesOn(c.tx, audience, subject.Name, 2)...)
			}
		}
	} else if len(found) == 0 {
		for _, hit := range c.Library.SearchNotes(c.tx, audience, c.query()) {
			found = append(found, hit.Header)
		}
	}
	var lines []string
	for _, header := range found {
		note, _ := c.Library.Get(c.tx, audience, header.ID)
		if line := learn.NoteLine(c.Library, c.from, note); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(parts) > 0 {
		parts = []string{c.from.Say(wording.SubjectsAre, strings.Join(parts, ", "))}
	}
	return cmp.Or(wording.Paragraphs(append(parts, strings.Join(lines, "\n"))...), c.from.Say(wording.NoNotes)), nil
}

func (call) subjectLine(subject skills.Subject) string {
	return fmt.Sprintf("%s (%d)", wording.Text(strings.Join(append([]string{subject.Name}, subject.Aliases...), " / ")), subject.Notes)
}

func (c call) wholeNote(note skills.Document) string {
	title := c.from.Say(wording.NoteTitle, wording.Code(note.Ref()), note.State, c.name(note.Owner), c.date(note.Created))
	if len(note.Subjects) > 0 {
		title += ", " + wording.Text(strings.Join(note.Subjects, ", "))
	}
	if note.Unconfirmed {
		title += ", " + c.from.Word(wording.Unconfirmed)
	}
	if note.MergedInto != 0 {
		title += c.from.Say(wording.NoteSupersededBy, skills.Header{Kind: skills.Note, ID: note.MergedInto}.Ref())
	}
	first, _ := c.Library.Revision(c.tx, c.from.Actor.Audience, note.ID, 1)
	if link := c.Outbox.Link(first.Source); link != "" {
		title += c.from.Say(wording.NoteSource, link)
	}
	return wording.Paragraphs(title, wording.Quote(note.Body))
}

func (c call) confirm() (string, error) {
	note, err := c.Library.FindNote(c.tx, c.from.Actor.Audience, bare(c.args))
	if err != nil {
		return "", err
	}
	return c.Editor.Confirm(c.tx, c.from, note.Header)
}

func (c call) forget() (string, error) {
	if sources.IsDocument(bare(c.args)) {
		return c.forgetSource()
	}
	c.from.Actor = c.from.Actor.Seeing(access.PersonScope(c.from.Actor.ID))
	note, err := c.Library.FindNote(c.tx, c.from.Actor.Audience, bare(c.args))
	if err != nil {
		return "", err
	}
	reason := c.from.Say(wording.ReasonForget)
	if note.Kind == skills.Policy {
		return c.proposePolicy(skills.Change{Edits: []skills.Edit{note.Edit(skills.Archive)}, Reason: reason, Scope: note.Scope, Author: c.from.Actor.ID, Source: c.sourceFor(note.Scope)})
	}
	return c.make(review.Archive, reason, c.Library.Forgetting(c.tx, note.Header)...)
}

func (c call) sourceFor(scope access.Scope) skills.Source {
	if c.from.Actor.Scope.FlowsTo(scope) {
		return c.from.Source()
	}
	return skills.Source{}
}

func (c call) alias() (string, error) {
	subject, alias, _ := strings.Cut(c.args, ":")
	if bare(subject) == "" || bare(alias) == "" {
		return "", errUsage
	}
	name, err := c.Library.Alias(c.tx, c.from.Actor, bare(subject), bare(alias))
	return c.from.Say(wording.Aliased, wording.Text(name), wording.Text(bare(alias))), err
}

func (c call) unalias() (string, error) {
	return c.from.Say(wording.Unaliased, wording.Text(bare(c.args))), c.Library.Unalias(c.tx, c.from.Actor, bare(c.args))
}

func (c call) bind() (_ string, err error) {
	subject := wording.Clip(bare(c.args), 80)
	switch strings.ToLower(subject) {
	case "":
		subject = origin.Subject(c.tx, c.from)
	case "none", "keins":
		subject = ""
		fallthrough
	default:
		err = origin.Bind(c.tx, c.from, subject)
	}
	if subject == "" {
		return c.from.Say(wording.Unbound), err
	}
	return c.from.Say(wording.Bound, wording.Text(subject)), err
}
