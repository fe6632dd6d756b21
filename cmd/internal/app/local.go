package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"azubi/adapters/llm"
	"azubi/cmd/internal/localmodel"
)

func localConfig(model string) localmodel.Config {
	return localmodel.Config{
		Model: model, Hub: os.Getenv("HF_ENDPOINT"), Token: os.Getenv("HF_TOKEN"), Cache: filepath.Join(xdg.CacheHome, "azubi"), Progress: os.Stderr,
	}
}

// startLocalModel points model at a local server, or says why it can't.
func (a *app) startLocalModel(ctx context.Context, model *llm.Config) (stop func()) {
	server, err := localmodel.Start(ctx, localConfig(cmp.Or(os.Getenv("AZUBI_LOCAL_MODEL"), localmodel.Default)))
	if err != nil {
		fmt.Fprintf(os.Stderr, "No local model: %v\nGoing on without one. AZUBI_LOCAL_MODEL names another, and OPENAI_BASE_URL a server.\n\n", err)
		return func() {}
	}
	model.Main.BaseURL, model.Main.APIKey, model.Parallel = server.BaseURL, server.APIKey, 1
	a.config.Model.ContextTokens, a.config.Learning.Careful = localmodel.ContextTokens, true
	return server.Stop
}

// startLocalEmbedding is startLocalModel for the embedding model.
func startLocalEmbedding(ctx context.Context, model *llm.Config) (stop func()) {
	config := localConfig(cmp.Or(os.Getenv("AZUBI_LOCAL_EMBEDDING"), localmodel.DefaultEmbedding))
	config.Embedding = true
	server, err := localmodel.Start(ctx, config)
	if err != nil {
		fmt.Fprintf(os.Stderr, "No local embedding model: %v\nRecall goes by words. AZUBI_LOCAL_EMBEDDING names another, and AZUBI_EMBEDDING_URL a server.\n\n", err)
		return func() {}
	}
	model.Embedding = llm.Service{BaseURL: server.BaseURL, APIKey: server.APIKey, Model: config.Model}
	return server.Stop
}
