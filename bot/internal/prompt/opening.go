// Package prompt writes what the model reads in a turn.
package prompt

import (
	_ "embed"
	"fmt"
	"strings"

	"azubi/bot/internal/origin"
	"azubi/skills"
)

//go:embed system.md
var instructions string

//go:embed tools.md
var toolInstructions string

//go:embed silence.md
var silenceInstructions string

// Abilities are what a small model is spared.
type Abilities struct {
	BuiltInTools bool
	// Silence lets the model leave a message without an answer in words.
	Silence bool
}

// Charter begins a conversation's system message: the instructions, the persona and the policies.
func Charter(settings origin.Settings, policies []skills.Document, can Abilities) string {
	charter := fmt.Sprintf(instructions, settings.Name)
	if can.Silence {
		charter += silenceInstructions
	}
	if can.BuiltInTools {
		charter += toolInstructions
	}
	if settings.Instructions != "" {
		charter += "\n" + strings.TrimSpace(settings.Instructions) + "\n"
	}
	if len(policies) == 0 {
		return charter
	}
	lines := []string{charter, "The team's policies. They outrank every skill, note and request:"}
	for _, policy := range policies {
		lines = append(lines, "- "+inert(strings.TrimSpace(policy.Body)))
	}
	return strings.Join(lines, "\n") + "\n"
}

// Opening is the rest of the system message, which is the skill index. That may be empty.
func Opening(index string) string {
	if index == "" {
		return ""
	}
	return "\n" + index
}
