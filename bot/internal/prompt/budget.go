package prompt

import "azubi/adapters/llm"

// Budget divides a model's context among the parts of a prompt, in bytes. No
// part grows with the library.
type Budget struct {
	// Prompt is for all messages together.
	Prompt int
	// Index is for the skill index.
	Index int
	// Skills is for the skills that one turn brings in, or one tool call.
	Skills int
	// Rules is for the learned rules that follow a request.
	Rules int
	// Notes is for the notes that one turn brings in.
	Notes int
	// Passages is for the passages that one turn brings in, or one tool call.
	Passages int
	// Tools is for describing the tool servers' tools.
	Tools int
	// Message is for one message from a person.
	Message int
	// Material is for the attachments and earlier messages that come with one.
	Material int
	// ReplyTokens ends a reply that goes on and on. It alone counts tokens.
	ReplyTokens int
}

// toolDescriptions is about the size of the built-in tools.
const toolDescriptions = 4000

// BudgetFor keeps a quarter of the context free for the reply.
func BudgetFor(contextTokens int, toolServers bool) Budget {
	prompt, tools := contextTokens*llm.BytesPerToken*3/4-toolDescriptions, 0
	if toolServers {
		tools = min(prompt/4, 120_000)
		prompt -= tools
	}
	budget := Budget{
		Prompt: prompt, Index: min(prompt/10, 5000), Skills: min(prompt/3, 16_000), Notes: min(prompt/11, 6000), Tools: tools,
		Passages: min(prompt*2/9, 16_000),
		Rules:    min(prompt/4, 8000), Material: prompt / 3, ReplyTokens: min(contextTokens/4, 8192),
	}
	budget.Message = prompt - budget.Index - budget.Skills - budget.Notes - len(instructions)
	return budget
}
