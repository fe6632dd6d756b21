package skills

import (
	"errors"
	"slices"
	"time"

	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Op is the type of an edit.
type Op string

// The edits, with the fields that each one reads beside ID and Base.
const (
	// Create adds a document of this Kind with Content, in the change's scope: the
	// skill Name, which is live unless State is Draft, or a note or policy with About.
	Create Op = "create"
	// Revise replaces the Content. The skill's learnings are kept.
	Revise Op = "revise"
	// Learn adds Rule as a learning, where its Aspect belongs, and stores its Check.
	Learn Op = "learn"
	// Unlearn removes the learnings with the ids in Learnings.
	Unlearn Op = "unlearn"
	// Relearn brings back the Learnings as revision Base had them.
	Relearn Op = "relearn"
	// Condense lets one Rule, where its Aspect belongs, stand for the Learnings.
	Condense Op = "condense"
	// Archive takes a skill out of use.
	Archive Op = "archive"
	// Activate makes a draft or an archived skill live.
	Activate Op = "activate"
	// Merge archives a skill, and hands its name, learnings, links, files,
	// example requests and usage to the skill Into.
	Merge Op = "merge"
	// Move takes the Learnings to the skill Into.
	Move Op = "move"
	// Mark sets a skill's Marks.
	Mark Op = "mark"
	// HandOver gives a document to the new Owner.
	HandOver Op = "hand-over"
	// Confirm makes an unconfirmed note count.
	Confirm Op = "confirm"
	// Unconfirm is the inverse of Confirm.
	Unconfirm Op = "unconfirm"
	// Supersede archives a note in favour of the note Into.
	Supersede Op = "supersede"
)

// Edit is one step of a change.
type Edit struct {
	Op Op `json:"op"`
	ID ID `json:"id,omitempty"`
	// Base is the revision that the edit was made from. Edits to learnings fit any.
	Base int `json:"base,omitempty"`

	Kind      Kind          `json:"kind,omitempty"`
	Name      string        `json:"name,omitempty"`
	State     State         `json:"state,omitempty"`
	Content   Content       `json:"content,omitzero"`
	About     About         `json:"about,omitzero"`
	Rule      string        `json:"rule,omitempty"`
	Aspect    Aspect        `json:"aspect,omitempty"`
	Check     Check         `json:"check,omitzero"`
	Learnings []string      `json:"learnings,omitempty"`
	Into      ID            `json:"into,omitempty"`
	Marks     Marks         `json:"marks,omitzero"`
	Owner     access.UserID `json:"owner,omitempty"`

	builtin bool
}

// Content is the part of a document that its authors write.
type Content struct {
	Description string   `json:"description"`
	Body        string   `json:"body"`
	SeeAlso     []string `json:"see_also,omitempty"`
	FrontMatter string   `json:"front_matter,omitempty"`
	Files       []File   `json:"files,omitempty"`
}

// Content returns what a Revise edit would start from.
func (d Document) Content() Content {
	return Content{Description: d.Description, Body: d.Body, SeeAlso: d.SeeAlso, FrontMatter: d.FrontMatter, Files: d.Files}
}

// Edit starts an edit to this revision.
func (h Header) Edit(op Op) Edit { return Edit{Op: op, ID: h.ID, Base: h.Revision} }

// Change is a list of edits that apply together or not at all.
type Change struct {
	Edits  []Edit `json:"edits"`
	Reason string `json:"reason"`
	// Scope is where the change's text comes from.
	Scope access.Scope `json:"scope"`
	// Author is whose text it is. They own the skills that it creates.
	Author access.UserID `json:"author"`
	Source Source        `json:"source,omitzero"`
}

// Widen returns the change as one that the whole team may see. Only its author
// can do that. The private message that it came from is left behind.
func (c Change) Widen(actor access.Actor) (Change, error) {
	if err := access.Permit(actor, access.Consent, access.Target{Scope: c.Scope, Owner: c.Author}); err != nil {
		return Change{}, err
	}
	c.Scope, c.Source = access.Team, Source{}
	return c, nil
}

var (
	// ErrStale means that a document has moved on from an edit's base revision.
	ErrStale = errors.New("it has changed in the meantime")
	// ErrPrivate means that a change would carry text out of its scope. See [Change.Widen].
	ErrPrivate = errors.New("words from a private place can't change what others see")
	// ErrUnchanged means that a change would leave everything as it is.
	ErrUnchanged = errors.New("that would change nothing")
)

// Applied is a change's entry in the audit log.
type Applied struct {
	ID     uint64        `json:"id"`
	Actor  access.UserID `json:"actor"`
	Author access.UserID `json:"author"`
	Scope  access.Scope  `json:"scope"`
	At     time.Time     `json:"at"`
	Reason string        `json:"reason"`
	// Written has the header of each revision that the change made.
	Written []Header `json:"written"`
	// Learned has the ids of the learnings that its Learn edits made.
	Learned []string `json:"learned,omitempty"`
}

const audit storage.Table[Applied] = "audit"

// Apply is the one way to write a document. It checks the actor's permission
// and the base revisions, then writes revisions, index and audit entry.
func (l *Library) Apply(tx *storage.Tx, actor access.Actor, change Change) (Applied, error) {
	p, err := l.planFor(tx, actor, change)
	if err != nil {
		return Applied{}, err
	}
	return p.write(tx, actor), nil
}

// Check returns what [Library.Apply] would refuse, and writes nothing.
func (l *Library) Check(tx *storage.Tx, actor access.Actor, change Change) error {
	_, err := l.planFor(tx, actor, change)
	return err
}

// planFor returns a plan that the actor may apply.
func (l *Library) planFor(tx *storage.Tx, actor access.Actor, change Change) (*plan, error) {
	p, err := l.plan(tx, change, func(action access.Action, target access.Target) error {
		return access.Permit(actor, action, target)
	})
	if err == nil && p.leaks {
		return nil, ErrPrivate
	}
	return p, err
}

// write carries a plan out. If it was made in an earlier transaction, its documents must not have changed since.
func (p *plan) write(tx *storage.Tx, actor access.Actor) Applied {
	change := p.change
	access.Meet(tx, actor.ID, "")
	applied := Applied{
		ID: audit.NextID(tx), Actor: actor.ID, Author: change.Author, Scope: change.Scope,
		At: tx.Now(), Reason: change.Reason, Learned: p.learned,
	}
	for _, step := range p.steps {
		if step.After.ID == 0 {
			step.After.ID, step.After.Created = ID(headers.NextID(tx)), tx.Now()
		}
		step.write(tx, Revision{Document: step.After, Actor: actor.ID, At: tx.Now(), Reason: change.Reason, Source: change.Source})
		applied.Written = append(applied.Written, step.After.Header)
	}
	for _, step := range p.steps {
		step.carry(tx, p.steps)
	}
	for id, pending := range p.checks {
		for _, check := range pending {
			check.store(tx, id)
		}
	}
	audit.Put(tx, storage.Ordinal(applied.ID), applied)
	if slices.ContainsFunc(applied.Written, func(h Header) bool { return h.Kind == Skill && !h.Pristine() }) {
		jobs.Enqueue(tx, MirrorJob, "")
	}
	return applied
}

// carry lets what is stored beside a document follow a merge, its undoing, or a move.
func (s *Step) carry(tx *storage.Tx, all []*Step) {
	id, heir, former := s.After.ID, s.After.MergedInto, s.Before.MergedInto
	for _, other := range all {
		if other != s && s.handsTo(other) {
			carryChecks(tx, s.After, other.After)
		}
	}
	switch {
	case heir == former:
	case s.After.Kind == Note && heir != 0:
		predecessors.Put(tx, storage.Key(heir.key(), id.key()), id)
	case s.After.Kind == Note:
		predecessors.Delete(tx, storage.Key(former.key(), id.key()))
	case heir != 0:
		carryUsage(tx, id, heir, +1)
		carryExamples(tx, id, heir, false)
	default:
		carryUsage(tx, id, former, -1)
		carryExamples(tx, former, id, true)
	}
}

// handsTo reports whether another document takes this one's place, or has one of its learnings afterwards.
func (s *Step) handsTo(other *Step) bool {
	held := func(l Learning) bool { return other.After.learning(l.ID) != nil }
	return s.After.MergedInto == other.After.ID || slices.ContainsFunc(s.Before.Learnings, held) || slices.ContainsFunc(s.After.Learnings, held)
}

// write stores the step's revision and brings everything that is derived from it up to date.
func (s *Step) write(tx *storage.Tx, revision Revision) {
	before, after := s.Before, s.After
	headers.Put(tx, after.ID.key(), after.Header)
	revisions.Put(tx, revisionKey(after.ID, after.Revision), revision)
	if before.Unpublished {
		names.Delete(tx, before.nameKey())
	}
	if after.Name != "" {
		names.Put(tx, after.nameKey(), after.ID)
	}
	shelveNote(tx, before.Header, -1)
	shelveNote(tx, after.Header, +1)
	trackLearnings(tx, before, after)
	if before.State != after.State {
		use := usageOf(tx, after.ID)
		rankSkill(tx, before.Header, use, -1)
		rankSkill(tx, after.Header, use, +1)
	}
	refreshSummary(tx, before, after)
	reindex(tx, before.Header, after, s.analyzed)
	trackMeaning(tx, before.Header, after)
}
