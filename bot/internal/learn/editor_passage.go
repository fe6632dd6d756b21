package learn

import (
	"context"
	"time"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/sources"
	"azubi/storage"
)

const (
	changedQuestion = "passage-changed"
	changedLifetime = 30 * 24 * time.Hour
)

// correctPassage ties a new note to a passage, files the passage's one ticket, and returns what to say.
func (e *Editor) correctPassage(tx *storage.Tx, from origin.Origin, passage sources.Passage, note skills.Header, text string) string {
	sources.Correct(tx, passage, note.ID, e.library.Local(tx.Now()))
	place := placeOf(wording.English, passage)
	said := from.Say(wording.CorrectsPassage, wording.Code(placeOf(from.Language, passage)))
	ticket, err := review.File(tx, from.Actor, review.Ticket{
		Type: review.Context, Scope: note.Scope, Source: place, Corrections: []skills.ID{note.ID}, Planned: true,
		Description: from.Say(wording.SourceIsWrong, place, wording.Clip(text, 1000)),
	}, review.Evidence{Source: from.Source()})
	if err != nil {
		return said
	}
	// The owner hears of the first correction, and of none that stays in a private place.
	if owner := passage.Source.Owner; len(passage.Corrections) == 0 && note.Scope == passage.Source.Scope && owner != from.Actor.ID {
		if direct, ok := origin.Direct(owner); ok {
			language := origin.LanguageOf(tx, owner, from.Language)
			e.outbox.Tell(tx, direct, origin.About(note.Scope, owner, language), language.Say(wording.YourSourceCorrected,
				wording.Text(access.Name(tx, from.Actor.ID)), wording.Code(placeOf(language, passage)), wording.Code(wording.Clip(text, 500)), ticket.ID))
		}
	}
	return said + " " + from.Say(wording.SourceTicket, ticket.ID)
}

// PassageChanged returns the handler of [sources.ChangedJob]. It asks the source's owner whether a correction
// is still needed, or the correction's author if the owner may not see it or is gone. Until then, it holds.
func (e *Editor) PassageChanged(db *storage.DB, language wording.Language) func(context.Context, string) error {
	return func(_ context.Context, key string) error {
		return db.Update(func(tx *storage.Tx) error {
			if passage, correction, ok := sources.Changed(tx, key); ok {
				e.askAboutChange(tx, language, passage, correction.Note)
			}
			return nil
		})
	}
}

func (e *Editor) askAboutChange(tx *storage.Tx, language wording.Language, passage sources.Passage, note skills.Document) {
	asked := passage.Source.Owner
	if _, reachable := origin.Direct(asked); !reachable || note.Scope != passage.Source.Scope {
		asked = note.Owner
	}
	direct, ok := origin.Direct(asked)
	if !ok {
		return
	}
	to := origin.Of(direct, "", asked, access.Member, origin.Settings{})
	to.Language = origin.LanguageOf(tx, asked, language)
	earlier, _ := changeQuestions.Get(tx, note.ID.String())
	e.questions.Close(tx, earlier, to.Say(wording.ChangedAgain))
	passage.Corrections = nil
	changeQuestions.Put(tx, note.ID.String(), e.questions.AskNow(tx, to, chat.Question{
		Kind: changedQuestion, Action: chat.Action(note.ID), Expires: tx.Now().Add(changedLifetime),
		Needs: access.Consent, Target: access.Target{Scope: note.Scope, Owner: asked}, For: asked,
		Text: to.Say(wording.AskDropCorrection, QuotePassage(tx, to.Language, passage), note.Ref(), wording.Code(wording.Clip(note.Body, 500))),
	}))
}

// changeQuestions has the last question about each note, so that a passage that changes often has only one open.
const changeQuestions storage.Table[string] = "learning.changed"

func (e *Editor) changeAnswered(tx *storage.Tx, from origin.Origin, question chat.Question) (string, error) {
	return chat.Verdict(tx, from, question, func(id skills.ID) (string, error) {
		note, ok := e.library.Header(tx, from.Actor.Audience, id)
		if !ok {
			return "", skills.ErrStale
		}
		return e.Make(tx, from, review.Archive, from.Say(wording.ReasonSourceChanged), note.Edit(skills.Archive))
	})
}
