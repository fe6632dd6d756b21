package agent

import (
	"cmp"
	"slices"
	"strings"

	"azubi/bot/internal/conversation"
	"azubi/bot/internal/hints"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/skills/sources"
	"azubi/storage"
)

const (
	// longestInstructions is how much of a server's the model gets, in bytes.
	longestInstructions = 4000
	// farthestFailure is how many runs back a failed call can be that a later one mends. Each approval takes one.
	farthestFailure = 3
)

// advise returns the hints and the servers' instructions that are new to the conversation, for the tools
// on offer and for the favoured ones first. It takes out the hints that no longer hold.
func (a *Agent) advise(tx *storage.Tx, p *progress, favoured []string) (added []conversation.Advice) {
	tools, heard := a.offered(p, favoured), map[string]bool{}
	var hinted, instructed []conversation.Advice
	for _, tool := range tools {
		for _, hint := range a.hintsFor(tx, p, tool) {
			hinted = append(hinted, conversation.Advice{Key: hint.ID, Text: prompt.Hint(tool.Name, hint.Words(wording.English), hint.Masked(), hint.ChangesMeaning())})
		}
		if server, text := tool.source.Server, strings.TrimSpace(tool.source.Instructions); text != "" && !heard[server] {
			heard[server] = true
			start := wording.Pages(text, min(longestInstructions, a.Budget.Notes*3/4))[0]
			instructed = append(instructed, conversation.Advice{Key: server + " " + sources.Digest([]byte(text)), Text: prompt.ServerInstructions(server, start)})
		}
	}
	c := p.conversation
	c.WithdrawAdvice(tx, func(shown conversation.Advice) bool {
		hint, ok := hints.Get(tx, p.from.Actor.Audience, shown.Key)
		return hints.IsID(shown.Key) && (!ok || hint.Undone || !a.Hints)
	})
	shown := c.Advice()
	for _, kind := range [][]conversation.Advice{instructed, hinted} {
		left := a.Budget.Notes
		for _, advice := range kind {
			if left -= len(advice.Text); left >= 0 && !slices.Contains(shown, advice) {
				added = append(added, advice)
			}
		}
	}
	for _, advice := range slices.Concat(added, shown) {
		if hints.IsID(advice.Key) && !slices.Contains(p.run.Hints, advice.Key) {
			p.run.Hints = append(p.run.Hints, advice.Key)
		}
	}
	return added
}

func (a *Agent) hintsFor(tx *storage.Tx, p *progress, tool ServerTool) []hints.Hint {
	if !a.Hints {
		return nil
	}
	return tool.Hints(tx, p.from.Actor.Audience)
}

// Hints returns those for the tool as it is now.
func (t ServerTool) Hints(tx *storage.Tx, audience access.Audience) []hints.Hint {
	return hints.For(tx, audience, t.Name, t.fingerprint)
}

// learnFrom counts a call for its tool's hints. If it has worked where earlier ones were rejected, their difference makes new hints.
func (a *Agent) learnFrom(tx *storage.Tx, p *progress, call *serverCall, record runs.ToolCall) {
	worked := record.Outcome == runs.Succeeded
	if !a.Hints || !worked && !record.Rejected {
		return
	}
	for _, hint := range call.tool.Hints(tx, access.Within(p.run.Scope)) {
		hint.Count(tx, p.run.ID, call.Arguments, worked)
	}
	if !worked {
		return
	}
	schema, _ := call.tool.Arguments.MarshalJSON()
	for _, lesson := range hints.Compare(schema, call.tool.Effects, p.rejectedBefore(tx, call.Tool), call.Arguments) {
		hint := hints.Hint{Lesson: lesson, Tool: call.Tool, Schema: call.tool.fingerprint, Scope: p.run.Scope, Run: p.run.ID, Place: p.from.Key(), After: a.Library.LastChange(tx)}
		if hints.Keep(tx, &hint) {
			p.run.Hints = append(p.run.Hints, hint.ID)
			p.remarks = append(p.remarks, p.from.Say(wording.HintKept, hint.ID, call.Tool))
		}
	}
}

// rejectedBefore returns the calls of a tool that were rejected since it last worked in this conversation, the latest first.
// Those of the present step don't count, since the model made them all at once. Nor does anything before an outage.
func (p *progress) rejectedBefore(tx *storage.Tx, tool string) (rejected []runs.ToolCall) {
	_, ofThisStep := p.caller()
	run, calls := p.run, p.run.Calls[:max(0, len(p.run.Calls)-ofThisStep)]
	for range farthestFailure {
		for _, call := range slices.Backward(calls) {
			over := call.Ended() == runs.Succeeded || call.Outage
			if call.Tool == tool && over {
				return rejected
			} else if call.Tool == tool && call.Rejected {
				rejected = append(rejected, call)
			}
		}
		run, _ = runs.Get(tx, access.Within(p.run.Scope), cmp.Or(run.Continues, run.Follows))
		calls = run.Calls
	}
	return rejected
}
