package commands

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"azubi/bot/internal/conversation"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
)

const (
	mostListed   = 20
	mostFound    = 8
	longestBlock = 10_000
)

func (c call) skills() (string, error) {
	audience := c.from.Actor.Audience
	var entries []skills.Entry
	total, none := 0, c.from.Say(wording.NoMatch)
	if c.args == "" {
		entries, none = c.Library.MostUseful(c.tx, audience, mostListed), c.from.Say(wording.NoSkills)
		for _, count := range c.Library.Categories(c.tx, audience) {
			total += count
		}
	} else {
		for _, hit := range c.Library.Search(c.tx, audience, c.query()) {
			entries = append(entries, c.Library.Entry(c.tx, hit.Header))
		}
	}
	if !audience.Sees(access.Team) {
		none = c.from.Say(wording.NoTeamSkills)
	}
	var lines []string
	for _, entry := range entries {
		lines = append(lines, "- "+wording.Code(entry.Name)+": "+wording.Text(entry.Summary))
	}
	more := ""
	if total > len(entries) {
		more = c.from.Say(wording.AndMore, total-len(entries))
	}
	return cmp.Or(wording.Paragraphs(strings.Join(lines, "\n"), more), none), nil
}

func (c call) skill() (string, error) {
	doc, err := c.Library.Find(c.tx, c.from.Actor.Audience, bare(c.args))
	if err != nil {
		return "", err
	}
	title := c.from.Say(wording.SkillTitle, wording.Code(doc.Name), doc.Revision, doc.State) + c.marks(doc.Header)
	block, omitted := c.block("markdown", doc.Markdown(), "show", doc.Name)
	if !omitted {
		return wording.Paragraphs(title, block), nil
	}
	return wording.Paragraphs(title, block, c.taught(doc)), nil
}

func (c call) marks(skill skills.Header) (text string) {
	if !skill.Owner.IsAzubi() {
		text = c.from.Say(wording.SkillOwner, c.name(skill.Owner))
	}
	for _, mark := range []struct {
		set  bool
		word string
	}{{skill.Risk != "", string(skill.Risk)}, {skill.Locked, "locked"}, {skill.Pinned, "pinned"}} {
		if mark.set {
			text += ", " + c.from.Word(mark.word)
		}
	}
	return text
}

// block quotes text, and says which subcommand prints what didn't fit.
func (c call) block(language, text, subcommand, name string) (block string, cut bool) {
	block, omitted := wording.Block(language, access.WithNames(c.tx, text), longestBlock)
	if omitted == 0 {
		return block, false
	}
	return wording.Paragraphs(block, c.from.Say(wording.LinesOmitted, omitted, subcommand, name)), true
}

func (c call) history() (string, error) {
	doc, err := c.versioned(c.args)
	if err != nil {
		return "", err
	}
	revisions := c.Library.History(c.tx, c.from.Actor.Audience, doc.ID)
	older := max(0, len(revisions)-mostListed)
	var lines []string
	for _, revision := range slices.Backward(revisions[older:]) {
		lines = append(lines, c.from.Say(wording.HistoryLine, revision.Document.Revision, c.date(revision.At),
			c.name(revision.Actor), wording.Text(wording.Clip(revision.Reason, 200))))
	}
	more := ""
	if older > 0 {
		more = c.from.Say(wording.OlderRevisions, older)
	}
	title := c.from.Say(wording.SkillTitle, wording.Code(doc.Ref()), doc.Revision, doc.State)
	return wording.Paragraphs(title, strings.Join(lines, "\n"), more), nil
}

func (c call) diff() (string, error) {
	name, numbers := trailingNumbers(c.args, 2)
	doc, err := c.versioned(name)
	if err != nil {
		return "", err
	}
	numbers = append(numbers, 0, 0)
	step, err := c.Library.Compare(c.tx, c.from.Actor.Audience, doc.Header, numbers[0], numbers[1])
	if err != nil || step.Diff() == "" {
		return c.from.Say(wording.NoDifference), err
	}
	block, _ := c.block("diff", step.Diff(), "diff", doc.Name)
	return block, nil
}

// lastRun is the one whose reply came last here. It may be zero.
func (c call) lastRun() (run runs.Run) {
	if here, ok := conversation.In(c.tx, c.from.Place); ok {
		run, _ = runs.Get(c.tx, c.from.Actor.Audience, here.LastRun)
	}
	return run
}

func (c call) why() (string, error) {
	audience, run := c.from.Actor.Audience, c.lastRun()
	if c.args != "" {
		id, _ := strconv.ParseUint(bare(c.args), 10, 64)
		if run, _ = runs.Get(c.tx, audience, runs.ID(id)); run.ID == 0 {
			return c.from.Say(wording.NoSuchRun), nil
		}
	}
	if run.ID == 0 {
		return c.from.Say(wording.NoAnswerYet), nil
	}
	var parts []string
	for _, use := range run.Relied() {
		if revision, err := c.Library.Revision(c.tx, audience, use.ID, use.Revision); err == nil {
			parts = append(parts, c.from.Say(wording.WhySkill, wording.Code(use.Name), use.Revision), c.ruleList(c.Library.Rules(c.tx, revision.Document), run))
		}
	}
	if len(parts) == 0 {
		parts = append(parts, c.from.Say(wording.WhyNoSkill))
	}
	for _, use := range run.Skills {
		if revision, err := c.Library.Revision(c.tx, audience, use.ID, use.Revision); err == nil && use.Name == skills.HouseRules {
			parts = append(parts, c.from.Say(wording.WhyHouseRules, use.Revision), c.ruleList(c.Library.Rules(c.tx, revision.Document), run))
		}
	}
	var known []string
	for _, use := range run.Notes {
		if revision, err := c.Library.Revision(c.tx, audience, use.ID, use.Revision); err == nil {
			known = append(known, learn.NoteLine(c.Library, c.from, revision.Document)+" — "+c.name(revision.Document.Owner))
		}
	}
	if len(known) > 0 {
		parts = append(parts, c.from.Say(wording.WhyNotes), strings.Join(known, "\n"))
	}
	parts = append(parts, c.passagesOf(run)...)
	var called []string
	for _, call := range run.Calls {
		called = append(called, call.Tool)
	}
	if len(called) > 0 {
		parts = append(parts, c.from.Say(wording.WhyTools, wording.Codes(called)))
	}
	if parts = append(parts, c.hintsOf(run)); run.Failure != "" {
		parts = append(parts, c.from.Say(wording.WhyFailure, wording.Text(c.from.Word(run.Failure))))
	}
	return wording.Paragraphs(append(parts, c.from.Say(wording.WhyRun, run.ID, run.Tokens.In+run.Tokens.Out))...), nil
}

// taught lists a skill's rules without their checks, which outsiders aren't shown.
func (c call) taught(doc skills.Document) string {
	var lines []string
	for _, learning := range doc.Learnings {
		lines = append(lines, c.learningLine(learning))
	}
	return strings.Join(lines, "\n")
}

func (c call) original(name string) (skills.Document, error) {
	doc, err := c.Library.FindOriginal(c.tx, c.from.Actor.Audience, bare(name))
	if note, missing := c.Library.FindNote(c.tx, c.from.Actor.Audience, bare(name)); err != nil && missing == nil && note.Kind == skills.Note && !c.from.Exposed() {
		return note, nil
	}
	return doc, err
}

// versioned also finds a policy, which may be read here but changes only through review.
func (c call) versioned(name string) (skills.Document, error) {
	doc, err := c.original(name)
	if policy, missing := c.Library.FindNote(c.tx, c.from.Actor.Audience, bare(name)); err != nil && missing == nil && !c.from.Exposed() {
		return policy, nil
	}
	return doc, err
}

func (c call) name(user access.UserID) string { return wording.Text(access.Name(c.tx, user)) }

func (c call) date(at time.Time) string { return c.Library.Local(at).Format(time.DateOnly) }

// trailingNumbers splits up to limit revision numbers off the end of a name.
func trailingNumbers(args string, limit int) (name string, numbers []int) {
	words := strings.Fields(args)
	for len(words) > 1 && len(numbers) < limit {
		number, err := strconv.Atoi(words[len(words)-1])
		if err != nil {
			break
		}
		words, numbers = words[:len(words)-1], slices.Insert(numbers, 0, number)
	}
	return strings.Join(words, " "), numbers
}
