package skills

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"azubi/skills/access"
	"azubi/skills/internal/refusal"
	"azubi/skills/internal/skillmd"
	"azubi/storage"
	"azubi/storage/jobs"
)

const (
	longestRule = 500 // characters
	// manyRules is in bytes. Beyond it, a skill's learned rules may soon not all fit into a prompt.
	manyRules = 3000
)

// CondenseJob is queued, with a skill's id as its key, when the skill's rules
// have grown to 3,000 bytes.
const CondenseJob = "skills.condense"

// Learning is one rule that a person added to a skill.
type Learning struct {
	// ID survives merges, rewording, and a trip through export and import.
	ID string `json:"id"`
	// Rule is in its author's words.
	Rule string `json:"rule"`
	// Condensed stands in the text instead of Rule, for several learnings at once.
	Condensed string        `json:"condensed,omitempty"`
	Aspect    Aspect        `json:"aspect,omitempty"`
	Author    access.UserID `json:"author"`
	At        time.Time     `json:"at"`
	Source    Source        `json:"source,omitzero"`
	// Log is its line in the skill's Learnings log.
	Log string `json:"log"`
}

// Text is the rule as it stands in the skill.
func (l Learning) Text() string { return cmp.Or(l.Condensed, l.Rule) }

// holders is keyed by learning and document.
const holders storage.Table[ID] = "documents.learnings"

// Unlearning returns the edits that take a learning out of every skill that has
// it. After a merge those are the archived skill and its heir.
func (l *Library) Unlearning(tx *storage.Tx, audience access.Audience, learning string) (edits []Edit) {
	for _, id := range holders.Scan(tx, storage.Key(learning)) {
		if _, visible := l.Header(tx, audience, id); visible {
			edits = append(edits, Edit{Op: Unlearn, ID: id, Learnings: []string{learning}})
		}
	}
	return edits
}

func trackLearnings(tx *storage.Tx, before, after Document) {
	for _, learning := range before.Learnings {
		holders.Delete(tx, storage.Key(learning.ID, after.ID.key()))
	}
	for _, learning := range after.Learnings {
		holders.Put(tx, storage.Key(learning.ID, after.ID.key()), after.ID)
	}
	trackRules(tx, before, after)
	if size := after.ruleBytes(); size > before.ruleBytes() && size > manyRules {
		jobs.Enqueue(tx, CondenseJob, after.ID.String())
	}
}

// Rules returns the learned rules as they stand in the text, each once.
func (d Document) Rules() (texts []string) {
	seen := map[string]bool{}
	for _, learning := range d.Learnings {
		if !seen[learning.Text()] {
			seen[learning.Text()], texts = true, append(texts, learning.Text())
		}
	}
	return texts
}

func (d Document) ruleBytes() int { return len(strings.Join(d.Rules(), "")) }

// Procedure is the body without what learnings added to it.
func (d Document) Procedure() string {
	var log []string
	for _, learning := range d.Learnings {
		log = append(log, learning.Log)
	}
	return skillmd.Rules.Remove(skillmd.Log.Remove(d.Body, log...), d.Rules()...)
}

func cleanRule(rule string) (string, error) {
	rule = strings.Join(strings.FieldsFunc(rule, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if !strings.ContainsFunc(rule, unicode.IsLetter) {
		return "", errors.New("a rule needs some words")
	}
	if n := utf8.RuneCountInString(rule); n > longestRule {
		return "", refusal.New("a rule can have %d characters and this one has %d; teach it in parts", longestRule, n)
	}
	return rule, checkSecrets("", rule)
}

func (p *plan) learn(doc *Document, edit Edit) error {
	rule, err := cleanRule(edit.Rule)
	if err != nil {
		return err
	}
	gist := func(text string) string { return strings.ToLower(strings.TrimRight(text, ".! ")) }
	known := slices.Collect(maps.Values(skillmd.Items(doc.Body)))
	for _, learning := range doc.Learnings {
		known = append(known, learning.Rule)
	}
	switch {
	case doc.State == Archived:
		return refusal.New("%s is archived; restore it first", doc.Name)
	case slices.ContainsFunc(known, func(item string) bool { return gist(item) == gist(rule) }):
		return refusal.New("%s has that rule already, to the word, so %w; reword it if you mean something else", doc.Name, ErrUnchanged)
	}
	learning := Learning{
		ID: learningID(*doc, rule), Rule: rule, Aspect: edit.Aspect,
		Author: p.change.Author, At: p.tx.Now(), Source: p.change.Source,
	}
	learning.Log = fmt.Sprintf("%s, %s, learning %s: %s", p.library.Local(learning.At).Format(time.DateOnly),
		access.Meet(p.tx, learning.Author, ""), learning.ID, rule)
	doc.Learnings = append(doc.Learnings, learning)
	doc.restoreLearnings()
	p.learned = append(p.learned, learning.ID)
	check := edit.Check
	check.Learning, check.Demand, check.Author = learning.ID, rule, p.change.Author
	check.Test, check.Scope = cmp.Or(check.Test, Judged), cmp.Or(check.Scope, p.change.Scope)
	p.checks[doc.ID] = append(p.checks[doc.ID], check)
	return nil
}

// learningID is the same in a preview as when the change is applied, so a card shows the real one.
func learningID(doc Document, rule string) string {
	sum := sha256.Sum256(fmt.Appendln(nil, doc.ID, doc.Created.UnixNano(), len(doc.Unlearned), rule))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:6])
}

func (p *plan) move(doc *Document, edit Edit) error {
	step, err := p.open(edit.Into, edit)
	if err != nil {
		return err
	}
	home := &step.After
	moved := slices.DeleteFunc(slices.Clone(doc.Learnings), func(l Learning) bool { return !slices.Contains(edit.Learnings, l.ID) })
	if home == doc || home.Kind != Skill || home.State != Live || home.Scope != doc.Scope {
		return refusal.New("a rule can move only to another live skill of its scope")
	}
	for i := range moved {
		moved[i].Condensed = ""
	}
	home.adopt(moved)
	return doc.unlearn(edit.Learnings)
}

// adopt adds the learnings that the document lacks.
func (d *Document) adopt(learnings []Learning) {
	d.Learnings = union(d.Learnings, learnings, func(l Learning) string { return l.ID })
	d.Unlearned = slices.DeleteFunc(slices.Clone(d.Unlearned), func(id string) bool { return d.learning(id) != nil })
	d.restoreLearnings()
}

var logLine = regexp.MustCompile(`^(\d{4}-\d\d-\d\d), .+?, learning ([a-z2-7]{6}): (.+)$`)

// adoptLearnings recognises the learnings in text that was exported from a library.
func (p *plan) adoptLearnings(doc *Document) {
	if !strings.Contains(doc.Body, ", learning ") {
		return
	}
	items := skillmd.Items(doc.Body)
	texts := slices.Collect(maps.Values(items))
	for _, offset := range slices.Sorted(maps.Keys(items)) {
		m := logLine.FindStringSubmatch(items[offset])
		if m != nil && slices.Contains(doc.Unlearned, m[2]) { // an old copy must not bring it back
			doc.Body = skillmd.Rules.Remove(skillmd.Log.Remove(doc.Body, m[0]), m[3])
			continue
		}
		if m == nil || !slices.Contains(texts, m[3]) || doc.learning(m[2]) != nil {
			continue
		}
		if at, err := time.ParseInLocation(time.DateOnly, m[1], cmp.Or(p.library.Zone, time.UTC)); err == nil {
			doc.Learnings = append(doc.Learnings, Learning{ID: m[2], Rule: m[3], Author: p.change.Author, At: at, Log: m[0]})
		}
	}
}

// restoreLearnings adds each rule and log line that the body lacks. So no
// rewrite, by a model or from upstream, can lose a correction.
func (d *Document) restoreLearnings() {
	if len(d.Learnings) == 0 {
		return
	}
	present := map[string]bool{}
	for _, item := range skillmd.Items(d.Body) {
		present[item] = true
	}
	for _, learning := range d.Learnings {
		if !present[learning.Text()] {
			present[learning.Text()] = true
			d.Body = skillmd.Rules.AddUnder(headings[learning.Aspect], d.Body, learning.Text())
		}
		if _, ending, _ := strings.Cut(learning.Log, ", learning "); !present[learning.Log] {
			// `skills show` spells handles as names, and people import what it printed.
			for item := range present {
				if logLine.MatchString(item) && strings.HasSuffix(item, ending) {
					d.Body = skillmd.Log.Remove(d.Body, item)
				}
			}
			d.Body = skillmd.Log.Add(d.Body, learning.Log)
		}
	}
}

func (d *Document) learning(id string) *Learning {
	if i := slices.IndexFunc(d.Learnings, func(l Learning) bool { return l.ID == id }); i >= 0 {
		return &d.Learnings[i]
	}
	return nil
}

// withdraw takes a learning's rule out of the text. Learnings that shared its
// condensed wording go back to their own.
func (d *Document) withdraw(id string) (*Learning, error) {
	learning := d.learning(id)
	if learning == nil {
		return nil, refusal.Of(ErrNotFound, "%s has no learning %s", d.Name, id)
	}
	text := learning.Text()
	d.Body = skillmd.Rules.Remove(d.Body, text)
	for i := range d.Learnings {
		if d.Learnings[i].Condensed == text {
			d.Learnings[i].Condensed = ""
		}
	}
	return learning, nil
}

func (d *Document) unlearn(ids []string) error {
	for _, id := range ids {
		learning, err := d.withdraw(id)
		if err != nil {
			return err
		}
		d.Body = skillmd.Log.Remove(d.Body, learning.Log)
		d.Learnings = slices.DeleteFunc(d.Learnings, func(l Learning) bool { return l.ID == id })
		d.Unlearned = append(slices.Clone(d.Unlearned), id)
	}
	d.restoreLearnings()
	return nil
}

// relearn brings back learnings as they were in an earlier revision.
func (d *Document) relearn(earlier Document, ids []string) {
	wanted := slices.DeleteFunc(slices.Clone(earlier.Learnings), func(l Learning) bool { return !slices.Contains(ids, l.ID) })
	for _, learning := range wanted {
		_, _ = d.withdraw(learning.ID) // it needn't be there
	}
	for i, learning := range wanted {
		// A wording that stood for others too would bring them back as well.
		if slices.ContainsFunc(earlier.Learnings, func(l Learning) bool { return l.Condensed == learning.Condensed && !slices.Contains(ids, l.ID) }) {
			wanted[i].Condensed = ""
		}
		if present := d.learning(learning.ID); present != nil {
			*present = wanted[i]
		}
	}
	d.adopt(wanted)
}

func (d *Document) condense(edit Edit) error {
	ids := edit.Learnings
	rule, err := cleanRule(edit.Rule)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if _, err := d.withdraw(id); err != nil {
			return err
		}
	}
	for _, id := range ids {
		learning := d.learning(id)
		learning.Condensed, learning.Aspect = rule, cmp.Or(edit.Aspect, learning.Aspect)
	}
	d.restoreLearnings()
	return nil
}
