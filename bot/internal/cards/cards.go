// Package cards puts every open proposal before the people who can decide it.
// A card is a proposal's question, and has the proposal's id.
package cards

import (
	"errors"
	"strings"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/questions"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

const (
	questionKind = "proposal"
	lifetime     = 14 * 24 * time.Hour
)

// Board posts cards and takes decisions.
type Board struct {
	db        *storage.DB
	library   *skills.Library
	questions *questions.Desk
	// review has each platform's review channel.
	review []origin.Place
	// language is the team's, since a card is for whoever comes by.
	language wording.Language
}

// NewBoard returns a board that posts the team's cards in the given channels.
func NewBoard(db *storage.DB, library *skills.Library, desk *questions.Desk, reviewChannels []origin.Place, language wording.Language) *Board {
	b := &Board{db: db, library: library, questions: desk, review: reviewChannels, language: language}
	desk.Handle(questionKind, questions.Handler{
		Answered: b.decided,
		Expired:  func(tx *storage.Tx, card questions.Question) { review.Expire(tx, card.ID) },
	})
	return b
}

// posted marks the proposals whose cards are stored.
const posted storage.Table[bool] = "cards.posted"

var everything = access.Audience{Operator: true}

// Post stores the cards that are still missing.
func (b *Board) Post() error {
	missing, err := storage.Read(b.db, b.missing)
	if err != nil || len(missing) == 0 {
		return err
	}
	return b.db.Update(func(tx *storage.Tx) error {
		for _, id := range b.missing(tx) {
			proposal, err := review.Get(tx, everything, id)
			if err != nil {
				return err
			}
			b.post(tx, proposal)
		}
		return nil
	})
}

func (b *Board) missing(tx *storage.Tx) (ids []string) {
	for _, id := range review.PendingIDs(tx, everything) {
		if !posted.Has(tx, b.postedKey(id)) {
			ids = append(ids, id)
		}
	}
	return ids
}

// postedKey includes the review channels, so that a new one gets the open cards too.
func (b *Board) postedKey(id string) string {
	parts := []string{id}
	for _, place := range b.review {
		parts = append(parts, place.Platform, place.Channel.ID)
	}
	return storage.Key(parts...)
}

func (b *Board) post(tx *storage.Tx, proposal review.Proposal) {
	card := b.card(tx, proposal)
	places := b.review
	if proposal.Change.Scope != access.Team {
		places = []origin.Place{privatePlace(proposal.Change)}
	}
	for _, place := range places {
		if !card.ShownIn(place) {
			b.questions.Show(tx, card.ID, place, adapters.Reply{Kind: adapters.Card, Proposal: proposal.ID})
		}
	}
	posted.Put(tx, b.postedKey(proposal.ID), true)
}

// privatePlace is where a private proposal came from, which is where it has to stay.
func privatePlace(change skills.Change) origin.Place {
	source := change.Source
	place := origin.Place{Platform: source.Platform, Channel: adapters.Channel{ID: source.Channel, Kind: adapters.Private}, Thread: source.Thread}
	if person, ok := change.Scope.Person(); ok {
		place.Channel.Kind, place.Person = adapters.Direct, person
	}
	return place
}

// card returns a proposal's question, and opens it if need be.
func (b *Board) card(tx *storage.Tx, proposal review.Proposal) questions.Question {
	card, ok := questions.Get(tx, proposal.ID)
	if !ok {
		card = questions.Question{
			ID: proposal.ID, Kind: questionKind,
			Needs: access.Restructure, Target: access.Target{Scope: proposal.Change.Scope},
			Language: b.language, Text: Text(tx, b.language, proposal), HowTo: b.language.Say(wording.CardHowTo, proposal.ID),
			Expires: tx.Now().Add(lifetime),
		}
		b.questions.Open(tx, card)
	}
	return card
}

// Decide answers the card of the proposal with this id, shown or not.
func (b *Board) Decide(tx *storage.Tx, from origin.Origin, id string, approve bool, reason string) (verdict string, err error) {
	proposal, err := review.Get(tx, from.Actor.Audience, id)
	if err != nil {
		return "", err
	}
	if proposal.State != review.Open {
		return "", errors.New(from.Say(wording.DecidedAlready, proposal.ID, proposal.State))
	}
	return b.questions.Answer(tx, from, b.card(tx, proposal).ID, approve, strings.TrimSpace(reason))
}

func (b *Board) decided(tx *storage.Tx, from origin.Origin, card questions.Question) (string, error) {
	proposal, err := review.Decide(tx, b.library, from.Actor, card.ID, card.Answer.Yes, card.Answer.Reason)
	if err != nil {
		return "", err
	}
	if proposal.State != review.Withdrawn && !from.Actor.Scope.FlowsTo(proposal.Change.Scope) {
		proposal.Decision.Reason = "" // the verdict goes onto the card, and private words must not
	}
	return verdict(tx, card.Language, proposal), nil
}
