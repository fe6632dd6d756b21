package checking

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"azubi/bot/internal/checking/codecheck"
	"azubi/bot/internal/wording"
	"azubi/skills"
)

//go:embed place.md
var placePrompt string

// A placing is what the model takes a draft for. place.md explains the fields.
type placing struct {
	Gist   string   `json:"gist"`
	Is     string   `json:"is"`
	Around []string `json:"around,omitempty"`
}

const work, talk = "work", "talk"

// place takes out the faults that lie outside the work: in a question back, or in a
// sentence around the piece. Where the model says nothing, it goes by the draft's layout.
func (ch *Checker) place(ctx context.Context, c Case, draft Draft, v *Verdict) {
	rules := slices.DeleteFunc(v.Broken(), func(rule skills.Rule) bool { return holdsEverywhere(rule) || rule.Check.OnCalls })
	if len(rules) == 0 {
		return
	}
	placed := ch.placing(ctx, c, rules, draft)
	looksLikeTalk := !draft.IsCall() && (c.Delivered || draft.AsksBack())
	if placed.Is == talk || placed.Is != work && looksLikeTalk {
		// A skill's rules have no business with this draft, and so haven't applied.
		v.dropAll(func(rule skills.Rule) bool { return !holdsEverywhere(rule) && !rule.Check.OnCalls })
		return
	}
	if ch.Careful { // a small model takes the whole piece for what is around it
		placed.Around = nil
	}
	if placed.Is != work {
		placed.Around = []string{draft.LeadIn()}
	}
	if len(placed.Around) == 0 || draft.IsCall() {
		return
	}
	piece := draft.text
	for _, sentence := range placed.Around {
		piece = strings.TrimSpace(piece)
		piece = strings.TrimSuffix(strings.TrimPrefix(piece, strings.TrimSpace(sentence)), strings.TrimSpace(sentence))
	}
	if sample := codecheck.Reply(piece); strings.TrimSpace(piece) != "" {
		v.Faults = slices.DeleteFunc(v.Faults, func(f Fault) bool { return !holdsEverywhere(f.Rule) && len(sample.Test(f.Rule.Check, false)) == 0 })
	}
}

func (ch *Checker) placing(ctx context.Context, c Case, rules []skills.Rule, draft Draft) placing {
	var purposes []string
	for _, rule := range rules {
		purposes = append(purposes, purposeOf(rule.Skill))
	}
	material := wording.Paragraphs(strings.Join(slices.Compact(purposes), "\n"), c.requests(), draft.shown)
	return consult[placing](ctx, ch, c, "place", placePrompt, material, map[string][]string{"is": {work, talk, unsaid}})
}

// GivesUp reports whether a second draft has dropped the work, as an apology does, which passes every ban.
// The model is asked only about one that is unlike the first. If it says nothing, one that has shrunk to a fifth has.
func (ch *Checker) GivesUp(ctx context.Context, c Case, v Verdict, first, second Draft) bool {
	const leastKept, leastWords, mostShrinking = 0.3, 30, 5
	if skills.GistOf(first.text).Like(skills.GistOf(second.text)) >= leastKept {
		return false
	}
	if placed := ch.placing(ctx, c, v.Broken(), second); placed.Is == work || placed.Is == talk {
		return placed.Is == talk && slices.ContainsFunc(v.Broken(), func(rule skills.Rule) bool { return !holdsEverywhere(rule) })
	}
	isTooLong := func(f Fault) bool {
		return slices.ContainsFunc(f.Findings, func(found codecheck.Finding) bool { _, _, counts := codecheck.Count(found.Clause); return counts })
	}
	words := len(strings.Fields(first.text))
	return words >= leastWords && len(strings.Fields(second.text))*mostShrinking < words && !slices.ContainsFunc(v.Faults, isTooLong)
}
