package learn

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/storage"
)

//go:embed summary.md
var summaryPrompt string

const (
	requestsPerLanguage = 3
	longestRequest      = 200
)

type summaryAnswer struct {
	Summary  string   `json:"summary"`
	Requests []string `json:"requests"`
}

func (s *Summaries) summarise(ctx context.Context, doc skills.Document) error {
	excerpt, _ := doc.Excerpt(doc.Description, s.Excerpt)
	request := llm.Ask(origin.Background("summary", doc.Scope), 150*(1+len(s.Languages)),
		fmt.Sprintf(summaryPrompt, skills.SummaryWords, strings.Join(s.Languages, ", ")),
		fmt.Sprintf("Name: %s\nDescription: %s\n\n%s", doc.Name, wording.Clip(doc.Description, 1024), excerpt))
	request.Cheap = true
	answer, err := llm.Structured(ctx, s.Model, request, func(answer summaryAnswer) error {
		if words := len(strings.Fields(answer.Summary)); words < 2 || words > skills.SummaryWords {
			return fmt.Errorf("the summary has %d words, and needs 2 to %d", words, skills.SummaryWords)
		}
		return nil
	})
	if err != nil {
		return err
	}
	summary := skills.Summary{Text: answer.Summary}
	for _, text := range answer.Requests[:min(len(answer.Requests), requestsPerLanguage*len(s.Languages))] {
		summary.Requests = append(summary.Requests, wording.Clip(text, longestRequest))
	}
	err = s.DB.Update(func(tx *storage.Tx) error { return s.Library.SetSummary(tx, doc, summary) })
	if errors.Is(err, skills.ErrStale) {
		return nil // the rewrite has queued this job again
	}
	return err
}
