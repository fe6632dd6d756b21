package console

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/hints"
	"azubi/bot/internal/tending"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/skills/sources"
)

// mostRead is how many bytes of runs one page looks through. They have no index, so that a deleted message leaves no trace.
const mostRead = 4 << 20

type runRow struct {
	runs.Run
	// Used has the skills that the reply rests on, as far as the reader may see them.
	Used                 []skills.Header
	Up, Down             int
	Corrected, BrokeRule bool
}

type runsPage struct {
	list[runRow]
	choices
}

func (v *visit) lastRun() int {
	for run := range runs.Recent(v.tx, everything, time.Time{}) {
		return int(run.ID)
	}
	return 0
}

func (v *visit) startOf(id int) time.Time {
	run, _ := runs.Get(v.tx, everything, runs.ID(id))
	return run.Started
}

func (v *visit) runs() error {
	return v.show("runs", func() (any, error) {
		filter, err := v.filter(v.r.URL.Query())
		if err != nil {
			return nil, err
		}
		first, last := span(filter, v.lastRun(), v.startOf)
		found := scanned(v, first, last, mostRead, func(id int) (runRow, int, bool) {
			const besideText = 1500
			run, visible := runs.Get(v.tx, v.audience, runs.ID(id))
			cost := besideText + len(run.Request) + len(run.Reply)
			if !visible || !filter.Admits(run.Author, run.Scope, run.Started) || !hasWords(filter.Words, run.Request, run.Reply) {
				return runRow{}, cost, false
			}
			row := v.rowOf(run)
			return row, 2 * cost, row.fits(filter)
		})
		return runsPage{found, choices{v.everyone(), v.scopes()}}, nil
	})
}

func (v *visit) rowOf(run runs.Run) runRow {
	row := runRow{Run: run}
	for _, use := range run.Relied() {
		if skill, ok := v.Library.Header(v.tx, v.audience, use.ID); ok {
			row.Used = append(row.Used, skill)
		}
	}
	for _, keeping := range run.Rules {
		row.BrokeRule = row.BrokeRule || keeping == skills.Broken
	}
	for _, feedback := range v.feedbackOn(run) {
		switch feedback.Kind {
		case runs.Up:
			row.Up++
		case runs.Down:
			row.Down++
		default:
			row.Corrected = row.Corrected || feedback.Kind.Corrects()
		}
	}
	return row
}

func (v *visit) feedbackOn(run runs.Run) []runs.Feedback {
	return slices.DeleteFunc(runs.FeedbackOn(v.tx, run.ID), func(f runs.Feedback) bool { return !v.audience.Sees(f.Scope) })
}

func (r runRow) fits(f tending.Filter) bool {
	if f.Skill != "" && !slices.ContainsFunc(r.Used, func(skill skills.Header) bool { return f.Names(skill.Name) }) {
		return false
	}
	return map[skills.State]bool{
		"": true, "disliked": r.Down > 0, "corrected": r.Corrected, "broken": r.BrokeRule, "failed": r.Ended() != runs.Succeeded, "unserved": r.Gap || r.Unserved(),
	}[f.State]
}

// runOf looks for the turn that a message has started, among the last ones before a time.
func (v *visit) runOf(message skills.Source, before time.Time) runs.Run {
	const mostBetween = 20
	if message.Message == "" {
		return runs.Run{}
	}
	next := searchByTime(v.lastRun(), before.Add(time.Nanosecond), v.startOf)
	for id := next - 1; id > 0 && id >= next-mostBetween; id-- {
		if run, _ := runs.Get(v.tx, v.audience, runs.ID(id)); run.Source == message {
			return run
		}
	}
	return runs.Run{}
}

// runPage has only what the reader may see. A team's run can have used its asker's draft or taste.
type runPage struct {
	runRow
	Recalled []recalledSkill
	Known    []skills.Header
	Quotes   []quotedPassage
	Tips     []hints.Hint
	Checked  []checkedRule
	Feedback []runs.Feedback
	// Gone counts the passages that have changed since.
	Gone    int
	Seconds string
	// Earlier is the run before it in its thread, or zero.
	Earlier runs.ID
}

type recalledSkill struct {
	runs.Use
	Skill skills.Header
}

type quotedPassage struct {
	sources.Passage
	Cited bool
}

type checkedRule struct {
	skills.Learning
	Skill   skills.Header
	Keeping skills.Keeping
}

func (v *visit) run() error {
	return v.show("run", func() (any, error) {
		run, ok := runs.Get(v.tx, v.audience, runs.ID(v.id()))
		if !ok {
			return nil, errNotFound
		}
		p := runPage{runRow: v.rowOf(run), Feedback: v.feedbackOn(run)}
		earlier, _ := runs.Get(v.tx, v.audience, cmp.Or(run.Reconsiders, run.Continues, run.Follows))
		if p.Earlier = earlier.ID; !run.Finished.IsZero() {
			p.Seconds = max(0, run.Finished.Sub(run.Started)).Round(10 * time.Millisecond).String()
		}
		for _, use := range slices.Concat(run.Skills, run.Notes) {
			if revision, err := v.Library.Revision(v.tx, v.audience, use.ID, use.Revision); err == nil {
				p.add(use, revision.Document)
			}
		}
		slices.SortStableFunc(p.Checked, func(a, b checkedRule) int { return len(b.Keeping) - len(a.Keeping) })
		for _, used := range run.Passages {
			if passage, ok := sources.GetPassage(v.tx, v.audience, used.ID); ok {
				p.Quotes = append(p.Quotes, quotedPassage{passage, used.Cited})
			} else {
				p.Gone++
			}
		}
		for _, id := range run.Hints {
			if hint, ok := hints.Get(v.tx, v.audience, id); ok && !hint.Undone {
				p.Tips = append(p.Tips, hint)
			}
		}
		return p, nil
	})
}

func (p *runPage) add(use runs.Use, doc skills.Document) {
	if doc.Kind != skills.Skill {
		p.Known = append(p.Known, doc.Header)
		return
	}
	p.Recalled = append(p.Recalled, recalledSkill{use, doc.Header})
	for _, learning := range doc.Learnings {
		if keeping := p.Rules[learning.ID]; keeping != "" || use.Relied || doc.Name == skills.HouseRules {
			p.Checked = append(p.Checked, checkedRule{learning, doc.Header, keeping})
		}
	}
}

type tryPage struct {
	agent.Rehearsal
	Scopes    []access.Scope
	ByMeaning bool
}

// try recalls for a request as if the reader had made it in a place of some scope.
func (v *visit) try() error {
	const longest = 4000
	query, scope := skills.Query{Text: v.field("q"), Explain: true}, cmp.Or(access.Scope(v.field("scope")), access.Team)
	switch {
	case !v.audience.Sees(scope):
		return errNotFound
	case len(query.Text) > longest:
		return refuse(http.StatusBadRequest, "a request to try can have 4,000 characters")
	}
	from := v.reader.In(scope)
	from.Actor.Audience.Scopes = slices.Compact([]access.Scope{scope, access.Team})
	if _, personal := scope.Person(); !personal {
		from.Channel.Kind = adapters.Public
	}
	if query.Text != "" {
		query.Meaning = v.Agent.MeaningOf(v.r.Context(), from, query.Text)
	}
	return v.show("try", func() (any, error) {
		p := tryPage{Scopes: v.scopes(), ByMeaning: query.Meaning != nil}
		if query.Text != "" {
			p.Rehearsal = v.Agent.Rehearse(v.tx, from, query)
		}
		return p, nil
	})
}
