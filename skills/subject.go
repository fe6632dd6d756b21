package skills

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"azubi/skills/access"
	"azubi/skills/internal/bm25"
	"azubi/skills/internal/refusal"
	"azubi/storage"
)

// Subject is what notes are about: a customer, a project. Each scope has its
// own record of one, so a private subject's name stays private.
type Subject struct {
	Name    string       `json:"name"`
	Scope   access.Scope `json:"scope"`
	Aliases []string     `json:"aliases"`
	// Notes counts the current ones.
	Notes int `json:"notes"`
}

func (s Subject) inUse() bool { return s.Notes > 0 || len(s.Aliases) > 0 }

// An aliasRecord says who gave an alias.
type aliasRecord struct {
	Alias  string        `json:"alias"`
	Author access.UserID `json:"author"`
}

const (
	aliases  storage.Table[aliasRecord] = "subjects.aliases" // by scope and folded alias
	subjects storage.Table[Subject]     = "subjects"         // by scope and folded name
	// spellings leads to a subject's name, by scope, first word, folded spelling and folded name.
	spellings storage.Table[string] = "subjects.spellings"
	// shelves has the live notes and policies, by scope, shelf and id. A shelf is
	// a subject's folded name, or starts with ~.
	shelves storage.Table[ID] = "subjects.shelves"

	policyShelf    = "~policy"
	longestSubject = 80
	// mostNamingWords is how much of a text is looked at for subjects.
	mostNamingWords = 400
)

var legalForms = strings.Fields("gmbh ag kg ug ohg co se inc ltd llc corp plc bv")

// foldSubject makes "Müller GmbH" and "mueller" one subject.
func foldSubject(name string) string {
	words := bm25.Fold(name)
	for len(words) > 1 && slices.Contains(legalForms, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return strings.Join(words, " ")
}

func spellingKey(scope access.Scope, spelling string, rest ...string) string {
	first, _, _ := strings.Cut(spelling, " ")
	return storage.Key(append([]string{string(scope), first, spelling}, rest...)...)
}

// Subjects returns the context map, in the order of the names.
func (*Library) Subjects(tx *storage.Tx, audience access.Audience) (all []Subject) {
	for _, subject := range subjects.Scan(tx, "") {
		if audience.Sees(subject.Scope) && subject.inUse() {
			all = append(all, subject)
		}
	}
	slices.SortStableFunc(all, func(a, b Subject) int { return strings.Compare(foldName(a.Name), foldName(b.Name)) })
	return all
}

// Named returns the subjects that a text names, by any of their spellings.
func (*Library) Named(tx *storage.Tx, audience access.Audience, text string) (found []string) {
	scopes := slices.DeleteFunc(slices.Clone(audience.Scopes), func(scope access.Scope) bool { return !hasSubjects(tx, scope) })
	if len(scopes) == 0 {
		return nil
	}
	words := bm25.Fold(text[:min(len(text), 16*mostNamingWords)])
	words = words[:min(len(words), mostNamingWords)]
	byWord := map[string][]spelling{}
	for i, word := range words {
		candidates, known := byWord[word]
		if !known {
			candidates = spellingsFrom(tx, scopes, word)
			byWord[word] = candidates
		}
		for _, candidate := range candidates {
			ahead := strings.Join(words[i:min(len(words), i+8)], " ") + " "
			named := strings.HasPrefix(ahead, candidate.folded+" ") || strings.HasPrefix(ahead, candidate.folded+"s ")
			if named && len(found) < mostSubjects {
				found = union(found, []string{candidate.subject}, foldSubject)
			}
		}
	}
	return found
}

func hasSubjects(tx *storage.Tx, scope access.Scope) bool {
	for range spellings.Keys(tx, storage.Key(string(scope))) {
		return true
	}
	return false
}

// A spelling is one way to name a subject.
type spelling struct{ folded, subject string }

// spellingsFrom returns those that can begin with a word.
func spellingsFrom(tx *storage.Tx, scopes []access.Scope, word string) (found []spelling) {
	for _, scope := range scopes {
		for _, first := range slices.Compact([]string{word, strings.TrimSuffix(word, "s")}) { // as in "Müllers Angebot"
			for key, subject := range spellings.Scan(tx, storage.Key(string(scope), first)) {
				found = append(found, spelling{storage.Parts(key)[2], subject})
			}
		}
	}
	return found
}

// NotesOn returns up to limit of a subject's current notes, newest first. The
// empty subject has those without one.
func (*Library) NotesOn(tx *storage.Tx, audience access.Audience, subject string, limit int) []Header {
	return shelved(tx, audience, foldSubject(canonical(tx, audience.Scopes, subject)), limit)
}

// Alias gives a subject another name, in the scope where the actor speaks. It returns the subject's own name.
func (*Library) Alias(tx *storage.Tx, actor access.Actor, subject, alias string) (string, error) {
	name := canonical(tx, actor.Audience.Scopes, subject)
	if err := cmp.Or(access.Permit(actor, access.Teach, access.Target{Scope: actor.Scope}), checkSubject(name), checkSubject(alias)); err != nil {
		return "", err
	}
	updateSubject(tx, actor.Scope, name, func(s *Subject) { s.Aliases = union(s.Aliases, []string{alias}, foldSubject) })
	spellings.Put(tx, spellingKey(actor.Scope, foldSubject(alias), foldSubject(name)), name)
	aliases.Put(tx, storage.Key(string(actor.Scope), foldSubject(alias)), aliasRecord{Alias: alias, Author: actor.ID})
	return name, nil
}

// Unalias takes a name away from the subjects that have it as an alias.
func (*Library) Unalias(tx *storage.Tx, actor access.Actor, alias string) error {
	if err := access.Permit(actor, access.Teach, access.Target{Scope: actor.Scope}); err != nil {
		return err
	}
	return unalias(tx, actor.Scope, alias)
}

func unalias(tx *storage.Tx, scope access.Scope, alias string) error {
	folded, err := foldSubject(alias), ErrUnchanged
	aliases.Delete(tx, storage.Key(string(scope), folded))
	for key, name := range spellings.Scan(tx, spellingKey(scope, folded)) {
		if isOwnName := foldSubject(name) == folded; !isOwnName {
			spellings.Delete(tx, key)
		}
		updateSubject(tx, scope, name, func(s *Subject) {
			if i := slices.IndexFunc(s.Aliases, func(other string) bool { return foldSubject(other) == folded }); i >= 0 {
				s.Aliases, err = slices.Delete(s.Aliases, i, i+1), nil
			}
		})
	}
	return err
}

func checkSubject(name string) error {
	if foldSubject(name) == "" || utf8.RuneCountInString(name) > longestSubject {
		return refusal.New("a subject's name needs a word, and can have %d characters", longestSubject)
	}
	return checkSecrets("", name)
}

// canonical returns the name of the subject that is spelled so, or else the spelling.
func canonical(tx *storage.Tx, scopes []access.Scope, spelling string) string {
	for _, scope := range scopes {
		for _, name := range spellings.Scan(tx, spellingKey(scope, foldSubject(spelling))) {
			return name
		}
	}
	return strings.Join(strings.Fields(spelling), " ")
}

func updateSubject(tx *storage.Tx, scope access.Scope, name string, update func(*Subject)) {
	folded := foldSubject(name)
	key := storage.Key(string(scope), folded)
	subject, known := subjects.Get(tx, key)
	if !known {
		subject = Subject{Name: name, Scope: scope}
		spellings.Put(tx, spellingKey(scope, folded, folded), name)
	}
	if update(&subject); subject.inUse() {
		subjects.Put(tx, key, subject)
	} else {
		subjects.Delete(tx, key)
		spellings.Delete(tx, spellingKey(scope, folded, folded))
	}
}

// shelveNote puts a live note or policy on its shelves (+1), or takes it off (-1).
func shelveNote(tx *storage.Tx, header Header, delta int) {
	if header.Kind == Skill || header.State != Live {
		return
	}
	var on []string
	for _, name := range header.Subjects {
		on = append(on, foldSubject(name))
		updateSubject(tx, header.Scope, name, func(s *Subject) { s.Notes += delta })
	}
	taste := header.Topic == Style || header.Topic == Preference
	switch {
	case header.Kind == Policy:
		on = []string{policyShelf}
	case len(on) == 0 && taste:
		on = []string{"", "~" + string(header.Topic)}
	case len(on) == 0:
		on = []string{""}
	}
	if header.Corrects != 0 {
		on = append(on, correctionsShelf(header.Corrects))
	}
	for _, shelf := range on {
		if key := storage.Key(string(header.Scope), shelf, header.ID.key()); delta > 0 {
			shelves.Put(tx, key, header.ID)
		} else {
			shelves.Delete(tx, key)
		}
	}
}

func shelved(tx *storage.Tx, audience access.Audience, shelf string, limit int) (found []Header) {
	for _, scope := range audience.Scopes {
		before := len(found)
		for _, id := range shelves.Backward(tx, storage.Key(string(scope), shelf)) {
			header, _ := headers.Get(tx, id.key())
			if found = append(found, header); len(found)-before == limit {
				break
			}
		}
	}
	slices.SortFunc(found, func(a, b Header) int { return cmp.Compare(b.ID, a.ID) })
	return found[:min(len(found), limit)]
}
