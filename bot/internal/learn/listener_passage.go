package learn

import (
	"context"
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

// This file finds the passage that a fact corrects. Shared words make a passage a suspect, and the model says which one the fact
// contradicts. That call can only give a number, and the listening one never sees a passage, so that none can teach.

const (
	// mostSuspected is how many of a run's uncited passages are looked at, and how many the model is shown.
	mostSuspected = 5
	// leastOnTopic is the share of a fact's words that the exchange before it has to have.
	leastOnTopic = 0.4
)

// A suspect is a passage that a lesson may correct. Plain says that their words leave little doubt.
type suspect struct {
	sources.Passage
	plain bool
}

// findCorrected returns the passage that a lesson corrects, or zero. Where no model can be trusted with that, it goes by words alone.
func (l *Listener) findCorrected(ctx context.Context, x exchange, heard lesson) sources.PassageID {
	suspects, _ := storage.Read(l.DB, func(tx *storage.Tx) []suspect { return x.suspects(tx, heard) })
	if l.Careful {
		return firstPlain(suspects)
	}
	var texts []string
	for _, one := range suspects {
		texts = append(texts, wholeText(one.Passage))
	}
	switch related, text, _ := l.compare(ctx, x.account("compare"), heard.Text, texts); related {
	case contradicts:
		return suspects[slices.Index(texts, text)].ID
	case unjudged:
		return firstPlain(suspects)
	default:
		return 0
	}
}

func firstPlain(suspects []suspect) sources.PassageID {
	for _, one := range suspects {
		if one.plain {
			return one.ID
		}
	}
	return 0
}

// suspects has the cited passages that a lesson disputes, and then the others with a sentence that it gives another figure for.
func (x exchange) suspects(tx *storage.Tx, heard lesson) (found []suspect) {
	if heard.Kind == rule && !x.restatesCited(tx, heard) {
		return nil
	}
	cited := x.load(tx, x.corrected.Cited())
	skills.SortByLikeness(cited, skills.GistOf(heard.Text), wholeText)
	for _, passage := range cited {
		if x.disputes(heard, passage) >= leastOnTopic {
			found = append(found, suspect{passage, true})
		}
	}
	for _, passage := range x.passages(tx) {
		if known := slices.ContainsFunc(found, func(s suspect) bool { return s.ID == passage.ID }); !known && x.changesFigureOf(heard, passage) {
			found = append(found, suspect{passage, speaksOf(heard.Text, passage)})
		}
	}
	return found[:min(len(found), mostSuspected)]
}

// passages are the cited ones, and the best of the corrected turn and of this one.
func (x exchange) passages(tx *storage.Tx) []sources.Passage {
	best := func(run runs.Run) []runs.Passage { return run.Passages[:min(len(run.Passages), mostSuspected)] }
	return x.load(tx, slices.Concat(x.corrected.Cited(), best(x.corrected), best(x.run)))
}

// passageOf returns the passage that a note corrects, or zero.
func (x exchange) passageOf(tx *storage.Tx, note skills.ID) sources.PassageID {
	for _, passage := range x.passages(tx) {
		if slices.ContainsFunc(passage.Corrections, func(c sources.Correction) bool { return c.Note.ID == note }) {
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

// remembered returns the passage that a note plainly corrects, or zero. It is for a command, which has no turn and calls no model.
func remembered(tx *storage.Tx, from origin.Origin, text string, subjects []string) sources.PassageID {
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
	return firstPlain(x.suspects(tx, lesson{Kind: fact, Text: text, Subject: strings.Join(subjects, " ")}))
}

func wholeText(passage sources.Passage) string {
	return passage.Source.Title + "\n" + passage.Heading + "\n" + passage.Text
}

// speaksOf reports whether a passage has every word that leads up to a fact's figure. Those say whose
// figure it is: "Anna works 32 hours" corrects no page on working hours.
func speaksOf(fact string, passage sources.Passage) bool {
	lead := skills.GistOf(figure.Split(fact, 2)[0])
	return lead.Within(skills.GistOf(wholeText(passage))) == 1
}

func (x exchange) changesFigureOf(heard lesson, passage sources.Passage) bool {
	return slices.ContainsFunc(sources.Sentences(passage.Text), func(sentence string) bool {
		return figure.MatchString(sentence) && x.figureChange(heard, statement{text: figure.ReplaceAllString(passage.Heading, "") + " " + sentence}) != unchanged
	})
}
