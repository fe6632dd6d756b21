package llm

import (
	"cmp"
	"math"
)

// openAIUsage has the counts of both of OpenAI's APIs, and of the services that follow them.
type openAIUsage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	Total      int `json:"total_tokens"`
	// CacheHits is DeepSeek's.
	CacheHits int `json:"prompt_cache_hit_tokens"`

	OfPrompt     usageDetails `json:"prompt_tokens_details"`
	OfCompletion usageDetails `json:"completion_tokens_details"`
	OfInput      usageDetails `json:"input_tokens_details"`
	OfOutput     usageDetails `json:"output_tokens_details"`
}

type usageDetails struct {
	Cached    int `json:"cached_tokens"`
	Written   int `json:"cache_write_tokens"`
	Reasoning int `json:"reasoning_tokens"`
}

func (u openAIUsage) counted() *Usage {
	in, out := cmp.Or(u.Prompt, u.Input), cmp.Or(u.Completion, u.Output)
	ofIn, ofOut := cmp.Or(u.OfPrompt, u.OfInput), cmp.Or(u.OfCompletion, u.OfOutput)
	unlisted := max(0, u.Total-in-out) // Gemini and xAI count thinking only in the total
	cached := min(in, cmp.Or(ofIn.Cached, u.CacheHits))
	return &Usage{In: in, Out: out + unlisted, Cached: cached, CacheWritten: min(in-cached, ofIn.Written), Reasoning: min(out+unlisted, cmp.Or(ofOut.Reasoning, unlisted))}
}

// priced fills in the cost.
func (s Service) priced(u Usage) Usage {
	u.Cost = int64(math.Round(float64(u.In-u.Cached-u.CacheWritten)*s.PriceIn +
		float64(u.Cached)*cmp.Or(s.PriceCached, s.PriceIn/10) +
		float64(u.CacheWritten)*cmp.Or(s.PriceCacheWrite, s.PriceIn*1.25) +
		float64(u.Out-u.Reasoning)*s.PriceOut +
		float64(u.Reasoning)*cmp.Or(s.PriceReasoning, s.PriceOut)))
	return u
}
