package sources

import (
	"fmt"
	"slices"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// This file lets corrections follow their passages when files are edited, renamed or rearranged.

// moveCorrections is for a source's old version, before it is dropped. The next one and its document are zero for a removal.
func moveCorrections(tx *storage.Tx, old, next Source, doc *Document) {
	if old.ID == loose {
		return
	}
	for key, t := range corrections.Scan(tx, old.ID.key()) {
		corrections.Delete(tx, key)
		before, _ := passages.Get(tx, storage.Ordinal(t.Passage))
		position, same := doc.successorOf(before)
		elsewhere, moved := Passage{}, false
		if !same {
			elsewhere, moved = sameElsewhere(tx, old, before.Text)
		}
		switch {
		case moved:
			t.bind(tx, elsewhere.Source.ID, elsewhere.ID)
		case position < 0:
			t.Scope, t.Digest = old.Scope, Digest([]byte(before.Text))
			corrections.Put(tx, tieKey(loose, t.Note), t)
		case same:
			t.bind(tx, old.ID, next.First+PassageID(position))
		default:
			t.bind(tx, old.ID, next.First+PassageID(position))
			jobs.Enqueue(tx, ChangedJob, fmt.Sprint(old.ID, " ", t.Note))
		}
	}
}

func (t tie) bind(tx *storage.Tx, source ID, passage PassageID) {
	corrections.Put(tx, tieKey(source, t.Note), tie{Note: t.Note, Passage: passage, At: t.At})
}

// successorOf returns the position of the same passage, else of the one most like it, or else -1.
func (d *Document) successorOf(before passageRecord) (position int, same bool) {
	const leastAlike, sameHeading = 0.4, 0.4
	if d == nil {
		return -1, false
	}
	sameText := func(r passageRecord) bool { return r.Text == before.Text }
	if i := slices.IndexFunc(d.passages, func(r passageRecord) bool { return sameText(r) && r.Heading == before.Heading }); i >= 0 {
		return i, true
	}
	if i := slices.IndexFunc(d.passages, sameText); i >= 0 {
		return i, true
	}
	gist, position, best := skills.GistOf(before.Text), -1, 0.0
	for i, record := range d.passages {
		alike := gist.Like(skills.GistOf(record.Text))
		if record.Heading == before.Heading {
			alike += sameHeading
		}
		if alike >= leastAlike && alike > best {
			position, best = i, alike
		}
	}
	return position, false
}

// sameElsewhere looks for a text in the sources that have changed since this one, as a renamed file has.
func sameElsewhere(tx *storage.Tx, source Source, text string) (Passage, bool) {
	for _, hit := range Search(tx, access.Within(source.Scope), skills.Query{Text: text, Limit: 5}, 0) {
		if hit.Source.First > source.First && hit.Text == text {
			return hit.Passage, true
		}
	}
	return Passage{}, false
}

// adoptCorrections gives a new version the loose corrections of its passages, and drops those that are out of use.
func adoptCorrections(tx *storage.Tx, source Source, doc *Document) {
	var positions map[string]int
	for key, t := range corrections.Scan(tx, loose.key()) {
		if positions == nil {
			positions = map[string]int{}
			for i, record := range doc.passages {
				positions[Digest([]byte(record.Text))] = i
			}
		}
		position, has := positions[t.Digest]
		if _, inUse := t.current(tx, access.Audience{Operator: true}); !inUse {
			corrections.Delete(tx, key)
		} else if has && t.Scope == source.Scope {
			corrections.Delete(tx, key)
			t.bind(tx, source.ID, source.First+PassageID(position))
		}
	}
}
