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
		_, wait, _ := s.main.attempt(t.Context(), hello(), time.Minute)
		require.Equal(t, 2*time.Hour, wait.Round(time.Hour))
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
