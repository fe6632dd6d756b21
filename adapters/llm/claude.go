package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	openai "github.com/sashabaranov/go-openai"
)

// thinkingBlocks is the field of an echo that holds Claude's.
const thinkingBlocks = "thinking_blocks"

// claudesLimit stands in for no limit on a reply's tokens, since this API needs one. All present models allow it.
const claudesLimit = 32_000

// anthropic takes nothing from the variables or profiles that the SDK's own client would read, so no other key or address comes in.
func (s Service) anthropic(web transport) anthropic.MessageService {
	address := strings.TrimSuffix(cmp.Or(s.BaseURL, "https://api.anthropic.com"), "/v1")
	return anthropic.NewMessageService(
		option.WithBaseURL(address), option.WithAPIKey(s.APIKey), option.WithHTTPClient(web), option.WithMaxRetries(0), option.WithoutOpenTelemetry())
}

// readClaude uses Anthropic's Messages API. Whether the model thinks is left to its own default.
func (e *endpoint) readClaude(ctx context.Context, reply *assembly, quirks quirk) error {
	stream := e.claude.NewStreaming(ctx, e.claudeRequest(reply.request, quirks))
	defer func() { _ = stream.Close() }()
	var whole anthropic.Message
	defer func() { reply.addClaudeMessage(whole) }()
	for stream.Next() && reply.goesOn() {
		event := stream.Current()
		if err := whole.Accumulate(event); err != nil {
			return err
		}
		reply.size += len(event.Delta.Thinking) + len(event.Delta.PartialJSON)
		reply.say(event.ContentBlock.Text + event.Delta.Text)
	}
	return stream.Err()
}

func (e *endpoint) claudeRequest(request Request, quirks quirk) anthropic.MessageNewParams {
	wire := anthropic.MessageNewParams{Model: e.Model, MaxTokens: claudesLimit}
	if quirks&refusesTokenLimit == 0 {
		wire.MaxTokens = int64(min(cmp.Or(request.MaxTokens, claudesLimit), claudesLimit))
	}
	for _, tool := range request.Tools {
		described := anthropic.ToolParam{Name: tool.Name, InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Arguments.encoded)}
		if tool.Description != "" {
			described.Description = anthropic.String(tool.Description)
		}
		wire.Tools = append(wire.Tools, anthropic.ToolUnionParam{OfTool: &described})
	}
	if request.NoCalls && len(request.Tools) > 0 {
		wire.ToolChoice.OfNone = new(anthropic.NewToolChoiceNoneParam())
	}
	if request.format != nil && quirks&refusesSchemas == 0 {
		// The SDK's own field is a map, which would lose the order of the properties.
		wire.OutputConfig.Format = param.Override[anthropic.JSONOutputFormatParam](encode(object{"type": "json_schema", "schema": request.format}))
	}
	wire.System, wire.Messages = e.claudePrompt(request, quirks)
	return wire
}

var claudesEndings = map[anthropic.StopReason]openai.FinishReason{
	anthropic.StopReasonMaxTokens: openai.FinishReasonLength, anthropic.StopReasonModelContextWindowExceeded: openai.FinishReasonLength,
	anthropic.StopReasonRefusal: openai.FinishReasonContentFilter,
}

// addClaudeMessage takes all but the text, which has been streamed.
func (a *assembly) addClaudeMessage(whole anthropic.Message) {
	for _, block := range whole.Content {
		switch block.Type {
		case "tool_use":
			a.calls = append(a.calls, &growingCall{Call: Call{ID: block.ID, Tool: block.Name, Arguments: string(block.Input)}})
		case "thinking", "redacted_thinking":
			a.items[thinkingBlocks] = append(a.items[thinkingBlocks], json.RawMessage(block.RawJSON()))
		}
	}
	if whole.StopReason != "" {
		a.finish = cmp.Or(claudesEndings[whole.StopReason], openai.FinishReasonStop)
	}
	used := whole.Usage
	a.usage = &Usage{
		In: int(used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens), Out: int(used.OutputTokens),
		Cached: int(used.CacheReadInputTokens), CacheWritten: int(used.CacheCreationInputTokens), Reasoning: int(used.OutputTokensDetails.ThinkingTokens),
	}
}
