package sources

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// ChangedJob is queued when a passage with a correction has changed. Its handler passes the key to [Changed].
const ChangedJob = "sources.changed"

// Correction is a note that holds where a passage says otherwise. It comes wherever the passage comes.
type Correction struct {
	Note skills.Document
	// At is when it was said, in the team's zone.
	At time.Time
}

// A tie binds a note to a passage. The note stays an ordinary one, so undo, forgetting and erasure needn't know of it.
type tie struct {
	Note    skills.ID `json:"note"`
	Passage PassageID `json:"passage"`
	At      time.Time `json:"at"`
	// Scope and Trace are set while it is loose. They are those of the passage that has gone, and may come back in another file.
	Scope access.Scope `json:"scope,omitempty"`
	Trace trace        `json:"trace,omitzero"`
}

// loose stands for the source of the ties whose passage has gone.
const loose ID = 0

const corrections storage.Table[tie] = "sources.corrections" // by source and note

var everything = access.Audience{Operator: true}

func tieKey(source ID, note skills.ID) string {
	return source.key() + storage.Key(storage.Ordinal(note))
}

// Correct makes a note the correction of a passage.
func Correct(tx *storage.Tx, passage Passage, note skills.ID, at time.Time) {
	tie{Note: note, At: at}.bind(tx, passage.Source.ID, passage.ID)
}

func (t tie) bind(tx *storage.Tx, source ID, passage PassageID) {
	corrections.Put(tx, tieKey(source, t.Note), tie{Note: t.Note, Passage: passage, At: t.At})
}

// current returns the note, or the one that has taken its place, unless that is out of use.
func (t tie) current(tx *storage.Tx, audience access.Audience) (Correction, bool) {
	var library skills.Library
	note, ok := library.InUse(tx, audience, t.Note)
	return Correction{Note: note, At: note.Created.In(t.At.Location())}, ok
}

func correctionsOf(tx *storage.Tx, audience access.Audience, source ID, passage PassageID) (all []Correction) {
	const most = 25 // which still fit into a prompt with their passage
	for _, t := range corrections.Scan(tx, source.key()) {
		if t.Passage != passage {
			continue
		}
		if correction, ok := t.current(tx, audience); ok {
			all = append(all, correction)
		}
	}
	slices.SortFunc(all, func(a, b Correction) int { return cmp.Compare(a.Note.ID, b.Note.ID) })
	all = slices.CompactFunc(all, func(a, b Correction) bool { return a.Note.ID == b.Note.ID })
	return all[max(0, len(all)-most):]
}

// Corrected returns a source's passages that have a correction which the audience may see, in their order.
func Corrected(tx *storage.Tx, audience access.Audience, source ID) (all []Passage) {
	var ids []PassageID
	for _, t := range corrections.Scan(tx, source.key()) {
		ids = append(ids, t.Passage)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if passage, _ := GetPassage(tx, audience, id); len(passage.Corrections) > 0 {
			all = append(all, passage)
		}
	}
	return all
}

// Changed returns the passage and the correction that a [ChangedJob] is about, unless either has gone.
func Changed(tx *storage.Tx, key string) (Passage, Correction, bool) {
	source, note, _ := strings.Cut(key, " ")
	id, _ := strconv.ParseUint(source, 10, 64)
	t, _ := corrections.Get(tx, tieKey(ID(id), skills.ParseID(note)))
	passage, exists := GetPassage(tx, everything, t.Passage)
	correction, holds := t.current(tx, everything)
	return passage, correction, exists && holds
}
