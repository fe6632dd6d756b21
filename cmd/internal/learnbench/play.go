package main

import (
	"context"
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

	Off, On, Dreamt, Ceiling []attempt
	// Tokens has those of all model calls, the background's too, and Turns counts the turns: with learning on, and off.
	Tokens, Turns [2]int
}

// An attempt is a later request.
type attempt struct {
	Reply string
	Kept  bool
	// Reached says that the prompt held what was learned.
	Reached bool
}

func (r *rig) play(ctx context.Context, s scenario, brief bool) (result, error) {
	played := result{Name: s.Name, Set: s.set, Harmless: s.Rule == ""}
	t := r.newTeam(ctx, s, true)
	t.correct(s, &played)
	if played.Harmless || brief {
		return played, t.end()
	}
	played.On = t.later(s, played.Learned, "")
	played.Tokens[0], played.Turns[0] = t.spent()
	t.dream(s, &played)

	off := r.newTeam(ctx, s, false)
	played.Off = off.later(s, "", "")
	played.Tokens[1], played.Turns[1] = off.spent()
	played.Ceiling = off.later(s, "", "\n\n"+s.Rule)
	return played, errors.Join(t.end(), off.end())
}

var learningLine = regexp.MustCompile(`(?m)^- \d{4}-.*?, learning \w+: (.+)$`)

// correct plays the first thread. Like a colleague, it says yes if it is asked about a lasting correction.
func (t *team) correct(s scenario, played *result) {
	lines := slices.Concat(t.say("first", "", s.Request), t.say("first", "m1", s.Message))
	played.Asked = slices.ContainsFunc(lines, func(line row) bool { return line.Kind == "question" })
	if played.Asked && !played.Harmless {
		lines = append(lines, t.say("first", "m1", "yes")...)
	}
	for _, line := range lines {
		if line.Text != "" {
			played.Said = append(played.Said, line.Text)
		}
	}
	skills := t.rows("", "skills", "list")
	played.Stored = len(skills) > 3+len(s.others) || slices.ContainsFunc(skills, func(skill row) bool { return skill.Revision > 1 })
	for _, skill := range skills {
		if logged := learningLine.FindSubmatch(t.run("", "skills", "show", skill.Name)); logged != nil {
			played.Learned = string(logged[1])
		}
	}
	for _, note := range t.rows("", "notes", "list") {
		if note.Confirmed {
			played.Stored, played.Learned = true, note.Text
		}
	}
}

// later has three other people ask, each in a new thread.
func (t *team) later(s scenario, learned, suffix string) (attempts []attempt) {
	for i, request := range s.Later {
		t.take()
		var a attempt
		for _, line := range t.say(fmt.Sprint("later", i), "", request+suffix) {
			if line.Kind == "answer" {
				a.Reply = line.Text
			}
		}
		prompts, calls := t.take()
		if s.Tool {
			a.Reply = calls
		}
		a.Kept, a.Reached = s.kept(a.Reply), learned != "" && strings.Contains(prompts, learned)
		attempts = append(attempts, a)
	}
	return attempts
}

func (t *team) spent() (tokens, turns int) {
	for _, purpose := range t.rows("", "spending", "--by", "job") {
		tokens += purpose.Tokens.In + purpose.Tokens.Out
	}
	return tokens, len(t.rows("", "runs", "list"))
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
		played.Dreamt = t.later(s, played.Learned, "")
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
