package agent

import (
	"path"
	"regexp"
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

// ownList matches the sign before the list of sources that code has checked. The model doesn't get to write it.
var ownList = regexp.MustCompile(`📚\x{fe0f}?\s*([*_]*(?i:sources|quellen))`)

// cite records what an answer rests on, or that nothing answers the question.
// It returns the answer with the names of sources in the place of any labels.
func (p *progress) cite(tx *storage.Tx, answer string, closing prompt.Closing) string {
	p.run.Gap, answer = closing.Unknown, ownList.ReplaceAllString(answer, "$1")
	all := p.given(tx)
	if len(all) == 0 {
		return answer
	}
	for _, passage := range p.cited(all, answer, closing) {
		p.consult(passage.Passage).Cited = true
	}
	return prompt.Labels.ReplaceAllStringFunc(answer, func(label string) string {
		if known := named(all, []string{label}, ""); len(known) > 0 {
			return wording.Text(known[0].Source.Name)
		}
		return "?"
	})
}

func (p *progress) cited(all []given, answer string, closing prompt.Closing) []given {
	if closing.Unknown { // such an answer may name a source only to say that it doesn't help
		return named(all, closing.Sources, "")
	}
	if cited := named(all, closing.Sources, answer); len(cited) > 0 || closing.Sources != nil {
		return cited
	}
	return p.evident(all, answer)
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

// evident returns the passage that an answer shows it has used, though the model hasn't said so.
func (p *progress) evident(all []given, answer string) []given {
	least, request := 0.3, skills.GistOf(p.run.Request)
	if len(p.run.Relied()) > 0 { // a draft can be on a passage's topic by chance
		least = 0.6
	}
	if !isQuestion(p.run.Request) { // and a reply to thanks can have its few words
		all = slices.DeleteFunc(slices.Clone(all), func(passage given) bool { return request.Within(skills.GistOf(passage.words())) == 0 })
	}
	if found := echoed(all, answer, p.run.Request, least); found != nil || !isQuestion(p.run.Request) {
		return found
	}
	return echoed(all, opening(answer), p.run.Request, 2*least)
}

// opening is an answer's first sentence. A small model pads a right one with others of its own.
func opening(answer string) string {
	first, _, _ := strings.Cut(answer, ". ")
	return first
}

func isQuestion(text string) bool { return strings.ContainsAny(text, "?？") }

// echoed returns the passage that supplies the most of an answer, if that is enough. Of equals, it takes the first.
func echoed(all []given, answer, request string, least float64) (best []given) {
	suppliedBy := supplied(answer, request)
	for _, passage := range all {
		if share := suppliedBy(passage.words()); share > least || share == least && best == nil {
			best, least = []given{passage}, share
		}
	}
	return best
}

// supplied measures the share of an answer's words, beyond those of the request, that a text has.
func supplied(answer, request string) func(text string) float64 {
	gist := skills.GistOf(answer)
	asked := gist.Within(skills.GistOf(request))
	return func(text string) float64 {
		if asked == 1 {
			return 0
		}
		return (gist.Within(skills.GistOf(request+"\n"+text)) - asked) / (1 - asked)
	}
}

func (g given) words() string {
	parts := []string{g.Source.Title, g.Heading, g.Text}
	for _, correction := range g.Corrections {
		parts = append(parts, correction.Note.Body)
	}
	return strings.Join(parts, "\n")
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
