package llm

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func withTool() Request {
	request := hello()
	request.Tools = []Tool{{Name: "look", Arguments: SchemaOf[struct{}]()}}
	return request
}

// twoSteps has the model call a tool, sends the result, and returns the second request as JSON.
func twoSteps(t *testing.T, s *service) string {
	t.Helper()
	request := withTool()
	first, err := s.Chat(t.Context(), request)
	require.NoError(t, err)
	require.Empty(t, first.Message.Text)
	var stored Message
	require.NoError(t, json.Unmarshal(encode(first.Message), &stored))
	request.Messages = append(request.Messages, stored, Message{Role: ToolResult, CallID: stored.Calls[0].ID})
	second, err := s.Chat(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, "Done.", second.Message.Text)
	return string(encode(s.bodies[len(s.bodies)-1]))
}

func TestWhatAServiceWantsBackIsSentBack(t *testing.T) {
	const call = `{"id":"1","function":{"name":"look"}}`
	for name, c := range map[string]struct{ delta, want string }{
		"Gemini":     {`"tool_calls":[{"id":"1","function":{"name":"look"},"extra_content":{"google":{"thought_signature":"s"}}}]`, `"extra_content":{"google":{"thought_signature":"s"}}`},
		"vLLM":       {`"reasoning_content":"Hm.","tool_calls":[` + call + `]`, `"reasoning_content":"Hm."`},
		"Ollama":     {`"reasoning":"Hm.","tool_calls":[` + call + `]`, `"reasoning":"Hm."`},
		"OpenRouter": {`"reasoning_details":[{"data":"x"}],"tool_calls":[` + call + `]`, `"reasoning_details":[{"data":"x"}]`},
	} {
		s := newService(t, Config{}, streams(`{"choices":[{"delta":{`+c.delta+`}}]}`, finished), streams(text("Done."), finished))
		sent := twoSteps(t, s)
		require.Contains(t, sent, c.want, name)
		require.Equal(t, 2, strings.Count(sent, `"content":""`), name)
	}
}

func TestAModelThatNeedsTheResponsesAPIGetsIt(t *testing.T) {
	const completed = `{"type":"response.completed","response":{"status":"completed","usage":{"input_tokens":7,"output_tokens":3}}}`
	steps := []http.HandlerFunc{
		streams(`{"type":"response.output_item.done","item":{"type":"reasoning","id":"r","encrypted_content":"x"}}`,
			`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"1","name":"look","arguments":"{}"}}`, completed),
		streams(`{"type":"response.reasoning_summary_text.delta","delta":"Hm."}`, `{"type":"response.output_text.delta","delta":"Done."}`, completed),
	}
	for model, responses := range map[string][]http.HandlerFunc{
		"gpt-6-sol": steps,
		"unknown":   append([]http.HandlerFunc{fails(http.StatusBadRequest, "Please use /v1/responses instead.")}, steps...),
	} {
		s := newService(t, Config{Main: Service{Model: model}}, responses...)
		sent := twoSteps(t, s)
		require.Equal(t, "/responses", s.last.URL.Path)
		for _, want := range []string{`"encrypted_content":"x"`, `"type":"function_call"`, `"type":"function_call_output"`, `"store":false`, `"name":"look"`} {
			require.Contains(t, sent, want)
		}
		require.Equal(t, Usage{In: 7, Out: 3}, s.spent[1].Usage)
	}
	s := newService(t, Config{Main: Service{Model: "gpt-6-sol"}}, streams(`{"type":"response.output_text.delta","delta":"Half"}`, `{"type":"response.incomplete","response":{"status":"incomplete"}}`))
	_, err := s.Chat(t.Context(), hello())
	require.Equal(t, Rambled, CauseOf(err))
}

func TestARefusedFieldIsLeftOutFromThenOn(t *testing.T) {
	for _, field := range []string{"max_tokens", "temperature", "response_format", "stream_options"} {
		s := newService(t, Config{}, fails(http.StatusBadRequest, "Unsupported parameter: "+field), streams(text("{}"), finished))
		for range 2 {
			_, err := Structured[struct{}](t.Context(), s.Client, hello(), nil)
			require.NoError(t, err)
		}
		require.Len(t, s.bodies, 3)
		require.NotZero(t, s.bodies[0][field], field)
		require.NotContains(t, s.bodies[2], field)
	}
}

func TestTheKeyGoesWhereTheServiceReadsIt(t *testing.T) {
	s := newService(t, Config{Main: Service{APIKey: "k", Model: "claude"}}, streams(text("Hi"), finished))
	_, err := s.Chat(t.Context(), hello())
	require.NoError(t, err)
	require.Equal(t, "Bearer k", s.last.Header.Get("Authorization"))

	// Azure's first chunk has no choices.
	s = newService(t, Config{Main: Service{APIKey: "k", Model: "gpt-4.1", AzureVersion: "2024-10-21"}}, streams(`{"choices":[]}`, text("Hi"), finished))
	_, err = s.Chat(t.Context(), hello())
	require.NoError(t, err)
	require.Equal(t, []string{"k", "/openai/deployments/gpt-4.1/chat/completions?api-version=2024-10-21"}, []string{s.last.Header.Get("Api-Key"), s.last.URL.String()})
}

func TestReasoningInTheTextNeverShows(t *testing.T) {
	for _, reply := range []string{"<thought>Hm.</thought>Hi", "[THINK]Hm.[/THINK] Hi", "Hm.\n</think>\n\nHi"} {
		response, err := newService(t, Config{}, streams(text(reply), finished)).Chat(t.Context(), hello())
		require.NoError(t, err)
		require.Equal(t, "Hi", response.Message.Text)
	}
}

func TestRetryAfterIsReadAsSecondsAndAsADate(t *testing.T) {
	for _, after := range []string{"7200", time.Now().Add(2 * time.Hour).UTC().Format(http.TimeFormat)} {
		s := newService(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Retry-After", after)
			fails(http.StatusTooManyRequests, "slow down")(w, r)
		})
		_, err := s.Chat(t.Context(), hello())
		require.Equal(t, 2*time.Hour, refusalOf(err).wait.Round(time.Hour))
	}
}

func TestTheCheapModelAndTheFallbackGetTheirCalls(t *testing.T) {
	other := func(answer string) Service {
		server := httptest.NewServer(streams(text(answer), finished))
		t.Cleanup(server.Close)
		return Service{BaseURL: server.URL}
	}
	s := newService(t, Config{Cheap: other("cheap"), Fallback: other("fallback")}, fails(http.StatusUnauthorized, "no"), fails(http.StatusBadRequest, "too long"))
	cheap := hello()
	cheap.Cheap = true
	for want, request := range map[string]Request{"cheap": cheap, "fallback": hello()} {
		response, err := s.Chat(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, want, response.Message.Text)
	}
	_, err := s.Chat(t.Context(), hello())
	require.Equal(t, TooLong, CauseOf(err), "that is the request's own fault")
}

func TestReasoningThatIsStreamedInFragmentsGoesBackWhole(t *testing.T) {
	detail := func(fields string) string {
		return `{"choices":[{"delta":{"reasoning_details":[{"index":0,` + fields + `}]}}]}`
	}
	s := newService(t, Config{}, streams(
		detail(`"type":"reasoning.text","text":"Let me ","signature":""`), detail(`"type":"reasoning.text","text":"look."`), detail(`"type":"reasoning.text","signature":"s1"`),
		detail(`"type":"reasoning.text","text":"Again."`), detail(`"type":"reasoning.encrypted","data":"x"`), detail(`"type":"reasoning.encrypted","data":"y"`),
		callDelta(`{"id":"1","function":{"name":"look"}}`), finished), streams(text("Done."), finished))
	require.Contains(t, twoSteps(t, s), `"reasoning_details":[{"index":0,"signature":"s1","text":"Let me look.","type":"reasoning.text"},{"index":0,"text":"Again.","type":"reasoning.text"},`+
		`{"data":"x","index":0,"type":"reasoning.encrypted"},{"data":"y","index":0,"type":"reasoning.encrypted"}]`)
}

func TestCachedAndReasoningTokensAreCountedAndPricedAsSuch(t *testing.T) {
	prices := Service{PriceIn: 10, PriceOut: 20}
	for name, c := range map[string]struct {
		prices Service
		usage  string
		want   Usage
	}{
		"OpenAI": {prices, `"total_tokens":110,"prompt_tokens_details":{"cached_tokens":90},"completion_tokens_details":{"reasoning_tokens":4}`, Usage{100, 10, 90, 0, 4, 390}},
		"own prices": {
			Service{PriceIn: 10, PriceOut: 20, PriceCached: 5, PriceReasoning: 30},
			`"prompt_tokens_details":{"cached_tokens":90},"completion_tokens_details":{"reasoning_tokens":4}`, Usage{100, 10, 90, 0, 4, 790},
		},
		"OpenRouter": {prices, `"prompt_tokens_details":{"cached_tokens":20,"cache_write_tokens":80}`, Usage{100, 10, 20, 80, 0, 1220}},
		"DeepSeek":   {prices, `"prompt_cache_hit_tokens":100,"prompt_tokens_details":null`, Usage{100, 10, 100, 0, 0, 300}},
		"Gemini":     {prices, `"total_tokens":150`, Usage{100, 50, 0, 0, 40, 2000}},
	} {
		s := newService(t, Config{Main: c.prices}, streams(text("Hi"), finished, `{"usage":{"prompt_tokens":100,"completion_tokens":10,`+c.usage+`}}`))
		response, err := s.Chat(t.Context(), hello())
		require.NoError(t, err)
		require.Equal(t, c.want, response.Usage, name)
	}
}

func TestAnOverloadIsWaitedOutUnlessThereIsAFallback(t *testing.T) {
	var waited time.Duration
	for pauses, made := newPauses(), 1; made < patientAttempts; made++ {
		waited += pauses.NextBackOff()
	}
	require.InDelta(t, 7, waited.Seconds(), 2)

	fallback := httptest.NewServer(streams(text("Hi"), finished))
	t.Cleanup(fallback.Close)
	s := newService(t, Config{Fallback: Service{BaseURL: fallback.URL}}, fails(http.StatusServiceUnavailable, "busy"))
	_, err := s.Chat(t.Context(), hello())
	require.NoError(t, err)
	require.Len(t, s.bodies, attempts)
}
