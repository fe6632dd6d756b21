package agent

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills/runs"
	"azubi/skills/sources/formats"
	"azubi/storage"
)

// storeResult records how a server's call has ended, and tells the model.
func (a *Agent) storeResult(tx *storage.Tx, p *progress, call *serverCall) {
	record, text := p.record(call), call.result.Text
	record.Outcome = outcomeOf(call.err)
	record.Effects = call.ran && call.tool.Effects && record.Outcome != runs.Unavailable
	record.Outage = record.Outcome == runs.Unavailable || record.Outcome == runs.Unknown || errors.Is(call.err, mcp.ErrOutage)
	byTool := call.ran && record.Outcome == runs.Failed && !record.Outage
	record.Rejected = byTool || errors.Is(call.err, errUnfit)
	if call.err != nil {
		record.Failure, text = wording.Clip(call.err.Error(), 500), "Error: "+call.err.Error()
	}
	if record.Outcome == runs.Unknown && record.Effects {
		text += ". It may or may not have had its effect. Don't repeat it; tell the person."
		p.remarks = append(p.remarks, p.from.Say(wording.OutcomeUnknown, call.Tool))
	}
	switch {
	case record.Outcome == runs.Awaiting:
		a.askApproval(tx, p, call)
	case record.Outcome == runs.Unavailable:
		runs.Audit(tx, p.run, len(p.run.Calls), record, runs.Failed)
	case call.ran || record.Outcome == runs.Denied:
		runs.Audit(tx, p.run, len(p.run.Calls), record, record.Outcome)
	}
	a.learnFrom(tx, p, call, record)
	entry := conversation.Entry{Message: llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: prompt.Result(text)}}
	if room := min(a.room(p), a.Budget.Skills); len(text) > room {
		kept := wording.Pages(text, longestResult)[0]
		entry.File = conversation.File{Name: fmt.Sprintf("result-%d", p.conversation.Next), Content: []byte(kept)}
		entry.Message.Text = prompt.LongResult(wording.Pages(kept, room*3/4)[0], entry.File.Name, len(kept), len(text))
	}
	a.addFiles(p, &entry, call.result.Files)
	p.run.Calls = append(p.run.Calls, record)
	p.append(tx, entry)
}

// largestImage is in bytes. As base64, that is the 5 MB which Anthropic takes.
const largestImage = 3_700_000

// addFiles keeps a result's files under names of their own, and shows the images that there is room for.
// A model without the built-in tools can't send a file, so then they go out by themselves.
func (a *Agent) addFiles(p *progress, entry *conversation.Entry, files []mcp.File) {
	for i, file := range files {
		name := freeName(fileName(file.Name), slices.Concat(p.conversation.ToolFiles(), entry.Files))
		if i >= MostFiles || len(file.Data) > largestFile || len(file.Data) == 0 {
			entry.Message.Text = wording.Paragraphs(entry.Message.Text, prompt.ToolFileDropped(name))
			continue
		}
		fits := len(file.Data) <= largestImage && entry.Size()+conversation.ImageSize <= a.room(p)
		kept := conversation.File{
			Name: name, Content: file.Data, Image: fits && formats.IsImage(file.Data),
			Outgoing: !a.hasBuiltInTools(p) && !file.Shown,
		}
		entry.Files = append(entry.Files, kept)
		entry.Message.Text = wording.Paragraphs(entry.Message.Text, prompt.ToolFile(name, len(file.Data), kept.Image, kept.Outgoing))
	}
}

func freeName(name string, taken []conversation.File) string {
	ending := path.Ext(name)
	stem := strings.TrimSuffix(name, ending)
	for n := 2; slices.ContainsFunc(taken, func(file conversation.File) bool { return strings.EqualFold(file.Name, name) }); n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, ending)
	}
	return name
}
