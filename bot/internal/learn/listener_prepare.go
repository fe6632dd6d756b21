package learn

import (
	"cmp"
	"context"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/sources"
)

const problemPrompt = `A colleague has complained to a team's chat assistant. Give the "type" of the problem. ` + prompt.TicketTypes

// A prepared lesson has what further calls have added to it. Each has a stand-in, so that no failure loses the lesson.
type prepared struct {
	lesson
	// preface comes before the question about it.
	preface string

	draft    skills.Edit
	problem  review.Problem
	corrects sources.PassageID
}

func (l *Listener) prepare(ctx context.Context, x exchange, heard lesson) prepared {
	if strings.TrimSpace(heard.Text) == "" && heard.Lasting != passing {
		heard.Text, heard.Lasting = cmp.Or(strings.TrimSpace(heard.Quote), x.run.Request), unsure
	}
	if l.Careful && heard.Kind == rule && x.ignoresMessage(heard) {
		heard = x.verbatim("").lesson
	}
	p := prepared{lesson: heard}
	switch {
	case heard.Lasting == passing:
	case heard.Kind == procedure && x.from.Actor.Role >= access.Member:
		p.draft = l.draft(ctx, x, heard)
	case heard.Kind == problem:
		p.problem = l.sortProblem(ctx, x, heard.Text)
	case heard.Kind == fact || heard.Kind == rule:
		p.corrects = l.findCorrected(ctx, x, heard)
	}
	return p
}

// ignoresMessage reports whether a lasting lesson has nothing of the exchange, as when a small model copies one of its examples.
func (x exchange) ignoresMessage(heard lesson) bool {
	exchanged := skills.GistOf(x.run.Request + "\n" + x.corrected.Reply)
	return heard.Lasting != passing && x.corrected.ID != 0 && skills.GistOf(heard.Text+"\n"+heard.Quote).Within(exchanged) == 0
}

// draft reads only the sender's own words, unless the procedure is in what they have quoted. That gets a question.
func (l *Listener) draft(ctx context.Context, x exchange, heard lesson) skills.Edit {
	material := x.run.Request
	if said := splitMessage(material); said.says(heard.Quote) {
		material = said.own
	}
	edit, err := l.Writer.Write(ctx, x.account("draft"), x.from.Actor.Audience, material, material)
	if err != nil {
		words := strings.Fields(heard.Text)
		name := cmp.Or(skills.Slug(strings.Join(words[:min(len(words), 5)], " ")), string(procedure))
		edit = skills.Edit{Op: skills.Create, State: skills.Draft, Name: name, Content: skills.Content{Description: heard.Text, Body: material}}
	}
	return edit
}

func (l *Listener) sortProblem(ctx context.Context, x exchange, text string) review.Problem {
	type ticket struct {
		Type review.Problem `json:"type"`
	}
	request := llm.Ask(x.account("ticket"), 100, problemPrompt, text)
	request.Cheap, request.Once, request.Choices = true, true, map[string][]string{"type": review.Problems()}
	sorted, _ := llm.Structured[ticket](ctx, l.Model, request, nil)
	return cmp.Or(sorted.Type, review.Other)
}
