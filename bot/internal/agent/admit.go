package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// admit returns why a call can't run now. It takes the strictest light among the tool and the turn's skills.
func (a *Agent) admit(tx *storage.Tx, p *progress, call *serverCall) error {
	if !call.tool.AllowedFor(p.from) {
		return errToolDenied
	}
	if err := call.tool.Arguments.Decode(call.Arguments, new(any)); err != nil {
		return fmt.Errorf("%w: %w", errUnfit, err)
	}
	if p.repeats(call) {
		return errRepeated
	}
	if call.tool.Effects && p.awaitsApproval() {
		return errHeldBack
	}
	if p.hadEffect(tx, call.Call) {
		return errors.New(prompt.DoneBefore)
	}
	call.light = call.tool.Light
	for _, use := range p.run.Skills {
		skill, _ := a.Library.Header(tx, p.from.Actor.Audience, use.ID)
		call.light = call.light.Stricter(skill.Risk)
	}
	if err := p.sendBack(call); err != nil {
		return err
	}
	if caller, _ := p.caller(); caller.Approval.Light.Stricter(call.light) != caller.Approval.Light.Stricter(skills.Green) {
		if len(call.Arguments) > longestApproved {
			return fmt.Errorf("a call that needs approval has to be shown in full, and can have %d bytes of arguments", longestApproved)
		}
		return errAwaiting
	}
	return nil
}

// repeats reports whether the run has made a call already, and would gain nothing from making it again.
func (p *progress) repeats(call *serverCall) bool {
	prepared := false // by a call that has worked since, such as one that unlocks a record
	for _, earlier := range slices.Backward(p.run.Calls) {
		neverRan := earlier.Ended() == runs.Unavailable || earlier.Ended() == runs.SentBack
		mayPass := earlier.Ended() == runs.Failed && earlier.Outage && !earlier.Effects
		mended := earlier.Rejected && prepared
		if earlier.Tool == call.Tool && sameJSON(earlier.Arguments, call.Arguments) && !neverRan && !mayPass && !mended {
			return true
		}
		if earlier.Effects && !call.tool.Effects {
			return false // what it reads may have changed since
		}
		prepared = prepared || earlier.External && earlier.Ended() == runs.Succeeded
	}
	return false
}

func (p *progress) awaitsApproval() bool {
	return slices.ContainsFunc(p.run.Calls, func(call runs.ToolCall) bool { return call.Ended() == runs.Awaiting })
}

// hadEffect reports whether a call was made already by a run that this one takes up: one
// that waited for an approval, or ended without an answer. After a 👎, any call of the tool counts.
func (p *progress) hadEffect(tx *storage.Tx, call llm.Call) bool {
	reconsidered := false
	counts := func(made runs.ToolCall) bool {
		again := sameJSON(made.Arguments, call.Arguments) && !made.Rejected
		alike := reconsidered || again
		return made.Tool == call.Tool && made.Effects && alike
	}
	for run := p.run; ; {
		reconsidered = reconsidered || run.Reconsiders != 0
		earlier, ok := runs.Get(tx, access.Audience{Operator: true}, cmp.Or(run.Reconsiders, run.Continues, run.Follows))
		takenUp := run.Reconsiders != 0 || run.Continues != 0 || earlier.Ended() != runs.Succeeded
		if !ok || !takenUp {
			return false
		}
		if run = earlier; slices.ContainsFunc(run.Calls, counts) {
			return true
		}
	}
}

func sameJSON(a, b string) bool {
	var x, y any
	if json.Unmarshal([]byte(a), &x) != nil || json.Unmarshal([]byte(b), &y) != nil {
		return a == b
	}
	return reflect.DeepEqual(x, y)
}
