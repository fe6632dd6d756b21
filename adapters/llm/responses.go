package llm

import (
	"context"
	"encoding/json"
	"errors"

	openai "github.com/sashabaranov/go-openai"
)

// reasoningItems is the field of an echo that holds a response's encrypted reasoning.
const reasoningItems = "reasoning_items"

// readResponse uses the Responses API, and has the service store nothing.
func (e *endpoint) readResponse(ctx context.Context, reply *assembly, quirks quirk) error {
	request := reply.request
	wire := openai.CreateResponseRequest{Model: e.Model, Store: new(false), Include: []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}}
	var input []any
	for _, message := range withImagesAfterResults(request.Messages) {
		input = append(input, responseItems(message, e.echoOf(request, message, quirks))...)
	}
	wire.Input = input
	for _, tool := range request.Tools {
		// Unless it is told otherwise, this API makes every argument a required one.
		wire.Tools = append(wire.Tools, openai.Tool{Type: openai.ToolTypeFunction, Parameters: object{
			"name": tool.Name, "description": tool.Description, "parameters": tool.Arguments, "strict": false,
		}})
	}
	if request.NoCalls && len(request.Tools) > 0 {
		wire.ToolChoice = "none"
	}
	if request.format != nil && quirks&refusesSchemas == 0 {
		wire.ExtraBody = object{"text": object{"format": object{"type": "json_schema", "name": request.Account.Purpose, "schema": request.format, "strict": false}}}
	}
	stream, err := e.api.CreateResponseStream(ctx, wire)
	if err != nil {
		return err
	}
	return reply.readAll(stream, reply.addEvent)
}

func responseItems(message Message, echo Echo) (items []any) {
	if message.Role == ToolResult {
		return []any{object{"type": "function_call_output", "call_id": message.CallID, "output": message.Text}}
	}
	_ = json.Unmarshal(echo.Fields[reasoningItems], &items) // most messages have none
	if len(message.Images) > 0 {
		parts := []object{{"type": "input_text", "text": message.Text}}
		for _, image := range message.Images {
			parts = append(parts, object{"type": "input_image", "image_url": dataURL(image)})
		}
		items = append(items, object{"role": message.Role, "content": parts})
	} else if message.Text != "" {
		items = append(items, object{"role": message.Role, "content": message.Text})
	}
	for _, call := range message.Calls {
		items = append(items, object{"type": "function_call", "call_id": call.ID, "name": call.Tool, "arguments": call.parsable()})
	}
	return items
}

func (a *assembly) addEvent(data []byte) error {
	var event openai.ResponseStreamEvent
	var raw struct {
		Item     json.RawMessage
		Response struct{ Usage *openAIUsage }
	}
	if err := errors.Join(json.Unmarshal(data, &event), json.Unmarshal(data, &raw)); err != nil {
		return err
	}
	switch item, response := event.Item, event.Response; {
	case event.Type == "response.output_text.delta" || event.Type == "response.refusal.delta":
		a.say(event.Delta)
	case event.Type == "response.output_item.done" && item != nil && item.Type == "function_call":
		a.calls, a.size = append(a.calls, &growingCall{Call: Call{ID: item.CallID, Tool: item.Name, Arguments: item.Arguments}}), a.size+len(item.Arguments)
	case event.Type == "response.output_item.done" && item != nil && item.Type == "reasoning":
		a.items[reasoningItems] = append(a.items[reasoningItems], raw.Item)
	case event.Type == "error":
		return newRefusal(0, data)
	case response != nil && response.Error != nil:
		return newRefusal(0, encode(response.Error))
	case response != nil:
		if raw.Response.Usage != nil {
			a.usage = raw.Response.Usage.counted()
		}
		if response.Status == openai.ResponseStatusCompleted {
			a.finish = openai.FinishReasonStop
		} else if why := response.IncompleteDetails; why != nil && why.Reason == "content_filter" {
			a.finish = openai.FinishReasonContentFilter
		} else if response.Status == openai.ResponseStatusIncomplete {
			a.finish = openai.FinishReasonLength
		}
	}
	return nil
}
