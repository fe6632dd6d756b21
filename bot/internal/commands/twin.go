package commands

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

const extendQuestion = "extend"

// An extension is what becomes of a !teach that repeats a live skill: Extend on a yes, and the Draft on a no.
type extension struct {
	From   origin.Origin `json:"from"`
	Extend skills.Edit   `json:"extend"`
	Draft  skills.Edit   `json:"draft"`
}

// twinOf returns the live skill that has nearly the same words as a text.
func (c call) twinOf(text string) (skills.Document, bool) {
	const leastAlike = 0.7
	gist := skills.GistOf(text)
	for _, hit := range c.Library.Search(c.tx, c.from.Actor.Audience, skills.Query{Text: text, Limit: 3}) {
		doc, _ := c.Library.Get(c.tx, c.from.Actor.Audience, hit.ID)
		alike := max(gist.Like(skills.GistOf(doc.Procedure())), gist.Like(skills.GistOf(doc.Description+"\n"+doc.Procedure())))
		if doc.State == skills.Live && alike >= leastAlike {
			return doc, true
		}
	}
	return skills.Document{}, false
}

var sentence = regexp.MustCompile(`(?m)\S.*?(\pL{2}[.!?]\s|$)`)

// offerExtension asks whether to add the sentences that a skill lacks.
func (c call) offerExtension(twin skills.Document, draft skills.Edit) (string, error) {
	known := skills.GistOf(twin.Description + "\n" + twin.Body)
	added := slices.DeleteFunc(sentence.FindAllString(draft.Content.Body, -1), func(text string) bool {
		gist := skills.GistOf(text)
		return gist.Within(gist) == 0 || gist.Within(known) == 1 && skills.Invented(text, twin.Body) == nil
	})
	if len(added) == 0 {
		return c.from.Say(wording.TwinKnown, wording.Code(twin.Name), twin.Name), nil
	}
	for i := range added {
		added[i] = strings.TrimSpace(added[i])
	}
	extend, addition := twin.Edit(skills.Revise), strings.Join(added, "\n")
	extend.Content = twin.Content()
	extend.Content.Body = twin.Procedure() + "\n" + addition
	if _, _, err := c.Library.Preview(c.tx, c.from.Actor, c.from.Change(wording.ReasonTeach, extend)); err != nil {
		return "", err
	}
	c.Questions.Ask(c.tx, c.from, chat.Question{
		Kind: extendQuestion, Action: chat.Action(extension{From: c.from, Extend: extend, Draft: draft}), Expires: c.tx.Now().Add(offerLifetime),
		Needs: access.Consent, Target: access.Target{Scope: c.from.Actor.Scope, Owner: c.from.Actor.ID},
		Text: c.from.Say(wording.AskTwin, wording.Code(twin.Name), wording.Code(draft.Name), wording.Quote(wording.Pages(addition, longestOffer)[0])),
	})
	return "", nil
}

func (s *Set) extendAnswered(tx *storage.Tx, from origin.Origin, question chat.Question) (string, error) {
	var what extension
	if err := json.Unmarshal(question.Action, &what); err != nil {
		return "", err
	}
	teacher := what.From
	teacher.Actor.Role, teacher.Settings = from.Actor.Role, from.Settings
	reason := teacher.Say(wording.ReasonTeach)
	if !question.Answer.Yes {
		text, err := s.Gate.Draft(tx, teacher, reason, what.Draft)
		if err != nil {
			text = from.Refuse(err)
		}
		return text, nil
	}
	return chat.Verdict(tx, from, question, func(extension) (string, error) {
		id, err := s.Editor.Propose(tx, teacher, review.Update, teacher.Change(reason, what.Extend))
		if id == "" {
			return "", err
		}
		return from.Say(wording.ProposedExtension, id), nil
	})
}
