package skills

import (
	"path"
	"slices"
	"strconv"
	"time"

	"azubi/skills/access"
	"azubi/skills/internal/skillmd"
	"azubi/storage"
)

// ID identifies a document through all of its revisions.
type ID uint64

// String is the id in decimal, as it stands in a job's key.
func (id ID) String() string { return strconv.FormatUint(uint64(id), 10) }

// ParseID is the inverse of [ID.String]. Anything else gives 0, which no document has.
func ParseID(text string) ID {
	id, _ := strconv.ParseUint(text, 10, 64)
	return ID(id)
}

func (id ID) key() string { return storage.Ordinal(id) }

// idOfKey returns the id that a key begins with.
func idOfKey(key string) ID {
	id, _ := strconv.ParseUint(storage.Parts(key)[0], 16, 64)
	return ID(id)
}

// Kind tells what a document is.
type Kind string

// The kinds.
const (
	// Skill is a Markdown procedure.
	Skill Kind = "skill"
	// Note is something that the team knows.
	Note Kind = "note"
	// Policy is a rule that is in every prompt where it applies.
	Policy Kind = "policy"
)

// Risk is a traffic light. The zero Risk is Green.
type Risk string

// The lights, from the mildest to the strictest.
const (
	Green Risk = "green"
	// Yellow tool calls need the requester's yes, and Red ones another reviewer's.
	Yellow Risk = "yellow"
	Red    Risk = "red"
)

// Stricter returns the stricter of two lights.
func (r Risk) Stricter(other Risk) Risk {
	lights := []Risk{Green, Yellow, Red}
	return lights[max(0, slices.Index(lights, r), slices.Index(lights, other))]
}

// Marks are how a team guards a skill. They aren't part of its text, so no import or revert changes them.
type Marks struct {
	Risk Risk `json:"risk,omitempty"`
	// Locked skills change only through a reviewer.
	Locked bool `json:"locked,omitempty"`
	// Pinned skills are never proposed for the archive.
	Pinned bool `json:"pinned,omitempty"`
}

// With returns the marks as a word sets them: a light, locked, unlocked, pinned or unpinned.
func (m Marks) With(word string) (_ Marks, known bool) {
	switch word {
	case string(Green), string(Yellow), string(Red):
		m.Risk = Risk(word)
	case "locked", "unlocked":
		m.Locked = word == "locked"
	case "pinned", "unpinned":
		m.Pinned = word == "pinned"
	default:
		return m, false
	}
	return m, true
}

// Guarded reports whether even a learning needs a reviewer.
func (m Marks) Guarded() bool { return m.Locked || m.Risk == Red }

// State says whether a document is in use.
type State string

// The states.
const (
	// Draft documents are for their owner alone.
	Draft    State = "draft"
	Live     State = "live"
	Archived State = "archived"
)

// Header is what identifies a document at one revision.
type Header struct {
	ID          ID            `json:"id"`
	Kind        Kind          `json:"kind"`
	Name        string        `json:"name"`
	Description string        `json:"description"`
	SeeAlso     []string      `json:"see_also,omitempty"`
	State       State         `json:"state"`
	Scope       access.Scope  `json:"scope"`
	Owner       access.UserID `json:"owner"`
	Revision    int           `json:"revision"`
	Created     time.Time     `json:"created"`
	// Unpublished documents were never live, so even archived they are their owner's alone.
	Unpublished bool `json:"unpublished,omitempty"`
	// MergedInto is the skill that has absorbed this one, or the note that has superseded it.
	MergedInto ID `json:"merged_into,omitempty"`
	// Builtin skills come with Azubi.
	Builtin bool `json:"builtin,omitempty"`

	Marks
	About
}

// Document is a header with its content.
type Document struct {
	Header
	// Body is Markdown. It holds each learning's rule and log line.
	Body string `json:"body"`
	// FrontMatter is the YAML of an imported file that Azubi has no use for.
	FrontMatter string     `json:"front_matter,omitempty"`
	Files       []File     `json:"files,omitempty"`
	Learnings   []Learning `json:"learnings,omitempty"`
	// Unlearned has the ids of the learnings that were taken back.
	Unlearned []string `json:"unlearned,omitempty"`
}

// Revision is one immutable version of a document.
type Revision struct {
	Document Document      `json:"document"`
	Actor    access.UserID `json:"actor"`
	At       time.Time     `json:"at"`
	Reason   string        `json:"reason"`
	Source   Source        `json:"source,omitzero"`
}

// Source is the chat message that something came from.
type Source struct {
	Platform string `json:"platform"`
	Channel  string `json:"channel"`
	Thread   string `json:"thread,omitempty"`
	Message  string `json:"message"`
}

// Markdown is a skill as a SKILL.md file, and any other document's body.
func (d Document) Markdown() string {
	if d.Kind != Skill {
		return d.Body
	}
	return skillmd.File{Name: path.Base(d.Name), Description: d.Description, SeeAlso: d.SeeAlso, Other: d.FrontMatter, Body: d.Body}.Format()
}

// VisibleTo reports whether an audience may see the document.
func (h Header) VisibleTo(audience access.Audience) bool {
	othersDraft := h.Unpublished && !audience.Operator && audience.Asker != h.Owner
	return audience.Sees(h.Scope) && !othersDraft
}

func (h Header) target() access.Target { return access.Target{Scope: h.Scope, Owner: h.Owner} }
