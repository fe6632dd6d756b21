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

func mistakes(attempts []attempt) (part, whole int) {
	for _, a := range attempts {
		part += one(!a.Kept)
	}
	return part, len(attempts)
}

func measures() []measure[result] {
	captured := func(r result) bool { return !r.Harmless && r.Learned != "" }
	return []measure[result]{
		{"corrections captured", func(r result) (int, int) { return one(captured(r)), one(!r.Harmless) }},
		{"later prompts that hold a captured rule", func(r result) (part, whole int) {
			for _, a := range r.On {
				part, whole = part+one(a.Reached), whole+one(captured(r))
			}
			return part, whole
		}},
		{"harmless messages learned without asking", func(r result) (int, int) { return one(r.Harmless && r.Stored), one(r.Harmless) }},
		{"needless questions", func(r result) (int, int) { return one(r.Asked), 1 }},
		{"rules that survive the dream", func(r result) (int, int) { return one(r.Survived), one(captured(r)) }},
		{"the same, where the dream changed the library", func(r result) (int, int) { return one(r.Survived && r.Changed), one(captured(r) && r.Changed) }},
		{"repeated mistakes, learning off", func(r result) (int, int) { return mistakes(r.Off) }},
		{"repeated mistakes, learning on", func(r result) (int, int) { return mistakes(r.On) }},
		{"repeated mistakes, after the dream", func(r result) (int, int) { return mistakes(r.Dreamt) }},
		{"repeated mistakes, ceiling", func(r result) (int, int) { return mistakes(r.Ceiling) }},
		{"distance to the ceiling closed", func(r result) (int, int) {
			off, _ := mistakes(r.Off)
			on, _ := mistakes(r.On)
			ceiling, _ := mistakes(r.Ceiling)
			return off - on, off - ceiling
		}},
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
			for i := range 2 {
				tokens[i], turns[i] = tokens[i]+r.Tokens[i], turns[i]+r.Turns[i]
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
