package checking

import (
	"context"
	"log/slog"
	"slices"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Maker has the model turn each rule into a check, in the background.
type Maker struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
	// Careful takes less on the model's word, for one that often misjudges.
	Careful bool
	Log     *slog.Logger
}

// Register sets the handler for the jobs. Without a model they stay stored.
func (m *Maker) Register(runner *jobs.Runner) {
	if m.Model.Configured() {
		runner.Handle(skills.CheckJob, m.makeChecks)
	}
}

// CatchUp queues a job for each rule that was learned before rules had checks, or while there was no model.
func (m *Maker) CatchUp() error {
	if !m.Model.Configured() {
		return nil
	}
	ids, err := storage.Read(m.DB, m.Library.Unchecked)
	if len(ids) == 0 {
		return err
	}
	return m.DB.Update(func(tx *storage.Tx) error {
		for _, id := range ids {
			jobs.Enqueue(tx, skills.CheckJob, id)
		}
		return nil
	})
}

// makeChecks goes through the skills that have a learning. Those of one scope share its check.
func (m *Maker) makeChecks(ctx context.Context, learning string) error {
	for {
		var rule skills.Rule
		var known evidence
		err := m.DB.View(func(tx *storage.Tx) error {
			all := m.Library.RulesWithID(tx, access.Audience{Operator: true}, learning)
			if i := slices.IndexFunc(all, func(r skills.Rule) bool { return !r.Check.Made }); i >= 0 {
				rule, known = all[i], evidenceOf(tx, m.Library.Case(tx, all[i]))
			}
			return nil
		})
		if err != nil || rule.ID == "" {
			return err
		}
		check, err := m.makeCheck(ctx, rule, &known)
		if cause := llm.CauseOf(err); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil && !cause.Particular() {
			return jobs.Postponed{Until: m.DB.Now().Add(origin.OutagePause)}
		} else if err != nil {
			m.Log.Info("a rule is left to the model's judgement, since no test for it was valid", "learning", learning, "cause", cause)
		}
		if err := m.DB.Update(func(tx *storage.Tx) error { m.Library.SetCheck(tx, rule, check); return nil }); err != nil {
			return err
		}
	}
}
