// Package tools holds what the model can do besides writing.
package tools

import (
	"fmt"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/learning"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/storage"
)

// Turn is what a tool knows of the turn that calls it. A tool runs in the
// transaction that stores its result, so it takes effect exactly once.
type Turn struct {
	Tx           *storage.Tx
	From         origin.Origin
	Request      string
	Conversation *conversation.Conversation
}

// Result is what a tool tells the model.
type Result struct {
	Text string
	// Fetched is the skill that the model asked for, and Loaded is set if Text holds it.
	Fetched skills.Header
	Loaded  conversation.Loaded
	// Event is the chat message that Text is taken from, if any.
	Event string
}

type tool struct {
	llm.Tool
	run func(turn Turn, arguments string) (Result, error)
}

// define makes a tool whose arguments are described and checked by their type.
func define[Args any](name, description string, run func(Turn, Args) (Result, error)) tool {
	schema := llm.SchemaOf[Args]()
	return tool{
		Tool: llm.Tool{Name: name, Description: description, Arguments: schema},
		run: func(turn Turn, arguments string) (Result, error) {
			var args Args
			if err := schema.Decode(arguments, &args); err != nil {
				return Result{}, fmt.Errorf("the arguments don't fit: %w", err)
			}
			return run(turn, args)
		},
	}
}

// Box is the set of tools.
type Box struct {
	library *skills.Library
	editor  *learning.Editor
	budget  prompt.Budget
	tools   []tool
}

// NewBox returns the built-in tools.
func NewBox(library *skills.Library, editor *learning.Editor, budget prompt.Budget) *Box {
	b := &Box{library: library, editor: editor, budget: budget}
	b.tools = []tool{
		define("get_skill", "Read a skill, or one of its bundled files.", b.get),
		define("read_attachment", "Read a page of a long file that was attached in this conversation.", b.attachment),
		define("list_skills", "List the skills, or those of one category.", b.list),
		define("search_skills", "Find skills by keywords.", b.search),
		define("save_skill", "Propose a new skill. Search for one to update first.", b.save),
		define("update_skill", "Propose to replace a passage of a skill, or to add one.", b.update),
		define("archive_skill", "Propose to take a skill out of use.", b.archive),
	}
	return b
}

// Describe lists the tools for the model.
func (b *Box) Describe() []llm.Tool {
	var described []llm.Tool
	for _, t := range b.tools {
		described = append(described, t.Tool)
	}
	return described
}

// Run carries out a call. Its error is meant for the model.
func (b *Box) Run(turn Turn, call llm.Call) (Result, error) {
	var names []string
	for _, t := range b.tools {
		if t.Name == call.Tool {
			return t.run(turn, call.Arguments)
		}
		names = append(names, t.Name)
	}
	return Result{}, fmt.Errorf("there is no tool %q, only %s", call.Tool, strings.Join(names, ", "))
}
