package commands

import (
	"errors"
	"fmt"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

const (
	offerQuestion = "command"
	offerLifetime = 24 * time.Hour
	longestOffer  = 2000
)

// An offer is a command that the model wants to run for someone.
type offer struct {
	From    origin.Origin `json:"from"`
	Command string        `json:"command"`
}

// Register sets the handlers for the commands' questions.
func (s *Set) Register() {
	s.Questions.Handle(offerQuestion, chat.QuestionHandler{Answered: s.offerAnswered})
	s.Questions.Handle(extendQuestion, chat.QuestionHandler{Answered: s.extendAnswered, Casual: true})
}

var errRehearsed = errors.New("only a rehearsal")

// Offer runs a command for the model if it only reads, and returns its result.
// Any other is put to the person, since the model may have been talked into it.
func (s *Set) Offer(tx *storage.Tx, from origin.Origin, line string) (string, error) {
	name, args, _ := Parse(line)
	c, known := find(name)
	switch tooOpen := c.manner == discloses && from.Exposed(); {
	case !known:
		return "", errors.New("there is no such command; !help lists them")
	case name == "sources" && args != "":
		return "", errors.New("search_sources does that")
	case c.manner == typed || tooOpen || len(line) > longestOffer:
		return "", errors.New("the person has to type that command themselves")
	}
	var text string
	var worked bool
	_ = tx.Try(func() error {
		text, worked = call{Set: s, tx: tx, from: from, args: args}.run(c)
		return errRehearsed
	})
	if !worked {
		return "", errors.New(text)
	}
	if c.manner != changes {
		return text, nil
	}
	question, line := call{Set: s, tx: tx, from: from, args: args}.question(name, line)
	s.Questions.Ask(tx, from, chat.Question{
		Kind: offerQuestion, Action: chat.Action(offer{From: from, Command: line}), Expires: tx.Now().Add(offerLifetime),
		Needs: access.Consent, Target: access.Target{Scope: from.Actor.Scope, Owner: from.Actor.ID},
		Text: question,
	})
	return "", nil
}

// question shows a command, and returns it as a yes would run it. A schedule gets plain words, since people can't check a cron expression.
func (c call) question(name, line string) (text, command string) {
	text, shown := c.from.Say(wording.AskCommand), line
	if wanted, ok := scheduling[name]; ok {
		planned, _ := c.plan(wanted.kind) // the rehearsal has worked
		if text, shown = c.from.Say(wanted.question, planned.When(c.from.Language)), planned.Request; planned.Once() {
			line = fmt.Sprintf("!%s %s: %s", name, planned.Exactly(), planned.Request)
		}
	}
	block, _ := wording.Block("", shown, 2*longestOffer)
	return wording.Paragraphs(text, block), line
}

func (s *Set) offerAnswered(tx *storage.Tx, from origin.Origin, question chat.Question) (string, error) {
	return chat.Verdict(tx, from, question, func(what offer) (string, error) {
		// The command runs with what could be seen when it was offered, and its result is shown where it is answered.
		if !what.From.Basis().Fits(from) && from.Channel.Kind != adapters.Direct {
			return "", skills.ErrStale
		}
		what.From.Actor.Role = from.Actor.Role
		return s.Run(tx, what.From, what.Command), nil
	})
}
