package modeldouble

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tidwall/gjson"
)

// readChat reads OpenAI's chat completions.
func (d *Double) readChat(r *Request) error {
	tools := r.Body.Get("tools").Array()
	if len(tools) > 128 {
		return errors.New("invalid 'tools': array too long. Expected an array with maximum length 128")
	}
	for i, tool := range tools {
		name, schema := tool.Get("function.name").Str, tool.Get("function.parameters")
		if err := d.Provider.checkTool(i, name, schema); err != nil {
			return err
		}
		r.Tools[name] = schema
	}
	r.Format, r.NoCalls = r.Body.Get("response_format.json_schema.schema"), r.Body.Get("tool_choice").Str == "none"
	var open []string
	for _, message := range r.Body.Get("messages").Array() {
		images := len(message.Get(`content.#(type=="image_url")#`).Array())
		if role := message.Get("role").Str; images > 0 && role != "user" {
			return errors.New("image URLs are only allowed for messages with role 'user'")
		} else if role == "tool" && slices.Contains(open, message.Get("tool_call_id").Str) {
			open, r.Results = open[1:], append(r.Results, message.Get("content").Str)
		} else if role == "tool" || len(open) > 0 {
			return errors.New("an assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'")
		}
		r.Images += images
		for _, id := range message.Get("tool_calls.#.id").Array() {
			open = append(open, id.Str)
		}
		if first := message.Get("tool_calls.0"); d.Provider == Gemini && first.Exists() && !signedForGemini(first) {
			return errors.New("function call is missing a thought_signature in functionCall parts")
		}
	}
	return nil
}

func signedForGemini(call gjson.Result) bool {
	return slices.Contains([]string{signature, "skip_thought_signature_validator"}, call.Get("extra_content.google.thought_signature").Str)
}

func (d *Double) writeChat(w io.Writer, reply Reply, number int) {
	send := func(delta object) { sendEvent(w, object{"choices": []object{{"delta": delta}}}) }
	for _, piece := range halves(reply.Text) {
		send(object{"content": piece})
	}
	finish := "stop"
	for i, call := range reply.Calls {
		opening := object{"index": i, "id": fmt.Sprintf("call_%d_%d", number, i), "function": object{"name": call.Tool}}
		if finish = "tool_calls"; d.Provider == Gemini && i == 0 {
			opening["extra_content"] = object{"google": object{"thought_signature": signature}}
		}
		send(object{"tool_calls": []object{opening}})
		for _, piece := range halves(call.Arguments) {
			send(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	if reply.Broken {
		return
	} else if reply.Length {
		finish = "length"
	}
	sendEvent(w, object{"choices": []object{{"finish_reason": finish}}})
	usage := object{"prompt_tokens": TokensIn, "completion_tokens": TokensOut, "total_tokens": TokensIn + TokensOut, "prompt_tokens_details": object{"cached_tokens": TokensCached}}
	if d.Provider == Gemini || d.Provider == XAI {
		usage["completion_tokens"] = TokensOut - TokensThinking
	}
	if d.Provider != Gemini {
		usage["completion_tokens_details"] = object{"reasoning_tokens": TokensThinking}
	}
	sendEvent(w, object{"usage": usage})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}
