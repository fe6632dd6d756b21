package agent

import (
	"context"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/skills"
	"azubi/skills/sources"
	"azubi/storage"
)

// MeaningOf returns nil without an embedding model, or while that is down or slow. Recall then goes by words.
func (a *Agent) MeaningOf(ctx context.Context, from origin.Origin, text string) *skills.Meaning {
	vector, err := a.Model.EmbedQuery(ctx, from.Account(llm.Embedding), text)
	if err != nil && ctx.Err() == nil {
		a.Log.Warn("recall goes by words for now", "error", err)
	}
	if vector == nil {
		return nil
	}
	meaning := skills.Meaning{Model: a.Model.EmbeddingModel(), Vector: vector}
	if length := int64(len(vector)); a.vectorLength.Swap(length) != length {
		a.DB.Defer(func(tx *storage.Tx) {
			a.Library.Notice(tx, meaning)
			sources.Notice(tx, meaning)
		})
	}
	return &meaning
}
