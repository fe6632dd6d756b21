package llm

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
)

// A claudeTurn is all that one side says in a row. The results of a step have to be in the one message after it.
type claudeTurn struct {
	assistants bool
	blocks     []anthropic.ContentBlockParamUnion
}

func (e *endpoint) claudePrompt(request Request, quirks quirk) (system []anthropic.TextBlockParam, messages []anthropic.MessageParam) {
	var turns []claudeTurn
	ids := callIDs{taken: map[string]bool{}}
	for _, message := range request.Messages {
		next := claudeTurn{assistants: message.Role == Assistant, blocks: textAndImages(message)}
		switch message.Role {
		case System:
			if len(next.blocks) > 0 {
				system = append(system, *next.blocks[0].OfText)
			}
			continue
		case Assistant:
			next.blocks = slices.Concat(thinking(e.echoOf(request, message, quirks)), next.blocks, toolUses(message, &ids))
		case ToolResult:
			next.blocks = toolResult(ids.answered(), next.blocks)
		case User:
		}
		if last := len(turns) - 1; last >= 0 && turns[last].assistants == next.assistants {
			turns[last].blocks = append(turns[last].blocks, next.blocks...)
		} else if len(next.blocks) > 0 {
			turns = append(turns, next)
		}
	}
	markForCache(system, turns, request.Grows)
	for _, turn := range turns {
		if turn.assistants {
			messages = append(messages, anthropic.NewAssistantMessage(turn.blocks...))
		} else {
			messages = append(messages, anthropic.NewUserMessage(turn.blocks...))
		}
	}
	return system, messages
}

// markForCache marks the ends of the parts that other requests begin with: the tools and instructions, the
// last request or the examples, and the whole if that grows. Marking any more would only cost the price of writing it.
func markForCache(system []anthropic.TextBlockParam, turns []claudeTurn, grows bool) {
	if len(system) > 0 {
		system[len(system)-1].CacheControl = anthropic.NewCacheControlEphemeralParam()
	}
	ends := []int{len(turns) - 2}
	if grows {
		ends = []int{len(turns) - 3, len(turns) - 1}
	}
	for _, i := range ends {
		if i < 0 {
			continue
		}
		if mark := turns[i].blocks[len(turns[i].blocks)-1].GetCacheControl(); mark != nil {
			*mark = anthropic.NewCacheControlEphemeralParam()
		}
	}
}

// textAndImages leaves out a blank text, which the API refuses.
func textAndImages(message Message) (blocks []anthropic.ContentBlockParamUnion) {
	if strings.TrimSpace(message.Text) != "" {
		blocks = append(blocks, anthropic.NewTextBlock(message.Text))
	}
	for _, image := range message.Images {
		blocks = append(blocks, anthropic.NewImageBlockBase64(http.DetectContentType(image), base64.StdEncoding.EncodeToString(image)))
	}
	return blocks
}

func thinking(echo Echo) (blocks []anthropic.ContentBlockParamUnion) {
	var stored []anthropic.ContentBlockUnion
	_ = json.Unmarshal(echo.Fields[thinkingBlocks], &stored) // most messages have none
	for _, block := range stored {
		blocks = append(blocks, block.ToParam())
	}
	return blocks
}

func toolUses(message Message, ids *callIDs) (blocks []anthropic.ContentBlockParamUnion) {
	for _, call := range message.Calls {
		arguments := strings.TrimSpace(call.parsable())
		if arguments[0] != '{' {
			arguments = "{}"
		}
		blocks = append(blocks, anthropic.NewToolUseBlock(ids.called(call.ID), json.RawMessage(arguments), call.Tool))
	}
	return blocks
}

func toolResult(id string, blocks []anthropic.ContentBlockParamUnion) []anthropic.ContentBlockParamUnion {
	result := anthropic.ToolResultBlockParam{ToolUseID: id}
	for _, block := range blocks {
		result.Content = append(result.Content, anthropic.ToolResultBlockParamContentUnion{OfText: block.OfText, OfImage: block.OfImage})
	}
	return []anthropic.ContentBlockParamUnion{{OfToolResult: &result}}
}

// callIDs gives a new id to a call whose own the API would refuse. Another model may have made that, and repeated it.
type callIDs struct {
	taken map[string]bool
	// open are those whose results are still to come, which they do in the calls' order.
	open []string
}

var claudesID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func (c *callIDs) called(id string) string {
	if c.taken[id] || !claudesID.MatchString(id) {
		id = fmt.Sprint("renamed_", len(c.taken))
	}
	c.taken[id], c.open = true, append(c.open, id)
	return id
}

func (c *callIDs) answered() (id string) {
	if len(c.open) > 0 {
		id, c.open = c.open[0], c.open[1:]
	}
	return id
}
