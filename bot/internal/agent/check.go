package agent

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"azubi/adapters/llm"
	"azubi/bot/internal/checking"
	"azubi/bot/internal/checking/codecheck"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// caseOf returns the rules of the skills that the turn relies on and of one more, and what checking them needs to know.
func (a *Agent) caseOf(p *progress, named []string, also string) (c checking.Case, rules []skills.Rule, err error) {
	err = a.DB.View(func(tx *storage.Tx) error {
		relied := p.relied(tx, named)
		// The model that is checked doesn't get to say that nothing applies.
		if best := slices.IndexFunc(p.run.Skills, func(use runs.Use) bool { return use.Recalled }); len(relied) == 0 && best >= 0 {
			relied = []skills.ID{p.run.Skills[best].ID}
		}
		if i := slices.IndexFunc(p.run.Skills, func(use runs.Use) bool { return use.Name == also }); i >= 0 {
			relied = append(relied, p.run.Skills[i].ID)
		}
		if rules = a.rulesOf(tx, p, relied); len(rules) == 0 {
			return nil
		}
		c = checking.Case{Account: p.from.Account(""), Request: p.run.Request, Judge: a.Judging, Delivered: slices.ContainsFunc(p.run.Calls, deliversText)}
		if earlier, ok := runs.Get(tx, p.from.Actor.Audience, p.run.Follows); ok && earlier.Request != p.run.Request {
			c.Earlier = earlier.Request
		}
		for _, policy := range a.policies(tx, p) {
			c.Policies = append(c.Policies, policy.Body)
		}
		if p.from.Actor.Role >= access.Member {
			c.Wishes = func(quote string) bool { return learn.InOwnWords(p.run.Request, quote) }
		}
		return nil
	})
	return c, rules, err
}

func deliversText(call runs.ToolCall) bool {
	sent := call.Tool == sendFile && call.Ended() == runs.Succeeded
	return (call.Effects || sent) && codecheck.Call(call.Arguments).HasProse()
}

// checkAnswer returns the draft if it keeps the rules. Otherwise it has the model repair that
// once, and returns the better of the two. Only that one ever enters the conversation.
func (a *Agent) checkAnswer(ctx context.Context, p *progress, draft llm.Message) llm.Message {
	answer, closing := prompt.SplitAnswer(draft.Text)
	c, rules, err := a.caseOf(p, closing.Skills, "")
	noNews := p.watch != nil && prompt.IsUnchanged(answer)
	if err != nil || len(rules) == 0 || answer == "" || noNews {
		return draft
	}
	reply := checking.Reply(answer)
	first := a.Checker.Check(ctx, c, rules, reply)
	final := first
	if len(first.Faults) > 0 {
		if repaired, text, ok := a.repair(ctx, p, draft, first); ok {
			again := checking.Reply(text)
			second := a.Checker.Recheck(ctx, c, first, again)
			if len(second.Faults) < len(first.Faults) && !a.Checker.GivesUp(ctx, c, first, reply, again) {
				draft, final, p.cut = repaired, second, false
			}
		}
	}
	p.noteVerdict(first, skills.Repaired)
	p.noteVerdict(final, skills.Broken)
	return draft
}

// repair asks for a second draft, and lets no tool run. It reports whether that is an answer at all.
func (a *Agent) repair(ctx context.Context, p *progress, draft llm.Message, v checking.Verdict) (_ llm.Message, answer string, ok bool) {
	request, err := a.request(ctx, p)
	if err != nil {
		return llm.Message{}, "", false
	}
	// The stream keeps showing the first draft, which may yet be the better one.
	request.Account.Purpose, request.NoCalls, request.OnText = "repair", true, nil
	request.Messages = append(request.Messages, draft, llm.Message{Role: llm.User, Text: prompt.Repair(v.Named())})
	response, err := a.chat(ctx, p, request)
	if err != nil && ctx.Err() == nil {
		a.Log.Warn("the model couldn't repair its answer", "run", p.run.ID, "error", err)
	}
	_, closing := prompt.SplitAnswer(draft.Text)
	answer, _ = prompt.SplitAnswer(response.Message.Text)
	response.Message.Text = prompt.JoinAnswer(answer, closing)
	isAnswer := err == nil && answer != "" && len(response.Message.Calls) == 0 && !prompt.IsWrittenCall(answer)
	return response.Message, answer, isAnswer
}

// checkCall finds the rules that a call with effects breaks. One that a person has approved stands as they saw it.
func (a *Agent) checkCall(ctx context.Context, p *progress, call *serverCall) {
	if caller, _ := p.caller(); !call.tool.Effects || !call.tool.AllowedFor(p.from) || caller.Approval.By != "" {
		return
	}
	if c, rules, err := a.caseOf(p, nil, skills.ServerSkill(call.tool.source.Server)); err == nil && len(rules) > 0 {
		call.verdict = a.Checker.Check(ctx, c, rules, checking.Call(call.Call, call.tool.Arguments))
	}
}

// checkFile sends a file that the model has written back to it if that breaks a rule, since it takes an answer's place.
func (a *Agent) checkFile(ctx context.Context, p *progress, call llm.Call) error {
	var args fileArgs
	if fit := json.Unmarshal([]byte(call.Arguments), &args) == nil; !fit || args.Content == "" {
		return nil // the tool says what is wrong with its arguments, and a tool's file isn't the model's writing
	}
	c, rules, err := a.caseOf(p, nil, "")
	if len(rules) == 0 {
		return err
	}
	return p.sendBack(&serverCall{Call: call, verdict: a.Checker.Check(ctx, c, rules, checking.Call(call, llm.SchemaOf[fileArgs]()))})
}

// A sentBack error tells the model which rules its call breaks.
type sentBack struct{ error }

// sendBack lets the model repair a tool's call once in a turn. After that, a call that still breaks a rule needs a person's yes.
func (p *progress) sendBack(call *serverCall) error {
	again := slices.ContainsFunc(p.run.Calls, func(made runs.ToolCall) bool { return made.Tool == call.Tool && made.Ended() == runs.SentBack })
	if len(call.verdict.Faults) > 0 && !again {
		p.noteVerdict(call.verdict, skills.Repaired)
		return sentBack{errors.New(prompt.SendBack(call.verdict.Named()))}
	}
	if p.noteVerdict(call.verdict, skills.Broken); len(call.verdict.Faults) > 0 {
		call.light = call.light.Stricter(skills.Yellow)
	}
	return nil
}
