package tending

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

const (
	// The first mostRanked words of a search are also looked for in whole texts, each in its mostHits best matches.
	mostRanked, mostHits = 3, 100
	// Unconfirmed stands in a filter for the state of the live notes that nobody has confirmed.
	Unconfirmed skills.State = "unconfirmed"
)

// Filter chooses rows. A zero field lets all pass.
type Filter struct {
	// Words must all occur.
	Words string
	// Author is a rule's or note's author, or a skill's owner.
	Author access.UserID
	// Skill is a skill's name, its last part, or a category.
	Skill, Subject string
	Scope          access.Scope
	// State is all but the archived ones if it is zero.
	State skills.State
	// Since and Until are the starts of the first and the last day.
	Since, Until time.Time
}

// Select returns the rows that pass a filter, newest first.
func (x *Index) Select(tx *storage.Tx, audience access.Audience, kind Kind, f Filter) []*Row {
	rows := slices.DeleteFunc(x.Rows(audience, kind), func(row *Row) bool { return !f.passes(row) })
	if f.Subject != "" {
		names := append(x.Library.Named(tx, audience, f.Subject), f.Subject)
		if slices.ContainsFunc(rows, func(row *Row) bool { return row.about(f.Subject) }) {
			names = []string{f.Subject} // "Acme Labs" names Acme too
		}
		rows = slices.DeleteFunc(rows, func(row *Row) bool { return !slices.ContainsFunc(names, row.about) })
	}
	for i, word := range strings.Fields(fold(f.Words)) {
		likely := sync.OnceValue(func() map[skills.ID]bool { return x.likely(tx, audience, kind, word) })
		inWholeText := func(row *Row) bool {
			if kind == Rules || i >= mostRanked || !likely()[row.Document] {
				return false
			}
			doc, _ := x.Library.Get(tx, audience, row.Document)
			return strings.Contains(fold(doc.Body), word)
		}
		rows = slices.DeleteFunc(rows, func(row *Row) bool {
			return !strings.Contains(row.words, word) && !inWholeText(row)
		})
	}
	slices.Reverse(rows) // which leaves little to sort, since later notes have higher ids
	slices.SortFunc(rows, func(a, b *Row) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(b.Document, a.Document), strings.Compare(a.Learning, b.Learning))
	})
	return rows
}

// Admits applies the parts of a filter that hold for any list.
func (f Filter) Admits(author access.UserID, scope access.Scope, at time.Time) bool {
	tooLate := !f.Until.IsZero() && !at.Before(f.Until.AddDate(0, 0, 1))
	return cmp.Or(f.Author, author) == author && cmp.Or(f.Scope, scope) == scope && !at.Before(f.Since) && !tooLate
}

func (f Filter) passes(row *Row) bool {
	if !f.Admits(row.Author, row.Scope, row.At) || !f.Names(row.Skill) {
		return false
	}
	switch f.State {
	case "":
		return row.State != skills.Archived
	case Unconfirmed:
		return row.State == skills.Live && row.Unconfirmed
	default:
		return row.State == f.State
	}
}

// Names reports whether a skill passes the filter by its name.
func (f Filter) Names(skill string) bool {
	if f.Skill == "" {
		return true
	}
	name, wanted := fold(skill), fold(strings.Trim(f.Skill, " /"))
	return name == wanted || path.Base(name) == wanted || strings.HasPrefix(name, wanted+"/")
}

func (r *Row) about(subject string) bool {
	return slices.ContainsFunc(r.Subjects, func(own string) bool { return strings.EqualFold(own, subject) })
}

// likely asks recall's index which documents may have a word, since a row has only the beginning of its text.
func (x *Index) likely(tx *storage.Tx, audience access.Audience, kind Kind, word string) map[skills.ID]bool {
	search, found := x.Library.SearchNotes, map[skills.ID]bool{}
	if kind == Skills {
		search = x.Library.Search
	}
	for _, hit := range search(tx, audience, skills.Query{Text: word, Limit: mostHits}) {
		found[hit.ID] = true
	}
	return found
}

// Days reads a filter's first and last day, in the team's zone. Either may be empty.
func Days(library *skills.Library, first, last string) (since, until time.Time, _ error) {
	for day, text := range map[*time.Time]string{&since: first, &until: last} {
		var err error
		if *day, err = time.ParseInLocation(time.DateOnly, text, cmp.Or(library.Zone, time.UTC)); err != nil && text != "" {
			return time.Time{}, time.Time{}, errors.New(wording.NoDay)
		}
	}
	return since, until, nil
}
