package learning

import (
	"encoding/json"
	"errors"
	"time"

	"azubi/bot/internal/origin"
	"azubi/bot/internal/questions"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

const (
	shareQuestion = "share"
	shareLifetime = 7 * 24 * time.Hour
	longestShared = 8000
)

// share is what a yes lets out of a private place: a proposal of this kind, or
// without one, a rule.
type share struct {
	Change   skills.Change `json:"change"`
	Proposal review.Kind   `json:"proposal,omitempty"`
}

func (e *Editor) askToShare(tx *storage.Tx, from origin.Origin, what share) error {
	steps, _, err := e.library.Preview(tx, from.Actor, what.Change)
	if err != nil {
		return err
	}
	skill := steps[0].After
	var text string
	if what.Proposal == "" {
		text = from.Say(wording.ShareRule, wording.Code(skill.Name), wording.Code(skill.Learnings[len(skill.Learnings)-1].Rule))
	} else {
		diff, omitted := wording.Block("diff", access.WithNames(tx, review.Diff(steps)), longestShared)
		if omitted > 0 {
			return errors.New(wording.TooLongToShare)
		}
		text = from.Say(wording.ShareProposal, wording.Code(skill.Name), wording.Text(what.Change.Reason), diff)
	}
	action, err := json.Marshal(what)
	if err != nil {
		return err
	}
	e.questions.Ask(tx, from, questions.Question{
		Kind: shareQuestion, Action: action,
		Needs: access.Consent, Target: access.Target{Scope: what.Change.Scope, Owner: what.Change.Author},
		Text: text, Expires: tx.Now().Add(shareLifetime),
	})
	return nil
}

func (e *Editor) shareAnswered(tx *storage.Tx, from origin.Origin, question questions.Question) (string, error) {
	name := wording.Text(access.Name(tx, from.Actor.ID))
	if !question.Answer.Yes {
		return from.Say(wording.AnsweredNo, name), nil
	}
	var what share
	if err := json.Unmarshal(question.Action, &what); err != nil {
		return "", err
	}
	change, err := what.Change.Widen(from.Actor)
	if err != nil {
		return "", err
	}
	var result string
	if what.Proposal == "" {
		result, err = e.learn(tx, from, change)
	} else {
		var id string
		id, err = e.Propose(tx, from, what.Proposal, change)
		result = from.Say(wording.Proposed, id)
	}
	if err != nil {
		return from.Say(wording.AnsweredTooLate, name, wording.Text(from.Cause(err))), nil
	}
	return from.Say(wording.AnsweredYes, name) + " " + result, nil
}
