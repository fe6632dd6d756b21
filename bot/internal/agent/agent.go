// Package agent runs a turn: recall, then the model and its tools, then the
// answer. Each step is stored before the next, so a turn resumes after a restart.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"azubi/adapters/llm"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/outbox"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/tools"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// Purpose is that of a turn's model calls.
const Purpose = "turn"

// mostSteps is how many times the model may call tools in one turn.
const mostSteps = 8

// A result of up to shortResult bytes always gets through. Those of tools with effects are shorter.
const shortResult = 500

// ErrStopped is the cause with which a person cancels a turn's context.
var ErrStopped = errors.New("stopped")

// Agent runs turns. It relies on its caller for one at a time per conversation.
type Agent struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
	Tools   *tools.Box
	Outbox  *outbox.Outbox
	Budget  prompt.Budget
	Log     *slog.Logger
}

// Turn identifies a turn that has begun.
type Turn struct {
	Conversation uint64  `json:"conversation"`
	Run          runs.ID `json:"run"`
	// Remarks go into the answer's footer.
	Remarks []string `json:"remarks,omitempty"`
}

// progress is a turn's stored state.
type progress struct {
	from         origin.Origin
	conversation *conversation.Conversation
	run          runs.Run
	remarks      []string
}

// Complete takes a turn from wherever it stands to its reply, and calls finish
// in the transaction that stores the reply. If ctx ends for any cause but
// [ErrStopped], the turn stays as it is, to be completed later.
func (a *Agent) Complete(ctx context.Context, from origin.Origin, turn Turn, finish func(*storage.Tx)) error {
	p, err := storage.Read(a.DB, func(tx *storage.Tx) *progress {
		run, _ := runs.Get(tx, access.Audience{Operator: true}, turn.Run)
		return &progress{from: from, conversation: conversation.Load(tx, turn.Conversation), run: run, remarks: turn.Remarks}
	})
	stream := a.Outbox.Stream(outbox.Post{Place: from.Place, Run: turn.Run, Conversation: turn.Conversation}, from.Event)
	defer stream.End()
	for err == nil {
		if call, ok := p.unansweredCall(); ok {
			err = a.update(p, func(tx *storage.Tx) { a.callTool(tx, p, call) })
			continue
		}
		message, failure := a.ask(ctx, p, stream)
		if failure != nil && ctx.Err() != nil {
			if failure = context.Cause(ctx); !errors.Is(failure, ErrStopped) {
				return failure
			}
		}
		if failure != nil && causeOf(failure) == llm.Blind {
			p.remarks = append(p.remarks, from.Say(wording.ImagesUnseen))
			err = a.update(p, func(tx *storage.Tx) { p.conversation.DropImages(tx, prompt.Unseen) })
			continue
		}
		if failure == nil && len(message.Calls) > 0 {
			err = a.update(p, func(tx *storage.Tx) { p.append(tx, conversation.Entry{Message: message}) })
			continue
		}
		stream.End()
		return a.update(p, func(tx *storage.Tx) {
			a.conclude(tx, p, message, failure)
			finish(tx)
		})
	}
	return err
}

func (a *Agent) update(p *progress, step func(*storage.Tx)) error {
	return a.DB.Update(func(tx *storage.Tx) error {
		step(tx)
		runs.Save(tx, p.run)
		return nil
	})
}

func (a *Agent) ask(ctx context.Context, p *progress, stream *outbox.Stream) (llm.Message, error) {
	messages, err := storage.Read(a.DB, p.conversation.Prompt)
	if err != nil {
		return llm.Message{}, err
	}
	stream.Show(ctx, "")
	mustAnswer := p.steps() >= mostSteps || p.wentInCircles() || p.conversation.Size() > a.Budget.Prompt
	response, err := a.Model.Chat(ctx, llm.Request{
		Account:   llm.Account{Purpose: Purpose, Author: string(p.run.Author), Scope: string(p.run.Scope)},
		Messages:  messages,
		Tools:     a.Tools.Describe(),
		NoCalls:   mustAnswer,
		MaxTokens: a.Budget.ReplyTokens,
		OnText:    func(text string) { stream.Show(ctx, prompt.Partial(text)) },
	})
	p.run.Tokens = p.run.Tokens.Plus(runs.Tokens{In: response.In, Out: response.Out})
	if err == nil && mustAnswer && len(response.Message.Calls) > 0 {
		err = llm.Failure{Cause: wording.GoingInCircles}
	}
	return response.Message, err
}

func (a *Agent) callTool(tx *storage.Tx, p *progress, call llm.Call) {
	record := runs.ToolCall{Tool: call.Tool, Arguments: call.Arguments}
	var result tools.Result
	var err error
	if slices.Contains(p.run.Calls, record) {
		err = errRepeated
	} else {
		result, err = a.Tools.Run(tools.Turn{Tx: tx, From: p.from, Request: p.run.Request, Conversation: p.conversation}, call)
	}
	if err == nil && len(result.Text) > max(shortResult, a.Budget.Prompt-p.conversation.Size()) {
		err = errNoRoom
	}
	if err != nil {
		record.Failure = err.Error()
		result = tools.Result{Text: "Error: " + err.Error()}
	}
	if result.Fetched.ID != 0 {
		use := p.use(result.Fetched)
		if !use.Fetched {
			a.Library.MarkUsed(tx, use.ID)
		}
		use.Fetched = true
	}
	p.run.Calls = append(p.run.Calls, record)
	p.append(tx, conversation.Entry{Message: llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: result.Text}, Skill: result.Loaded, Event: result.Event})
}

var (
	errRepeated = errors.New(prompt.Repeated)
	errNoRoom   = errors.New(prompt.NoRoom)
)

func (p *progress) append(tx *storage.Tx, entry conversation.Entry) {
	entry.Run = p.run.ID
	p.conversation.Append(tx, entry)
}

// unansweredCall counts results and doesn't match ids, which some servers repeat.
func (p *progress) unansweredCall() (llm.Call, bool) {
	results := 0
	for _, entry := range slices.Backward(p.conversation.Entries) {
		if entry.Message.Role == llm.ToolResult {
			results++
			continue
		}
		if results < len(entry.Message.Calls) {
			return entry.Message.Calls[results], true
		}
		break
	}
	return llm.Call{}, false
}

func (p *progress) steps() (steps int) {
	for _, entry := range p.conversation.Entries {
		if entry.Run == p.run.ID && len(entry.Message.Calls) > 0 {
			steps++
		}
	}
	return steps
}

func (p *progress) wentInCircles() bool {
	return slices.ContainsFunc(p.run.Calls, func(call runs.ToolCall) bool { return call.Failure == prompt.Repeated })
}

// use returns the run's record of a skill, which it adds if need be.
func (p *progress) use(skill skills.Header) *runs.Use {
	i := slices.IndexFunc(p.run.Skills, func(use runs.Use) bool { return use.ID == skill.ID })
	if i < 0 {
		i = len(p.run.Skills)
		p.run.Skills = append(p.run.Skills, runs.Use{ID: skill.ID})
	}
	p.run.Skills[i].Name, p.run.Skills[i].Revision = skill.Name, skill.Revision
	return &p.run.Skills[i]
}
