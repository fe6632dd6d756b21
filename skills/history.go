package skills

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/storage"
)

// History returns a document's revisions, oldest first.
func (l *Library) History(tx *storage.Tx, audience access.Audience, id ID) []Revision {
	var all []Revision
	if _, ok := l.Header(tx, audience, id); ok {
		for _, revision := range revisions.Scan(tx, storage.Key(id.key())) {
			all = append(all, revision)
		}
	}
	return all
}

// Revision returns one revision of a document.
func (l *Library) Revision(tx *storage.Tx, audience access.Audience, id ID, number int) (Revision, error) {
	header, ok := l.Header(tx, audience, id)
	if !ok {
		return Revision{}, refusal.Of(ErrNotFound, "that skill doesn't exist")
	}
	revision, ok := revisions.Get(tx, revisionKey(id, number))
	if !ok {
		return Revision{}, refusal.Of(ErrNotFound, "%s has revisions 1 to %d", header.Ref(), header.Revision)
	}
	return revision, nil
}

// Compare returns the step between two revisions. A zero to is the latest
// revision, and a zero from is the one before to.
func (l *Library) Compare(tx *storage.Tx, audience access.Audience, doc Header, from, to int) (Step, error) {
	if to == 0 {
		to = doc.Revision
	}
	after, err := l.Revision(tx, audience, doc.ID, to)
	if first := from == 0 && to == 1; err != nil || first {
		return Step{After: after.Document}, err
	}
	if from == 0 {
		from = to - 1
	}
	before, err := l.Revision(tx, audience, doc.ID, from)
	return Step{Before: before.Document, After: after.Document}, err
}

// Steps returns what an applied change did, as far as the audience may see it.
func (l *Library) Steps(tx *storage.Tx, audience access.Audience, change uint64) (steps []Step) {
	applied, _ := audit.Get(tx, storage.Ordinal(change))
	for _, written := range applied.Written {
		if step, err := l.Compare(tx, audience, written, 0, 0); err == nil {
			steps = append(steps, step)
		}
	}
	return steps
}

// Revert returns the edit that brings back an earlier revision's text. Rules
// that were learned since then stay, and unlearned ones stay out.
func (l *Library) Revert(tx *storage.Tx, audience access.Audience, doc Header, number int) (Edit, error) {
	earlier, err := l.Revision(tx, audience, doc.ID, number)
	return doc.revertTo(earlier.Document), err
}

func (h Header) revertTo(earlier Document) Edit {
	edit := h.Edit(Revise)
	edit.Content = earlier.Content()
	edit.Content.Body = earlier.Procedure()
	return edit
}

// traits lets what isn't text show in a diff.
func (h Header) traits() string {
	var lines strings.Builder
	for _, trait := range []struct {
		has  bool
		text string
	}{
		{h.Risk != "", "risk " + string(h.Risk)}, {h.Locked, "locked"}, {h.Pinned, "pinned"},
		{h.Unconfirmed, "unconfirmed"}, {len(h.Subjects) > 0, "about " + strings.Join(h.Subjects, ", ")}, {h.Channel != "", "only in " + string(h.Channel)},
	} {
		if trait.has {
			lines.WriteString("(" + trait.text + ")\n")
		}
	}
	return lines.String()
}

// authored is the document without its learnings, for comparing. Blank lines
// are left out, since adding and removing a rule can move one.
func (d Document) authored() string {
	d.Body = strings.Join(slices.DeleteFunc(strings.Split(d.Procedure(), "\n"), func(line string) bool { return line == "" }), "\n")
	return d.Markdown() + d.fileList()
}

// rewrites reports whether the step changes more of the text than its learnings.
func (s Step) rewrites() bool {
	sameAround := slices.Equal(s.Before.SeeAlso, s.After.SeeAlso) && slices.Equal(s.Before.Files, s.After.Files)
	if s.keepsText() && sameAround { // which spares parsing both
		return false
	}
	return s.Before.authored() != s.After.authored()
}

// OnlyAddsRules reports whether all that the earlier revision says still holds.
func (s Step) OnlyAddsRules() bool {
	rules := s.After.Rules()
	return s.After.State != Archived && !s.rewrites() &&
		!slices.ContainsFunc(s.Before.Rules(), func(rule string) bool { return !slices.Contains(rules, rule) })
}

// Diff is the step as a unified diff. A skill that goes into or out of use
// counts as added or removed.
func (s Step) Diff() string {
	side := func(d, other Document) (label, text string) {
		if outOfUse := d.State != Live && other.State == Live; d.Kind == "" || outOfUse {
			return "/dev/null", ""
		}
		return fmt.Sprintf("%s (revision %d)", d.Ref(), d.Revision), d.Markdown() + d.fileList() + d.traits()
	}
	oldLabel, oldText := side(s.Before, s.After)
	newLabel, newText := side(s.After, s.Before)
	return udiff.Unified(oldLabel, newLabel, oldText, newText)
}
