package app

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot"
	"azubi/cmd/internal/config"
)

func (c *checkup) model(ctx context.Context, settings config.Model, learning config.Learning, quick bool) {
	all, err := modelConfig(settings)
	if err != nil {
		c.add("model", err)
		return
	}
	if !settings.Configured() {
		c.warn("model", "none is configured, so answers are look-ups only; set OPENAI_BASE_URL or model.base_url")
	}
	c.embedding(ctx, all)
	mainAnswers := false
	for i, service := range []llm.Service{all.Main, all.Cheap, all.Fallback} {
		table, client := []string{"model", "model.cheap", "model.fallback"}[i], llm.New(llm.Config{Main: service, Patience: all.Patience})
		if client.Configured() && c.toolCalls(ctx, table, client) && i == 0 && !quick {
			c.context(ctx, client, settings.ContextTokens)
			mainAnswers = true
		}
	}
	if mainAnswers && learning.FromConversation {
		c.listening(ctx, llm.New(llm.Config{Main: all.Main, Cheap: all.Cheap, Patience: all.Patience}), learning.Careful)
	}
}

// listening recommends a value for learning.careful.
func (c *checkup) listening(ctx context.Context, client *llm.Client, careful bool) {
	const check = "model: listening"
	wrong, tried, err := bot.TryListening(ctx, client)
	switch {
	case err != nil:
		c.add(check, err)
	case wrong > 0 && !careful:
		c.warn(check, "it misjudged %d of %d sample messages; set learning.careful = true, so that Azubi asks before it keeps a lesson", wrong, tried)
	case wrong > 0:
		*c = append(*c, Diagnosis{check, checkOK, fmt.Sprintf("it misjudged %d of %d sample messages; keep learning.careful = true", wrong, tried)})
	default:
		*c = append(*c, Diagnosis{check, checkOK, fmt.Sprintf("it judged all %d sample messages rightly, so learning.careful = false suits it", tried)})
	}
}

var modelAdvice = map[llm.Cause]string{
	llm.Unreachable: "start it, or correct %s.base_url", llm.Unauthorized: "correct %s.api_key", llm.NoCredit: "top up the account of %s.api_key",
	llm.Unknown:  "correct %[1]s.name, or %[1]s.base_url, which usually ends in /v1",
	llm.Rejected: "if it is about tools, choose another %s.name, or start llama.cpp with --jinja or vLLM with --enable-auto-tool-choice",
}

// toolCalls reports whether the model answers at all.
func (c *checkup) toolCalls(ctx context.Context, table string, client *llm.Client) bool {
	request := llm.Ask(llm.Account{Purpose: "doctor"}, 2000, "You use your tools.", "What is the time? Call get_time.")
	request.Tools = []llm.Tool{{Name: "get_time", Description: "Tell the time.", Arguments: llm.ForeignSchema(nil)}}
	response, err := client.Chat(ctx, request)
	if advice := modelAdvice[llm.CauseOf(err)]; advice != "" {
		err = fmt.Errorf("%s; %s", llm.Explain(err), fmt.Sprintf(advice, table))
	}
	if c.add(table, err); err != nil {
		return false
	}
	if len(response.Message.Calls) == 0 {
		c.warn(table+": tools", "it didn't call the tool that it was asked to; it can answer and learn, but tools need a model and a chat template that support them")
	} else {
		c.add(table+": tools", nil)
	}
	return true
}

// context sends a prompt as long as a real one can be. Ollama cuts one that is too long without a word.
func (c *checkup) context(ctx context.Context, client *llm.Client, tokens int) {
	const advice = "lower model.context_tokens, or give the server a larger context (llama.cpp: -c; Ollama: OLLAMA_CONTEXT_LENGTH)"
	sent := tokens * 2 / 3
	response, err := client.Chat(ctx, llm.Ask(llm.Account{Purpose: "doctor"}, 50, "Answer with OK.", strings.Repeat("one two three four ", sent/4)+"\nAnswer with OK."))
	switch cause := llm.CauseOf(err); {
	case cause == llm.TooLong:
		c.add("model: context", fmt.Errorf("it refused about %d tokens; %s", sent, advice))
	case err != nil && cause != llm.Rambled:
		c.add("model: context", err)
	case response.In < sent*3/4:
		c.warn("model: context", "it counted %d of about %d tokens, so it may be cutting prompts; %s", response.In, sent, advice)
	default:
		c.add("model: context", nil)
	}
}

func (c *checkup) platforms(ctx context.Context, a *app) {
	platforms, err := a.platforms()
	if err != nil {
		c.add("platforms", err)
		return
	}
	if len(platforms) == 0 {
		c.warn("platforms", "none is configured, so only `azubi chat` reaches the bot; `azubi init` sets one up")
	}
	for _, platform := range platforms {
		name := platform.Adapter.Platform()
		for _, finding := range platform.Adapter.(adapters.Checker).Check(ctx, platform.ReviewChannel) {
			if finding.Minor {
				c.warn(name+": "+finding.What, "%v", finding.Fault)
			} else {
				c.add(name+": "+finding.What, finding.Fault)
			}
		}
		if platform.ReviewChannel == "" || len(platform.Admins)+len(platform.Reviewers) == 0 {
			c.warn(name+": review", "without a review channel and a reviewer in [%s], nobody there sees or decides proposals", name)
		}
	}
}

// embedding tries the model on two texts that share a meaning and no word, and on one that has neither.
func (c *checkup) embedding(ctx context.Context, all llm.Config) {
	const check = "model.embedding"
	client := llm.New(llm.Config{Embedding: all.Embedding, Patience: all.Patience})
	if !client.Embeds() {
		return
	}
	texts := []string{"How many days off do I get?", "Annual leave is thirty working weekdays.", "The printer takes only black toner."}
	vectors, err := client.Embed(ctx, llm.Account{}, texts)
	if advice := modelAdvice[llm.CauseOf(err)]; advice != "" && llm.CauseOf(err) != llm.Rejected {
		err = errors.New(llm.Explain(err) + "; " + fmt.Sprintf(advice, check))
	}
	if err == nil && cosine(vectors[0], vectors[1]) < cosine(vectors[0], vectors[2]) {
		c.warn(check, "it takes a question on leave to be nearer to printers than to leave; is %s.name an embedding model?", check)
		return
	}
	c.add(check, err)
}

func cosine(a, b []float32) float64 {
	var product, squaresA, squaresB float64
	for i := range a {
		product, squaresA, squaresB = product+float64(a[i]*b[i]), squaresA+float64(a[i]*a[i]), squaresB+float64(b[i]*b[i])
	}
	return product / math.Sqrt(squaresA*squaresB)
}
