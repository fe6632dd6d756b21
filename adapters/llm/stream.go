package llm

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

// BytesPerToken is a cautious average for prose, code and German.
const BytesPerToken = 3

// longestReply ends a stream that no token limit ends.
const longestReply = 1 << 20

// stream makes one attempt. The response has the cost even when it fails.
func (c *Client) stream(ctx context.Context, request Request) (Response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.config.Patience, func() { cancel(Failure{Cause: Silent}) })
	defer silence.Stop()
	fail := func(err error, otherwise Cause) error {
		failure := classify(err, otherwise)
		if request.hasImages() && otherwise == Rejected && (failure.Cause == Rejected || aboutImages.MatchString(err.Error())) {
			failure.Cause = Blind
		}
		return cmp.Or[error](context.Cause(ctx), failure)
	}

	stream, err := c.api.CreateChatCompletionStream(ctx, c.wireRequest(request))
	if _, network := errors.AsType[*url.Error](err); network {
		return Response{}, fail(err, Unreachable)
	} else if err != nil {
		return Response{}, fail(err, Rejected)
	}
	defer func() { _ = stream.Close() }()

	var reply assembly
	for reply.size <= longestReply {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return reply.response(request), reply.fault()
		}
		if err != nil {
			return reply.response(request), fail(err, CutOff)
		}
		silence.Reset(c.config.Patience)
		if reply.add(chunk) && request.OnText != nil {
			request.OnText(reply.visibleText())
		}
	}
	return reply.response(request), Failure{Cause: Rambled}
}

func (c *Client) wireRequest(request Request) openai.ChatCompletionRequest {
	wire := openai.ChatCompletionRequest{Model: c.config.Model, StreamOptions: &openai.StreamOptions{IncludeUsage: true}}
	limited := wire
	limited.MaxTokens = request.MaxTokens //nolint:staticcheck // Ollama reads no other limit.
	// OpenAI's reasoning models refuse that limit, and would spend another on thinking.
	if !errors.Is(openai.NewReasoningValidator().Validate(limited), openai.ErrReasoningModelMaxTokensDeprecated) {
		wire = limited
	}
	for _, message := range request.Messages {
		sent := openai.ChatCompletionMessage{Role: string(message.Role), Content: message.Text, ToolCallID: message.CallID}
		if len(message.Images) > 0 {
			sent.Content, sent.MultiContent = "", partsOf(message)
		}
		for _, call := range message.Calls {
			if !json.Valid([]byte(call.Arguments)) {
				call.Arguments = "{}" // servers refuse a history that they can't parse
			}
			sent.ToolCalls = append(sent.ToolCalls, openai.ToolCall{
				ID: call.ID, Type: openai.ToolTypeFunction,
				Function: openai.FunctionCall{Name: call.Tool, Arguments: call.Arguments},
			})
		}
		wire.Messages = append(wire.Messages, sent)
	}
	for _, tool := range request.Tools {
		wire.Tools = append(wire.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{
			Name: tool.Name, Description: tool.Description, Parameters: tool.Arguments,
		}})
	}
	if request.NoCalls && len(request.Tools) > 0 {
		wire.ToolChoice = "none"
	}
	if request.format != nil {
		wire.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: request.Account.Purpose, Schema: request.format},
		}
	}
	return wire
}

func partsOf(message Message) []openai.ChatMessagePart {
	parts := []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: message.Text}}
	for _, image := range message.Images {
		address := "data:" + http.DetectContentType(image) + ";base64," + base64.StdEncoding.EncodeToString(image)
		parts = append(parts, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: address}})
	}
	return parts
}

// An assembly puts a reply together from its chunks.
type assembly struct {
	text    strings.Builder
	calls   []Call
	byIndex map[int]int
	size    int
	finish  openai.FinishReason
	usage   *openai.Usage
}

// add reports whether the chunk had text.
func (a *assembly) add(chunk openai.ChatCompletionStreamResponse) bool {
	a.usage = cmp.Or(chunk.Usage, a.usage)
	if len(chunk.Choices) == 0 {
		return false
	}
	choice := chunk.Choices[0]
	a.finish = cmp.Or(choice.FinishReason, a.finish)
	text := choice.Delta.Content + choice.Delta.Refusal
	a.text.WriteString(text)
	a.size += len(text) + len(choice.Delta.ReasoningContent)
	for _, delta := range choice.Delta.ToolCalls {
		call := a.callOf(delta)
		call.ID, call.Tool = cmp.Or(call.ID, delta.ID), cmp.Or(call.Tool, delta.Function.Name)
		call.Arguments += delta.Function.Arguments
		a.size += len(delta.Function.Arguments)
	}
	return text != ""
}

// callOf finds the call that a delta continues. Some services leave out the
// index or always send 0; then a new id starts a new call.
func (a *assembly) callOf(delta openai.ToolCall) *Call {
	index := 0
	if delta.Index != nil {
		index = *delta.Index
	}
	i, known := a.byIndex[index]
	if !known || delta.ID != "" && a.calls[i].ID != "" && delta.ID != a.calls[i].ID {
		if a.byIndex == nil {
			a.byIndex = map[int]int{}
		}
		i = len(a.calls)
		a.byIndex[index] = i
		a.calls = append(a.calls, Call{})
	}
	return &a.calls[i]
}

// visibleText leaves out the reasoning that some servers put before the answer.
func (a *assembly) visibleText() string {
	const opening, closing = "<think>", "</think>"
	text := strings.TrimSpace(a.text.String())
	if strings.HasPrefix(text, opening) || a.finish == "" && strings.HasPrefix(opening, text) {
		_, text, _ = strings.Cut(text, closing)
	}
	return strings.TrimSpace(text)
}

func (a *assembly) response(request Request) Response {
	for i := range a.calls {
		a.calls[i].ID = cmp.Or(a.calls[i].ID, rand.Text()[:9])
		a.calls[i].Arguments = cmp.Or(a.calls[i].Arguments, "{}")
	}
	response := Response{Message: Message{Role: Assistant, Text: a.visibleText(), Calls: a.calls}}
	if a.usage != nil {
		response.In, response.Out = a.usage.PromptTokens, a.usage.CompletionTokens
		return response
	}
	for _, message := range request.Messages {
		response.In += len(message.Text) / BytesPerToken
	}
	response.Out = a.size / BytesPerToken
	return response
}

// fault says why an ended stream is no whole reply. One that was cut off ends
// just like a whole one, except that it has no finish reason.
func (a *assembly) fault() error {
	switch {
	case a.finish == "" || a.finish == "error":
		return Failure{Cause: CutOff}
	case a.finish == openai.FinishReasonLength:
		return Failure{Cause: Rambled}
	case a.finish == openai.FinishReasonContentFilter:
		return Failure{Cause: Filtered}
	case a.visibleText() == "" && len(a.calls) == 0:
		return Failure{Cause: Malformed, Detail: errors.New("it was empty")}
	}
	return nil
}
