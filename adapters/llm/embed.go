package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

// Embedding is the purpose of every call to the embedding model.
const Embedding = "embedding"

// Embeds reports whether there is an embedding model to call.
func (c *Client) Embeds() bool { return c.embedding != nil }

// EmbeddingModel is the name of the model behind [Client.Embed].
func (c *Client) EmbeddingModel() string { return c.config.Embedding.Model }

// shortestEmbedded is in bytes. A model that refuses so little has another reason than length.
const shortestEmbedded = 100

// Embed returns a vector for each text, all of one length. Of a text that is too long for the
// model, it takes the start. One that the service rejects gets zeros. Its error is a [Failure], the refusal of Admit, or that of ctx.
func (c *Client) Embed(ctx context.Context, account Account, texts []string) ([][]float32, error) {
	if !c.Embeds() {
		return nil, Failure{Cause: NotConfigured}
	}
	account.Purpose = Embedding
	vectors, err := c.embedOnce(ctx, account, texts)
	switch half := len(texts) / 2; {
	case CauseOf(err) != TooLong && CauseOf(err) != Rejected:
	case half > 0:
		var rest [][]float32
		if vectors, err = c.Embed(ctx, account, texts[:half]); err == nil {
			rest, err = c.Embed(ctx, account, texts[half:])
		}
		vectors = append(vectors, rest...)
	case CauseOf(err) == TooLong && len(texts[0]) > shortestEmbedded:
		vectors, err = c.Embed(ctx, account, []string{strings.ToValidUTF8(texts[0][:len(texts[0])*2/3], "")})
	default: // if the service takes another text, this one is at fault and must not hold up the rest
		if vectors, err = c.embedOnce(ctx, account, []string{"text"}); err == nil {
			clear(vectors[0])
		}
	}
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(vectors, func(vector []float32) bool { return len(vector) == 0 || len(vector) != len(vectors[0]) }) {
		return nil, Failure{Cause: Malformed, Detail: errors.New("a vector is missing, or has another length than the rest")}
	}
	return vectors, nil
}

func (c *Client) embedOnce(ctx context.Context, account Account, texts []string) ([][]float32, error) {
	if c.config.Admit != nil {
		if err := c.config.Admit(account); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.config.Patience, Failure{Cause: Silent})
	defer cancel()
	service := c.embedding
	response, err := service.api.CreateEmbeddings(ctx, openai.EmbeddingRequestStrings{Input: texts, Model: openai.EmbeddingModel(service.Model)})
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), error(classify(err, Request{}, Malformed)))
	}
	tokens := cmp.Or(response.Usage.PromptTokens, response.Usage.TotalTokens, len(strings.Join(texts, ""))/BytesPerToken+1)
	c.record(account, service, service.priced(Usage{In: tokens}))
	if len(response.Data) != len(texts) {
		return nil, Failure{Cause: Malformed, Detail: fmt.Errorf("%d vectors came for %d texts", len(response.Data), len(texts))}
	}
	slices.SortStableFunc(response.Data, func(a, b openai.Embedding) int { return a.Index - b.Index }) // some servers leave it out
	var vectors [][]float32
	for _, embedded := range response.Data {
		vectors = append(vectors, embedded.Embedding)
	}
	return vectors, nil
}

const (
	// queryPatience is how long someone waits for a request's vector. After a failure, nobody does for queryRest.
	queryPatience = 3 * time.Second
	queryRest     = 30 * time.Second
	// queriesAtOnce keeps a burst of messages from making a small server look slow.
	queriesAtOnce = 4
	// longestQuery is in bytes.
	longestQuery = 1000
)

// EmbedQuery is Embed for a text that someone waits for. It returns nil if the model is
// missing, slow or failing, and an error only for the failure that makes it leave the model alone for a while.
func (c *Client) EmbedQuery(ctx context.Context, account Account, text string) ([]float32, error) {
	text = strings.TrimSpace(strings.ToValidUTF8(text[:min(len(text), longestQuery)], ""))
	if !c.Embeds() || text == "" {
		return nil, nil
	}
	if err := c.queries.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.queries.Release(1)
	if failed := c.queryFailed.Load(); failed != nil && time.Since(*failed) < queryRest {
		return nil, nil
	}
	limited, cancel := context.WithTimeoutCause(ctx, queryPatience, Failure{Cause: Silent})
	defer cancel()
	vectors, err := c.Embed(limited, account, []string{text})
	if err == nil {
		return vectors[0], nil
	}
	if ctx.Err() == nil {
		c.queryFailed.Store(new(time.Now()))
	}
	return nil, err
}
