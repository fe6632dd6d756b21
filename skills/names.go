package skills

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/storage"
)

const longestName = 200

// ErrNotFound means that the audience can see nothing by that name or id.
var ErrNotFound = errors.New("not found")

// names is keyed by kind, last part, whole name and scope, so that one scan
// finds a name by either spelling.
const names storage.Table[ID] = "documents.names"

func foldName(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// nameKey gives each owner's drafts names of their own, so that a draft blocks nobody.
func (h Header) nameKey() string {
	name, owner := foldName(h.Name), ""
	if h.Unpublished {
		owner = string(h.Owner)
	}
	return storage.Key(string(h.Kind), path.Base(name), name, string(h.Scope), owner)
}

// namesake returns the document that has the place of h among the names.
func namesake(tx *storage.Tx, h Header) (Header, bool) {
	id, _ := names.Get(tx, h.nameKey())
	return headers.Get(tx, id.key())
}

func teamSkill(tx *storage.Tx, name string) (Header, bool) {
	return namesake(tx, Header{Kind: Skill, Name: name, Scope: access.Team})
}

// Find returns the skill with this name, or with this as its last part, in any
// case. A merged skill's name leads to the skill that absorbed it.
func (l *Library) Find(tx *storage.Tx, audience access.Audience, name string) (Document, error) {
	doc, err := l.FindOriginal(tx, audience, name)
	if err != nil {
		return doc, err
	}
	return l.followMerges(tx, audience, doc), nil
}

// followMerges goes as far as the audience may see.
func (l *Library) followMerges(tx *storage.Tx, audience access.Audience, doc Document) Document {
	for doc.MergedInto != 0 {
		successor, ok := l.Get(tx, audience, doc.MergedInto)
		if !ok {
			break
		}
		doc = successor
	}
	return doc
}

// FindOriginal is Find without following merges.
func (l *Library) FindOriginal(tx *storage.Tx, audience access.Audience, name string) (Document, error) {
	wanted := foldName(strings.TrimSpace(name))
	var found []Header
	for _, id := range names.Scan(tx, storage.Key(string(Skill), path.Base(wanted))) {
		if header, ok := l.Header(tx, audience, id); ok && strings.HasSuffix("/"+foldName(header.Name), "/"+wanted) {
			found = append(found, header)
		}
	}
	if audience.Operator {
		found = prefer(found, func(h Header) bool { return h.Scope == access.Team && !h.Unpublished })
	}
	found = prefer(found, func(h Header) bool { return foldName(h.Name) == wanted })
	found = prefer(found, func(h Header) bool { return h.State != Archived })
	found = prefer(found, func(h Header) bool { return h.Scope != access.Team }) // a place's own skill hides the team's
	found = prefer(found, func(h Header) bool { return !h.Unpublished })
	switch len(found) {
	case 0:
		return Document{}, refusal.Of(ErrNotFound, "there is no skill called %q", name)
	case 1:
		return latest(tx, found[0]), nil
	}
	var choices []string
	for _, header := range found {
		choices = append(choices, header.Name)
	}
	return Document{}, refusal.New("%q could be %s; use the whole name", name, strings.Join(choices, " or "))
}

func prefer(found []Header, better func(Header) bool) []Header {
	if !slices.ContainsFunc(found, better) {
		return found
	}
	return slices.DeleteFunc(found, func(h Header) bool { return !better(h) })
}

// checkName refuses what couldn't be exported as a folder and imported again,
// or be typed in a command.
func checkName(name string) error {
	if len(name) > longestName {
		return refusal.New("a name can have at most %d bytes", longestName)
	}
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) ||
		strings.ContainsAny(name, "\\:,`<>\"|?*") {
		return refusal.New("the name %q can't hold control characters or any of \\ : , ` < > \" | ? *", name)
	}
	for part := range strings.SplitSeq(name, "/") {
		malformed := part == "" || part != strings.TrimSpace(part) || isDots(part)
		reserved := strings.EqualFold(part, ".git") || part == "skills" || strings.EqualFold(part, FileName)
		if malformed || reserved {
			return refusal.New("the name %q has a part that can't be a skill's folder: %q", name, part)
		}
	}
	return nil
}

func isDots(part string) bool { return strings.Trim(part, ".") == "" }

const slugCharacters = "abcdefghijklmnopqrstuvwxyz0123456789"

// Slug turns a model's words into a name that the Agent Skills format allows, with at most one category.
func Slug(words string) string {
	var parts []string
	for part := range strings.SplitSeq(strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ß", "ss").Replace(foldName(words)), "/") {
		part = strings.Join(strings.FieldsFunc(part, func(r rune) bool { return !strings.ContainsRune(slugCharacters, r) }), "-")
		if part != "" && part != "skills" {
			parts = append(parts, strings.TrimRight(part[:min(len(part), 48)], "-"))
		}
	}
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}

// InUse returns a live document, or the live one that has taken its place.
func (l *Library) InUse(tx *storage.Tx, audience access.Audience, id ID) (Document, bool) {
	doc, ok := l.Get(tx, audience, id)
	doc = l.followMerges(tx, audience, doc)
	return doc, ok && doc.State == Live
}
