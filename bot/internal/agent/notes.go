package agent

import (
	"cmp"
	"slices"
	"strings"

	"azubi/adapters"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// A noteSearch has the subjects that a turn is about, and the notes that match its request.
type noteSearch struct {
	search
	subjects []string
}

// searchNotes takes the subjects from the request, the channel and the skills. It reuses earlier hits that still hold.
func (a *Agent) searchNotes(tx *storage.Tx, from origin.Origin, query skills.Query, brought []presented, earlier noteSearch) noteSearch {
	naming, audience := []string{query.Text, origin.Subject(tx, from)}, from.Actor.Audience
	for _, skill := range brought {
		naming = append(naming, skill.needs)
	}
	subjects := a.Library.Named(tx, audience, strings.Join(naming, "\n"))
	query.Context, query.Limit = query.Context+"\n"+strings.Join(subjects, " "), mostNotes
	found := noteSearch{search: a.searchFor(tx, audience, query), subjects: subjects}
	if a.repeats(tx, found.search, earlier.search) {
		found.hits = earlier.hits
	} else {
		found.hits = a.Library.SearchNotes(tx, audience, query)
	}
	return found
}

const (
	// mostNotes is about as many as the budget has room for, if they are short.
	mostNotes = 40
	// notesPerSubject is how many of a subject's newest notes come along.
	notesPerSubject = 12
)

// recallNotes returns the notes for a turn, the most needed first.
func (a *Agent) recallNotes(tx *storage.Tx, from origin.Origin, found noteSearch) (notes []skills.Header) {
	actor, subjects := from.Actor, found.subjects
	if from.Channel.Kind == adapters.Direct {
		notes = a.Library.Tastes(tx, actor.ID, skills.Preference)
	}
	if !from.Channel.Outsiders {
		notes = append(notes, a.Library.Tastes(tx, actor.ID, skills.Style)...)
	}
	for _, hit := range found.hits {
		// What holds for one customer must not colour the answer about another.
		elsewhere := len(subjects) > 0 && len(hit.Subjects) > 0 && !slices.ContainsFunc(hit.Subjects, func(s string) bool { return slices.Contains(subjects, s) })
		unnamedOnesTaste := len(subjects) == 0 && len(hit.Subjects) > 0 && hit.Topic == skills.Preference
		if hit.Recalled && !elsewhere && !unnamedOnesTaste {
			notes = append(notes, hit.Header)
		}
	}
	for _, subject := range subjects {
		notes = append(notes, a.Library.NotesOn(tx, actor.Audience, subject, notesPerSubject)...)
	}
	return notes
}

// bringNotes takes out the notes that have changed or gone, and adds new ones within the budget, oldest first.
func (a *Agent) bringNotes(tx *storage.Tx, p *progress, wanted []skills.Header) {
	actor := p.from.Actor
	audience, shown := actor.Seeing(access.PersonScope(actor.ID)).Audience, map[skills.ID]bool{}
	for i, entry := range p.conversation.Entries {
		if entry.Note.ID == 0 {
			continue
		}
		switch now, visible := a.Library.Header(tx, audience, entry.Note.ID); {
		case visible && now.Revision == entry.Note.Revision:
			shown[now.ID], wanted = true, append(wanted, now)
			p.know(now)
		case visible && now.State == skills.Live:
			wanted = append(wanted, now)
			fallthrough
		default:
			p.conversation.Blank(tx, i, prompt.Outdated)
		}
	}
	var added []conversation.Entry
	left := a.Budget.Notes
	for _, header := range a.Library.WithCorrections(tx, actor.Audience, wanted) {
		if shown[header.ID] || left <= 0 {
			continue
		}
		note, exists := a.Library.Get(tx, audience, header.ID)
		if !exists {
			continue
		}
		person := ""
		isTaste := note.Topic == skills.Style || note.Topic == skills.Preference
		if _, personal := note.Scope.Person(); personal && len(note.Subjects) == 0 && isTaste {
			person = access.Name(tx, actor.ID)
		}
		entry := userEntry(prompt.Note(note, a.Library.Local(note.Created), person))
		entry.Note, shown[note.ID] = conversation.Loaded{ID: note.ID, Revision: note.Revision}, true
		if entry.Size() <= left {
			added, left = append(added, entry), left-entry.Size()
			p.know(note.Header)
		}
	}
	slices.SortFunc(added, func(x, y conversation.Entry) int { return cmp.Compare(x.Note.ID, y.Note.ID) })
	for _, entry := range added {
		p.append(tx, entry)
	}
}
