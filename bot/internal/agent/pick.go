package agent

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

//go:embed pick.md
var pickPrompt string

const (
	// mostOffered is how many skills a small model can still tell apart.
	mostOffered = 8
	noSkill     = "(none)"
)

// shortlist has the skills that a request may need though recall has abstained: its weak matches, then the most useful.
// A model with the built-in tools has the skill index for that, and a follow-up has the skill of the answer before.
func (a *Agent) shortlist(tx *storage.Tx, audience access.Audience, c *conversation.Conversation, text, recent string) (offered []skills.Header) {
	if !a.NoBuiltInTools || !a.Model.Configured() || strings.TrimSpace(text) == "" {
		return nil
	}
	if last, _ := runs.Get(tx, audience, c.LastRun); len(last.Relied()) > 0 {
		return nil
	}
	offer := func(skill skills.Header) {
		if len(offered) < mostOffered && !skill.Builtin && !slices.ContainsFunc(offered, func(other skills.Header) bool { return other.ID == skill.ID }) {
			offered = append(offered, skill)
		}
	}
	for _, hit := range a.Library.Search(tx, audience, skills.Query{Text: text, Context: recent, Limit: mostOffered}) {
		offer(hit.Header)
	}
	for _, entry := range a.Library.MostUseful(tx, audience, mostOffered) {
		offer(entry.Header)
	}
	return offered
}

// pick asks the model which of the skills a request needs. If it fails, the turn goes on without one.
func (a *Agent) pick(ctx context.Context, from origin.Origin, text string, offered []skills.Header) skills.ID {
	type choice struct {
		Skill string `json:"skill"`
	}
	var names []string
	listed := "The skills:\n"
	for _, skill := range offered {
		names, listed = append(names, skill.Name), listed+fmt.Sprintf("- %s: %s\n", skill.Name, wording.Clip(skill.Description, 200))
	}
	request := llm.Ask(from.Account("pick"), 100, pickPrompt, listed+"\nThe message:\n"+wording.Clip(text, 1000))
	request.Choices, request.Once = map[string][]string{"skill": append(names, noSkill)}, true
	answer, err := llm.Structured[choice](ctx, a.Model, request, nil)
	if i := slices.Index(names, answer.Skill); err == nil && i >= 0 {
		return offered[i].ID
	}
	return 0
}
