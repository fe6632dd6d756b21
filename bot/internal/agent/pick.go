package agent

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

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
	// fewestWords is what a message needs to name a task in other words than the skill's.
	fewestWords = 3
	// pickTime keeps a dead model from doubling the wait.
	pickTime = time.Minute
	noSkill  = "(none)"
)

// shortlist has the skills that a request may need though recall has abstained: its weak matches, then the most useful.
// A model with the built-in tools has the skill index for that.
func (a *Agent) shortlist(tx *storage.Tx, audience access.Audience, c *conversation.Conversation, query skills.Query) (offered []skills.Header) {
	if !a.NoBuiltInTools || !a.Model.Configured() {
		return nil
	}
	last, _ := runs.Get(tx, audience, c.LastRun)
	offer := func(skill skills.Header) {
		inUse := slices.ContainsFunc(last.Relied(), func(use runs.Use) bool { return use.ID == skill.ID })
		listed := slices.ContainsFunc(offered, func(other skills.Header) bool { return other.ID == skill.ID })
		if len(offered) < mostOffered && !skill.Builtin && !inUse && !listed {
			offered = append(offered, skill)
		}
	}
	// Thanks and follow-ups seldom start a task, so for them a skill has to be a near miss.
	likelyTask := len(last.Relied()) == 0 && len(strings.Fields(query.Text)) >= fewestWords
	query.Limit = mostOffered
	for _, hit := range a.Library.Search(tx, audience, query) {
		if likelyTask || hit.Score >= skills.Threshold/2 {
			offer(hit.Header)
		}
	}
	if likelyTask {
		for _, entry := range a.Library.MostUseful(tx, audience, mostOffered) {
			offer(entry.Header)
		}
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
	request := llm.Ask(from.Account("pick"), 400, pickPrompt, listed+"\nThe message:\n"+wording.Clip(text, 1000))
	request.Choices, request.Once = map[string][]string{"skill": append(names, noSkill)}, true
	limited, cancel := context.WithTimeout(ctx, pickTime)
	defer cancel()
	answer, err := llm.Structured[choice](limited, a.Model, request, nil)
	if err != nil && ctx.Err() == nil {
		a.Log.Warn("the model picked no skill", "error", err)
	}
	if i := slices.Index(names, answer.Skill); err == nil && i >= 0 {
		return offered[i].ID
	}
	return 0
}
