// Package tending finds rules, skills and notes by who, what and when, and changes many of them at once.
package tending

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unique"

	"golang.org/x/text/unicode/norm"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Kind is what a list has.
type Kind string

// The kinds.
const (
	Rules  Kind = "rules"
	Skills Kind = "skills"
	Notes  Kind = "notes"
)

// Row is what a filter needs of a rule, skill or note. It never changes.
type Row struct {
	Ref
	State  skills.State
	Scope  access.Scope
	Author access.UserID
	// At is when a rule or note was taught, or a skill was last changed.
	At time.Time
	// Skill is the name of the skill, or of the rule's.
	Skill       string
	Subjects    []string
	Unconfirmed bool

	// replaced says that another has taken its place.
	replaced bool
	// draftOf is the owner, if nobody else may see it.
	draftOf access.UserID
	// words is for a search, and rule is a rule's own text.
	words, rule string
}

func (r *Row) visibleTo(audience access.Audience) bool {
	return skills.Header{Scope: r.Scope, Owner: r.draftOf, Unpublished: r.draftOf != ""}.VisibleTo(audience)
}

// Index has a row for each rule, skill and note, since decoding them all for each list would
// take a second in a large library. It follows the audit log. It only chooses: what is
// shown or changed is read from the Library again, with the reader's audience.
type Index struct {
	DB      *storage.DB
	Library *skills.Library

	// erasures counts them. Each rewrites the audit log, so the index has to start anew.
	erasures atomic.Int64

	// mu is taken within transactions, and never around one.
	mu sync.Mutex
	// through is the last change that it has, and builtAfter the erasure.
	through    uint64
	builtAfter int64
	// documents are by id, with gaps.
	documents map[Kind][]*Row
	rules     map[skills.ID][]*Row
}

var everything = access.Audience{Operator: true}

// Refresh takes in the changes since the last call.
func (x *Index) Refresh() error {
	erasures := x.erasures.Load() // before the snapshot, which then has them all
	err := x.DB.View(func(tx *storage.Tx) error {
		x.mu.Lock()
		defer x.mu.Unlock()
		if x.documents == nil || erasures > x.builtAfter {
			x.through, x.builtAfter, x.documents, x.rules = 0, erasures, map[Kind][]*Row{}, map[skills.ID][]*Row{}
		}
		if x.Library.LastChange(tx) > x.through {
			x.catchUp(tx)
		}
		return nil
	})
	if err != nil {
		x.Outdate()
	}
	return err
}

// Outdate has the next [Index.Refresh] start anew. Call it after an erasure.
func (x *Index) Outdate() { x.erasures.Add(1) }

func (x *Index) catchUp(tx *storage.Tx) {
	fromScratch, changed := x.through == 0, map[skills.ID]bool{}
	for change := range x.Library.Changes(tx, everything, x.through) {
		for _, written := range change.Written {
			switch written.Kind {
			case skills.Skill:
				x.put(Skills, documentRow(written, change.At))
				changed[written.ID] = true
			case skills.Note:
				x.put(Notes, documentRow(written, written.Created))
			case skills.Policy:
			}
		}
	}
	for id := range changed {
		x.putRules(tx, id)
	}
	if x.through = x.Library.LastChange(tx); fromScratch {
		tx.ReleasePages()
	}
}

func (x *Index) put(kind Kind, row *Row) {
	rows := x.documents[kind]
	if missing := int(row.Document) + 1 - len(rows); missing > 0 {
		rows = append(rows, make([]*Row, missing)...)
	}
	rows[row.Document], x.documents[kind] = row, rows
}

func (x *Index) putRules(tx *storage.Tx, skill skills.ID) {
	delete(x.rules, skill)
	doc, _ := x.Library.Get(tx, everything, skill)
	if doc.State == skills.Archived {
		return
	}
	for _, learning := range doc.Learnings {
		row := *x.documents[Skills][skill]
		row.Ref, row.Author, row.At = Ref{Document: skill, Learning: learning.ID}, learning.Author, learning.At
		row.rule, row.words = learning.Rule, fold(learning.ID, learning.Rule, learning.Condensed, doc.Name)
		x.rules[skill] = append(x.rules[skill], &row)
	}
}

func documentRow(h skills.Header, at time.Time) *Row {
	row := &Row{
		Ref: RefOf(h), State: shared(h.State), Scope: shared(h.Scope), Author: shared(h.Owner), At: at, Skill: h.Name, Unconfirmed: h.Unconfirmed,
		replaced: h.MergedInto != 0, words: fold(h.Ref(), h.Description, strings.Join(h.Subjects, " ")),
	}
	for _, subject := range h.Subjects {
		row.Subjects = append(row.Subjects, shared(subject))
	}
	if h.Unpublished {
		row.draftOf = h.Owner
	}
	return row
}

// shared spares each row its own copy of a text that many have.
func shared[T ~string](text T) T { return unique.Make(text).Value() }

func fold(texts ...string) string { return strings.ToLower(norm.NFC.String(strings.Join(texts, " "))) }

// Rows returns those of a kind that an audience may see, in no particular order.
func (x *Index) Rows(audience access.Audience, kind Kind) (visible []*Row) {
	x.mu.Lock()
	defer x.mu.Unlock()
	visible = make([]*Row, 0, len(x.documents[kind]))
	add := func(rows []*Row) {
		for _, row := range rows {
			if row != nil && row.visibleTo(audience) {
				visible = append(visible, row)
			}
		}
	}
	add(x.documents[kind])
	if kind == Rules {
		for _, rows := range x.rules {
			add(rows)
		}
	}
	return visible
}

// Tally returns how a rule has fared. That makes no change, so the index doesn't have it.
func (x *Index) Tally(tx *storage.Tx, rule *Row) skills.Tally {
	skill := skills.Document{Header: skills.Header{ID: rule.Document, Scope: rule.Scope}, Learnings: []skills.Learning{{ID: rule.Learning, Rule: rule.rule}}}
	return x.Library.Rules(tx, skill)[0].Tally
}
