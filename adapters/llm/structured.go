package llm

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Structured asks for an answer of type T that check, unless it is nil, accepts. The schema also
// goes into the first message, for services that ignore schemas. A model that
// gets it wrong is told why, and has one more try.
func Structured[T any](ctx context.Context, c *Client, request Request, check func(T) error) (T, error) {
	var none T
	schema := recentSchemaOf[T](request.Choices, request.Explained)
	request.format = &schema
	request.Messages = slices.Clone(request.Messages)
	if !request.Explained {
		request.Messages[0].Text += "\nAnswer with one JSON object and nothing else. Its schema:\n" + string(schema.encoded)
	}

	var fault error
	for range 2 {
		response, err := c.Chat(ctx, request)
		if err != nil {
			return none, err
		}
		var answer T
		if fault = schema.Decode(outermostObject(response.Message.Text), &answer); fault == nil {
			if check != nil {
				fault = check(answer)
			}
			if fault == nil {
				return answer, nil
			}
		}
		if request.Once {
			break
		}
		request.Messages = append(request.Messages,
			Message{Role: Assistant, Text: response.Message.Text},
			Message{Role: User, Text: fmt.Sprintf("That can't be used: %v. Send the corrected JSON object.", fault)})
	}
	return none, Failure{Cause: Malformed, Detail: fault}
}

// thinkingRoom is in tokens. Services count a model's thinking towards its limit.
const thinkingRoom = 3000

// Ask is a request of instructions, and the material that they are about.
// The answer may take maxTokens, and the model gets room to think on top of that.
func Ask(account Account, maxTokens int, instructions, material string) Request {
	request := Request{Account: account, Messages: []Message{{Role: System, Text: instructions}, {Role: User, Text: material}}}
	if maxTokens > 0 {
		request.MaxTokens = maxTokens + thinkingRoom
	}
	return request
}

// outermostObject drops a code fence or chatter around the JSON.
func outermostObject(text string) string {
	if start, end := strings.Index(text, "{"), strings.LastIndex(text, "}"); 0 <= start && start < end {
		return text[start : end+1]
	}
	return text
}
