package llm

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"

	openai "github.com/sashabaranov/go-openai"
)

// readChat uses OpenAI's chat completions.
func (e *endpoint) readChat(ctx context.Context, reply *assembly, quirks quirk) error {
	request := reply.request
	wire := openai.ChatCompletionRequest{Model: e.Model}
	if quirks&refusesStreamOptions == 0 {
		wire.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	// Reasoning models refuse this limit, and would spend the newer one on thinking.
	if quirks&refusesTokenLimit == 0 {
		wire.MaxTokens = request.MaxTokens //nolint:staticcheck // Ollama reads no other limit.
	}
	var tools []object
	for _, tool := range request.Tools {
		function := object{"name": tool.Name, "description": tool.Description}
		if tool.Arguments.encoded != nil {
			function["parameters"] = tool.Arguments
		}
		tools = append(tools, object{"type": openai.ToolTypeFunction, "function": function})
	}
	if request.NoCalls && len(request.Tools) > 0 {
		wire.ToolChoice = "none"
	}
	if request.format != nil && quirks&refusesTemperature == 0 {
		wire.Temperature = steady
	}
	if request.format != nil && quirks&refusesSchemas == 0 {
		wire.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: request.Account.Purpose, Schema: request.format},
		}
	}
	var messages []object
	for _, message := range withImagesAfterResults(request.Messages) {
		messages = append(messages, chatMessage(message, e.echoOf(request, message, quirks)))
	}
	stream, err := e.api.CreateChatCompletionStream(context.WithValue(ctx, promptKey{}, prompt{tools, messages}), wire)
	if err != nil {
		return err
	}
	return reply.readAll(stream, reply.addChunk)
}

// withImagesAfterResults moves the images of tool results into a message after those, since OpenAI's API takes only a user's.
func withImagesAfterResults(messages []Message) (moved []Message) {
	var waiting [][]byte
	for i, message := range messages {
		if message.Role == ToolResult {
			waiting, message.Images = append(waiting, message.Images...), nil
		}
		moved = append(moved, message)
		if isLastResult := i == len(messages)-1 || messages[i+1].Role != ToolResult; isLastResult && len(waiting) > 0 {
			moved, waiting = append(moved, Message{Role: User, Text: "(These images are part of what the tools returned.)", Images: waiting}), nil
		}
	}
	return moved
}

// chatMessage is written here, since the library's type drops an empty content,
// which Ollama needs, and the fields that Gemini and OpenRouter want back.
func chatMessage(message Message, echo Echo) object {
	sent := object{"role": message.Role, "content": message.Text}
	if len(message.Images) > 0 {
		parts := []object{{"type": "text", "text": message.Text}}
		for _, image := range message.Images {
			parts = append(parts, object{"type": "image_url", "image_url": object{"url": dataURL(image)}})
		}
		sent["content"] = parts
	}
	if message.CallID != "" {
		sent["tool_call_id"] = message.CallID
	}
	for name, value := range echo.Fields {
		sent[name] = value
	}
	var calls []object
	for _, call := range message.Calls {
		wire := object{"id": call.ID, "type": "function", "function": object{"name": call.Tool, "arguments": call.parsable()}}
		if extra := echo.Calls[call.ID]; extra != nil {
			wire["extra_content"] = extra
		}
		calls = append(calls, wire)
		sent["tool_calls"] = calls
	}
	return sent
}

// parsable stands in for broken arguments, since servers refuse a history that they can't parse.
func (c Call) parsable() string {
	if !json.Valid([]byte(c.Arguments)) {
		return "{}"
	}
	return c.Arguments
}

func dataURL(image []byte) string {
	return "data:" + http.DetectContentType(image) + ";base64," + base64.StdEncoding.EncodeToString(image)
}

type chatChunk struct {
	Usage   *openAIUsage
	Error   any
	Choices []struct {
		FinishReason openai.FinishReason `json:"finish_reason"`
		Delta        struct {
			Content, Refusal, Reasoning string
			ReasoningContent            string   `json:"reasoning_content"`
			ReasoningDetails            []object `json:"reasoning_details"`
			ToolCalls                   []struct {
				openai.ToolCall
				Extra json.RawMessage `json:"extra_content"`
			} `json:"tool_calls"`
		}
	}
}

func (a *assembly) addChunk(data []byte) error {
	var chunk chatChunk
	if err := json.Unmarshal(data, &chunk); err != nil {
		return err
	}
	if chunk.Error != nil {
		return newRefusal(0, data)
	}
	if chunk.Usage != nil {
		a.usage = chunk.Usage.counted()
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	delta := chunk.Choices[0].Delta
	a.finish = cmp.Or(chunk.Choices[0].FinishReason, a.finish)
	a.think("reasoning_content", delta.ReasoningContent)
	a.think("reasoning", delta.Reasoning)
	for _, fragment := range delta.ReasoningDetails {
		a.addDetail(fragment)
	}
	for _, part := range delta.ToolCalls {
		call := a.callOf(part.ToolCall)
		call.ID, call.Tool = cmp.Or(call.ID, part.ID), cmp.Or(call.Tool, part.Function.Name)
		call.Arguments += part.Function.Arguments
		if a.size += len(part.Function.Arguments); part.Extra != nil {
			call.extra = part.Extra
		}
	}
	a.say(delta.Content + delta.Refusal)
	return nil
}

// callOf finds the call that a delta continues. Some services leave out the
// index or always send 0; then a new id starts a new call.
func (a *assembly) callOf(delta openai.ToolCall) *growingCall {
	index := 0
	if delta.Index != nil {
		index = *delta.Index
	}
	for _, call := range slices.Backward(a.calls) {
		hasNewID := delta.ID != "" && call.ID != "" && delta.ID != call.ID
		if call.index == index && !hasNewID {
			return call
		}
	}
	a.calls = append(a.calls, &growingCall{index: index})
	return a.calls[len(a.calls)-1]
}
