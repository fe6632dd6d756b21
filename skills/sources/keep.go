package sources

import (
	"iter"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/storage"
)

// Removed is what the log says of a source that was taken out.
const Removed skills.Outcome = "removed"

// Event is an entry of the sources' audit log.
type Event struct {
	At      time.Time      `json:"at"`
	By      access.UserID  `json:"by"`
	Source  ID             `json:"source"`
	Name    string         `json:"name"`
	Scope   access.Scope   `json:"scope"`
	Outcome skills.Outcome `json:"outcome"`
}

// A tally counts all passages, and has the id that the last one got.
type tally struct {
	Passages int       `json:"passages"`
	Last     PassageID `json:"last"`
}

const (
	events   storage.Table[Event] = "sources.log"
	tallies  storage.Table[tally] = "sources.tally"
	attached storage.Table[ID]    = "sources.attached" // by platform, message and source

	onlyTally = "all"
)

func (s Source) attachedKey() string {
	return storage.Key(s.Attached.Platform, s.Attached.Message) + s.ID.key()
}

// Keep stores a document under the name, scope, owner, link and origin that are wanted, in place of
// the one with that name. The document may be nil if the digest is that of the stored one.
func Keep(tx *storage.Tx, actor access.Actor, wanted Source, doc *Document) (Source, skills.Outcome, error) {
	old, exists := Named(tx, wanted.Scope, wanted.Name)
	if err := checkKeep(actor, old, wanted); err != nil {
		return Source{}, "", err
	}
	if exists && old.Digest == wanted.Digest {
		return refile(tx, old, wanted), skills.Unchanged, nil
	}
	if doc == nil {
		return Source{}, "", skills.ErrStale
	}
	all, _ := tallies.Get(tx, onlyTally)
	if all.Passages-old.Passages+len(doc.passages) > MostPassages {
		return Source{}, "", refusal.New("all sources together can have %d passages; remove some", MostPassages)
	}
	next, outcome := wanted, skills.Updated
	if next.ID = old.ID; !exists {
		next.ID, outcome = ID(stored.NextID(tx)), skills.Added
	}
	next.Name, next.Title, next.Updated, next.First, next.Passages = norm.NFC.String(next.Name), doc.title, tx.Now(), all.Last+1, len(doc.passages)
	moveCorrections(tx, old, next, doc.passages)
	adoptCorrections(tx, next, doc.passages)
	if meanings.InUse(tx) {
		old.span().Replace(tx, next.span(), next.embeddedTexts(doc.passages))
	}
	old.drop(tx)
	next.store(tx, doc)
	next.log(tx, actor.ID, outcome)
	return next, outcome, nil
}

func checkKeep(actor access.Actor, old, wanted Source) error {
	name := wanted.Name
	if name == "" || len(name) > longestName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return refusal.New("a source's name has to be text of at most %d bytes", longestName)
	}
	if err := access.Permit(actor, access.Teach, wanted.target()); err != nil || old.ID == 0 || old.Digest == wanted.Digest {
		return err
	}
	if old.Folder != "" && old.Folder != wanted.Folder {
		return refusal.New("%s is synced from the folder %s; change it there", old.Name, old.Folder)
	}
	if access.Permit(actor, access.Maintain, old.target()) != nil {
		return refusal.Of(access.ErrDenied, "there is a source called %s already, which only its owner or a reviewer can replace", old.Name)
	}
	return nil
}

// refile gives an unchanged source its new link, owner and folder. One more copy in a chat changes nothing.
func refile(tx *storage.Tx, old, wanted Source) Source {
	if wanted.Attached != (skills.Source{}) || old.Folder != "" && old.Folder != wanted.Folder {
		return old
	}
	next := old
	next.Link, next.Owner, next.Folder, next.Path, next.Attached = wanted.Link, wanted.Owner, wanted.Folder, wanted.Path, skills.Source{}
	if next != old {
		attached.Delete(tx, old.attachedKey())
		stored.Put(tx, next.ID.key(), next)
	}
	return next
}

func (s Source) store(tx *storage.Tx, doc *Document) {
	for i, record := range doc.passages {
		record.Source = s.ID
		passages.Put(tx, storage.Ordinal(s.First+PassageID(i)), record)
	}
	partitionOf(s.Scope).Add(tx, uint64(s.First), doc.analyzed)
	stored.Put(tx, s.ID.key(), s)
	names.Put(tx, nameKey(s.Scope, s.Name), s.ID)
	if s.Attached.Message != "" {
		attached.Put(tx, s.attachedKey(), s.ID)
	}
	all, _ := tallies.Get(tx, onlyTally)
	tallies.Put(tx, onlyTally, tally{Passages: all.Passages + s.Passages, Last: s.end() - 1})
}

// drop is the inverse of store.
func (s Source) drop(tx *storage.Tx) {
	if s.ID == 0 {
		return
	}
	for id := s.First; id < s.end(); id++ {
		passages.Delete(tx, storage.Ordinal(id))
	}
	partitionOf(s.Scope).RemoveRange(tx, uint64(s.First), uint64(s.end()))
	stored.Delete(tx, s.ID.key())
	names.Delete(tx, nameKey(s.Scope, s.Name))
	attached.Delete(tx, s.attachedKey())
	all, _ := tallies.Get(tx, onlyTally)
	all.Passages -= s.Passages
	tallies.Put(tx, onlyTally, all)
}

func (s Source) log(tx *storage.Tx, by access.UserID, outcome skills.Outcome) {
	events.Put(tx, storage.Ordinal(events.NextID(tx)), Event{At: tx.Now(), By: by, Source: s.ID, Name: s.Name, Scope: s.Scope, Outcome: outcome})
}

// Log yields what was added, updated and removed, as far as the audience may see it, oldest first.
func Log(tx *storage.Tx, audience access.Audience) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for _, event := range events.Scan(tx, "") {
			if audience.Sees(event.Scope) && !yield(event) {
				return
			}
		}
	}
}

// MergeAhead tidies a scope's index outside the write lock, so that the next [Keep] is quick.
func MergeAhead(db *storage.DB, scope access.Scope) error { return partitionOf(scope).MergeAhead(db) }

// HandOver gives a person's sources to an heir, except those in their direct chat, and counts them.
func HandOver(tx *storage.Tx, user, heir access.UserID) (count int) {
	for key, source := range stored.Scan(tx, "") {
		if _, personal := source.Scope.Person(); source.Owner == user && !personal {
			source.Owner, count = heir, count+1
			stored.Put(tx, key, source)
		}
	}
	return count
}
