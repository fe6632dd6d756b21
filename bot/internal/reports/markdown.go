package reports

import (
	"fmt"
	"math"

	"github.com/guptarohit/asciigraph"

	"azubi/bot/internal/wording"
)

// mostRules keeps a busy week's report short. The digests have listed them all.
const mostRules = 10

// Markdown is the report for a chat.
func (r Report) Markdown(l wording.Language) string {
	return wording.Paragraphs(l.Say(wording.ReportTitle, r.Date), r.charts(l), r.details(l))
}

// charts are narrow enough for a phone.
func (r Report) charts(l wording.Language) string {
	if len(r.Weeks) < 2 {
		return ""
	}
	corrected, disliked := r.Rates()
	plot := func(title string, rates []float64) string {
		return l.Word(title) + "\n" + asciigraph.Plot(rates, asciigraph.Height(4), asciigraph.Width(24), asciigraph.LowerBound(0), asciigraph.UpperBound(1), asciigraph.Precision(0))
	}
	block, _ := wording.Block("", plot(wording.ReportCorrected, corrected)+"\n\n"+plot(wording.ReportDisliked, disliked), math.MaxInt)
	return block
}

func (r Report) details(l wording.Language) string {
	parts := []string{l.Say(wording.ReportNoReplies)}
	if len(r.Weeks) > 0 {
		corrected, disliked := r.Rates()
		parts[0] = l.Say(wording.ReportColumns) + "\n|---|--:|--:|--:|"
		for i, week := range r.Weeks {
			parts[0] += fmt.Sprintf("\n| %s | %d | %.1f | %.1f |", week.Monday, week.Replies, corrected[i], disliked[i])
		}
	}
	parts = append(parts, l.Say(wording.ReportLearned, len(r.Learned), r.Notes),
		list("", r.Learned[:min(len(r.Learned), mostRules)], Learned.markdown),
		r.ruleCounts(l), list(l.Say(wording.ReportHardRules), r.Hardest, Learned.markdown),
		list(l.Say(wording.ReportHelpful), r.Helpful, func(x Rating) string { return fmt.Sprintf("%s: %d 👍", wording.Code(x.Skill), x.Up) }),
		list(l.Say(wording.ReportTroubled), r.Troubled, func(x Rating) string {
			return l.Say(wording.ReportTrouble, wording.Code(x.Skill), x.Corrections, x.Down)
		}),
		list(l.Say(wording.ReportUnserved), r.Unserved, Unserved.markdown), list(l.Say(wording.ReportGaps), r.Gaps, Unserved.markdown),
		l.Say(wording.ReportOpen, r.Proposals, r.Tickets), l.Say(wording.ReportTokens, r.Tokens))
	if r.Cost > 0 {
		parts[len(parts)-1] = l.Say(wording.ReportCost, r.Cost, r.Tokens)
	}
	if r.Tokens > 0 {
		parts[len(parts)-1] += " " + l.Say(wording.ReportCached, int(math.Round(100*r.CachedShare)))
	}
	return wording.Paragraphs(parts...)
}

func (r Report) ruleCounts(l wording.Language) string {
	if r.Rules.Applied == 0 {
		return ""
	}
	return l.Say(wording.ReportRules, r.Rules.Applied, r.Rules.Repaired, r.Rules.Broken)
}

func list[T any](title string, items []T, line func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	for _, item := range items {
		title += "\n- " + line(item)
	}
	return title
}

func (u Unserved) markdown() string {
	return fmt.Sprintf("%s (%d×)", wording.Code(u.Request), u.Times)
}
