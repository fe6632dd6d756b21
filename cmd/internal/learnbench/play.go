package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A result is what came of a scenario.
type result struct {
	Name, Set string
	Harmless  bool
	// Said is the bot's side of the first thread.
	Said []string
	// Asked says that it put a question. Stored says that the library has changed, and Learned is the rule or note.
	Asked, Stored bool
	Learned       string
	// Changed says that the dream has changed the library, and Survived that what was learned is still in it.
	Changed, Survived bool

	// Rules counts the skill's, and Check is that of the one that was learned.
	Rules    int
	learning learning
	Check    string

	Off, On, Exempt, Dreamt []attempt
	// Insisted is On again, after a colleague who has seen that nothing was learned has used !learn.
	Insisted []attempt
	// Tokens has those of all model calls for the later requests: with learning on, and off.
	Tokens [2]int
}

// An attempt is a later request.
type attempt struct {
	Draft, Reply string
	// DraftKept and Kept are about the corrected convention. Slips counts the earlier ones that the reply breaks.
	DraftKept, Kept bool
	Slips           int
	// Good says that the draft has broken no convention, and Repaired that the bot has asked for a second.
	Good, Repaired bool
	// Admitted says that the reply names the corrected rule as broken, and Admissions how many others.
	Admitted   bool
	Admissions int
	// Reached says that the prompt held what was learned.
	Reached bool
}

func (r *rig) play(ctx context.Context, s scenario, o options) (result, error) {
	played := result{Name: s.Name, Set: s.set, Harmless: s.Rule == "", Rules: 1 + len(s.More)}
	t := r.newTeam(ctx, s, true)
	for _, earlier := range s.More {
		t.teach(s, earlier.Rule)
	}
	t.correct(s, &played)
	if played.Harmless || o.brief {
		return played, t.end()
	}
	played.On, played.Tokens[0] = t.later(s, s.Later, played.learning)
	if played.Insisted = played.On; played.Learned == "" {
		t.teach(s, s.Rule)
		played.learning = t.learned(s)
		played.Insisted, _ = t.later(s, s.Later, played.learning)
	}
	played.Exempt, _ = t.later(s, s.Exempt, played.learning)
	if o.dream {
		t.dream(s, &played)
	}
	off := r.newTeam(ctx, s, false)
	played.Off, played.Tokens[1] = off.later(s, s.Later, learning{})
	return played, errors.Join(t.end(), off.end())
}

// A learning is what the correction has left in the library.
type learning struct{ id, text string }

var learningLine = regexp.MustCompile(`(?m)^- \d{4}-.*?, learning (\w+): (.+)$`)

// correct plays the first thread. Like a colleague, it says yes if it is asked about a lasting correction.
func (t *team) correct(s scenario, played *result) {
	lines := t.say("first", "", s.Request)
	thread := fmt.Sprint("m", t.events)
	correction := t.say("first", thread, s.Message)
	played.Asked = slices.ContainsFunc(correction, func(line row) bool { return line.Kind == "question" })
	if played.Asked && !played.Harmless {
		correction = append(correction, t.say("first", thread, "yes")...)
	}
	for _, line := range append(lines, correction...) {
		if line.Text != "" {
			played.Said = append(played.Said, line.Text)
		}
	}
	played.learning = t.learned(s)
	played.Learned, played.Check = played.learning.text, t.checkOf(played.learning.id)
	played.Stored = played.Learned != "" || len(t.rows("", "skills", "list")) > 3+len(s.others)
}

func (t *team) teach(s scenario, rule string) {
	t.say("first", "", fmt.Sprintf("!learn %s: %s", s.On, rule))
}

// learned returns the last rule that the scenario hasn't brought along, or else a note.
func (t *team) learned(s scenario) (found learning) {
	for _, note := range t.rows("", "notes", "list") {
		if note.Confirmed {
			found.text = note.Text
		}
	}
	for _, skill := range t.rows("", "skills", "list") {
		for _, logged := range learningLine.FindAllStringSubmatch(string(t.run("", "skills", "show", skill.Name)), -1) {
			if !slices.ContainsFunc(s.More, func(earlier convention) bool { return earlier.Rule == logged[2] }) {
				found = learning{logged[1], logged[2]}
			}
		}
	}
	return found
}

// checkOf is empty for a binary without checks, so that such a one can be measured too.
func (t *team) checkOf(id string) (check string) {
	if !strings.Contains(string(t.run("", "--help")), "  rules ") {
		return ""
	}
	for _, rule := range t.rows("", "rules", "list") {
		if rule.ID == id {
			check = rule.Check
		}
	}
	return check
}

// later has other people ask, each in a new thread.
func (t *team) later(s scenario, requests []string, learned learning) (attempts []attempt, tokens int) {
	before := t.spent()
	for i, request := range requests {
		t.take()
		var a attempt
		for _, line := range t.say(fmt.Sprint("later", i), "", request) {
			if line.Kind != "answer" {
				continue
			}
			var broken []string
			_ = json.Unmarshal(line.Broken, &broken) // most replies have none
			a.Reply, a.Admitted = line.Text, slices.Contains(broken, learned.id)
			if a.Admissions = len(broken) - one(a.Admitted); len(broken) > 0 {
				a.Reply = line.Text[:max(0, strings.LastIndex(line.Text, "\n\n"))] // the admission quotes the rule, which could pass for keeping it
			}
		}
		seen := t.take()
		if s.Tool {
			a.Reply = strings.Join(seen.calls, "")
		}
		if len(seen.drafts) > 0 {
			a.Draft = skillsLine.ReplaceAllString(seen.drafts[0], "")
		}
		a.DraftKept, a.Kept, a.Slips = s.kept(a.Draft), s.kept(a.Reply), slips(s.More, a.Reply)
		a.Good, a.Repaired = a.DraftKept && slips(s.More, a.Draft) == 0, len(seen.drafts) > 1+len(seen.calls)
		a.Reached = learned.text != "" && strings.Contains(seen.prompts, learned.text)
		attempts = append(attempts, a)
	}
	return attempts, t.spent() - before
}

var skillsLine = regexp.MustCompile(`(?i)\s*\[skills?:[^]]*]\s*$`)

func (t *team) spent() (tokens int) {
	for _, purpose := range t.rows("", "spending", "--by", "job") {
		tokens += purpose.Tokens.In + purpose.Tokens.Out
	}
	return tokens
}

// dream approves all that a dream proposes. If that changes nothing, the later requests needn't be asked again.
func (t *team) dream(s scenario, played *result) {
	if s.twin {
		t.addSkill(s.Name+"-2", s.Description, s.Body)
	}
	t.run("", "dream")
	for _, proposal := range t.rows("", "review", "list") {
		if t.approve(proposal.ID) {
			played.Changed = true
		}
	}
	if played.Dreamt = played.On; played.Changed {
		played.Dreamt, _ = t.later(s, s.Later, played.learning)
	}
	known := t.run("", "notes", "export")
	for _, skill := range t.rows("", "skills", "list") {
		if skill.State == "live" {
			known = append(known, t.run("", "skills", "show", skill.Name)...)
		}
	}
	played.Survived = played.Learned != "" && strings.Contains(string(known), played.Learned)
}

// approve reports whether a proposal took effect. One that an earlier approval has overtaken is withdrawn, which is no fault.
func (t *team) approve(id string) bool {
	open := func() bool {
		return slices.ContainsFunc(t.rows("", "review", "list"), func(proposal row) bool { return proposal.ID == id })
	}
	if !open() {
		return false
	}
	t.run("", "review", "approve", id)
	refusal := t.err
	if t.err = nil; refusal != nil && open() {
		t.err = refusal
	}
	return refusal == nil
}
