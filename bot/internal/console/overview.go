package console

import (
	"slices"
	"time"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/tending"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
)

const mostOnOverview = 5

type overviewPage struct {
	// Cards are the first of those that the reader may decide, and Decidable counts all of those among the Open ones.
	Cards           []card
	Open, Decidable int
	Questions       []chat.Waiting
	Drafts          []*tending.Row

	// Since is the first day of the last seven.
	Since string
	// Rules and Notes are the latest of those days.
	Rules, Notes []tending.Item
	// Week and Total count by kind.
	Week, Total map[string]int
	Unconfirmed int

	// Figures is nil while they are first counted.
	Figures  *figures
	Spending spending

	Health
	Admin, HasModel         bool
	Megabytes               int64
	ModelFailed, WriteFault bool
}

func (v *visit) overview() error {
	p := overviewPage{Figures: v.figures.get(v.Console), Admin: v.may(access.Administer, access.Team, "")}
	if p.Figures != nil {
		if p.Spending = p.Figures.Team; p.Admin {
			p.Spending = p.Figures.All
		}
	}
	size, _ := v.DB.Size()
	p.Megabytes, p.HasModel, p.WriteFault = (size+1<<20-1)>>20, v.Agent.Model.Configured(), v.DB.WriteFault() != nil
	return v.show("overview", func() (any, error) {
		v.addWaiting(&p)
		v.addLearned(&p)
		last, _ := runs.Get(v.tx, everything, runs.ID(v.lastRun()))
		p.Health, p.ModelFailed = v.Health(v.tx), last.Ended() == runs.Unavailable
		return p, nil
	})
}

func (v *visit) addWaiting(p *overviewPage) {
	for _, id := range v.openCards() {
		p.Open++
		if open, _ := v.loadCard(id); open.Decidable {
			if p.Decidable++; len(p.Cards) < mostOnOverview {
				p.Cards = append(p.Cards, open)
			}
		}
	}
	person := v.reader.Origin
	person.Platform, _ = person.Actor.ID.Split()
	p.Questions = slices.DeleteFunc(v.Questions.WaitingFor(v.tx, person), func(w chat.Waiting) bool { return w.Card })
	p.Questions = p.Questions[:min(len(p.Questions), mostOnOverview)]
	p.Drafts = v.Index.Select(v.tx, v.audience, tending.Skills, tending.Filter{State: skills.Draft})
	p.Drafts = p.Drafts[:min(len(p.Drafts), mostOnOverview)]
}

func (v *visit) addLearned(p *overviewPage) {
	p.Since = v.Library.Local(v.tx.Now()).AddDate(0, 0, -6).Format(time.DateOnly)
	since, _, _ := tending.Days(v.Library, p.Since, "")
	p.Week, p.Total = map[string]int{}, map[string]int{}
	for kind := range tending.Actions {
		var week, total int
		for _, row := range v.Index.Rows(v.audience, kind) {
			if row.State == skills.Archived {
				continue
			}
			if total++; !row.At.Before(since) {
				week++
			}
			if row.Unconfirmed {
				p.Unconfirmed++
			}
		}
		p.Week[string(kind)], p.Total[string(kind)] = week, total
	}
	p.Rules = v.latest(tending.Rules, since, mostOnOverview)
	p.Notes = v.latest(tending.Notes, since, max(2, mostOnOverview-1-len(p.Rules)))
}

func (v *visit) latest(kind tending.Kind, since time.Time, most int) (items []tending.Item) {
	rows := v.Index.Select(v.tx, v.audience, kind, tending.Filter{Since: since})
	for _, row := range rows[:min(len(rows), most)] {
		if item, ok := v.load(kind, row.Ref); ok {
			items = append(items, item)
		}
	}
	return items
}
