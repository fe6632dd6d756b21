package learn

import (
	"context"
	"errors"
	"log/slog"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Summaries has the model write each skill's summary and example requests.
type Summaries struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
	// Languages are those in which the team asks.
	Languages []string
	// Excerpt is how many bytes of a skill the model reads.
	Excerpt int
	Log     *slog.Logger
}

// Register sets the handler for the summary jobs. Without a model they stay stored.
func (s *Summaries) Register(runner *jobs.Runner) {
	if s.Model.Configured() {
		runner.Handle(skills.SummaryJob, s.onSkill(s.summarise))
	}
}

func (s *Summaries) onSkill(work func(context.Context, skills.Document) error) jobs.Handler {
	return func(ctx context.Context, key string) error {
		doc, err := storage.Read(s.DB, func(tx *storage.Tx) skills.Document {
			doc, _ := s.Library.Get(tx, access.Audience{Operator: true}, skills.ParseID(key))
			return doc
		})
		if err != nil || doc.ID == 0 || doc.State == skills.Archived {
			return err
		}
		err = work(ctx, doc)
		failure, failed := errors.AsType[llm.Failure](err)
		if !failed {
			return err
		}
		s.Log.Warn("background work on a skill failed", "skill", doc.ID, "error", err)
		switch cause := failure.Cause; {
		case cause == llm.Malformed || cause == llm.Rambled:
			return nil // the model has had its tries, and the skill works without this
		case cause.Particular():
			return err
		}
		return jobs.Postponed{Until: s.DB.Now().Add(origin.OutagePause)}
	}
}
