package learn

import (
	"regexp"
	"slices"
	"strings"

	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/skills/sources"
	"azubi/storage"
)

// This file finds the passage that a fact corrects. The listening model never sees a passage, so that none can teach.

const (
	// mostSuspected is how many of a run's uncited passages are looked at.
	mostSuspected = 5
	// leastOnTopic is the share of a fact's words that the exchange before it has to have.
	leastOnTopic = 0.4
)

// correctedPassage returns zero if there is none. The note is one that the fact corrects, or zero.
func (x exchange) correctedPassage(tx *storage.Tx, heard lesson, note skills.ID) sources.PassageID {
	best := func(run runs.Run) []runs.Passage { return run.Passages[:min(len(run.Passages), mostSuspected)] }
	cited := x.load(tx, x.corrected.Cited())
	all := slices.Concat(cited, x.load(tx, best(x.corrected)), x.load(tx, best(x.run)))
	for _, passage := range all {
		if slices.ContainsFunc(passage.Corrections, func(c sources.Correction) bool { return c.Note.ID == note }) {
			return passage.ID
		}
	}
	gist := skills.GistOf(heard.Text)
	skills.SortByLikeness(cited, gist, wholeText)
	for _, passage := range cited {
		if x.disputes(heard, passage) >= leastOnTopic {
			return passage.ID
		}
	}
	for _, passage := range all {
		if x.changesFigureOf(heard, passage) {
			return passage.ID
		}
	}
	return 0
}

func (x exchange) load(tx *storage.Tx, used []runs.Passage) (passages []sources.Passage) {
	for _, one := range used {
		if passage, ok := sources.GetPassage(tx, x.from.Actor.Audience, one.ID); ok {
			passages = append(passages, passage)
		}
	}
	return passages
}

// disputes is the share of a lesson's words that a cited passage and its exchange have. It is zero for one that agrees, or is about someone else.
func (x exchange) disputes(heard lesson, cited sources.Passage) float64 {
	topic := strings.Join([]string{wholeText(cited), x.corrected.Request, x.corrected.Reply}, "\n")
	if x.confirms(heard.Text, cited) || !concerns(heard.Subject, topic) {
		return 0
	}
	return skills.GistOf(figure.ReplaceAllString(heard.Text, "")).Within(skills.GistOf(topic))
}

// restatesCited reports whether a rule is a member's new version of what a cited passage says. A handbook is
// full of rules, so a model calls its correction one too. But it is no rule for the bot's own work.
func (x exchange) restatesCited(tx *storage.Tx, heard lesson) bool {
	least := 2 * leastOnTopic
	if figure.MatchString(heard.Text) {
		least = 1.5 * leastOnTopic
	}
	forNoSkill := len(x.corrected.Relied()) == 0 && (heard.Skill == "" || heard.Skill == skills.HouseRules)
	restated := func(passage sources.Passage) bool { return x.disputes(heard, passage) >= least }
	return forNoSkill && x.from.Actor.Role >= access.Member && slices.ContainsFunc(x.load(tx, x.corrected.Cited()), restated)
}

// confirms reports whether a fact's figures are those of the passage and of the reply.
func (x exchange) confirms(fact string, passage sources.Passage) bool {
	figures := figure.FindAllString(fact, -1)
	isNew := func(f string) bool {
		return !slices.Contains(figure.FindAllString(passage.Text, -1), f) || !slices.Contains(figure.FindAllString(x.corrected.Reply, -1), f)
	}
	return len(figures) > 0 && len(passage.Corrections) == 0 && !slices.ContainsFunc(figures, isNew)
}

// remembered is [exchange.correctedPassage] for a fact that comes by command, and so has had no turn.
func remembered(tx *storage.Tx, from origin.Origin, text string) sources.PassageID {
	audience := from.Actor.Audience
	if from.Exposed() || !sources.Any(tx, audience) {
		return 0
	}
	x := exchange{from: from, run: runs.Run{Request: text}}
	if here, ok := conversation.In(tx, from.Place); ok {
		x.corrected, _ = runs.Get(tx, audience, here.LastRun)
	}
	if figure.MatchString(text) {
		for _, hit := range sources.Search(tx, audience, skills.Query{Text: text, Limit: mostSuspected}, 0) {
			x.run.Passages = append(x.run.Passages, runs.Passage{ID: hit.ID})
		}
	}
	return x.correctedPassage(tx, lesson{Text: text}, 0)
}

func wholeText(passage sources.Passage) string {
	return passage.Source.Title + "\n" + passage.Heading + "\n" + passage.Text
}

var sentenceEnd = regexp.MustCompile(`[.!?]\s|\n\s*[-*|\n]`)

func (x exchange) changesFigureOf(heard lesson, passage sources.Passage) bool {
	return slices.ContainsFunc(sentenceEnd.Split(passage.Text, -1), func(sentence string) bool {
		return figure.MatchString(sentence) && x.figureChange(heard, statement{text: figure.ReplaceAllString(passage.Heading, "") + " " + sentence}) != unchanged
	})
}
