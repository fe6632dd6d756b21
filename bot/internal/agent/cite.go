package agent

import (
	"path"
	"slices"
	"strings"

	"azubi/bot/internal/learn"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
)

// A given passage is one that the model has before it. Nothing else can be cited.
type given struct {
	sources.Passage
	label string
}

func (p *progress) given(tx *storage.Tx) (all []given) {
	for _, labelled := range p.conversation.Passages() {
		if passage, ok := sources.GetPassage(tx, p.from.Actor.Audience, labelled.ID); ok {
			all = append(all, given{passage, prompt.Label(labelled.Number)})
		}
	}
	return all
}

// cite records what an answer rests on, or that nothing answers the question.
// It returns the answer with the names of sources in the place of any labels.
func (p *progress) cite(tx *storage.Tx, answer string, closing prompt.Closing) string {
	all := p.given(tx)
	cited := named(all, closing.Sources, answer)
	if closing.Sources == nil && len(cited) == 0 && !closing.Unknown {
		cited = echoed(all, answer, p.run.Request, leastEchoed)
	}
	for _, passage := range cited {
		p.consult(passage.Passage).Cited = true
	}
	p.run.Gap = closing.Unknown
	return prompt.Labels.ReplaceAllStringFunc(answer, func(label string) string {
		if known := named(all, []string{label}, ""); len(known) > 0 {
			return wording.Text(known[0].Source.Name)
		}
		return "?"
	})
}

// named returns the passages that the model has cited by their labels. For a source that
// it has only named, in the list or in its answer, that is the passage most like the answer.
func named(all []given, list []string, answer string) (cited []given) {
	labels := prompt.Labels.FindAllString(strings.ToLower(strings.Join(list, " ")), -1)
	for _, passage := range all {
		if slices.Contains(labels, passage.label) && !slices.ContainsFunc(cited, func(other given) bool { return other.ID == passage.ID }) {
			cited = append(cited, passage)
		}
	}
	for _, passage := range all {
		name, sameSource := passage.Source.Name, func(other given) bool { return other.Source.ID == passage.Source.ID }
		isNamed := slices.Contains(list, path.Base(name)) || slices.Contains(list, name) || mentions(answer, name)
		if isNamed && !slices.ContainsFunc(cited, sameSource) {
			own := slices.DeleteFunc(slices.Clone(all), func(other given) bool { return !sameSource(other) })
			cited = append(cited, echoed(own, answer, "", 0)...)
		}
	}
	return cited
}

// mentions reports whether a text has a name, and not only as the end of a longer one.
func mentions(text, name string) bool {
	at := strings.Index(text, name)
	return at == 0 || at > 0 && strings.ContainsRune(" \n([`*\"", rune(text[at-1]))
}

// leastEchoed is the share of an answer's words that a passage has to supply, to be cited without the model's word.
const leastEchoed = 0.3

// echoed returns the passage that has the most of an answer's words beyond those of the request, if that is enough.
func echoed(all []given, answer, request string, least float64) (best []given) {
	gist := skills.GistOf(answer)
	asked := gist.Within(skills.GistOf(request))
	for _, passage := range all {
		text := request + "\n" + passage.Heading + "\n" + passage.Text
		for _, correction := range passage.Corrections {
			text += "\n" + correction.Note.Body
		}
		if share := gist.Within(skills.GistOf(text)) - asked; share >= least {
			best, least = []given{passage}, share
		}
	}
	return best
}

// citations returns what to put below an answer: its sources, or the offer to keep what was missing. It also returns their names.
func (a *Agent) citations(tx *storage.Tx, p *progress) (text string, names []string) {
	var lines []string
	for _, cited := range p.run.Cited() {
		passage, _ := sources.GetPassage(tx, p.from.Actor.Audience, cited.ID)
		if line := "- " + learn.Citation(tx, a.Outbox, p.from.Language, passage); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
		if !slices.Contains(names, passage.Source.Name) {
			names = append(names, passage.Source.Name)
		}
	}
	if len(lines) > 0 {
		text = p.from.Say(wording.CitedSources) + "\n" + strings.Join(lines, "\n")
	}
	if p.run.Gap && p.from.Actor.Role >= access.Member {
		text = wording.Paragraphs(text, p.from.Word(a.offerToKeep()))
	}
	return text, names
}

func (a *Agent) offerToKeep() string {
	if a.OnlyByCommand {
		return wording.OfferToRemember
	}
	return wording.OfferToKeep
}

// mostQuoted is how many passages stand in for an answer.
const mostQuoted = 3

// quotePassages is for a turn without an answer. It cites what it quotes.
func (p *progress) quotePassages(tx *storage.Tx) (parts []string) {
	for i, used := range p.run.Passages[:min(len(p.run.Passages), mostQuoted)] {
		if passage, ok := sources.GetPassage(tx, p.from.Actor.Audience, used.ID); ok {
			p.run.Passages[i].Cited, parts = true, append(parts, learn.QuotePassage(tx, p.from.Language, passage))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return slices.Insert(parts, 0, p.from.Say(wording.MatchingPassages))
}
