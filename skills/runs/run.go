// Package runs keeps the evidence that learning reads: what each turn did, what
// people thought of it, and what the model calls cost.
package runs

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
)

// ID identifies a run. Later runs have higher ids.
type ID uint64

// Run is the record of one turn.
type Run struct {
	ID      ID            `json:"id"`
	Scope   access.Scope  `json:"scope"`
	Author  access.UserID `json:"author"`
	Source  skills.Source `json:"source"`
	Request string        `json:"request"`
	// Conversation is its id, and Follows the run whose reply came last in it, or is quoted.
	Conversation uint64 `json:"conversation"`
	Follows      ID     `json:"follows,omitempty"`
	// Files counts the attachments that came with the request.
	Files int `json:"files,omitempty"`
	// Reconsiders is the run whose 👎 caused this one.
	Reconsiders ID `json:"reconsiders,omitempty"`
	// Continues is the run whose call has been approved, and runs in this one.
	Continues ID `json:"continues,omitempty"`
	// Scheduled says that nobody has just typed the request.
	Scheduled bool `json:"scheduled,omitempty"`
	// Silent says that nothing was posted: there was no news to report, or the message needed no words.
	Silent bool `json:"silent,omitempty"`

	// Skills are the revisions that the model had before it, the best match first.
	Skills []Use `json:"skills,omitempty"`
	// Notes are the revisions of the notes and policies that it had before it.
	Notes []Use `json:"notes,omitempty"`
	// Passages are those that recall or a tool has found for it, the best first, and any other that it cites.
	Passages []Passage `json:"passages,omitempty"`
	// Quoted are the earlier runs that a search has shown it.
	Quoted []ID `json:"quoted,omitempty"`
	// Hints has the ids of those about tools that it was given, or has led to.
	Hints []string `json:"hints,omitempty"`
	// Gap says that the request was a question about the team which nothing answers.
	Gap   bool       `json:"gap,omitempty"`
	Calls []ToolCall `json:"calls,omitempty"`
	Reply string     `json:"reply,omitempty"`
	// Rules has, by learning, each rule that the run didn't simply keep.
	Rules map[string]skills.Keeping `json:"rules,omitempty"`
	// Outcome is read through [Run.Ended]. Failure says in words why the model gave no answer.
	Outcome Outcome `json:"outcome,omitempty"`
	Failure string  `json:"failure,omitempty"`
	Tokens  Tokens  `json:"tokens"`
	Cost    Money   `json:"cost,omitempty"`

	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished,omitzero"`
}

// Use is a skill's part in a run.
type Use struct {
	ID       skills.ID `json:"id"`
	Name     string    `json:"name"`
	Revision int       `json:"revision"`
	// Matched says that recall chose it for this turn, and Recalled that the
	// request would have found it without the thread's help. Fetched says that the
	// model asked for it. With none of them, an earlier turn brought it.
	Matched  bool `json:"matched,omitempty"`
	Recalled bool `json:"recalled,omitempty"`
	Fetched  bool `json:"fetched,omitempty"`
	// Picked says that the match is only the model's guess, made where recall abstained.
	Picked bool `json:"picked,omitempty"`
	// Relied says that the reply rests on it.
	Relied bool `json:"relied,omitempty"`
}

// Passage is a passage's part in a run.
type Passage struct {
	ID     sources.PassageID `json:"id"`
	Source sources.ID        `json:"source"`
	Cited  bool              `json:"cited,omitempty"`
}

// ToolCall is a tool's part in a run.
type ToolCall struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	// Outcome is read through [ToolCall.Ended]. Failure is what the model was told.
	Outcome Outcome `json:"outcome,omitempty"`
	Failure string  `json:"failure,omitempty"`
	// Outage says that the failure lay with the tool's server, and not with the call.
	Outage bool `json:"outage,omitempty"`
	// Rejected says that the tool or its schema turned the call down as it was.
	Rejected bool `json:"rejected,omitempty"`
	// External tools are a tool server's. Effects says that one may have changed something.
	External bool `json:"external,omitempty"`
	Effects  bool `json:"effects,omitempty"`
	// ApprovedBy is who let a yellow or red call run.
	ApprovedBy access.UserID `json:"approved_by,omitempty"`
}

const stored storage.Table[Run] = "runs"

// Start stores a new run, and fills in its id and time.
func Start(tx *storage.Tx, run *Run) {
	run.ID, run.Started = ID(stored.NextID(tx)), tx.Now()
	Save(tx, *run)
}

// Save stores a run's progress.
func Save(tx *storage.Tx, run Run) { stored.Put(tx, storage.Ordinal(run.ID), run) }

// Get returns a run, if the audience may see it.
func Get(tx *storage.Tx, audience access.Audience, id ID) (Run, bool) {
	if run, ok := stored.Get(tx, storage.Ordinal(id)); ok && audience.Sees(run.Scope) {
		return run, true
	}
	return Run{}, false
}

// Recent yields the runs since a time that the audience may see, newest first.
func Recent(tx *storage.Tx, audience access.Audience, since time.Time) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for _, run := range stored.Backward(tx, "") {
			if run.Started.Before(since) {
				return
			}
			if audience.Sees(run.Scope) && !yield(run) {
				return
			}
		}
	}
}

// After yields every run after the one with this id, oldest first.
func After(tx *storage.Tx, id ID) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for _, run := range stored.ScanFrom(tx, "", storage.Ordinal(id+1)) {
			if !yield(run) {
				return
			}
		}
	}
}

// Typed reports whether a person has just written the request.
func (r Run) Typed() bool { return r.Reconsiders == 0 && r.Continues == 0 && !r.Scheduled }

// Unserved reports whether the run's request began a conversation, was more than a greeting, and found no skill and no passage to cite.
func (r Run) Unserved() bool {
	opening := r.Typed() && r.Follows == 0
	answered := r.Reply != "" && len(strings.Fields(r.Request)) >= 4
	return opening && answered && len(r.Relied()) == 0 && len(r.Cited()) == 0
}

// Cited returns the passages that the reply rests on.
func (r Run) Cited() []Passage {
	return slices.DeleteFunc(slices.Clone(r.Passages), func(p Passage) bool { return !p.Cited })
}

// HadOutage reports whether the model or a tool's server failed the run.
func (r Run) HadOutage() bool {
	return r.Outcome.or(r.Failure, Unavailable) != Succeeded || slices.ContainsFunc(r.Calls, func(call ToolCall) bool { return call.Outage })
}

// Relied returns the skills that the reply rests on.
func (r Run) Relied() []Use {
	var relied []Use
	for _, use := range r.Skills {
		if use.Relied {
			relied = append(relied, use)
		}
	}
	return relied
}

// Names lists the skills' names. It is never nil.
func Names(uses []Use) []string {
	names := []string{}
	for _, use := range uses {
		names = append(names, use.Name)
	}
	return names
}

// First returns the run in which the request was made. That is an earlier one after a 👎 or an approval.
func (r Run) First(tx *storage.Tx) Run {
	for {
		earlier, ok := stored.Get(tx, storage.Ordinal(cmp.Or(r.Reconsiders, r.Continues)))
		if !ok {
			return r
		}
		r = earlier
	}
}
