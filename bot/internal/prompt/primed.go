package prompt

import (
	"strings"

	"azubi/adapters/llm"
)

// Primed is a request whose instructions come with examples, which help a small model more than a schema does.
// In the file, a line of three dashes stands before each example's message and before its answer.
func Primed(account llm.Account, maxTokens int, file, material string) llm.Request {
	request := llm.Ask(account, maxTokens, "", "")
	request.Messages, request.Explained = nil, true
	for i, text := range strings.Split(file, "\n---\n") {
		request.Messages = append(request.Messages, llm.Message{Role: []llm.Role{llm.Assistant, llm.User}[i%2], Text: strings.TrimSpace(text)})
	}
	request.Messages[0].Role = llm.System
	request.Messages = append(request.Messages, llm.Message{Role: llm.User, Text: material})
	return request
}
