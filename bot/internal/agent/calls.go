package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/bot/internal/checking"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/runs"
	"azubi/storage"
)

const (
	// A result of up to shortResult bytes always gets through.
	shortResult = 500
	// longestResult is how much of a tool server's result is kept, to be read page by page.
	longestResult = 4 << 20
	callsAtOnce   = 8
)

var (
	errRepeated    = errors.New(prompt.Repeated)
	errNoRoom      = errors.New(prompt.NoRoom)
	errUnfit       = errors.New("the arguments don't fit")
	errWrittenCall = errors.New("the model wrote a call as text")
	errAwaiting    = errors.New(prompt.Awaiting)
	errHeldBack    = errors.New(prompt.HeldBack)
)

func outcomeOf(err error) runs.Outcome {
	switch {
	case err == nil:
		return runs.Succeeded
	case errors.Is(err, errRepeated):
		return runs.Repeated
	case errors.As(err, new(sentBack)):
		return runs.SentBack
	case errors.Is(err, errAwaiting):
		return runs.Awaiting
	case errors.Is(err, errHeldBack):
		return runs.HeldBack
	case errors.Is(err, errToolDenied):
		return runs.Denied
	case errors.Is(err, mcp.ErrUnknownOutcome):
		return runs.Unknown
	case errors.Is(err, mcp.ErrUnavailable):
		return runs.Unavailable
	}
	return runs.Failed
}

// answerCalls stores the result of the first call or, where several in a row only read, of all those.
func (a *Agent) answerCalls(ctx context.Context, p *progress, calls []llm.Call) error {
	if err := a.Servers.Refresh(ctx); err != nil {
		return err
	}
	var batch []*serverCall
	for _, call := range calls[:min(len(calls), callsAtOnce)] {
		tool, ok := a.Servers.Find(call.Tool)
		mustWait := len(batch) > 0 && tool.Effects
		if !ok || mustWait {
			break
		}
		if batch = append(batch, &serverCall{Call: call, tool: tool}); tool.Effects {
			break
		}
	}
	switch interrupted := p.conversation.Calling == p.conversation.Next; {
	case interrupted:
		return a.update(p, func(tx *storage.Tx) {
			a.storeResult(tx, p, &serverCall{Call: calls[0], tool: ServerTool{Effects: true}, ran: true, err: mcp.ErrUnknownOutcome})
		})
	case len(batch) == 0:
		return a.callBuiltIn(ctx, p, calls[0])
	}
	return a.callServers(ctx, p, batch)
}

// callBuiltIn runs a tool in the transaction that stores its result, so it takes effect
// exactly once. One that only reads looks at a snapshot instead, and holds up no writer.
func (a *Agent) callBuiltIn(ctx context.Context, p *progress, call llm.Call) error {
	var result toolResult
	failure, meaning := errRepeated, a.MeaningOf(ctx, p.from, a.Tools.queryOf(call))
	var broken error
	if call.Tool == sendFile {
		broken = a.checkFile(ctx, p, call)
	}
	run := func(tx *storage.Tx) {
		if broken != nil {
			failure = broken
		} else if !p.hasSucceededWith(call) {
			result, failure = a.Tools.run(toolContext{Tx: tx, From: p.from, Run: p.run, Conversation: p.conversation, Meaning: meaning, Room: a.room(p)}, call)
		}
	}
	onlyReads := a.Tools.onlyReads(call)
	if onlyReads {
		if err := a.DB.View(func(tx *storage.Tx) error { run(tx); return nil }); err != nil {
			return err
		}
	}
	return a.update(p, func(tx *storage.Tx) {
		if !onlyReads {
			run(tx)
		}
		a.storeBuiltInResult(tx, p, call, result, failure)
	})
}

func (p *progress) hasSucceededWith(call llm.Call) bool {
	return slices.ContainsFunc(p.run.Calls, func(made runs.ToolCall) bool {
		return made.Tool == call.Tool && made.Arguments == call.Arguments && made.Ended() == runs.Succeeded
	})
}

func (a *Agent) storeBuiltInResult(tx *storage.Tx, p *progress, call llm.Call, result toolResult, err error) {
	if err == nil && len(result.Text) > a.room(p) {
		err = errNoRoom
	}
	record := runs.ToolCall{Tool: call.Tool, Arguments: call.Arguments, Outcome: outcomeOf(err)}
	if err != nil {
		record.Failure = err.Error()
		result = toolResult{Text: "Error: " + err.Error()}
	}
	if result.Fetched.ID != 0 {
		use := p.use(result.Fetched.Header)
		if !use.Fetched {
			a.Library.MarkUsed(tx, use.ID)
		}
		use.Fetched = true
	}
	var advice []conversation.Advice
	if found := slices.Concat(result.Tools, a.Servers.NamedBy(result.Fetched)); len(found) > 0 {
		p.choose(found)
		advice = a.advise(tx, p, found)
	}
	p.run.Calls = append(p.run.Calls, record)
	for _, passage := range result.Passages {
		p.consult(passage)
	}
	p.run.Quoted = append(p.run.Quoted, result.Runs...)
	p.append(tx, conversation.Entry{
		Message: llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: result.Text}, Skill: result.Loaded, Event: result.Event, Files: result.Files, Advice: advice,
		Quotes: conversation.Quotes{Passages: p.conversation.Label(result.Passages), Runs: result.Runs},
	})
}

func (a *Agent) room(p *progress) int { return max(shortResult, a.Budget.Prompt-p.conversation.Size()) }

// A serverCall is a call on its way to a result.
type serverCall struct {
	llm.Call
	tool    ServerTool
	light   skills.Risk
	verdict checking.Verdict
	ran     bool
	result  mcp.Result
	err     error
}

func (a *Agent) callServers(ctx context.Context, p *progress, batch []*serverCall) error {
	a.checkCall(ctx, p, batch[0]) // a call with effects is alone in its batch
	if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, ErrStopped) {
		return cause
	}
	var names []string
	err := a.update(p, func(tx *storage.Tx) {
		for i, call := range batch {
			if call.err = cmp.Or(context.Cause(ctx), a.admit(tx, p, call)); call.err == nil {
				call.ran, names = true, append(names, call.Tool)
				runs.Audit(tx, p.run, len(p.run.Calls)+i, p.record(call), runs.Unknown)
			}
		}
		if batch[0].ran && batch[0].tool.Effects {
			p.conversation.Calling = p.conversation.Next
			p.conversation.Append(tx)
		}
	})
	if err != nil {
		return err
	}
	if len(names) > 0 {
		p.stream.Show(ctx, p.from.Say(wording.UsingTools, wording.Codes(slices.Compact(names))))
	}
	callCtx, release := lenient(ctx, batch[0].tool.Effects)
	defer release()
	var running sync.WaitGroup
	for _, call := range batch {
		if call.ran {
			running.Go(func() {
				defer func() {
					if cause := recover(); cause != nil {
						a.Log.Error("a tool call caused a panic", "tool", call.Tool, "panic", cause)
						call.err = mcp.ErrUnknownOutcome
					}
				}()
				call.result, call.err = a.Servers.Call(callCtx, call.tool, call.Arguments)
			})
		}
	}
	running.Wait()
	if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, ErrStopped) && batch[0].err != nil {
		return cause
	}
	return a.update(p, func(tx *storage.Tx) {
		for _, call := range batch {
			a.storeResult(tx, p, call)
		}
	})
}

// shutdownGrace is how long a call with effects may go on once the process is asked to end.
const shutdownGrace = 10 * time.Second

// lenient lets a call with effects finish during a shutdown, since its outcome would otherwise be unknown.
func lenient(ctx context.Context, effects bool) (_ context.Context, release func()) {
	if !effects {
		return ctx, func() {}
	}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), ErrStopped) {
			cancel()
		}
		time.AfterFunc(shutdownGrace, cancel)
	})
	return lasting, func() { stop(); cancel() }
}

func (p *progress) record(call *serverCall) runs.ToolCall {
	caller, _ := p.caller()
	return runs.ToolCall{Tool: call.Tool, Arguments: call.Arguments, External: true, ApprovedBy: caller.Approval.By}
}
