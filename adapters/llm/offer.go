package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	"github.com/cenkalti/backoff/v5"

	"azubi/adapters/llm/internal/schemas"
)

// MostTools is how many tools a request can have. OpenAI refuses more.
const MostTools = 128

// key changes with the tool's schema.
func (t Tool) key() string { return t.Name + "\n" + string(t.Arguments.encoded) }

// offer returns the tools that the service takes, each with a schema in its dialect.
func (e *endpoint) offer(tools []Tool, quirks quirk) (offered []Tool) {
	for _, tool := range tools {
		if fitted, err := e.fit(tool.Arguments, quirks); err != nil {
			e.leaveOut(tool, err)
		} else if !e.leavesOut(tool) {
			tool.Arguments = fitted
			offered = append(offered, tool)
		}
	}
	return offered
}

func (e *endpoint) fit(schema Schema, quirks quirk) (Schema, error) {
	dialect := schemas.Gemini
	switch {
	case schema.unfit != nil:
		return schema, schema.unfit
	case e.API == Anthropic:
		dialect = schemas.Claude
	case quirks&needsGeminiSchemas == 0:
		return schema, nil
	}
	var portable schemas.Object
	_ = json.Unmarshal(schema.encoded, &portable) // it was encoded from one
	fitted, err := dialect(portable)
	if schema.encoded = nil; fitted != nil {
		schema.encoded = encode(fitted)
	}
	return schema, err
}

func (e *endpoint) leaveOut(tool Tool, why error) {
	if _, known := e.leftOut.LoadOrStore(tool.key(), why); !known && e.onLeftOut != nil {
		e.onLeftOut(tool.Name, why)
	}
}

func (e *endpoint) leavesOut(tool Tool) bool {
	_, out := e.leftOut.Load(tool.key())
	return out
}

// leaveOutRefused finds the tools that a refusal is about, and reports whether there are any. It adds what that costs to spent.
func (e *endpoint) leaveOutRefused(ctx context.Context, tools []Tool, refused error, spent *Usage) bool {
	said := refusalOf(refused)
	tools = slices.DeleteFunc(slices.Clone(tools), e.leavesOut)
	if len(tools) == 0 || !said.isAbout(toolFaults) {
		return false
	}
	named := func(tool Tool) bool {
		return said.isAbout(regexp.MustCompile(`['"\x60 ]` + regexp.QuoteMeta(tool.Name) + `['"\x60,:]`))
	}
	if i := slices.IndexFunc(tools, named); i >= 0 {
		tools = tools[i : i+1]
	}
	// Others name no tool, or only its number. If a service refuses the plainest one too, no tool in particular is at fault.
	if e.try(ctx, []Tool{{Name: "plain", Description: "Does nothing.", Arguments: ForeignSchema(nil)}}, spent) == nil {
		_ = e.sift(ctx, tools, spent) // the first refusal stands if this fails
	}
	return slices.ContainsFunc(tools, e.leavesOut)
}

// sift leaves out the tools that the service refuses, which it finds by halving them.
func (e *endpoint) sift(ctx context.Context, tools []Tool, spent *Usage) error {
	err := e.try(ctx, tools, spent)
	if cause := CauseOf(err); cause != Rejected && cause != TooLong {
		return err
	}
	if len(tools) == 1 {
		e.leaveOut(tools[0], err)
		return nil
	}
	return errors.Join(e.sift(ctx, tools[:len(tools)/2], spent), e.sift(ctx, tools[len(tools)/2:], spent))
}

// try offers tools in a request that costs little more than they do. What the model then says doesn't matter.
func (e *endpoint) try(ctx context.Context, tools []Tool, spent *Usage) error {
	request := Request{Messages: []Message{{Role: User, Text: "Answer with OK."}}, Tools: tools, MaxTokens: 16}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		known := quirk(e.quirks.Load())
		response, err := e.stream(ctx, request, known)
		*spent = spent.plus(response.Usage)
		cause := CauseOf(err)
		if err == nil || cause == Rambled || cause == Malformed {
			return struct{}{}, nil
		}
		if learned := cause == Rejected && e.learnQuirks(err) != known; learned || cause.passing() {
			return struct{}{}, err
		}
		return struct{}{}, backoff.Permanent(err)
	}, backoff.WithBackOff(newPauses()), backoff.WithMaxTries(patientAttempts), backoff.WithMaxElapsedTime(0))
	return err
}

// Unfit returns why each tool that the main model can't be offered is left out, by its name.
// With ask, it puts all the others to the service too, which costs their length in tokens.
func (c *Client) Unfit(ctx context.Context, tools []Tool, ask bool) (unfit map[string]error, err error) {
	e := cmp.Or(c.main, &endpoint{})
	e.offer(tools, quirk(e.quirks.Load()))
	if ask && c.Configured() {
		var spent Usage
		for some := range slices.Chunk(slices.DeleteFunc(slices.Clone(tools), e.leavesOut), MostTools/4) {
			if err == nil {
				err = e.sift(ctx, some, &spent)
			}
		}
		c.record(Account{Purpose: "tools"}, e, e.priced(spent))
	}
	unfit = map[string]error{}
	for _, tool := range tools {
		if why, out := e.leftOut.Load(tool.key()); out {
			unfit[tool.Name] = why.(error)
		}
	}
	return unfit, err
}
