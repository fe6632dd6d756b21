package learn

import (
	"errors"
	"time"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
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

// share is the proposal that a yes lets out of a private place.
type share struct {
	Change skills.Change `json:"change"`
	Kind   review.Kind   `json:"kind"`
}

// AskToShare shows a change in full, and proposes it to the team on a yes.
func (e *Editor) AskToShare(tx *storage.Tx, from origin.Origin, kind review.Kind, change skills.Change) error {
	text, err := e.shareText(tx, from, change)
	if err != nil {
		return err
	}
	e.questions.AskAside(tx, from, chat.Question{
		Kind: shareQuestion, Action: chat.Action(share{Change: change, Kind: kind}), Text: text, Expires: tx.Now().Add(shareLifetime),
		Needs: access.Consent, Target: access.Target{Scope: change.Scope, Owner: change.Author},
	})
	return nil
}

func (e *Editor) shareText(tx *storage.Tx, from origin.Origin, change skills.Change) (string, error) {
	checked, err := change.Widen(from.Actor)
	if err != nil {
		return "", err
	}
	checked.Source = change.Source // so that it counts as said in chat
	steps, _, err := e.library.Preview(tx, from.Aside().Actor, checked)
	if err != nil {
		return "", err
	}
	diff, omitted := wording.Block("diff", access.WithNames(tx, review.Diff(steps)), longestShared)
	if omitted > 0 {
		return "", errors.New(wording.TooLongToShare)
	}
	return from.Say(wording.ShareProposal, wording.Code(steps[0].After.Ref()), wording.Text(change.Reason), diff), nil
}

func (e *Editor) shareAnswered(tx *storage.Tx, from origin.Origin, question chat.Question) (string, error) {
	return chat.Verdict(tx, from, question, func(what share) (string, error) {
		change, err := what.Change.Widen(from.Actor)
		if err != nil {
			return "", err
		}
		id, err := e.Propose(tx, from, what.Kind, change)
		return from.Say(wording.Proposed, id), err
	})
}
