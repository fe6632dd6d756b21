// Package conversation stores what the model has seen and said in each thread
// and direct chat.
package conversation

import (
	"slices"
	"time"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// A direct chat starts afresh after this long without a turn.
const directChatLull = 4 * time.Hour

// Conversation is a thread, or the running exchange in a direct chat.
type Conversation struct {
	ID       uint64 `json:"id"`
	Platform string `json:"platform"`
	// Place is its key.
	Place  string        `json:"place"`
	Scope  access.Scope  `json:"scope"`
	Author access.UserID `json:"author"`
	// Audience is what everyone who reads the conversation may see.
	Audience  []access.Scope `json:"audience"`
	Outsiders bool           `json:"outsiders,omitempty"`
	// Charter and Opening make the system message. It stays as it is, so that providers can cache it.
	Charter string `json:"-"`
	Opening string `json:"-"`
	// Tools are the tool servers' tools that were chosen for it, oldest first.
	Tools []string `json:"tools,omitempty"`
	// Plain says that the model has stumbled over the built-in tools, and does without them.
	Plain bool `json:"plain,omitempty"`
	// Calling is the number of the entry that a call with effects, which has begun, will answer.
	Calling int `json:"calling,omitempty"`
	// First is the number of the first entry that the model still gets.
	First int `json:"first"`
	Next  int `json:"next"`
	// Labels is the number of the last passage that was new to it.
	Labels int `json:"labels,omitempty"`

	// Files are the attachments whose text the model can still ask for.
	Files []File `json:"files,omitempty"`

	LastRun  runs.ID   `json:"last_run,omitempty"`
	LastTurn time.Time `json:"last_turn"`

	// Entries are those from First on.
	Entries []Entry `json:"-"`
}

// Entry is one message of a prompt.
type Entry struct {
	Message llm.Message `json:"message"`
	// Run is the turn that added it. It is zero between turns.
	Run runs.ID `json:"run,omitempty"`
	// Event is the chat message that the entry comes from. Author is set only for
	// what a person said to the bot, and not for what it overheard or was handed.
	Event  string        `json:"event,omitempty"`
	Author access.UserID `json:"author,omitempty"`
	// Speaker is whose words or file it was otherwise.
	Speaker access.UserID `json:"speaker,omitempty"`
	// About is the earlier run that the entry quotes.
	About runs.ID `json:"about,omitempty"`
	// File is set if the entry presents an attachment.
	File File `json:"file,omitzero"`
	// Files are those that a tool has returned, or that go out with the answer.
	Files []File `json:"files,omitempty"`
	// Advice is about tools, and follows the message's text.
	Advice []Advice `json:"advice,omitempty"`
	// Skill or Note is set if the entry holds one.
	Skill Loaded `json:"skill,omitzero"`
	Note  Loaded `json:"note,omitzero"`
	// Rules has the skills whose learned rules the entry lists. InFull is false for a mere reminder of them.
	Rules  []Loaded `json:"rules,omitempty"`
	InFull bool     `json:"in_full,omitempty"`
	Quotes Quotes   `json:"quotes,omitzero"`
	// Approval is set if the entry's call has one.
	Approval Approval `json:"approval,omitzero"`
}

// Approval is a person's yes to a call under a light.
type Approval struct {
	By    access.UserID `json:"by"`
	Light skills.Risk   `json:"light"`
}

// Loaded is a document's revision in a prompt.
type Loaded struct {
	ID       skills.ID `json:"id"`
	Revision int       `json:"revision"`
	// Whole is false for an excerpt.
	Whole bool `json:"whole,omitempty"`
}

const (
	stored  storage.Table[Conversation] = "conversations"
	entries storage.Table[Entry]        = "conversations.entries" // by conversation and number
	current storage.Table[uint64]       = "conversations.current" // by place
	// openings are apart from the conversations, which are written at every step.
	openings storage.Table[[2]string] = "conversations.openings"
)

// In returns the latest conversation in a place.
func In(tx *storage.Tx, place origin.Place) (*Conversation, bool) {
	id, ok := current.Get(tx, place.Key())
	if !ok {
		return nil, false
	}
	return Load(tx, id), true
}

// Ongoing returns the conversation that a new message in a place would continue.
func Ongoing(tx *storage.Tx, place origin.Place) (*Conversation, bool) {
	c, ok := In(tx, place)
	if !ok {
		return nil, false
	}
	return c, place.Channel.Kind != adapters.Direct || tx.Now().Sub(c.LastTurn) < directChatLull
}

// Join returns the conversation that a new message belongs to, which may be a new one.
func Join(tx *storage.Tx, from origin.Origin) *Conversation {
	if c, ok := Ongoing(tx, from.Place); ok {
		return c
	}
	c := Apart(tx, from)
	c.MakeCurrent(tx)
	return c
}

// Apart returns a new conversation, which the next message in its place doesn't continue.
func Apart(tx *storage.Tx, from origin.Origin) *Conversation {
	return &Conversation{ID: stored.NextID(tx), Platform: from.Platform, Place: from.Key(), Scope: from.Actor.Scope, Author: from.Actor.ID}
}

// MakeCurrent has the next message in the conversation's place continue it.
func (c *Conversation) MakeCurrent(tx *storage.Tx) { current.Put(tx, c.Place, c.ID) }

// End makes the next message in a place start a new conversation.
func End(tx *storage.Tx, place origin.Place) { current.Delete(tx, place.Key()) }

// Exists reports whether a conversation is still kept.
func Exists(tx *storage.Tx, id uint64) bool { return stored.Has(tx, storage.Ordinal(id)) }

// Load returns a conversation by its id.
func Load(tx *storage.Tx, id uint64) *Conversation {
	c, _ := stored.Get(tx, storage.Ordinal(id))
	c.ID = id // even if it has been erased meanwhile
	opening, _ := openings.Get(tx, storage.Ordinal(id))
	c.Charter, c.Opening = opening[0], opening[1]
	for _, entry := range entries.ScanFrom(tx, storage.Key(storage.Ordinal(id)), c.entryKey(c.First)) {
		c.fillIn(tx, &entry)
		c.Entries = append(c.Entries, entry)
	}
	return &c
}

// Open sets the system message.
func (c *Conversation) Open(tx *storage.Tx, charter, opening string) {
	c.Charter, c.Opening = charter, opening
	openings.Put(tx, storage.Ordinal(c.ID), [2]string{charter, opening})
}

// Append stores entries at the end, and the conversation's fields with them.
func (c *Conversation) Append(tx *storage.Tx, added ...Entry) {
	for _, entry := range added {
		if entry.Event != "" {
			if entry.Author == "" && entry.Message.Role == llm.User && erased.Has(tx, storage.Key(c.Platform, entry.Event)) {
				continue
			}
			holders.Put(tx, c.holderKey(entry.Event), c.ID)
		}
		if entry.File.Name != "" {
			c.keep(tx, &entry.File)
		}
		c.keepAll(tx, entry.Files)
		entries.Put(tx, c.entryKey(c.Next), entry)
		c.fillIn(tx, &entry)
		c.Entries = append(c.Entries, entry)
		c.Next++
	}
	stored.Put(tx, storage.Ordinal(c.ID), *c)
}

// Blank empties the entry at an index of Entries. A tool result has to stay in
// its place, so it gets the stand-in for its text.
func (c *Conversation) Blank(tx *storage.Tx, index int, standIn string) {
	entry := &c.Entries[index]
	entry.Skill, entry.Note, entry.Rules, entry.Quotes, entry.Message.Text = Loaded{}, Loaded{}, nil, Quotes{}, ""
	if entry.Message.Role == llm.ToolResult {
		entry.Message.Text = standIn
	}
	entries.Put(tx, c.entryKey(c.First+index), *entry)
}

// Drop leaves the first n entries out of later prompts. They stay stored.
func (c *Conversation) Drop(n int) {
	c.First += n
	c.Entries = c.Entries[n:]
}

// Loaded returns how the model has last seen a skill, if it has.
func (c *Conversation) Loaded(id skills.ID) (Loaded, bool) {
	for _, entry := range slices.Backward(c.Entries) {
		if entry.Skill.ID == id {
			return entry.Skill, true
		}
	}
	return Loaded{}, false
}

// Size is the prompt's length in bytes.
func (c *Conversation) Size() int {
	size := len(c.Charter) + len(c.Opening)
	for _, entry := range c.Entries {
		size += entry.Size()
	}
	return size
}

// Size is the entry's share of a prompt, in bytes.
func (e Entry) Size() int {
	size := len(e.Message.Text)
	size += len(e.images()) * ImageSize
	for _, advice := range e.Advice {
		size += len(advice.Text)
	}
	for _, call := range e.Message.Calls {
		size += len(call.Arguments)
	}
	for _, echoed := range e.Message.Echo.Fields {
		size += len(echoed)
	}
	return size
}

// Prompt returns the messages for the model. Neighbouring user messages become
// one, since many chat templates insist that the roles alternate.
func (c *Conversation) Prompt(tx *storage.Tx) []llm.Message {
	messages := []llm.Message{{Role: llm.System, Text: c.Charter + c.Opening}}
	for _, entry := range c.Entries {
		message, last := entry.Message, &messages[len(messages)-1]
		for _, image := range entry.images() {
			if data := image.Data(tx); data != nil {
				message.Images = append(message.Images, data)
			}
		}
		if len(entry.Advice) > 0 {
			message.Text = wording.Paragraphs(message.Text, entry.presentAdvice())
		}
		switch {
		case message.Text == "" && len(message.Calls) == 0:
		case message.Role == llm.User && last.Role == llm.User:
			last.Text, last.Images = last.Text+"\n\n"+message.Text, append(last.Images, message.Images...)
		default:
			messages = append(messages, message)
		}
	}
	return messages
}

func (c *Conversation) entryKey(number int) string {
	return storage.Key(storage.Ordinal(c.ID), storage.Ordinal(number))
}
