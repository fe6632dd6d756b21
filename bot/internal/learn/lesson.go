package learn

import (
	"context"
	_ "embed"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/skills"
)

//go:embed listen.md
var listenPrompt string

// A reading is what the model makes of one message.
type reading struct {
	// Gist and For come first, since a small model that begins with the lessons finds one in every message.
	Gist    string   `json:"gist"`
	For     string   `json:"for"`
	Lessons []lesson `json:"lessons"`
	// Revision says that the sender wants the last reply changed. The dream looks for such wishes that recur.
	Revision bool    `json:"revision,omitempty"`
	Answer   answer  `json:"answer,omitempty"`
	Files    fileUse `json:"files,omitempty"`
}

// A lesson is one thing that a message teaches. A model writes the fields in this order, and listen.md explains them.
type lesson struct {
	Quote   string  `json:"quote"`
	Kind    kind    `json:"kind"`
	Text    string  `json:"text"`
	Lasting lasting `json:"lasting"`
	Skill   string  `json:"skill"`
	Subject string  `json:"subject"`

	Relation relation      `json:"relation,omitempty"`
	Number   int           `json:"number,omitempty"`
	Topic    skills.Topic  `json:"topic,omitempty"`
	Aspect   skills.Aspect `json:"aspect,omitempty"`
}

func (l lesson) repeats(other lesson) bool {
	return l.Text != "" && l.Text == other.Text && l.Skill == other.Skill && l.Lasting == other.Lasting
}

type kind string

const (
	rule      kind = "rule"
	fact      kind = "fact"
	taste     kind = "taste"
	procedure kind = "procedure"
	problem   kind = "problem"
)

type lasting string

const (
	forGood lasting = "yes"
	unsure  lasting = "unsure"
	passing lasting = "no"
)

// A relation is how a statement stands to an earlier one.
type relation string

const (
	unrelated   relation = "new"
	same        relation = "same"
	contradicts relation = "contradicts"
)

// An answer is what a message says to the open question about earlier lessons.
type answer string

const (
	noAnswer answer = "none"
	agrees   answer = "yes"
	declines answer = "no"
	amends   answer = "changed"
)

// later is what a message is for if any part of it lasts.
const later = "later"

const noTopic skills.Topic = "none"

// listenChoices are the same in every request, like the instructions, so that providers can cache both.
var listenChoices = map[string][]string{
	"for":      {"now", later, "none"},
	"kind":     names(rule, fact, taste, procedure, problem),
	"lasting":  names(forGood, unsure, passing),
	"relation": names(unrelated, same, contradicts),
	"topic":    names(noTopic, skills.Style, skills.Preference, skills.Decision, skills.OpenPoint),
	"aspect":   skills.Aspects(),
	"files":    names(unsaid, keepAll, useOnce),
	"answer":   names(noAnswer, agrees, declines, amends),
}

func names[T ~string](values ...T) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

// listenTokens is enough for a dozen lessons.
const listenTokens = 1500

// read makes the listen call.
func read(ctx context.Context, model *llm.Client, account llm.Account, material string, cheap bool) (reading, error) {
	request := prompt.Primed(account, listenTokens, listenPrompt, material)
	request.Choices, request.Cheap = listenChoices, cheap
	return llm.Structured[reading](ctx, model, request, nil)
}
