package skills

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"azubi/skills/access"
	"azubi/skills/internal/bm25"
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
	// analyzed is After's text, if it was prepared for the index ahead of the write.
	analyzed *bm25.Analyzed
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
	library *Library
	tx      *storage.Tx
	change  Change
	permit  func(access.Action, access.Target) error

	steps   []*Step
	learned []string
	checks  map[ID][]Check
	// leaks says that text from a private scope would change a document of a wider one.
	leaks bool
}

func (l *Library) plan(tx *storage.Tx, change Change, permit func(access.Action, access.Target) error) (*plan, error) {
	if change.Author == "" || change.Scope == "" {
		return nil, errors.New("a change needs an author and a scope")
	}
	p := &plan{library: l, tx: tx, change: change, permit: permit, checks: map[ID][]Check{}}
	for _, edit := range change.Edits {
		if err := p.edit(edit); err != nil {
			return nil, err
		}
	}
	p.steps = slices.DeleteFunc(p.steps, (*Step).unchanged)
	if len(p.steps) == 0 {
		return nil, ErrUnchanged
	}
	known := sync.OnceValue(p.earlierText)
	for _, step := range p.steps {
		if err := p.check(*step, known); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *plan) edit(edit Edit) error {
	if edit.Op == Create {
		return p.create(edit)
	}
	step, err := p.open(edit.ID, edit)
	if err != nil {
		return err
	}
	doc := &step.After
	if edit.Op.onLearnings() && doc.Kind != Skill {
		return refusal.New("only a skill has rules")
	}
	if !edit.Op.onLearnings() && edit.Base != step.Before.Revision {
		return refusal.New("%s: %w", doc.Ref(), ErrStale)
	}
	switch edit.Op {
	case Revise:
		if doc.Unpublished {
			doc.State = Draft // even if it was put aside
		}
		if err := p.revise(doc, edit.Content); err != nil {
			return err
		}
		return p.link(doc, edit.About.Subjects)
	case Learn:
		return p.learn(doc, edit)
	case Unlearn:
		return doc.unlearn(edit.Learnings)
	case Relearn:
		earlier, _ := revisions.Get(p.tx, revisionKey(doc.ID, edit.Base))
		doc.relearn(earlier.Document, edit.Learnings)
	case Condense:
		return doc.condense(edit)
	case Move:
		return p.move(doc, edit)
	case Archive:
		doc.State = Archived
	case Activate:
		doc.State, doc.MergedInto, doc.Unpublished = Live, 0, false
		return p.checkFree(doc.Header)
	case Merge:
		return p.merge(doc, edit)
	case Mark:
		if doc.Marks = edit.Marks; doc.Risk.Stricter(Green) == Green {
			doc.Risk = ""
		}
	case HandOver:
		doc.Owner = edit.Owner
		return p.checkFree(doc.Header)
	case Confirm, Unconfirm:
		doc.Unconfirmed = edit.Op == Unconfirm
	case Supersede:
		return p.supersede(doc, edit.Into)
	default:
		return fmt.Errorf("unknown edit %q", edit.Op)
	}
	return nil
}

// onLearnings reports whether an edit leaves the authors' text alone, and so fits any revision.
func (op Op) onLearnings() bool {
	return op == Learn || op == Unlearn || op == Relearn || op == Condense || op == Move
}

// needs is the permission that an edit to a document takes.
func (p *plan) needs(h Header, edit Edit) access.Action {
	op := edit.Op
	writesText := op == Create || op == Revise
	switch {
	case h.Kind == Policy:
		return access.Govern
	case h.Kind == Note && h.Topic == AntiPattern:
		return access.Restructure
	case h.Kind == Note && h.Unconfirmed && writesText:
		return access.Observe
	case h.Kind == Note:
		return access.Teach
	case h.Unpublished && op != Activate && op != Mark:
		return access.Draft
	case h.Guarded(), op == Mark && h.Risk.Stricter(edit.Marks.Risk) != edit.Marks.Risk.Stricter(Green):
		return access.Govern
	case op == Learn || op == Unlearn || op == Relearn:
		return access.Teach
	case h.Unpublished && op == Mark, h.Unpublished && p.library.MissingPasses(p.tx, h) == 0:
		return access.Draft
	case h.Unpublished || op == Create || op == Merge || op == Move:
		return access.Restructure
	}
	return access.Maintain
}

// open checks permission and returns the document's step.
func (p *plan) open(id ID, edit Edit) (*Step, error) {
	header, ok := headers.Get(p.tx, id.key())
	if !ok {
		return nil, refusal.Of(ErrNotFound, "that skill doesn't exist")
	}
	if err := p.permit(p.needs(header, edit), header.target()); err != nil {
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
		Kind: cmp.Or(edit.Kind, Skill), Name: edit.Name, State: Live, Scope: p.change.Scope,
		Owner: cmp.Or(edit.Owner, p.change.Author), Revision: 1, Created: p.tx.Now(), Builtin: edit.builtin, About: edit.About,
	}}
	if edit.State == Draft && doc.Kind == Skill {
		doc.State, doc.Unpublished = Draft, true
	}
	if err := p.permit(p.needs(doc.Header, edit), doc.target()); err != nil {
		return err
	}
	if doc.Kind == Skill || doc.Name != "" {
		published := doc.Header
		published.Unpublished = false
		if err := cmp.Or(checkName(doc.Name), p.checkFree(doc.Header), p.checkFree(published)); err != nil {
			return err
		}
	}
	if err := p.revise(&doc, edit.Content); err != nil {
		return err
	}
	doc.Subjects = nil
	if err := p.link(&doc, edit.About.Subjects); err != nil {
		return err
	}
	p.steps = append(p.steps, &Step{After: doc})
	return nil
}

// link adds subjects to a note, under the names that they have already.
func (p *plan) link(doc *Document, subjects []string) error {
	for _, name := range subjects {
		if err := checkSubject(name); err != nil {
			return err
		}
		doc.Subjects = union(doc.Subjects, []string{canonical(p.tx, []access.Scope{doc.Scope, access.Team}, name)}, foldSubject)
	}
	return nil
}

func (p *plan) checkFree(h Header) error {
	if h.Name == "" {
		return nil
	}
	other, exists := namesake(p.tx, h)
	taken := exists && other.ID != h.ID
	planned := slices.ContainsFunc(p.steps, func(s *Step) bool { return s.After.ID == 0 && s.After.nameKey() == h.nameKey() })
	if taken || planned {
		return refusal.New("there is a skill called %s already", h.Name)
	}
	return nil
}

func (p *plan) revise(doc *Document, content Content) error {
	body := skillmd.Tidy(content.Body)
	// A stored text that is past the limits can still get another description or link.
	if body != doc.Body {
		if err := skillmd.CheckBody(body); err != nil {
			return err
		}
	}
	doc.Description, doc.Body = strings.TrimSpace(content.Description), body
	doc.SeeAlso, doc.FrontMatter, doc.Files = content.SeeAlso, content.FrontMatter, content.Files
	p.adoptLearnings(doc)
	doc.restoreLearnings()
	return nil
}

func (p *plan) merge(doc *Document, edit Edit) error {
	step, err := p.open(edit.Into, edit)
	if err != nil {
		return err
	}
	heir := &step.After
	twoSkills := heir != doc && heir.Kind == Skill && doc.Kind == Skill
	bothLive := heir.State == Live && doc.State == Live
	if !twoSkills || !bothLive || heir.Scope != doc.Scope {
		return errors.New("a merge needs two live skills of one scope")
	}
	doc.State, doc.MergedInto = Archived, heir.ID
	step.inherits = true
	heir.Unlearned = slices.Concat(heir.Unlearned, doc.Unlearned)
	heir.adopt(doc.Learnings)
	if heir.Risk != doc.Risk {
		heir.Risk = heir.Risk.Stricter(doc.Risk)
	}
	heir.Locked, heir.Pinned = heir.Locked || doc.Locked, heir.Pinned || doc.Pinned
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

// unchanged reports whether the step would make a revision like the one before.
func (s *Step) unchanged() bool {
	before, after := s.Before, s.After
	if s.inherits || before.State != after.State || before.Owner != after.Owner || before.traits() != after.traits() {
		return false
	}
	sameText := before.Description == after.Description && before.Markdown() == after.Markdown()
	return sameText && slices.Equal(before.Files, after.Files) && len(before.Learnings) == len(after.Learnings)
}

// earlierText is all that the change's documents have said before it.
func (p *plan) earlierText() string {
	var texts []string
	for _, step := range p.steps {
		texts = append(texts, step.Before.Description, step.Before.Body)
	}
	return strings.Join(texts, "\n")
}

// keepsText reports whether the step leaves a document's text alone, to the letter.
func (s Step) keepsText() bool {
	before, after := s.Before, s.After
	return before.ID != 0 && before.Description == after.Description && before.Body == after.Body && before.FrontMatter == after.FrontMatter
}

func (p *plan) check(step Step, known func() string) error {
	doc := step.After
	// Imported skills aren't checked for secrets. Their examples show made-up keys, and an admin has chosen them.
	fromChat := p.change.Source != (Source{})
	fromModel := p.change.Author.IsAzubi() && !doc.Pristine()
	if suspect := doc.Kind != Skill || fromChat || fromModel; suspect && !step.keepsText() {
		if err := checkSecrets(known(), doc.Description+"\n"+doc.Body); err != nil {
			return err
		}
	}
	switch {
	case strings.ContainsRune(doc.Body, 0):
		return refusal.New("%s holds a NUL character", doc.Ref())
	case doc.Kind != Skill:
		return p.checkNote(doc)
	case doc.Builtin && doc.State != Live:
		return refusal.New("%s comes with me and stays in use; its text can be changed", doc.Name)
	case doc.Builtin && len(doc.Procedure()) > largestShipped:
		return refusal.New("%s can have at most %d KiB", doc.Name, largestShipped>>10)
	case doc.Description == "":
		return refusal.New("%s needs a description", doc.Name)
	case len(doc.Description) > longestDescription:
		return refusal.New("the description of %s has more than %d KiB", doc.Name, longestDescription>>10)
	case len(doc.Body)+len(doc.FrontMatter) > LargestSkill:
		return refusal.New("%s has more than %d MiB", doc.Name, LargestSkill>>20)
	}
	return checkFiles(doc.Files)
}
