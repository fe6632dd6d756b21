package tending

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Ref names a document at the revision that someone has seen, or a learning in its skill.
type Ref struct {
	Document skills.ID
	Revision int
	Learning string
}

// RefOf names a document.
func RefOf(h skills.Header) Ref { return Ref{Document: h.ID, Revision: h.Revision} }

// String is "12r3" for a revision, and "12.abcdef" for a learning.
func (r Ref) String() string {
	if r.Learning != "" {
		return r.Document.String() + "." + r.Learning
	}
	return fmt.Sprint(r.Document, "r", r.Revision)
}

// ParseRef is the inverse of [Ref.String]. Any other text gives a Ref that names nothing.
func ParseRef(text string) Ref {
	if skill, learning, isRule := strings.Cut(text, "."); isRule {
		return Ref{Document: skills.ParseID(skill), Learning: learning}
	}
	document, revision, _ := strings.Cut(text, "r")
	number, _ := strconv.Atoi(revision)
	return Ref{Document: skills.ParseID(document), Revision: number}
}

// Item is a skill, a note, or a rule with its skill's header.
type Item struct {
	Ref Ref
	skills.Header
	Rule skills.Rule
}

// Load reads what a ref names, if it is of this kind and the audience may see it.
func Load(tx *storage.Tx, library *skills.Library, audience access.Audience, kind Kind, ref Ref) (Item, bool) {
	if kind != Rules {
		header, ok := library.Header(tx, audience, ref.Document)
		wanted := map[Kind]skills.Kind{Skills: skills.Skill, Notes: skills.Note}[kind]
		return Item{Ref: ref, Header: header}, ok && header.Kind == wanted
	}
	skill, _ := library.Get(tx, audience, ref.Document)
	i := slices.IndexFunc(skill.Learnings, func(l skills.Learning) bool { return l.ID == ref.Learning })
	if i < 0 {
		return Item{}, false
	}
	skill.Learnings = skill.Learnings[i : i+1]
	return Item{Ref: ref, Header: skill.Header, Rule: library.Rules(tx, skill)[0]}, true
}

// Unlearning returns the edits that take a rule out of its skill, and out of those that were merged into that.
func (it Item) Unlearning(tx *storage.Tx, library *skills.Library, audience access.Audience) []skills.Edit {
	return slices.DeleteFunc(library.Unlearning(tx, audience, it.Rule.ID), func(edit skills.Edit) bool {
		holder, _ := library.Header(tx, audience, edit.ID)
		return holder.ID != it.ID && (holder.MergedInto == 0 || holder.Scope != it.Scope)
	})
}

// Replaced returns the notes whose place a live note has taken.
func (it Item) Replaced(tx *storage.Tx, library *skills.Library, audience access.Audience) (older []skills.Header) {
	for _, reinstating := range library.Forgetting(tx, it.Header)[1:] {
		if note, ok := library.Header(tx, audience, reinstating.ID); ok {
			older = append(older, note)
		}
	}
	return older
}
