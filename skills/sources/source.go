// Package sources keeps the documents that a team has written elsewhere, cut into
// passages. They are material to quote, and never instructions.
//
// Every read takes an audience. Functions run in the caller's transaction, and their errors are fit to show.
package sources

import (
	"iter"
	"path"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/storage"
)

// The limits.
const (
	// LargestFile is in bytes, and LongestText is in bytes of the text that a file holds.
	LargestFile = 50 << 20
	LongestText = 5 << 20
	// MostPassages is for all sources together.
	MostPassages = 200_000

	longestName = 500
)

// ID identifies a source through all its versions.
type ID uint64

func (id ID) key() string { return storage.Key(storage.Ordinal(id)) }

// Source is one document.
type Source struct {
	ID ID `json:"id"`
	// Name is unique in its scope.
	Name  string        `json:"name"`
	Title string        `json:"title"`
	Scope access.Scope  `json:"scope"`
	Owner access.UserID `json:"owner"`
	// Link is where people can read it. It may be empty.
	Link string `json:"link,omitempty"`
	// Folder names the synced folder that it is in, or Attached the message that it came with.
	// Path is the file's own, unless it was attached.
	Path     string        `json:"path,omitempty"`
	Folder   string        `json:"folder,omitempty"`
	Attached skills.Source `json:"attached,omitzero"`
	// Digest tells whether a file has changed.
	Digest  string    `json:"digest"`
	Updated time.Time `json:"updated"`
	// Its passages have the ids from First on.
	First    PassageID `json:"first"`
	Passages int       `json:"passages"`
}

func (s Source) end() PassageID { return s.First + PassageID(s.Passages) }

func (s Source) target() access.Target { return access.Target{Scope: s.Scope, Owner: s.Owner} }

const (
	stored storage.Table[Source] = "sources"
	names  storage.Table[ID]     = "sources.names" // by scope and name
)

// nameKey spells a name one way, since macOS takes umlauts apart.
func nameKey(scope access.Scope, name string) string {
	return storage.Key(string(scope), norm.NFC.String(name))
}

// Get returns a source, if the audience may see it.
func Get(tx *storage.Tx, audience access.Audience, id ID) (Source, bool) {
	if source, ok := stored.Get(tx, id.key()); ok && audience.Sees(source.Scope) {
		return source, true
	}
	return Source{}, false
}

// Named returns the source that has exactly this name in a scope.
func Named(tx *storage.Tx, scope access.Scope, name string) (Source, bool) {
	id, _ := names.Get(tx, nameKey(scope, name))
	return stored.Get(tx, id.key())
}

// All yields the sources that the audience may see, by scope and name.
func All(tx *storage.Tx, audience access.Audience) iter.Seq[Source] {
	return func(yield func(Source) bool) {
		for key, id := range names.Scan(tx, "") {
			if !audience.Sees(access.Scope(storage.Parts(key)[0])) {
				continue
			}
			if source, _ := stored.Get(tx, id.key()); !yield(source) {
				return
			}
		}
	}
}

// Any reports whether the audience's scopes have a source.
func Any(tx *storage.Tx, audience access.Audience) bool {
	for _, scope := range audience.Scopes {
		for range names.Keys(tx, storage.Key(string(scope))) {
			return true
		}
	}
	return false
}

// Find returns the source with a name, or else the only one whose name ends in it.
func Find(tx *storage.Tx, audience access.Audience, name string) (Source, error) {
	for _, scope := range audience.Scopes {
		if source, ok := Named(tx, scope, name); ok {
			return source, nil
		}
	}
	var found []Source
	for source := range All(tx, audience) {
		if wanted := norm.NFC.String(name); strings.EqualFold(source.Name, wanted) || strings.EqualFold(path.Base(source.Name), wanted) {
			found = append(found, source)
		}
	}
	switch len(found) {
	case 0:
		return Source{}, refusal.Of(skills.ErrNotFound, "there is no source %q", name)
	case 1:
		return found[0], nil
	}
	if found[0].Name == found[1].Name {
		return Source{}, refusal.New("%q is in more than one scope, such as %s and %s", name, found[0].Scope, found[1].Scope)
	}
	return Source{}, refusal.New("%q could be %s or %s", name, found[0].Name, found[1].Name)
}
