// Package hints keeps what code has seen about tools: the argument whose change made a failed call
// work. A hint is made of the schema's own names and values, and of this package's words.
package hints

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// Hint is a lesson about one tool, in one scope.
type Hint struct {
	Lesson
	ID   string `json:"id"`
	Tool string `json:"tool"`
	// Schema is the fingerprint of the one that it holds for.
	Schema string       `json:"schema"`
	Scope  access.Scope `json:"scope"`
	Run    runs.ID      `json:"run"`
	At     time.Time    `json:"at"`
	// Place is the key of where it was learned, and After the Library's last change before that. They tell !undo what came last.
	Place string `json:"place"`
	After uint64 `json:"after"`
	// Helped counts the runs in which a call followed it and worked. Strikes counts those since in which it was of no use.
	Helped  int     `json:"helped,omitempty"`
	Strikes int     `json:"strikes,omitempty"`
	Counted runs.ID `json:"counted,omitempty"`
	// Undone hints stay, so that the next failed call doesn't teach them again.
	Undone bool `json:"undone,omitempty"`
}

const (
	stored storage.Table[Hint]   = "hints"     // by tool, scope and id
	keys   storage.Table[string] = "hints.ids" // by id

	// mostStrikes is how many make a hint lapse.
	mostStrikes = 3
	// mostPerTool counts in each scope. The oldest gives way.
	mostPerTool = 8
)

var idForm = regexp.MustCompile(`^h\d+$`)

// IsID reports whether a text has the form of a hint's id.
func IsID(text string) bool { return idForm.MatchString(text) }

func (h Hint) key() string { return storage.Key(h.Tool, string(h.Scope), h.ID) }

func (h Hint) drop(tx *storage.Tx) {
	stored.Delete(tx, h.key())
	keys.Delete(tx, h.ID)
}

// Get returns a hint that the audience may see, also if it was undone.
func Get(tx *storage.Tx, audience access.Audience, id string) (Hint, bool) {
	key, _ := keys.Get(tx, id)
	hint, ok := stored.Get(tx, key)
	return hint, ok && audience.Sees(hint.Scope)
}

// For returns the hints that hold for a tool with this schema, oldest first. Where two scopes differ about an argument, the later hint holds.
func For(tx *storage.Tx, audience access.Audience, tool, schema string) (found []Hint) {
	prefixes := []string{storage.Key(tool)}
	if !audience.Operator {
		prefixes = nil
		for _, scope := range audience.Scopes {
			prefixes = append(prefixes, storage.Key(tool, string(scope)))
		}
	}
	for _, prefix := range prefixes {
		for _, hint := range stored.Readable(tx, prefix) {
			if hint.Schema == schema && !hint.Undone {
				found = append(found, hint)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Hint) int { return cmp.Compare(a.Run, b.Run) })
	if audience.Operator {
		return found
	}
	return slices.DeleteFunc(slices.Clone(found), func(hint Hint) bool {
		return slices.ContainsFunc(found, func(later Hint) bool { return later.Run > hint.Run && later.rivals(hint.Lesson) })
	})
}

// Keep stores a new hint in the place of any that it rivals, and fills in its id and time. It reports false for one that is known, or was undone.
func Keep(tx *storage.Tx, hint *Hint) bool {
	var known []Hint
	for _, other := range stored.Readable(tx, storage.Key(hint.Tool, string(hint.Scope))) {
		if other.Lesson == hint.Lesson && other.Schema == hint.Schema {
			return false
		}
		if !other.Undone {
			known = append(known, other)
		}
	}
	slices.SortStableFunc(known, func(a, b Hint) int { return cmp.Compare(b.Run, a.Run) })
	for i, other := range known {
		if i >= mostPerTool-1 || other.rivals(hint.Lesson) {
			other.drop(tx)
		}
	}
	hint.ID, hint.At = fmt.Sprint("h", keys.NextID(tx)), tx.Now()
	keys.Put(tx, hint.ID, hint.key())
	stored.Put(tx, hint.key(), *hint)
	return true
}

// Count takes a later call of the hint's tool. One that follows it and fails is a strike, and so is one that works without it.
// A hint that changes a call's meaning ends at the first of those, which shows that it was about one case.
func (h Hint) Count(tx *storage.Tx, run runs.ID, arguments string, worked bool) {
	applies, followed := h.followedBy(arguments)
	switch {
	case !applies:
		return
	case followed && worked:
		if h.Counted != run || h.Strikes > 0 {
			h.Helped++
		}
		h.Strikes = 0
	case worked && h.ChangesMeaning():
		h.Strikes = mostStrikes
	case followed == worked || h.Counted == run:
		return
	default:
		h.Strikes++
	}
	if h.Counted = run; h.Strikes >= mostStrikes {
		h.drop(tx)
	} else {
		stored.Put(tx, h.key(), h)
	}
}

// Undo takes a hint back.
func (h Hint) Undo(tx *storage.Tx, actor access.Actor) error {
	if err := access.Permit(actor, access.Teach, access.Target{Scope: h.Scope}); err != nil {
		return err
	}
	h.Undone = true
	stored.Put(tx, h.key(), h)
	return nil
}

// LastIn returns the latest hint that was learned in a place and still holds.
func LastIn(tx *storage.Tx, audience access.Audience, place string) (last Hint, found bool) {
	for _, hint := range stored.Readable(tx, "") {
		if hint.Place == place && !hint.Undone && audience.Sees(hint.Scope) && !hint.At.Before(last.At) {
			last, found = hint, true
		}
	}
	return last, found
}

// DropOutdated removes the hints whose tools have another schema now. It takes those by the tools' names.
func DropOutdated(tx *storage.Tx, schemas map[string]string) {
	dropAll(tx, func(hint Hint) bool {
		now, listed := schemas[hint.Tool]
		return listed && now != hint.Schema
	})
}

// ForgetPerson removes the hints from a person's direct chats.
func ForgetPerson(tx *storage.Tx, user access.UserID) {
	dropAll(tx, func(hint Hint) bool { return hint.Scope == access.PersonScope(user) })
}

func dropAll(tx *storage.Tx, match func(Hint) bool) {
	for _, hint := range stored.Readable(tx, "") {
		if match(hint) {
			hint.drop(tx)
		}
	}
}
