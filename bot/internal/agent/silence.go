package agent

import (
	"errors"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/prompt"
	"azubi/skills/runs"
	"azubi/storage"
)

// This file is about the messages that the model finds to need no answer in words.

const acknowledgement = "👍"

var errNeedsWords = errors.New("the message needs an answer in words")

// maySkipWords reports whether what code knows of the message bears the model out.
func (a *Agent) maySkipWords(p *progress, closing prompt.Closing) bool {
	switch {
	case a.Careful || !p.run.Typed() || len(p.run.Calls) > 0:
		return false
	case closing.Thanked:
		return !isQuestion(p.run.Request)
	case !closing.ForOthers || p.unseen || p.from.Channel.Kind == adapters.Direct:
		return false
	}
	return p.overheard || !isQuestion(p.run.Request)
}

// wronglySilent reports whether to ask again for words. That is done once.
func (a *Agent) wronglySilent(p *progress, message llm.Message) bool {
	answer, closing := prompt.SplitAnswer(message.Text)
	marked := closing.Thanked || closing.ForOthers
	last, _ := p.caller()
	return marked && answer == "" && len(message.Calls) == 0 && !a.maySkipWords(p, closing) && last.Message.Text != prompt.NeedsWords
}

// passOver ends a turn with a reaction. Only a message that may be for a colleague gets nothing
// at all. The answer before it stays the one that a correction is about.
func (a *Agent) passOver(tx *storage.Tx, p *progress, message llm.Message, closing prompt.Closing) {
	p.run.Outcome, p.run.Silent = runs.Succeeded, true
	p.append(tx, conversation.Entry{Message: message})
	if p.unseen {
		a.Outbox.Notify(tx, p.from, acknowledgement)
	} else if closing.Thanked || !p.overheard {
		a.Outbox.React(tx, p.from, acknowledgement)
	}
}
