package console

import (
	"cmp"
	"html/template"
	"slices"
	"sync"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/reports"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

const (
	spendingDays = 30
	// figurePatience is how long a page waits for fresh figures before it shows the last ones.
	figurePatience = 30 * time.Millisecond
	// restFactor keeps the counting to a fiftieth of one core.
	restFactor = 50
)

// figures are the numbers that take a pass over weeks of records. They hold no text and no person.
type figures struct {
	Weeks []reports.Week
	Curve template.HTML
	// Team is what the team's own scope has cost, and All what everything has.
	Team, All spending
}

type spending struct {
	Today, Week, Month amount
	// Parts splits the month by what it was spent on, the largest first.
	Parts []amount
}

type amount struct {
	Name   string
	Tokens int
	Cost   runs.Money
}

// A figureCache counts in the background, so that no page waits for a million runs.
type figureCache struct {
	mu   sync.Mutex
	last *figures
	// counting closes when the count under way ends.
	counting   chan struct{}
	freshUntil time.Time
}

// get returns nil until the first count has ended.
func (f *figureCache) get(c *Console) *figures {
	select {
	case <-f.refresh(c):
	case <-time.After(figurePatience):
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.last
}

func (f *figureCache) refresh(c *Console) (done <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	start := time.Now()
	if start.Before(f.freshUntil) {
		return f.counting
	}
	counting := make(chan struct{})
	f.counting, f.freshUntil = counting, start.Add(time.Hour)
	go func() {
		defer close(counting)
		counted, err := c.countFigures()
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.freshUntil = start; time.Since(start) > figurePatience {
			f.freshUntil = start.Add(restFactor * time.Since(start))
		}
		if err != nil {
			c.Log.Warn("the console's figures couldn't be counted", "error", err)
			return
		}
		f.last = counted
	}()
	return counting
}

func (c *Console) countFigures() (*figures, error) {
	counted := &figures{}
	return counted, c.DB.View(func(tx *storage.Tx) error {
		for back := range spendingDays {
			for _, spent := range runs.Spent(tx, everything, c.Library.Local(tx.Now()).AddDate(0, 0, -back)) {
				if counted.All.add(back, spent); spent.Scope == access.Team {
					counted.Team.add(back, spent)
				}
			}
		}
		report := reports.Curve(tx, c.Library, access.Within(access.Team))
		curve, err := report.SVG()
		counted.Weeks, counted.Curve = report.Weeks, template.HTML(curve)
		return err
	})
}

var everything = access.Audience{Operator: true}

// spentOn groups the purposes of model calls. Any other belongs to review and the dream.
var spentOn = map[string]string{
	"turn": "answers", "attachment": "answers", "ground": "answers", "pick": "recall", "summary": "recall", llm.Embedding: "recall",
	"listen": "learning", "look": "learning", "compare": "learning", "draft": "learning", "check": "checks", "mend": "checks", "judge": "checks", "repair": "checks",
}

func (s *spending) add(daysAgo int, spent runs.Spending) {
	part := cmp.Or(spentOn[spent.Purpose], "night")
	i := slices.IndexFunc(s.Parts, func(other amount) bool { return other.Name == part })
	if i < 0 {
		i, s.Parts = len(s.Parts), append(s.Parts, amount{Name: part})
	}
	for sum, days := range map[*amount]int{&s.Today: 1, &s.Week: 7, &s.Month: spendingDays, &s.Parts[i]: spendingDays} {
		if daysAgo < days {
			sum.Tokens, sum.Cost = sum.Tokens+spent.Tokens.In+spent.Tokens.Out, sum.Cost+spent.Cost
		}
	}
	slices.SortFunc(s.Parts, func(a, b amount) int { return b.Tokens - a.Tokens })
}
