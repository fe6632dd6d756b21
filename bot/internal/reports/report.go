// Package reports shows a team how much it still has to correct. A report ranks skills, and never people.
package reports

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"azubi/bot/internal/checking"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
)

const (
	weeks      = 12
	mostListed = 5
	// recentDays is how far back the lists go.
	recentDays = 7
	// ratedDays is how far back a skill's votes and corrections count.
	ratedDays = 28
)

// Report is what an audience may see of the last weeks.
type Report struct {
	Date  string `json:"date"`
	Weeks []Week `json:"weeks"`
	// Learned has the last week's rules that still hold, and Notes counts its notes.
	Learned []Learned `json:"learned"`
	Notes   int       `json:"notes"`
	// Rules sums up all rules since they were taught, and Hardest has those that were most often repaired or broken.
	Rules   Counts    `json:"rules"`
	Hardest []Learned `json:"hardest"`
	// Helpful and Troubled cover four weeks.
	Helpful  []Rating `json:"helpful"`
	Troubled []Rating `json:"troubled"`
	// Unserved has the last week's requests that found no skill, the commonest first.
	Unserved []Unserved `json:"unserved"`
	// Gaps has its questions about the team that nothing answered, likewise.
	Gaps      []Unserved `json:"gaps"`
	Proposals int        `json:"open_proposals"`
	Tickets   int        `json:"open_tickets"`
	// Tokens and Cost are the last week's.
	Tokens int     `json:"tokens"`
	Cost   float64 `json:"cost"`
	// CachedShare is the part of its prompts' tokens that came from the provider's cache, from 0 to 1.
	CachedShare float64 `json:"cached_share"`
}

// Week counts the replies of the week that begins on Monday, and those that were corrected or got a 👎.
type Week struct {
	Monday    string `json:"monday"`
	Replies   int    `json:"replies"`
	Corrected int    `json:"corrected"`
	Disliked  int    `json:"disliked"`
}

// Rating is how a skill has fared.
type Rating struct {
	Skill       string `json:"skill"`
	Up          int    `json:"up"`
	Down        int    `json:"down"`
	Corrections int    `json:"corrections"`
}

// Unserved is a request, and how many like it there were.
type Unserved struct {
	Request string `json:"request"`
	Times   int    `json:"times"`

	gist skills.Gist
}

// Build gathers a report. It words the checks in a language.
func Build(tx *storage.Tx, checks checking.Describer, audience access.Audience, language wording.Language) Report {
	library := checks.Library
	now := library.Local(tx.Now())
	r := Report{
		Date: now.Format(time.DateOnly), Weeks: []Week{}, Learned: []Learned{}, Hardest: []Learned{}, Unserved: []Unserved{}, Gaps: []Unserved{},
		Proposals: len(review.PendingIDs(tx, audience)), Tickets: len(review.OpenTickets(tx, audience)),
	}
	r.countFeedback(tx, library, audience, now)
	r.listRules(tx, checks, audience, language, now.AddDate(0, 0, -recentDays))
	r.listUnserved(tx, audience, now.AddDate(0, 0, -recentDays))
	var used runs.Tokens
	for day := range recentDays {
		for _, spent := range runs.Spent(tx, audience, now.AddDate(0, 0, -day)) {
			used, r.Cost = used.Plus(spent.Tokens), r.Cost+spent.Cost.Float()
		}
	}
	r.Tokens, r.CachedShare = used.In+used.Out, float64(used.Cached)/float64(max(used.In, 1))
	return r
}

func mondayOf(day time.Time) string {
	return day.AddDate(0, 0, -(int(day.Weekday())+6)%7).Format(time.DateOnly)
}

func (r *Report) countFeedback(tx *storage.Tx, library *skills.Library, audience access.Audience, now time.Time) {
	start, _ := time.Parse(time.DateOnly, mondayOf(now.AddDate(0, 0, -7*(weeks-1))))
	var firsts []runs.ID // of each week
	for _, day := range runs.Days(tx, audience, start) {
		date, _ := time.Parse(time.DateOnly, day.Date)
		if len(r.Weeks) == 0 || r.Weeks[len(r.Weeks)-1].Monday != mondayOf(date) {
			r.Weeks, firsts = append(r.Weeks, Week{Monday: mondayOf(date)}), append(firsts, day.First)
		}
		last := len(r.Weeks) - 1
		r.Weeks[last].Replies, firsts[last] = r.Weeks[last].Replies+day.Replies, min(firsts[last], day.First)
	}
	ratings := map[string]Rating{}
	var corrected, disliked runs.ID // feedback comes by run, and a reply counts once
	for entry := range runs.Standing(tx, audience, slices.Min(append(firsts, math.MaxInt64))) {
		next, _ := slices.BinarySearch(firsts, entry.Run+1)
		if week := &r.Weeks[max(0, next-1)]; entry.Kind.Corrects() && entry.Run != corrected {
			week.Corrected, corrected = week.Corrected+1, entry.Run
		} else if entry.Kind == runs.Down && entry.Run != disliked {
			week.Disliked, disliked = week.Disliked+1, entry.Run
		}
		for _, use := range entry.Skills {
			if skill, ok := library.Header(tx, audience, use.ID); ok && skill.State == skills.Live && now.Sub(entry.At) < ratedDays*24*time.Hour {
				ratings[skill.Name] = ratings[skill.Name].with(skill.Name, entry.Kind)
			}
		}
	}
	r.Helpful = top(ratings, func(r Rating) int { return r.Up - r.Down })
	r.Troubled = top(ratings, func(r Rating) int { return r.Down + r.Corrections })
}

func (r Rating) with(skill string, kind runs.Kind) Rating {
	switch r.Skill = skill; {
	case kind == runs.Up:
		r.Up++
	case kind == runs.Down:
		r.Down++
	case kind.Corrects():
		r.Corrections++
	}
	return r
}

func top(ratings map[string]Rating, score func(Rating) int) []Rating {
	best := slices.DeleteFunc(slices.AppendSeq([]Rating{}, maps.Values(ratings)), func(r Rating) bool { return score(r) <= 0 })
	slices.SortFunc(best, func(a, b Rating) int { return cmp.Or(score(b)-score(a), strings.Compare(a.Skill, b.Skill)) })
	return best[:min(len(best), mostListed)]
}

func (r *Report) listUnserved(tx *storage.Tx, audience access.Audience, since time.Time) {
	const mostRuns, mostGaps = 3000, 10
	looked := 0
	for run := range runs.Recent(tx, audience, since) {
		if looked++; looked > mostRuns {
			break
		}
		if run.Gap && run.Request != "" {
			r.Gaps = count(r.Gaps, run.Request)
		} else if run.Unserved() {
			r.Unserved = count(r.Unserved, run.Request)
		}
	}
	r.Gaps, r.Unserved = commonest(r.Gaps, mostGaps), commonest(r.Unserved, mostListed)
}

// count adds a request to a list, or to the entry that is like it.
func count(list []Unserved, request string) []Unserved {
	const alike = 0.5
	gist := skills.GistOf(request)
	if i := slices.IndexFunc(list, func(other Unserved) bool { return gist.Like(other.gist) >= alike }); i >= 0 {
		list[i].Times++
		return list
	}
	return append(list, Unserved{wording.Clip(skills.Redact(request), 120), 1, gist})
}

func commonest(list []Unserved, most int) []Unserved {
	slices.SortStableFunc(list, func(a, b Unserved) int { return b.Times - a.Times })
	return list[:min(len(list), most)]
}

// Rates returns the corrected and the disliked replies per 100, by week.
func (r Report) Rates() (corrected, disliked []float64) {
	for _, week := range r.Weeks {
		corrected = append(corrected, 100*float64(week.Corrected)/float64(week.Replies))
		disliked = append(disliked, 100*float64(week.Disliked)/float64(week.Replies))
	}
	return corrected, disliked
}
