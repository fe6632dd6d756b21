package agent

import (
	"slices"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/schedules"
	"azubi/bot/internal/wording"
	"azubi/skills/runs"
	"azubi/storage"
)

// BeginScheduled is Begin for a request that has come due. It has a conversation of its own. The watch is nil for any other schedule.
func (a *Agent) BeginScheduled(tx *storage.Tx, from origin.Origin, text string, watch *schedules.Watch, found Found) Turn {
	p := &progress{from: from, conversation: conversation.Apart(tx, from), run: runs.Run{Request: text, Scheduled: true}, found: found, watch: watch}
	added := []conversation.Entry{userEntry(prompt.Scheduled)}
	if watch != nil {
		told, _ := runs.Get(tx, from.Actor.Audience, watch.Told)
		results := p.seenLastTime(tx)
		for i, result := range results {
			results[i] = wording.Pages(result, a.Budget.Material/2/len(results))[0]
		}
		added = append(added, userEntry(prompt.Watch(wording.WithoutMiddle(told.Reply, a.Budget.Material/8), results)))
	}
	return a.begin(tx, p, append(added, p.message(tx))...)
}

// seenLastTime returns what the tools said at a watch's last look, unless that was for other readers.
func (p *progress) seenLastTime(tx *storage.Tx) []string {
	last, ok := runs.Get(tx, p.from.Actor.Audience, p.watch.Looked)
	if !ok {
		return nil
	}
	c := conversation.Load(tx, last.Conversation)
	if !slices.Equal(c.Audience, p.from.Actor.Audience.Scopes) || c.Outsiders != p.from.WithOutsiders() {
		return nil
	}
	return resultsOf(c, last.ID)
}

func resultsOf(c *conversation.Conversation, run runs.ID) (results []string) {
	for _, entry := range c.Entries {
		if entry.Run == run && entry.Message.Role == llm.ToolResult && entry.Message.Text != "" {
			results = append(results, entry.Message.Text)
		}
	}
	return results
}

// hasNews reports whether a watch's reply is to be posted. A later look that has failed isn't: its owner hears once the schedule pauses.
func (a *Agent) hasNews(tx *storage.Tx, p *progress) bool {
	inDoubt := slices.ContainsFunc(p.run.Calls, func(call runs.ToolCall) bool { return call.Effects && call.Ended() == runs.Unknown })
	if p.awaitsApproval() || inDoubt || p.watch.Told == 0 {
		return true
	}
	told, _ := runs.Get(tx, p.from.Actor.Audience, p.watch.Told)
	if p.watch.SawNothing(p.run) || prompt.IsUnchanged(p.run.Reply) || p.run.Reply == told.Reply {
		return false
	}
	// A large model may rightly report on the same data, once a deadline in it has come near. A small one only forgets to keep silent.
	if !a.Careful {
		return true
	}
	results := resultsOf(p.conversation, p.run.ID)
	return len(results) == 0 || !slices.Equal(results, p.seenLastTime(tx))
}

// surface lets people go on from a scheduled answer. A direct chat that is under way stays as it is, and gets the answer as a quote.
func (p *progress) surface(tx *storage.Tx) {
	if running, ok := conversation.Ongoing(tx, p.from.Place); ok && p.from.Channel.Kind == adapters.Direct {
		running.Append(tx, conversation.Entry{Message: llm.Message{Role: llm.User}, Quotes: conversation.Quotes{Runs: []runs.ID{p.run.ID}}})
	} else {
		p.conversation.MakeCurrent(tx)
	}
}
