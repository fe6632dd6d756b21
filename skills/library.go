// Package skills is the Library: the team's revisioned documents, the changes
// that write them, and recall.
//
// Every read takes an audience, and every write is a [Change]. Methods run in
// the caller's transaction. Their errors are refusals that are fit to show, and
// a refused call has written nothing.
package skills

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"azubi/skills/access"
	"azubi/storage"
)

// Library reads and writes documents. The zero Library is ready to use.
type Library struct {
	// Zone is the team's time zone. The default is UTC.
	Zone *time.Location
	// Passes is how many test cases a draft has to pass to go live. The default is three.
	Passes int
}

// Local is a time in the team's zone.
func (l *Library) Local(t time.Time) time.Time { return t.In(cmp.Or(l.Zone, time.UTC)) }

const (
	headers   storage.Table[Header]   = "documents"
	revisions storage.Table[Revision] = "documents.revisions" // by id and number
)

// Get returns a document's latest revision, if the audience may see it.
func (l *Library) Get(tx *storage.Tx, audience access.Audience, id ID) (Document, bool) {
	header, ok := l.Header(tx, audience, id)
	if !ok {
		return Document{}, false
	}
	return latest(tx, header), true
}

// Header is Get without the cost of reading the content.
func (*Library) Header(tx *storage.Tx, audience access.Audience, id ID) (Header, bool) {
	if header, ok := headers.Get(tx, id.key()); ok && header.VisibleTo(audience) {
		return header, true
	}
	return Header{}, false
}

// Skills yields every skill that the audience may see, in any state, oldest first.
func (*Library) Skills(tx *storage.Tx, audience access.Audience) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		var ids []ID
		for _, id := range names.Scan(tx, storage.Key(string(Skill))) {
			ids = append(ids, id)
		}
		slices.Sort(ids)
		for _, id := range ids {
			if header, _ := headers.Get(tx, id.key()); header.VisibleTo(audience) && !yield(entryOf(tx, header)) {
				return
			}
		}
	}
}

// Watch returns a channel that signals after a change was applied.
func Watch(db *storage.DB) <-chan struct{} { return audit.Watch(db) }

// Changes yields the audit log's entries after the one with this id, for those whose scope the audience sees.
func (*Library) Changes(tx *storage.Tx, audience access.Audience, after uint64) iter.Seq[Applied] {
	return func(yield func(Applied) bool) {
		for _, applied := range audit.ScanFrom(tx, "", storage.Ordinal(after+1)) {
			if audience.Sees(applied.Scope) && !yield(applied) {
				return
			}
		}
	}
}

// LastChange is the number of the latest change in any scope.
func (*Library) LastChange(tx *storage.Tx) uint64 { return audit.LastID(tx) }

// RecentChanges is Changes from the newest back to a time.
func (*Library) RecentChanges(tx *storage.Tx, audience access.Audience, since time.Time) iter.Seq[Applied] {
	return func(yield func(Applied) bool) {
		for _, applied := range audit.Backward(tx, "") {
			if applied.At.Before(since) {
				return
			}
			if audience.Sees(applied.Scope) && !yield(applied) {
				return
			}
		}
	}
}

func latest(tx *storage.Tx, header Header) Document {
	revision, _ := revisions.Get(tx, revisionKey(header.ID, header.Revision))
	return revision.Document
}

func revisionKey(id ID, number int) string { return storage.Key(id.key(), storage.Ordinal(number)) }
