package access

import (
	"cmp"
	"crypto/rand"
	"iter"
	"regexp"
	"strings"

	"azubi/storage"
)

type person struct {
	// Handle stands for the person in text that leaves the database, such as
	// a Learnings log or a git commit, where a name could never be erased.
	Handle string `json:"handle"`
	Name   string `json:"name,omitempty"`
}

const (
	people  storage.Table[person] = "people"
	handles storage.Table[UserID] = "people.handles"
)

var handlePattern = regexp.MustCompile(`\bperson-[a-z2-7]{8}\b`)

// Meet records a user under their current display name, which may be empty,
// and returns their opaque handle.
func Meet(tx *storage.Tx, user UserID, name string) (handle string) {
	known, ok := people.Get(tx, string(user))
	if !ok {
		known.Handle = "person-" + strings.ToLower(rand.Text()[:8])
		handles.Put(tx, known.Handle, user)
	}
	name = cmp.Or(strings.Join(strings.Fields(name), " "), known.Name)
	if !ok || name != known.Name {
		known.Name = name
		people.Put(tx, string(user), known)
	}
	return known.Handle
}

// Handle is the opaque id of a user whom Meet has seen.
func Handle(tx *storage.Tx, user UserID) string {
	known, _ := people.Get(tx, string(user))
	return known.Handle
}

// Name is what to call a user. It is the user's own text, and never an identity.
func Name(tx *storage.Tx, user UserID) string {
	known, _ := people.Get(tx, string(user))
	_, id := user.Split()
	return cmp.Or(known.Name, id)
}

// Everyone yields the users whom Meet has seen, with their handles.
func Everyone(tx *storage.Tx) iter.Seq2[UserID, string] {
	return func(yield func(UserID, string) bool) {
		for user, known := range people.Scan(tx, "") {
			if !yield(UserID(user), known.Handle) {
				return
			}
		}
	}
}

// WithNames replaces the handles in text by names.
func WithNames(tx *storage.Tx, text string) string {
	return handlePattern.ReplaceAllStringFunc(text, func(handle string) string {
		if user, ok := handles.Get(tx, handle); ok {
			return Name(tx, user)
		}
		return handle
	})
}
