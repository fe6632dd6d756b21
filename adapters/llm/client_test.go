package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const finished = `{"choices":[{"finish_reason":"stop"}]}`

func text(content string) string {
	return fmt.Sprintf(`{"choices":[{"delta":{"content":%q}}]}`, content)
}

func callDelta(call string) string { return `{"choices":[{"delta":{"tool_calls":[` + call + `]}}]}` }

func streams(chunks ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, chunk := range chunks {
			_, _ = fmt.Fprintf(w, "data: %s\n\n", chunk)
		}
	}
}

func fails(status int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", cmp.Or(w.Header().Get("Retry-After"), "0.001"))
		http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, message), status)
	}
}

// A service gives its responses in turn, and the last one again and again.
type service struct {
	*Client
	bodies []map[string]any
	spent  []Spending
	// last is the latest request.
	last *http.Request
}

func newService(t *testing.T, config Config, responses ...http.HandlerFunc) *service {
	s := &service{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		var body map[string]any
		_ = json.Unmarshal(data, &body)
		s.bodies, s.last = append(s.bodies, body), r
		responses[min(len(s.bodies), len(responses))-1](w, r)
	}))
	t.Cleanup(server.Close)
	config.Main.BaseURL, config.Record = server.URL, func(spending Spending) { s.spent = append(s.spent, spending) }
	s.Client = New(config)
	return s
}

func hello() Request {
	return Request{Account: Account{Purpose: "test"}, Messages: []Message{{Role: User, Text: "Hello there"}}, MaxTokens: 50}
}

func TestAReplyIsStreamedWithoutItsReasoningAndRecorded(t *testing.T) {
	s := newService(t, Config{Main: Service{Model: "m", PriceIn: 2, PriceOut: 10}}, streams(text("<thi"), text("nk>Hm.</think>\n"), text("Good "), text("day."), finished,
		`{"usage":{"prompt_tokens":7,"completion_tokens":3}}`))
	var seen []string
	request := hello()
	request.OnText = func(text string) { seen = append(seen, text) }
	response, err := s.Chat(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, "Good day.", response.Message.Text)
	require.Equal(t, []string{"", "", "Good", "Good day."}, seen)
	require.Equal(t, []Spending{{Account: request.Account, Model: "m", Usage: Usage{In: 7, Out: 3, Cost: 44}}}, s.spent)
}

func TestToolCallsAreAssembled(t *testing.T) {
	for name, deltas := range map[string][]string{
		"interleaved": {
			`{"index":0,"id":"1","function":{"name":"a","arguments":"{\"x\""}}`, `{"index":1,"id":"2","function":{"name":"b"}}`,
			`{"index":0,"function":{"arguments":":1}"}}`,
		},
		"without an index": {
			`{"id":"1","function":{"name":"a","arguments":"{\"x\""}}`, `{"function":{"arguments":":1}"}}`, `{"id":"2","function":{"name":"b"}}`,
		},
	} {
		s := newService(t, Config{}, streams(callDelta(deltas[0]), callDelta(deltas[1]), callDelta(deltas[2]), finished))
		response, err := s.Chat(t.Context(), hello())
		require.NoError(t, err)
		require.Equal(t, []Call{{"1", "a", `{"x":1}`}, {"2", "b", "{}"}}, response.Message.Calls, name)
	}
}

func TestAFailureHasItsCauseAndOnlyAPassingOneIsRetried(t *testing.T) {
	for cause, c := range map[Cause]struct {
		response http.HandlerFunc
		attempts int
	}{
		CutOff:       {streams(text("Half a sen")), attempts},
		Overloaded:   {fails(http.StatusServiceUnavailable, "busy"), patientAttempts},
		Rambled:      {streams(text(strings.Repeat("and ", 50)), `{"choices":[{"finish_reason":"length"}]}`), 1},
		Malformed:    {streams(finished), 1},
		Unauthorized: {fails(http.StatusUnauthorized, "bad key"), 1},
		Unknown:      {fails(http.StatusNotFound, "no such model"), 1},
		Rejected:     {fails(http.StatusBadRequest, "no"), 1},
		TooLong:      {fails(http.StatusBadRequest, "the request exceeds the available context size"), 1},
	} {
		t.Run(string(cause), func(t *testing.T) {
			t.Parallel()
			s := newService(t, Config{}, c.response)
			_, err := s.Chat(t.Context(), hello())
			failure, _ := errors.AsType[Failure](err)
			require.Equal(t, cause, failure.Cause)
			require.Len(t, s.bodies, c.attempts)
		})
	}
}

func TestALongRetryAfterIsNotWaitedFor(t *testing.T) {
	s := newService(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "3600")
		fails(http.StatusTooManyRequests, "slow down")(w, r)
	})
	_, err := s.Chat(t.Context(), hello())
	require.ErrorContains(t, err, string(Overloaded))
	require.Len(t, s.bodies, 1)
}

func TestSilenceEndsACall(t *testing.T) {
	s := newService(t, Config{Patience: time.Millisecond}, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	_, err := s.Chat(t.Context(), hello())
	require.Equal(t, Failure{Cause: Silent}, err)
}

func TestACallNeedsAPurposeAndAdmission(t *testing.T) {
	s := newService(t, Config{Admit: func(Account) error { return context.DeadlineExceeded }}, streams(text("Hi"), finished))
	_, err := s.Chat(t.Context(), Request{})
	require.ErrorContains(t, err, "purpose")
	_, err = s.Chat(t.Context(), hello())
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.Empty(t, s.bodies)
}

func TestReasoningModelsGetNoTokenLimit(t *testing.T) {
	for model, limit := range map[string]any{"llama": 50.0, "gpt-5": nil} {
		s := newService(t, Config{Main: Service{Model: model}}, streams(text("Hi"), finished))
		_, err := s.Chat(t.Context(), hello())
		require.NoError(t, err)
		require.Equal(t, limit, s.bodies[0]["max_tokens"])
	}
}

func TestAModelThatThinksPastItsLimitIsCalledWithoutOneFromThenOn(t *testing.T) {
	const cut = `{"choices":[{"finish_reason":"length"}],"usage":{"prompt_tokens":7,"completion_tokens":50}}`
	for _, thinking := range []string{text("<think>Hm, so"), `{"choices":[{"delta":{"reasoning_content":"Hm, so"}}]}`, text("Go")} {
		s := newService(t, Config{}, streams(thinking, cut), streams(text("Good day."), finished, `{"usage":{"prompt_tokens":7,"completion_tokens":900}}`))
		for range 2 {
			response, err := s.Chat(t.Context(), hello())
			require.NoError(t, err)
			require.Equal(t, "Good day.", response.Message.Text)
		}
		require.Equal(t, []any{50.0, nil, nil}, []any{s.bodies[0]["max_tokens"], s.bodies[1]["max_tokens"], s.bodies[2]["max_tokens"]})
		require.Equal(t, Usage{In: 14, Out: 950}, s.spent[0].Usage)
	}
}

func TestAStructuredAnswerIsValidatedAndGetsOneMoreTry(t *testing.T) {
	type answer struct {
		Count int `json:"count"`
	}
	ask := func(first, second string) (answer, error) {
		s := newService(t, Config{}, streams(text(first), finished), streams(text(second), finished))
		return Structured(t.Context(), s.Client, hello(), func(a answer) error {
			if a.Count < 0 {
				return errors.New("negative")
			}
			return nil
		})
	}
	for _, bad := range []string{"No.", `{}`, `{"count":"2"}`, `{"count":-1}`, `{"count":2,"more":1}`, `null`} {
		got, err := ask(bad, "Sorry:\n```json\n{\"count\":2}\n```")
		require.NoError(t, err)
		require.Equal(t, answer{2}, got)
		_, err = ask(bad, bad)
		require.ErrorContains(t, err, string(Malformed), bad)
	}
}

func TestAnExplainedAnswerMayLeaveOutWhatIsEmpty(t *testing.T) {
	type answer struct {
		Remark string `json:"remark"`
		Mood   string `json:"mood"`
		Colour string `json:"colour"`
	}
	request := hello()
	request.Explained, request.Choices = true, map[string][]string{"mood": {"glad", "none"}, "colour": {"red"}}
	s := newService(t, Config{}, streams(text(`{"remark":"Hm."}`), finished), streams(text(`{"colour":"red"}`), finished))
	got, err := Structured[answer](t.Context(), s.Client, request, nil)
	require.NoError(t, err)
	require.Equal(t, answer{Colour: "red"}, got)
	require.Contains(t, fmt.Sprint(s.bodies[0]["response_format"]), "required:[remark mood colour]")
	require.NotContains(t, fmt.Sprint(s.bodies[0]["messages"]), "schema")
}
