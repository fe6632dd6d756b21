package learn

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/wording"
	"azubi/skills"
)

//go:embed compare.md
var comparePrompt string

type relation string

const (
	unrelated   relation = "new"
	same        relation = "same"
	contradicts relation = "contradicts"
)

// compare returns how a statement stands to the earlier ones, and to which.
func (l *Listener) compare(ctx context.Context, account llm.Account, statement string, earlier []string) (relation, string, error) {
	if len(earlier) == 0 {
		return unrelated, "", nil
	}
	type comparison struct {
		Relation relation `json:"relation"`
		Number   int      `json:"number"`
	}
	var material strings.Builder
	for i, text := range earlier {
		fmt.Fprintf(&material, "%d. %s\n", i+1, wording.Clip(text, 500))
	}
	request := llm.Ask(account, 100, comparePrompt, "The earlier statements:\n"+material.String()+"\nThe new statement:\n"+wording.Clip(statement, 1000))
	request.Choices = map[string][]string{"relation": {string(unrelated), string(same), string(contradicts)}}
	answer, err := llm.Structured[comparison](ctx, l.Model, request, nil)
	if llm.CauseOf(err).Particular() {
		err = nil // one rule too many is better than a lost correction
	}
	if answer.Relation == unrelated || answer.Number < 1 || answer.Number > len(earlier) {
		return unrelated, "", err
	}
	other := earlier[answer.Number-1]
	if answer.Relation == same && Opposes(statement, other) {
		return contradicts, other, nil
	}
	sameFigures := skills.Invented(statement, other) == nil
	if answer.Relation == same && (skills.GistOf(statement).Like(skills.GistOf(other)) < 0.3 || !sameFigures) {
		return unrelated, "", nil
	}
	return answer.Relation, other, nil
}
