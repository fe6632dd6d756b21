package llm

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// BytesPerToken is a cautious average for prose, code and German.
const BytesPerToken = 3

// longestReply ends a stream that no token limit ends.
const longestReply = 1 << 20

// An assembly puts a reply together from its chunks.
type assembly struct {
	request Request
	// alive is called for each chunk.
	alive  func()
	opened bool
	text   strings.Builder
	calls  []*growingCall
	size   int
	finish openai.FinishReason
	usage  *Usage

	// Services give their reasoning in one of these forms, and want it back in the same.
	thoughts map[string]string
	details  []object
	// items are whole parts of a reply, by the field of the echo.
	items map[string][]json.RawMessage
	echo  Echo
}

type growingCall struct {
	Call
	index int
	extra json.RawMessage
}

// chunks is a stream of either of OpenAI's APIs.
type chunks interface {
	RecvRaw() ([]byte, error)
	Close() error
}

func (a *assembly) readAll(stream chunks, add func([]byte) error) error {
	defer func() { _ = stream.Close() }()
	for a.goesOn() {
		data, err := stream.RecvRaw()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := add(data); err != nil {
			return err
		}
	}
	return nil
}

// goesOn is called before each chunk, and ends a reply that has grown too long.
func (a *assembly) goesOn() bool {
	a.opened = true
	if a.alive(); a.size > longestReply {
		a.finish = openai.FinishReasonLength
	}
	return a.size <= longestReply
}

func (a *assembly) say(text string) {
	a.text.WriteString(text)
	if a.size += len(text); text != "" && a.request.OnText != nil {
		a.request.OnText(a.visibleText())
	}
}

func (a *assembly) think(field, text string) {
	if text == "" {
		return
	}
	if a.thoughts == nil {
		a.thoughts = map[string]string{}
	}
	a.thoughts[field] += text
	a.size += len(text)
}

var thinkingTags = map[string]string{"<think>": "</think>", "<thinking>": "</thinking>", "<thought>": "</thought>", "[THINK]": "[/THINK]"}

// visibleText leaves out the reasoning that some servers put before the answer.
// Where the chat template has opened it, only its end shows, on a line of its own.
func (a *assembly) visibleText() string {
	text := strings.TrimSpace(a.text.String())
	for opening, closing := range thinkingTags {
		tagIsArriving := a.finish == "" && strings.HasPrefix(opening, text)
		if strings.HasPrefix(text, opening) || tagIsArriving {
			_, text, _ = strings.Cut(text, closing)
		} else if before, answer, closed := strings.Cut(text, "\n"+closing+"\n"); closed && !strings.Contains(before, opening) {
			text = answer
		}
	}
	return strings.TrimSpace(text)
}

func (a *assembly) response() Response {
	message := Message{Role: Assistant, Text: a.visibleText()}
	a.echo.Fields, a.echo.Calls = map[string]json.RawMessage{}, map[string]json.RawMessage{}
	for _, call := range a.calls {
		call.ID, call.Arguments = cmp.Or(call.ID, rand.Text()[:9]), cmp.Or(call.Arguments, "{}")
		if message.Calls = append(message.Calls, call.Call); call.extra != nil {
			a.echo.Calls[call.ID] = call.extra
		}
	}
	for field, text := range a.thoughts {
		a.echo.Fields[field] = encode(text)
	}
	for field, parts := range a.items {
		a.echo.Fields[field] = encode(parts)
	}
	if len(a.details) > 0 {
		a.echo.Fields["reasoning_details"] = encode(a.details)
	}
	if len(a.calls) > 0 && len(a.echo.Fields)+len(a.echo.Calls) > 0 {
		message.Echo = a.echo
	}
	if a.usage != nil && a.usage.In > 0 {
		return Response{Message: message, Usage: *a.usage}
	}
	estimate := Usage{Out: a.size / BytesPerToken}
	for _, sent := range a.request.Messages {
		estimate.In += len(sent.Text) / BytesPerToken
	}
	return Response{Message: message, Usage: estimate}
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
