package modeldouble

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const thought = "I should use a tool."

// readMessages reads Anthropic's Messages API.
func readMessages(r *Request) error {
	messages := r.Body.Get("messages").Array()
	switch {
	case r.Body.Get("max_tokens").Int() < 1:
		return errors.New("max_tokens: Field required")
	case r.Body.Get("temperature").Exists():
		return errors.New("`temperature` is deprecated for this model")
	case len(messages) == 0 || messages[len(messages)-1].Get("role").Str != "user":
		return errors.New("the conversation must end with a user message")
	case len(r.Body.Get("@dig:cache_control").Array()) > 4:
		return errors.New("a maximum of 4 blocks with cache_control may be provided")
	}
	for i, tool := range r.Body.Get("tools").Array() {
		name, schema := tool.Get("name").Str, tool.Get("input_schema")
		if err := Anthropic.checkTool(i, name, schema); err != nil {
			return err
		}
		r.Tools[name] = schema
	}
	r.Format, r.NoCalls = r.Body.Get("output_config.format.schema"), r.Body.Get("tool_choice.type").Str == "none"
	if err := eachPart(r.Format, checkFormat); err != nil {
		return fmt.Errorf("output_config.format.schema: %w", err)
	}
	var seen, open []string
	for i, message := range messages {
		awaited := open
		open = nil
		for _, block := range message.Get("content").Array() {
			if err := checkBlock(block, seen); err != nil {
				return fmt.Errorf("messages.%d: %w", i, err)
			}
			r.Images += len(block.Get(`@dig:media_type`).Array())
			switch {
			case block.Get("type").Str == "tool_use":
				seen, open = append(seen, block.Get("id").Str), append(open, block.Get("id").Str)
			case len(awaited) > 0 && block.Get("tool_use_id").Str == awaited[0]:
				awaited, r.Results = awaited[1:], append(r.Results, block.Get("content.0.text").Str)
			case len(awaited) > 0 || block.Get("type").Str == "tool_result":
				return fmt.Errorf("messages.%d: each `tool_use` needs its `tool_result` at the start of the next message", i)
			}
		}
		if len(awaited) > 0 {
			return fmt.Errorf("messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after", i)
		}
	}
	return nil
}

var callID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func checkBlock(block gjson.Result, calls []string) error {
	switch id := block.Get("id").Str; block.Get("type").Str {
	case "text":
		if strings.TrimSpace(block.Get("text").Str) == "" {
			return errors.New("text content blocks must contain non-whitespace text")
		}
	case "thinking":
		if block.Get("signature").Str != signature || block.Get("thinking").Str != thought {
			return errors.New("invalid `signature` in `thinking` block")
		}
	case "tool_use":
		if !callID.MatchString(id) || slices.Contains(calls, id) || !block.Get("input").IsObject() {
			return errors.New("a `tool_use` needs a unique id of letters and digits, and an object as its input")
		}
	}
	return nil
}

func checkFormat(part gjson.Result) error {
	if part.Get("type").Str == "object" && part.Get("additionalProperties").Raw != "false" {
		return errors.New("for 'object' type, 'additionalProperties' must be explicitly set to false")
	}
	if keyword := firstOf(part, "minimum", "maximum", "minLength", "maxLength", "maxItems", "oneOf", "not"); keyword != "" {
		return fmt.Errorf("'%s' is not supported", keyword)
	}
	return nil
}

func writeMessage(w io.Writer, reply Reply, number int) {
	sendEvent(w, object{"type": "message_start", "message": object{"type": "message", "role": "assistant", "content": []any{}, "usage": object{
		"input_tokens": TokensIn - TokensCached, "cache_read_input_tokens": TokensCached, "cache_creation_input_tokens": 0, "output_tokens": 1,
	}}})
	sendEvent(w, object{"type": "ping"})
	index := 0
	send := func(block object, kind, field, text string, more ...object) {
		sendEvent(w, object{"type": "content_block_start", "index": index, "content_block": block})
		pieces := halves(text)
		for _, delta := range append([]object{{"type": kind, field: pieces[0]}, {"type": kind, field: pieces[1]}}, more...) {
			sendEvent(w, object{"type": "content_block_delta", "index": index, "delta": delta})
		}
		sendEvent(w, object{"type": "content_block_stop", "index": index})
		index++
	}
	send(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", thought, object{"type": "signature_delta", "signature": signature})
	if reply.Text != "" {
		send(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	stop := "end_turn"
	for i, call := range reply.Calls {
		stop = "tool_use"
		send(object{"type": "tool_use", "id": fmt.Sprintf("toolu_%d_%d", number, i), "name": call.Tool, "input": object{}}, "input_json_delta", "partial_json", call.Arguments)
	}
	if reply.Broken {
		return
	} else if reply.Length {
		stop = "max_tokens"
	}
	sendEvent(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": TokensOut, "output_tokens_details": object{"thinking_tokens": TokensThinking}}})
	sendEvent(w, object{"type": "message_stop"})
}
