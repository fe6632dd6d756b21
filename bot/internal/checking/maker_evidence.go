package checking

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/checking/codecheck"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

//go:embed mend.md
var mendPrompt string

// Evidence is the work that a person corrected, and the mended one, as far as they are at hand.
type evidence struct {
	corrected, mended string
	// called is the tool, if the work was a call of one. The texts are its arguments then.
	called string
	// asked says that the model has had its say on them.
	asked bool
}

func evidenceOf(tx *storage.Tx, c skills.Check) (e evidence) {
	corrected, _ := runs.Get(tx, access.Audience{Operator: true}, runs.ID(c.Corrected))
	mended, _ := runs.Get(tx, access.Audience{Operator: true}, runs.ID(c.Mended))
	e.called, e.corrected = workOf(corrected)
	// The answer to a correction may be a mere "Understood", or the same again.
	const leastAlike = 0.3
	if called, text := workOf(mended); called == e.called && text != e.corrected && skills.GistOf(text).Like(skills.GistOf(e.corrected)) >= leastAlike {
		e.mended = text
	}
	return e
}

// workOf returns a run's last call with effects, or else its answer.
func workOf(run runs.Run) (tool, text string) {
	for _, call := range slices.Backward(run.Calls) {
		if call.Effects || call.Ended() == runs.Awaiting {
			return call.Tool, call.Arguments
		}
	}
	if run.Ended() != runs.Succeeded {
		return "", ""
	}
	return "", run.Reply
}

// tool is a line for the model, with names only.
func (e *evidence) tool() string {
	var arguments map[string]any
	if e.called == "" || json.Unmarshal([]byte(e.corrected), &arguments) != nil {
		return ""
	}
	return wording.Clip(fmt.Sprintf("The tool: %s, with %s", e.called, strings.Join(slices.Sorted(maps.Keys(arguments)), ", ")), 300) + "\n"
}

func (e *evidence) passes(check skills.RuleCheck, text string) bool {
	sample := codecheck.Reply(text)
	if e.called != "" {
		sample = codecheck.Call(text, check.Argument)
	}
	return len(sample.Test(check, false)) == 0
}

func (e *evidence) isCaughtBy(check skills.RuleCheck) bool {
	return e.corrected == "" || !e.passes(check, e.corrected)
}

// proves reports whether both texts are at hand, and a check tells them apart.
func (e *evidence) proves(check skills.RuleCheck) bool {
	return e.mended != "" && e.objection(check) == nil
}

// The model reads these.
var (
	errTooLax    = errors.New(`a reply that breaks the rule has passed that test; give a stricter one, or "judged"`)
	errTooStrict = errors.New(`a reply that keeps the rule has failed that test; give a fairer one, or "judged"`)
)

func (e *evidence) objection(check skills.RuleCheck) error {
	switch {
	case e.corrected == "":
		return nil
	case !e.isCaughtBy(check):
		return errTooLax
	case e.mended != "" && !e.passes(check, e.mended):
		return errTooStrict
	}
	return nil
}

// holdAgainst demands that a check fails the corrected work and passes the mended one. If it doesn't,
// the fault may lie with those, so the model is asked about them once, without seeing the check.
func (m *Maker) holdAgainst(ctx context.Context, rule skills.Rule, check skills.RuleCheck, e *evidence) error {
	if err := e.objection(check); err != nil && !e.asked {
		if err := m.mend(ctx, rule, e); err != nil && !llm.CauseOf(err).Particular() {
			return err
		}
	}
	return e.objection(check)
}

func (m *Maker) mend(ctx context.Context, rule skills.Rule, e *evidence) error {
	type mending struct {
		Verdict string `json:"verdict"`
		Mended  string `json:"mended"`
	}
	e.asked = true
	text := wording.WithoutMiddle(e.corrected, longestShown)
	request := llm.Ask(origin.Background("mend", rule.Skill.Scope), 200+len(text)/2, mendPrompt, "The text:\n"+text+"\n\nThe rule:\n"+rule.Rule)
	request.Choices, request.Once = map[string][]string{"verdict": {"breaks", "keeps", "none"}}, true
	answer, err := llm.Structured[mending](ctx, m.Model, request, nil)
	switch {
	case answer.Verdict == "keeps": // so the rule was said beside that work, and not about it
		e.corrected, e.mended = "", ""
	case strings.TrimSpace(answer.Mended) != "":
		e.mended = answer.Mended
	}
	return err
}
