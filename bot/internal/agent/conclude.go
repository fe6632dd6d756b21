package agent

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/runs"
	"azubi/storage"
)

// So much of a skill, and so many notes, stand in for an answer.
const fallbackLength, mostListedNotes = 2500, 12

// conclude stores the end of a turn: the model's answer, or else the reason for
// having none and the best matching skills.
func (a *Agent) conclude(tx *storage.Tx, p *progress, message llm.Message, failure error) {
	p.run.Finished = tx.Now()
	answer, closing := prompt.SplitAnswer(message.Text)
	if answer == "" && failure == nil && a.maySkipWords(p, closing) {
		a.passOver(tx, p, message, closing)
		return
	}
	if answer == "" && closing.Unknown {
		answer = p.from.Say(wording.DontKnow)
	}
	if errors.Is(failure, errAwaiting) {
		message, answer, failure = llm.Message{Role: llm.Assistant, Text: prompt.Asked}, p.from.Say(wording.NeedsApproval), nil
	}
	if failure == nil && answer == "" {
		failure = llm.Failure{Cause: llm.Malformed}
	}
	if p.run.Outcome = outcomeOfTurn(failure); failure == nil {
		relied := p.relied(tx, closing.Skills)
		for i, use := range p.run.Skills {
			p.run.Skills[i].Relied = slices.Contains(relied, use.ID)
		}
		answer = p.cite(tx, answer, closing)
		p.append(tx, conversation.Entry{Message: message})
	} else {
		cause := cmp.Or(llm.CauseOf(failure), llm.Cause(failure.Error()))
		p.run.Failure = string(cause)
		if entries := p.conversation.Entries; entries[len(entries)-1].Message.Role == llm.ToolResult {
			// Some chat templates refuse a person's message right after a tool result.
			p.append(tx, conversation.Entry{Message: llm.Message{Role: llm.Assistant, Text: prompt.Unanswered}})
		}
		if errors.Is(failure, ErrStopped) {
			return
		}
		if cause != llm.NotConfigured {
			a.Log.Warn("the model gave no answer", "run", p.run.ID, "error", failure)
		}
		answer = a.fallback(tx, p, cause)
	}

	if p.run.Reply = answer; p.watch != nil && !a.hasNews(tx, p) {
		p.run.Reply, p.run.Silent = "", true
		return
	}
	if p.watch != nil {
		answer = prompt.WithoutUnchanged(answer, p.from.Say(wording.Unchanged))
	}
	if p.run.Scheduled {
		p.surface(tx)
	}
	for _, use := range p.run.Relied() {
		if !use.Fetched {
			a.Library.MarkUsed(tx, use.ID)
		}
	}
	runs.Tally(tx, a.Library.Local(tx.Now()), p.run)
	p.conversation.LastRun = p.run.ID
	p.conversation.Append(tx)
	broken, admission := a.count(tx, p)
	citations, cited := a.citations(tx, p)
	if p.cut {
		answer = wording.Paragraphs(wording.Closed(answer), p.from.Say(wording.AnswerCut))
	}
	reply := adapters.Reply{
		Kind: adapters.Answer, Event: p.from.Event, Text: wording.Paragraphs(answer, citations, admission),
		Skills: runs.Names(p.run.Relied()), Sources: cited, Broken: broken, Files: p.outgoing(tx), Remark: strings.Join(p.remarks, " · "),
	}
	if p.run.Scheduled {
		reply.Notify = chat.Notifying(p.from.Place, p.from.Actor.ID)
	}
	a.Outbox.Add(tx, p.post(), reply)
}

func outcomeOfTurn(failure error) runs.Outcome {
	switch cause := llm.CauseOf(failure); {
	case failure == nil:
		return runs.Succeeded
	case errors.Is(failure, ErrStopped):
		return runs.Stopped
	case cause == llm.NotConfigured:
		return runs.NoModel
	case cause.Particular() || cause == wording.GoingInCircles:
		return runs.Failed
	}
	return runs.Unavailable
}

// relied goes by the model's word. If it gave none, that takes the skills
// that it fetched, or else the best match, or else those of the answer before.
func (p *progress) relied(tx *storage.Tx, named []string) []skills.ID {
	those := func(relied func(runs.Use) bool) (ids []skills.ID) {
		for _, use := range p.run.Skills {
			if relied(use) && use.Name != skills.HouseRules { // those hold anyway, and would crowd every footer
				ids = append(ids, use.ID)
			}
		}
		return ids
	}
	if named != nil {
		return those(func(use runs.Use) bool {
			full := strings.ReplaceAll(use.Name, " ", "-")
			return slices.ContainsFunc(named, func(name string) bool {
				return strings.EqualFold(name, full) || strings.EqualFold(name, path.Base(full))
			})
		})
	}
	if fetched := those(func(use runs.Use) bool { return use.Fetched }); len(fetched) > 0 {
		return fetched
	}
	if matched := those(func(use runs.Use) bool { return use.Matched }); len(matched) > 0 {
		return matched[:1]
	}
	last := p.lastRelied(tx)
	return those(func(use runs.Use) bool {
		return slices.ContainsFunc(last, func(earlier runs.Use) bool { return earlier.ID == use.ID })
	})
}

func (a *Agent) fallback(tx *storage.Tx, p *progress, cause llm.Cause) string {
	parts := []string{p.from.Say(wording.ModelFailed, cause)}
	if cause == llm.NotConfigured {
		parts[0] = p.from.Say(wording.NoModelConfigured)
	}
	var called []string
	for _, call := range p.run.Calls {
		if call.Effects && call.Ended() == runs.Succeeded {
			called = append(called, call.Tool)
		}
	}
	if len(called) > 0 {
		return wording.Paragraphs(parts[0], p.from.Say(wording.CalledBefore, wording.Codes(slices.Compact(called))))
	}
	var others []string
	for i, use := range p.run.Skills {
		doc, ok := a.Library.Get(tx, p.from.Actor.Audience, use.ID)
		if !ok || !use.Matched {
			continue
		}
		purpose := wording.Text(wording.Clip(doc.Description, 200))
		if len(parts) > 1 {
			others = append(others, "- "+wording.Code(doc.Name)+": "+purpose)
			continue
		}
		p.run.Skills[i].Relied = true
		excerpt, whole := doc.Excerpt(p.run.Request, fallbackLength)
		parts = append(parts, p.from.Say(wording.BestMatch, wording.Code(doc.Name), purpose), wording.Quote(excerpt))
		if rules := doc.Rules(); len(rules) > 0 {
			parts = append(parts, p.from.Say(wording.LearnedRules), wording.List(rules))
		}
		if !whole {
			parts = append(parts, p.from.Say(wording.MoreOfSkill, doc.Name))
		}
	}
	if len(others) > 0 {
		parts = append(parts, p.from.Say(wording.AlsoMatching), strings.Join(others, "\n"))
	}
	var notes []string
	for _, use := range p.run.Notes {
		if note, ok := a.Library.Get(tx, p.from.Actor.Audience, use.ID); ok && note.Kind == skills.Note && len(notes) < mostListedNotes {
			notes = append(notes, learn.NoteLine(a.Library, p.from, note))
		}
	}
	if len(notes) > 0 {
		parts = append(parts, p.from.Say(wording.MatchingNotes), strings.Join(notes, "\n"))
	}
	if parts = append(parts, p.quotePassages(tx)...); len(parts) == 1 {
		parts = append(parts, p.from.Say(wording.NoMatch))
	}
	if house, _ := a.Library.Get(tx, p.from.Actor.Audience, skills.Shipped(tx, skills.HouseRules).ID); len(house.Learnings) > 0 {
		parts = append(parts, p.from.Say(wording.HouseRules), wording.List(house.Rules()))
	}
	return wording.Paragraphs(parts...)
}
