package skills

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/skills/internal/skillmd"
	"azubi/storage"
)

// Limits on what a change may store.
const (
	// LargestSkill is the most bytes that a SKILL.md may have.
	LargestSkill       = 1 << 20
	longestDescription = 8 << 10
)

// Step is what a change does to one document. Before is zero for a new one.
type Step struct {
	Before, After Document
	// inherits says that another skill is merged into this one, which is worth
	// a revision even if its text stays the same.
	inherits bool
}

// Preview returns what a change would do, if the actor may propose it. Private
// reports that it has to be widened before it can be applied.
func (l *Library) Preview(tx *storage.Tx, actor access.Actor, change Change) (steps []Step, private bool, err error) {
	p, err := l.plan(tx, change, func(_ access.Action, target access.Target) error {
		return access.Permit(actor, access.Propose, target)
	})
	if err != nil {
		return nil, false, err
	}
	for _, step := range p.steps {
		steps = append(steps, *step)
	}
	return steps, p.leaks, nil
}

// A plan works a change out in memory, so that a refusal writes nothing.
type plan struct {
	tx     *storage.Tx
	change Change
	permit func(access.Action, access.Target) error
	zone   *time.Location

	steps   []*Step
	learned []string
	leaks   bool
}

func (l *Library) plan(tx *storage.Tx, change Change, permit func(access.Action, access.Target) error) (*plan, error) {
	if change.Author == "" || change.Scope == "" {
		return nil, errors.New("a change needs an author and a scope")
	}
	p := &plan{tx: tx, change: change, permit: permit, zone: l.Local(tx.Now()).Location()}
	for _, edit := range change.Edits {
		if err := p.edit(edit); err != nil {
			return nil, err
		}
	}
	p.steps = slices.DeleteFunc(p.steps, (*Step).idle)
	if len(p.steps) == 0 {
		return nil, ErrUnchanged
	}
	for _, step := range p.steps {
		if err := checkContent(step.After); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *plan) edit(edit Edit) error {
	if edit.Op == Create {
		return p.create(edit)
	}
	action := access.Restructure
	if edit.Op == Learn || edit.Op == Unlearn || edit.Op == Relearn {
		action = access.Teach
	}
	step, err := p.open(edit.ID, action, edit.Op != Activate)
	if err != nil {
		return err
	}
	doc := &step.After
	if action == access.Restructure && edit.Op != Condense && edit.Base != step.Before.Revision {
		return refusal.New("%s: %w", doc.Name, ErrStale)
	}
	switch edit.Op {
	case Revise:
		if doc.Unpublished {
			doc.State = Draft // even if it was put aside
		}
		p.revise(doc, edit.Content)
	case Learn:
		return p.learn(doc, edit.Rule)
	case Unlearn:
		return doc.unlearn(edit.Learnings)
	case Relearn:
		earlier, _ := revisions.Get(p.tx, revisionKey(doc.ID, edit.Base))
		doc.relearn(earlier.Document, edit.Learnings)
	case Condense:
		return doc.condense(edit.Learnings, edit.Rule)
	case Archive:
		doc.State = Archived
	case Activate:
		doc.State, doc.MergedInto, doc.Unpublished = Live, 0, false
		return p.checkFree(doc.Header)
	case Merge:
		return p.merge(doc, edit.Into)
	default:
		return fmt.Errorf("unknown edit %q", edit.Op)
	}
	return nil
}

// open checks permission and returns the document's step. An owner may do
// anything to a draft that leaves it a draft.
func (p *plan) open(id ID, action access.Action, staysDraft bool) (*Step, error) {
	header, ok := headers.Get(p.tx, id.key())
	if !ok {
		return nil, refusal.Of(ErrNotFound, "that skill doesn't exist")
	}
	if header.Unpublished && staysDraft {
		action = access.Draft
	}
	if err := p.permit(action, header.target()); err != nil {
		return nil, err
	}
	p.leaks = p.leaks || !p.change.Scope.FlowsTo(header.Scope)
	if i := slices.IndexFunc(p.steps, func(s *Step) bool { return s.After.ID == id }); i >= 0 {
		return p.steps[i], nil
	}
	before := latest(p.tx, header)
	step := &Step{Before: before, After: before}
	step.After.Revision++
	step.After.Learnings = slices.Clone(before.Learnings)
	p.steps = append(p.steps, step)
	return step, nil
}

func (p *plan) create(edit Edit) error {
	doc := Document{Header: Header{
		Kind: Skill, Name: edit.Name, State: Live, Scope: p.change.Scope,
		Owner: p.change.Author, Revision: 1, Created: p.tx.Now(),
	}}
	action := access.Restructure
	if edit.State == Draft {
		doc.State, doc.Unpublished, action = Draft, true, access.Draft
	}
	if err := cmp.Or(p.permit(action, doc.target()), checkName(doc.Name)); err != nil {
		return err
	}
	published := doc.Header
	published.Unpublished = false
	if err := cmp.Or(p.checkFree(doc.Header), p.checkFree(published)); err != nil {
		return err
	}
	p.revise(&doc, edit.Content)
	p.steps = append(p.steps, &Step{After: doc})
	return nil
}

func (p *plan) checkFree(h Header) error {
	other, taken := namesake(p.tx, h)
	if taken && other.ID != h.ID || slices.ContainsFunc(p.steps, func(s *Step) bool { return s.After.ID == 0 && s.After.nameKey() == h.nameKey() }) {
		return refusal.New("there is a skill called %s already", h.Name)
	}
	return nil
}

func (p *plan) revise(doc *Document, content Content) {
	doc.Description = strings.TrimSpace(content.Description)
	doc.Body = skillmd.Tidy(content.Body)
	doc.SeeAlso, doc.FrontMatter, doc.Files = content.SeeAlso, content.FrontMatter, content.Files
	p.adoptLearnings(doc)
	doc.restoreLearnings()
}

func (p *plan) merge(doc *Document, into ID) error {
	step, err := p.open(into, access.Restructure, false)
	if err != nil {
		return err
	}
	heir := &step.After
	if heir == doc || heir.State != Live || doc.State != Live || heir.Scope != doc.Scope {
		return errors.New("a merge needs two live skills of one scope")
	}
	doc.State, doc.MergedInto = Archived, heir.ID
	step.inherits = true
	heir.Learnings = union(heir.Learnings, doc.Learnings, func(l Learning) string { return l.ID })
	heir.Unlearned = slices.Concat(heir.Unlearned, doc.Unlearned)
	heir.restoreLearnings()
	heir.SeeAlso = slices.DeleteFunc(union(heir.SeeAlso, doc.SeeAlso, foldName), func(link string) bool {
		return foldName(link) == foldName(doc.Name) || foldName(link) == foldName(heir.Name)
	})
	heir.Files = mergeFiles(heir.Files, *doc)
	return nil
}

// union returns a new slice: first, and then what only second has.
func union[T any](first, second []T, key func(T) string) []T {
	all := slices.Clone(first)
	for _, item := range second {
		if !slices.ContainsFunc(all, func(other T) bool { return key(other) == key(item) }) {
			all = append(all, item)
		}
	}
	return all
}

func (s *Step) idle() bool {
	return !s.inherits && s.Before.State == s.After.State && s.Before.Markdown() == s.After.Markdown() &&
		slices.Equal(s.Before.Files, s.After.Files) && len(s.Before.Learnings) == len(s.After.Learnings)
}

func checkContent(doc Document) error {
	switch {
	case doc.Description == "":
		return refusal.New("%s needs a description", doc.Name)
	case len(doc.Description) > longestDescription:
		return refusal.New("the description of %s has more than %d KiB", doc.Name, longestDescription>>10)
	case len(doc.Body)+len(doc.FrontMatter) > LargestSkill:
		return refusal.New("%s has more than %d MiB", doc.Name, LargestSkill>>20)
	case strings.ContainsRune(doc.Body, 0):
		return refusal.New("%s holds a NUL character", doc.Name)
	}
	return checkFiles(doc.Files)
}
