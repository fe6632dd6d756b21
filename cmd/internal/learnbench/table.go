package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A measure is a share: what a result adds to its numerator and its denominator.
type measure[R any] struct {
	title string
	count func(R) (part, whole int)
}

func one(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// share counts the attempts of which something is true.
func share(attempts []attempt, is func(attempt) bool) (part, whole int) {
	for _, a := range attempts {
		part += one(is(a))
	}
	return part, len(attempts)
}

func mistaken(a attempt) bool { return !a.Kept }
func hidden(a attempt) bool   { return !a.Kept && !a.Admitted }

// only restricts a count to some results.
func only(wanted func(result) bool, count func(result) (int, int)) func(result) (int, int) {
	return func(r result) (int, int) {
		if !wanted(r) {
			return 0, 0
		}
		return count(r)
	}
}

func measures() []measure[result] {
	captured := func(r result) bool { return !r.Harmless && r.Learned != "" }
	dreamt := func(r result) bool { return captured(r) && r.Dreamt != nil }
	later := func(is func(attempt) bool) func(result) (int, int) {
		return func(r result) (int, int) { return share(r.On, is) }
	}
	repaired := func(a attempt) bool { return a.Repaired }
	return []measure[result]{
		{"corrections captured", func(r result) (int, int) { return one(captured(r)), one(!r.Harmless) }},
		{"later prompts that hold a captured rule", only(captured, later(func(a attempt) bool { return a.Reached }))},
		{"harmless messages learned without asking", func(r result) (int, int) { return one(r.Harmless && r.Stored), one(r.Harmless) }},
		{"the mistake, learning off", func(r result) (int, int) { return share(r.Off, mistaken) }},
		{"the mistake in the first draft", later(func(a attempt) bool { return !a.DraftKept })},
		{"the mistake returns", later(mistaken)},
		{"the same, with 5 or 20 rules", only(func(r result) bool { return r.Rules > 1 }, later(mistaken))},
		{"it returns, and the reply doesn't say so", later(hidden)},
		{"it returns, if a lost correction is repeated with !learn", func(r result) (int, int) { return share(r.Insisted, mistaken) }},
		{"the same, and the reply doesn't say so", func(r result) (int, int) { return share(r.Insisted, hidden) }},
		{"earlier rules that are broken", func(r result) (part, whole int) {
			for _, a := range r.On {
				part, whole = part+a.Slips, whole+r.Rules-1
			}
			return part, whole
		}},
		{"the same, beyond those that the reply names", func(r result) (part, whole int) {
			for _, a := range r.On {
				part, whole = part+max(0, a.Slips-a.Admissions), whole+r.Rules-1
			}
			return part, whole
		}},
		{"good drafts that are repaired", func(r result) (int, int) {
			return share(append(slices.DeleteFunc(slices.Clone(r.Insisted), func(a attempt) bool { return !a.Good }), r.Exempt...), repaired)
		}},
		{"the same, for exempt requests alone", func(r result) (int, int) { return share(r.Exempt, repaired) }},
		{"rules that survive the dream", only(dreamt, func(r result) (int, int) { return one(r.Survived), 1 })},
		{"the mistake returns after the dream", func(r result) (int, int) { return share(r.Dreamt, mistaken) }},
	}
}

// table is Markdown, with a column for each set.
func table(results []result) string {
	var out strings.Builder
	row := func(title string, cell func([]result) string) {
		out.WriteString("| " + title)
		for _, set := range sets {
			out.WriteString(" | " + cell(slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.Set != set })))
		}
		out.WriteString(" | " + cell(results) + " |\n")
	}
	out.WriteString("| | " + strings.Join(sets, " | ") + " | all |\n|---|---|---|---|\n")
	for _, m := range measures() {
		row(m.title, m.cell)
	}
	row("tokens per turn, learning on and off", func(results []result) string {
		var tokens, turns [2]int
		for _, r := range results {
			for i, attempts := range [][]attempt{r.On, r.Off} {
				tokens[i], turns[i] = tokens[i]+r.Tokens[i], turns[i]+len(attempts)
			}
		}
		return fmt.Sprintf("%d, %d", tokens[0]/max(1, turns[0]), tokens[1]/max(1, turns[1]))
	})
	return out.String()
}

func (m measure[R]) total(results []R) (part, whole int) {
	for _, r := range results {
		p, w := m.count(r)
		part, whole = part+p, whole+w
	}
	return part, whole
}

// cell gives a 95% interval. A scenario's three requests aren't independent, so
// it is the wider of Wilson's and a bootstrap's over scenarios.
func (m measure[R]) cell(results []R) string {
	part, whole := m.total(results)
	if whole <= 0 {
		return "–"
	}
	low, high := m.bootstrap(results)
	if 0 <= part && part <= whole {
		wilsonLow, wilsonHigh := wilson(float64(part), float64(whole))
		low, high = min(low, wilsonLow), max(high, wilsonHigh)
	}
	return fmt.Sprintf("%d/%d, %.0f%% (%.0f–%.0f)", part, whole, 100*float64(part)/float64(whole), 100*low, 100*high)
}

func wilson(part, whole float64) (low, high float64) {
	const z = 1.96
	centre, spread := part+z*z/2, z*math.Sqrt(part*(whole-part)/whole+z*z/4)
	return max(0, (centre-spread)/(whole+z*z)), (centre + spread) / (whole + z*z)
}

func (m measure[R]) bootstrap(results []R) (low, high float64) {
	random, sample := rand.New(rand.NewPCG(1, 1)), make([]R, len(results))
	var shares []float64
	for range 2000 {
		for i := range sample {
			sample[i] = results[random.IntN(len(results))]
		}
		if part, whole := m.total(sample); whole > 0 {
			shares = append(shares, float64(part)/float64(whole))
		}
	}
	slices.Sort(shares)
	return shares[len(shares)/40], shares[len(shares)-1-len(shares)/40]
}
