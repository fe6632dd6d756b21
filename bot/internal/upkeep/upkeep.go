// Package upkeep does the model's background work on single skills.
package upkeep

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"azubi/adapters/llm"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// outagePause is how long the work rests when the model fails everyone.
const outagePause = 10 * time.Minute

// Keeper handles the jobs that the Library queues.
type Keeper struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
	// Languages are those in which the team asks.
	Languages []string
	// Excerpt is how many bytes of a skill the model reads.
	Excerpt int
	Log     *slog.Logger
}

// Register hands the keeper's jobs to a runner. Without a model they stay stored.
func (k *Keeper) Register(runner *jobs.Runner) {
	if k.Model.Configured() {
		runner.Handle(skills.SummaryJob, k.onSkill(k.summarise))
	}
}

func (k *Keeper) onSkill(work func(context.Context, skills.Document) error) jobs.Handler {
	return func(ctx context.Context, key string) error {
		doc, err := storage.Read(k.DB, func(tx *storage.Tx) skills.Document {
			doc, _ := k.Library.Get(tx, access.Audience{Operator: true}, skills.ParseID(key))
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
		k.Log.Warn("background work on a skill failed", "skill", doc.ID, "error", err)
		switch cause := failure.Cause; {
		case cause == llm.Malformed || cause == llm.Rambled:
			return nil // the model has had its tries, and the skill works without this
		case cause.Particular():
			return err
		}
		return jobs.Postponed{Until: k.DB.Now().Add(outagePause)}
	}
}
