package gate

import (
	"context"
	"encoding/json"
	"errors"

	"azubi/bot/internal/origin"
	"azubi/bot/internal/questions"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

func (g *Gate) caseAnswered(tx *storage.Tx, from origin.Origin, question questions.Question) (string, error) {
	var about test
	if err := json.Unmarshal(question.Action, &about); err != nil {
		return "", err
	}
	key := about.Draft.ID.String()
	c, _ := courses.Get(tx, key)
	if !question.Answer.Yes {
		c.Question = g.Questions.AskNow(tx, from, g.question(tx, from, remarkQuestion, about, from.Say(wording.GateWhatDiffers), wording.GateRemarkHowTo))
		courses.Put(tx, key, c)
		return from.Say(wording.GateNotPassed), nil
	}
	missing, err := g.Library.Pass(tx, from.Actor, about.Draft, about.Check)
	switch {
	case errors.Is(err, skills.ErrStale):
		g.queue(tx, about.Draft.ID, c)
		return from.Say(wording.GateRestarted), nil
	case err != nil:
		return "", err
	case missing > 0:
		g.queue(tx, about.Draft.ID, c.rotated())
		return from.Say(wording.GatePassed, missing), nil
	}
	courses.Delete(tx, key)
	text, err := g.Publish(tx, from, about.Draft)
	if err != nil {
		text = from.Refuse(err)
	}
	return from.Say(wording.GateAllPassed) + " " + text, nil
}

func (c course) rotated() course {
	if len(c.Cases) > 0 {
		c.Cases = append(c.Cases[1:], c.Cases[0])
	}
	return c
}

// skipAnswered writes new cases on a yes: the owner found fault with the case, and not with the draft.
func (g *Gate) skipAnswered(tx *storage.Tx, from origin.Origin, question questions.Question) (string, error) {
	return questions.Verdict(tx, from, question, func(about test) (string, error) {
		g.queue(tx, about.Draft.ID, course{Owner: from, Question: question.ID})
		return "", nil
	})
}

// remarked works the owner's feedback into the draft, and tries the same case again.
func (g *Gate) remarked(ctx context.Context, from origin.Origin, question questions.Question, text string) (func(*storage.Tx), error) {
	var about test
	if err := json.Unmarshal(question.Action, &about); err != nil {
		return nil, err
	}
	doc, err := storage.Read(g.DB, func(tx *storage.Tx) skills.Document {
		doc, _ := g.Library.Get(tx, from.Actor.Audience, about.Draft.ID)
		return doc
	})
	if err != nil || doc.State != skills.Draft {
		return nil, err
	}
	edit := doc.Edit(skills.Revise)
	edit.Content = doc.Content()
	edit.Content.Body = doc.Procedure()
	var changed bool
	if edit.Content, changed, err = g.Writer.Rework(ctx, from.Account("rework"), edit.Content, text); !changed {
		return nil, err
	}
	return func(tx *storage.Tx) {
		revised, err := g.Editor.Draft(tx, from, wording.Clip(skills.Redact(text), 200), edit)
		if err != nil {
			g.Outbox.Notify(tx, from, from.Refuse(err))
			return
		}
		step, _ := g.Library.Compare(tx, from.Actor.Audience, revised, 0, 0)
		diff, _ := wording.Block("diff", access.WithNames(tx, step.Diff()), longestShown)
		g.Questions.Close(tx, question.ID, from.Say(wording.GateNotPassed))
		g.Outbox.Notify(tx, from, wording.Paragraphs(from.Say(wording.GateReworked), diff))
		c, _ := courses.Get(tx, doc.ID.String())
		c.Owner = from
		g.queue(tx, doc.ID, c)
	}, nil
}
