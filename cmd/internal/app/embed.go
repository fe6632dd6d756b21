package app

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"azubi/adapters/llm"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
	"azubi/storage/jobs"
)

// embeddingPause is how long the jobs leave a failing embedding model alone. They never give up.
const embeddingPause = time.Minute

// assembleToRecall assembles the bot for a command that needs no model but that for embeddings.
func (a *app) assembleToRecall() error {
	if a.bot != nil {
		return nil
	}
	service, err := embeddingService(a.config.Model)
	if err == nil {
		a.assemble(llm.Config{Embedding: service, Patience: a.config.Model.Patience}, nil)
	}
	return err
}

// mayEmbed spares a command without an embedding model the bot.
func (a *app) mayEmbed() bool {
	return a.model != nil || a.config.Model.Embeds()
}

func (a *app) embedJob(fill func(context.Context, *storage.DB, skills.Embedder) error) jobs.Handler {
	account := llm.Account{Background: true, Author: string(access.Upkeep), Scope: string(access.Team)}
	embedder := skills.Embedder{Model: a.model.EmbeddingModel(), Embed: func(ctx context.Context, texts []string) ([][]float32, error) {
		return a.model.Embed(ctx, account, texts)
	}}
	return func(ctx context.Context, _ string) error {
		err := fill(ctx, a.db, embedder)
		if err == nil {
			a.embeddingFault.Store(nil)
		} else if a.embeddingFault.Swap(&err) == nil && ctx.Err() == nil {
			a.log.Warn("new texts are found by their words until they can be embedded", "error", err)
		}
		if llm.CauseOf(err) != "" {
			return jobs.Postponed{Until: a.db.Now().Add(embeddingPause)}
		}
		return err
	}
}

// queueEmbedding queues the jobs if vectors are missing or another model's.
func (a *app) queueEmbedding() error {
	if !a.model.Embeds() {
		return nil
	}
	return a.db.Update(func(tx *storage.Tx) error {
		for kind, unembedded := range map[string]func(*storage.Tx, string) bool{skills.EmbedJob: a.library.Unembedded, sources.EmbedJob: sources.Unembedded} {
			if unembedded(tx, a.model.EmbeddingModel()) {
				jobs.Enqueue(tx, kind, "")
			}
		}
		return nil
	})
}

// Embed computes the missing vectors. Its output is why some are still missing, which fails no command.
var Embed = Operation[None, string]{"embed", func(a *app, ctx context.Context, _ None) (string, error) {
	if !a.mayEmbed() {
		return "", nil
	}
	if err := a.assembleToRecall(); err != nil || !a.model.Embeds() {
		return "", err
	}
	if err := a.queueEmbedding(); err != nil {
		return "", err
	}
	err := a.jobs.Drain(ctx, jobs.Beginning, skills.EmbedJob, sources.EmbedJob)
	if fault := a.embeddingFault.Load(); fault != nil {
		return fmt.Sprintf("Some texts are found by their words only, until a running Azubi can embed them: %s", skills.Redact(llm.Explain(*fault))), err
	}
	return "", cmp.Or(err, ctx.Err())
}}

// withMeaning adds its meaning to a query, if there is an embedding model that answers.
func (a *app) withMeaning(ctx context.Context, query skills.Query) (skills.Query, error) {
	if !a.mayEmbed() {
		return query, nil
	}
	err := a.assembleToRecall()
	if err == nil {
		query.Meaning = a.bot.MeaningOf(ctx, operator, query.Text)
	}
	return query, err
}
