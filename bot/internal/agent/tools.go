package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"azubi/adapters/llm"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/reviewing"
	"azubi/skills"
	"azubi/skills/runs"
	"azubi/skills/sources"
	"azubi/storage"
)

// toolContext is what a tool knows of the turn that calls it.
type toolContext struct {
	Tx           *storage.Tx
	From         origin.Origin
	Run          runs.Run
	Conversation *conversation.Conversation
	// Meaning is that of a search's query. Room is how many bytes a result can have.
	Meaning *skills.Meaning
	Room    int
}

// toolResult is what a tool tells the model.
type toolResult struct {
	Text string
	// Fetched is the skill that the model asked for, and Loaded is set if Text holds it.
	Fetched skills.Document
	Loaded  conversation.Loaded
	// Tools are the servers' tools that the model has looked for.
	Tools []string
	// Files go out with the answer.
	Files []conversation.File
	// Event is the chat message that Text is taken from, if any.
	Event string
	// Passages or Runs take the place of Text.
	Passages []sources.Passage
	Runs     []runs.ID
}

type builtInTool struct {
	llm.Tool
	run func(turn toolContext, arguments string) (toolResult, error)
	// onlyReads is nil for a tool whose calls may all write.
	onlyReads func(arguments string) bool
	// byMeaning marks a tool with [searchArgs] that can use their meaning.
	byMeaning bool
}

// searching marks a tool that writes nothing, and ranks by meaning too.
func searching(tool builtInTool) builtInTool {
	tool.byMeaning = true
	return onlyReading(tool)
}

// onlyReading marks a tool that writes nothing.
func onlyReading(tool builtInTool) builtInTool {
	tool.onlyReads = func(string) bool { return true }
	return tool
}

// define makes a tool whose arguments are described and checked by their type.
func define[Args any](name, description string, run func(toolContext, Args) (toolResult, error)) builtInTool {
	schema := llm.SchemaOf[Args]()
	return builtInTool{
		Tool: llm.Tool{Name: name, Description: description, Arguments: schema},
		run: func(turn toolContext, arguments string) (toolResult, error) {
			var args Args
			if err := schema.Decode(arguments, &args); err != nil {
				return toolResult{}, fmt.Errorf("%w: %w", errUnfit, err)
			}
			return run(turn, args)
		},
	}
}

// BuiltInTools is the built-in tools, with what they work on.
type BuiltInTools struct {
	Library *skills.Library
	Editor  *learn.Editor
	Tickets *reviewing.Tickets
	// OfferCommand runs a chat command that only reads, and puts any other to the person.
	OfferCommand func(tx *storage.Tx, from origin.Origin, line string) (string, error)
	// CommandOnlyReads tells the first kind from the other.
	CommandOnlyReads func(line string) bool
	Servers          *ServerTools
	Budget           prompt.Budget

	defining sync.Once
	tools    []builtInTool
}

const findTools, searchSources, readSource, sendFile = "find_tools", "search_sources", "read_source", "send_file"

func (bt *BuiltInTools) all() []builtInTool {
	bt.defining.Do(func() {
		runCommand := define("run_command", "Run a chat command for the person, like !undo, !why, !tickets or !schedules. !help lists them.", bt.command)
		runCommand.onlyReads = bt.commandOnlyReads
		bt.tools = []builtInTool{
			onlyReading(define("get_skill", "Read a skill, or one of its bundled files.", bt.get)),
			onlyReading(define("read_attachment", "Read a page of a long file or tool result.", bt.attachment)),
			onlyReading(define("list_skills", "List the skills, or those of one category.", bt.list)),
			searching(define("search_skills", "Find skills by keywords.", bt.search)),
			searching(define("search_notes", "Find the team's notes by keywords, or read one by its id.", bt.searchNotes)),
			searching(define(searchSources, "Find passages of the team's documents.", bt.searchSources)),
			onlyReading(define(readSource, "Read on after a passage, or before it.", bt.readSource)),
			onlyReading(define("search_conversations", "Find what was said or decided in earlier conversations with you, by keywords.", bt.searchConversations)),
			define("save_skill", "Propose a new skill. Search for one to update first.", bt.save),
			define("update_skill", "Propose to replace a passage of a skill, or to add one.", bt.update),
			define("archive_skill", "Propose to take a skill out of use.", bt.archive),
			define("file_ticket", "Offer to file a ticket for a problem that one rule can't fix.", bt.fileTicket),
			define("schedule_work", "Offer a reminder, or later or regular work, in the person's time.", bt.schedule),
			onlyReading(define(sendFile, "Attach a .csv, .md or .txt that you write, or a tool's file.", bt.sendFile)),
			runCommand,
			onlyReading(define(findTools, "Find further tools by keywords.", bt.findTools)),
		}
	})
	return bt.tools
}

// describe lists the tools for the model. Further says that the servers have more than it is offered.
func (bt *BuiltInTools) describe(further, hasSources bool) (described []llm.Tool) {
	useless := map[string]bool{findTools: !further, searchSources: !hasSources, readSource: !hasSources}
	for _, t := range bt.all() {
		if !useless[t.Name] {
			described = append(described, t.Tool)
		}
	}
	return described
}

// queryOf returns the text whose meaning a call can use, or nothing.
func (bt *BuiltInTools) queryOf(call llm.Call) string {
	var args searchArgs
	if slices.ContainsFunc(bt.all(), func(t builtInTool) bool { return t.Name == call.Tool && t.byMeaning }) {
		_ = json.Unmarshal([]byte(call.Arguments), &args) // the tool says what is wrong with them
	}
	return args.Query
}

func (bt *BuiltInTools) onlyReads(call llm.Call) bool {
	return slices.ContainsFunc(bt.all(), func(t builtInTool) bool {
		return t.Name == call.Tool && t.onlyReads != nil && t.onlyReads(call.Arguments)
	})
}

// run carries out a call. Its error is meant for the model.
func (bt *BuiltInTools) run(turn toolContext, call llm.Call) (toolResult, error) {
	var names []string
	for _, t := range bt.all() {
		if t.Name == call.Tool {
			return t.run(turn, call.Arguments)
		}
		names = append(names, t.Name)
	}
	return toolResult{}, fmt.Errorf("there is no tool %q, only %s", call.Tool, strings.Join(names, ", "))
}
