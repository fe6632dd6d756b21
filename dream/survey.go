package dream

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
)

const (
	// The dream reads the runs of this long, and this many at most.
	window   = 60 * 24 * time.Hour
	mostRuns = 5000
	// mostNotes is how many of the newest notes it looks at.
	mostNotes = 500
	// enough is how many times something has to happen before it is a pattern.
	enough = 3
	// alike is how much two texts have in common if they say much the same.
	alike = 0.5
)

// A survey is what one scope has. No pass reads another's, so what is private stays so.
type survey struct {
	*night
	scope    access.Scope
	audience access.Audience
	// source is where a private scope was last spoken in.
	source skills.Source
	// skills are the live ones, without the shipped ones. Runs and notes are newest first.
	skills []skills.Entry
	runs   []observed
	notes  []skills.Header

	// fingerprint changes with any of the skills. upToDate has the passes that have finished with this one.
	fingerprint string
	upToDate    map[review.Kind]bool
	pairs       []pair
	// kind is that of the pass at work.
	kind  review.Kind
	reads int
}

// observed is a run with its feedback.
type observed struct {
	runs.Run
	feedback []runs.Feedback
}

func (o observed) mark() string { return storage.Ordinal(o.ID) }

func (o observed) criticised() bool {
	return slices.ContainsFunc(o.feedback, func(f runs.Feedback) bool { return f.Kind == runs.Down || f.Kind.Corrects() })
}

func correctsInWords(f runs.Feedback) bool { return f.Kind.Corrects() && f.Text != "" }

// survey returns one survey for each scope in use, the team's first.
func (n *night) survey(tx *storage.Tx) (all []*survey) {
	defer tx.ReleasePages()
	everything, byScope := access.Audience{Operator: true}, map[access.Scope]*survey{}
	in := func(scope access.Scope) *survey {
		if byScope[scope] == nil {
			byScope[scope] = &survey{night: n, scope: scope, audience: access.Within(scope), upToDate: map[review.Kind]bool{}}
			all = append(all, byScope[scope])
		}
		return byScope[scope]
	}
	in(access.Team)
	count := 0
	for run := range runs.Recent(tx, everything, tx.Now().Add(-window)) {
		if count++; count > mostRuns {
			break
		}
		s := in(run.Scope)
		if run.Scope != access.Team {
			s.source = cmp.Or(s.source, run.Source)
		}
		if run.Request != "" && !run.HadOutage() {
			run.Request, run.Reply = clip(run.Request, 600), clip(run.Reply, 1500)
			feedback := slices.DeleteFunc(runs.FeedbackOn(tx, run.ID), func(f runs.Feedback) bool { return f.Scope != run.Scope })
			s.runs = append(s.runs, observed{run, feedback})
		}
	}
	count = 0
	for note := range n.Library.Notes(tx, everything) {
		if count++; count > mostNotes {
			break
		}
		if note.State == skills.Live {
			in(note.Scope).notes = append(in(note.Scope).notes, note)
		}
	}
	for entry := range n.Library.Skills(tx, everything) {
		if s := byScope[entry.Scope]; s != nil && entry.State == skills.Live && !entry.Builtin {
			s.skills = append(s.skills, entry)
		}
	}
	for _, s := range all {
		sum := sha256.New()
		for _, skill := range s.skills {
			_, _ = fmt.Fprintln(sum, skill.ID, skill.Revision)
		}
		s.fingerprint = hex.EncodeToString(sum.Sum(nil))
		for key, last := range fingerprints.Scan(tx, storage.Key(string(s.scope))) {
			s.upToDate[review.Kind(storage.Parts(key)[1])] = last == s.fingerprint
		}
	}
	return all
}

// reading turns a search that is quick enough for one transaction into a pass's find.
func reading(find func(*storage.Tx, *survey) []candidate) func(context.Context, *survey) ([]candidate, error) {
	return func(_ context.Context, s *survey) ([]candidate, error) {
		found, err := storage.Read(s.DB, func(tx *storage.Tx) []candidate { return find(tx, s) })
		slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.benefit, a.benefit) })
		return found, err
	}
}

func (s *survey) get(tx *storage.Tx, id skills.ID) skills.Document {
	const readsAtOnce = 10 // so that a large library doesn't pile up in memory
	if s.reads++; s.reads%readsAtOnce == 1 {
		tx.ReleasePages()
	}
	doc, _ := s.Library.Get(tx, s.audience, id)
	return doc
}

// textMark stands for a skill's text. A new learning or link isn't a new text.
func textMark(doc skills.Document) string {
	return fmt.Sprintf("%s %.12x", doc.ID, sha256.Sum256([]byte(strings.Join(strings.Fields(doc.Description+" "+doc.Procedure()), " "))))
}

// present words a skill for the model, without its learned rules. The Library carries them over, to the letter.
func present(title string, doc skills.Document) string {
	return fmt.Sprintf("=== %s: %s ===\nDescription: %s\n\n%s\n", title, doc.Name, doc.Description, doc.Procedure())
}

func clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}

// A remark is something that was said in or about a run.
type remark struct {
	run    observed
	text   string
	author access.UserID
	kind   runs.Kind
}

// cluster groups remarks that say much the same, and keeps the groups that span enough conversations.
func cluster(remarks []remark) (groups [][]remark) {
	var gists []skills.Gist // of each group's first
	for _, r := range remarks {
		gist := skills.GistOf(r.text)
		if i := slices.IndexFunc(gists, func(first skills.Gist) bool { return gist.Like(first) >= alike }); i < 0 {
			gists, groups = append(gists, gist), append(groups, []remark{r})
		} else if !slices.ContainsFunc(groups[i], func(other remark) bool { return other.run.Conversation == r.run.Conversation }) {
			groups[i] = append(groups[i], r)
		}
	}
	return slices.DeleteFunc(groups, func(group []remark) bool { return len(group) < enough })
}

// mostQuoted is how many remarks the model reads, and a proposal keeps.
const mostQuoted = 8

// citing starts a candidate that rests on remarks, which are newest first.
func citing(about string, remarks []remark) candidate {
	c := candidate{about: about}
	for i, r := range remarks {
		if c.marks = append(c.marks, r.run.mark()); i < mostQuoted {
			evidence := review.EvidenceOf(r.run.Run, r.text)
			evidence.Author = r.author
			c.evidence = slices.Insert(c.evidence, 0, evidence)
		}
	}
	return c
}

func quote(remarks []remark, line func(remark) string) string {
	var lines strings.Builder
	for _, r := range remarks[:min(len(remarks), mostQuoted)] {
		lines.WriteString(line(r) + "\n")
	}
	return skills.Redact(lines.String())
}

// corrections returns those that the current pass hasn't used.
func (s *survey) corrections(tx *storage.Tx) (remarks []remark) {
	for _, run := range s.runs {
		for _, f := range run.feedback {
			if correctsInWords(f) && s.fresh(tx, run.mark()) {
				remarks = append(remarks, remark{run, f.Text, f.Author, f.Kind})
			}
		}
	}
	return remarks
}

// personal reports whether remarks are one person's wishes for single replies.
func personal(remarks []remark) bool {
	return !slices.ContainsFunc(remarks, func(r remark) bool { return r.author != remarks[0].author || r.kind != runs.OneOff })
}

// fixed returns the draft of a candidate that needs no model.
func fixed(reason string, edits ...skills.Edit) func(context.Context) (string, []skills.Edit, error) {
	return func(context.Context) (string, []skills.Edit, error) { return reason, edits, nil }
}

func revision(doc skills.Document, description, body string) skills.Edit {
	edit := doc.Edit(skills.Revise)
	edit.Content = doc.Content()
	edit.Content.Description, edit.Content.Body = cmp.Or(strings.TrimSpace(description), doc.Description), body
	return edit
}
