package mcp

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

func run(t *testing.T, server Server) *Pool {
	pool, ended := New([]Server{server}, slog.New(slog.DiscardHandler)), make(chan struct{})
	go func() { pool.Run(t.Context()); close(ended) }()
	t.Cleanup(func() { <-ended })
	return pool
}

// A remote is a server over HTTP with one tool.
type remote struct {
	pool  *Pool
	calls atomic.Int32
	// refuse, unless it is nil, gets the next request in the server's place.
	refuse atomic.Pointer[http.HandlerFunc]
}

const key = "key-0123456789abcdef"

func newRemote(t *testing.T, result *sdk.CallToolResult, failure error) *remote {
	r := &remote{}
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{Instructions: "Ask nicely."})
	server.AddTool(&sdk.Tool{Name: "do", InputSchema: map[string]any{"type": "object"}}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		r.calls.Add(1)
		return result, failure
	})
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if refuse := r.refuse.Swap(nil); refuse != nil {
			(*refuse)(w, request)
		} else {
			handler.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(listener.Close)
	r.pool = run(t, Server{Name: "s", URL: listener.URL, Headers: map[string]string{"Authorization": "Bearer " + key}})
	tools, _ := r.pool.Tools(t.Context())
	require.Equal(t, "Ask nicely.", tools[0].Instructions)
	return r
}

func (r *remote) use(t *testing.T) (Result, error) {
	return r.pool.Use(t.Context(), Tool{Server: "s", Own: "do"}, []byte("{}"))
}

func texts(all ...string) (content []sdk.Content) {
	for _, text := range all {
		content = append(content, &sdk.TextContent{Text: text})
	}
	return content
}

func TestACallThatWasTurnedAwayWithItsSessionIsMadeInANewOne(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   error
	}{
		{http.StatusNotFound, "session not found", nil},
		{http.StatusNotFound, `{"jsonrpc":"2.0","error":{"code":-32001,"message":"Session not found"},"id":null}`, nil},
		{http.StatusBadRequest, `{"jsonrpc":"2.0","error":{"code":-32000,"message":"Bad Request: No valid session ID provided"},"id":null}`, nil},
		{http.StatusBadRequest, "the mail address is bad", ErrUnknownOutcome},
		{http.StatusBadRequest, `{"jsonrpc":"2.0","error":{"code":-32603,"message":"Charged, but the checkout session has ended"},"id":4}`, ErrOutage},
		{http.StatusInternalServerError, `{"jsonrpc":"2.0","error":{"code":-32603,"message":"The database is locked"},"id":4}`, ErrOutage},
		{http.StatusTooManyRequests, "", ErrUnavailable},
		{http.StatusUnauthorized, "", ErrUnavailable},
		{http.StatusBadGateway, "", ErrUnknownOutcome},
	} {
		r := newRemote(t, &sdk.CallToolResult{Content: texts("Done.")}, nil)
		r.refuse.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, c.body, c.status) })))
		_, err := r.use(t)
		require.ErrorIs(t, err, c.want, c)
		require.Equal(t, c.want == nil, r.calls.Load() == 1, c)
	}
}

func TestAServersOwnWordsComeThroughAndTellAnOutageFromABadCall(t *testing.T) {
	for _, c := range []struct {
		code   int64
		text   string
		outage bool
	}{
		{jsonrpc.CodeInternalError, "the database is locked", true},
		{jsonrpc.CodeInternalError, "Invalid input: due", false},
		{jsonrpc.CodeInvalidParams, "due is no date", false},
		{0, "HTTP 503 from the tracker", true},
		{0, "Rate limit exceeded", true},
		{0, "limit is 500, and can be 100 at most", false},
		{0, "timeout has to be a number", false},
	} {
		var failure error
		if c.code != 0 {
			failure = &jsonrpc.Error{Code: c.code, Message: c.text}
		}
		_, err := newRemote(t, &sdk.CallToolResult{Content: texts(c.text), IsError: true}, failure).use(t)
		require.EqualError(t, err, c.text)
		require.Equal(t, c.outage, errors.Is(err, ErrOutage), c.text)
	}
}

func TestAResultHasAllItsDataAndNothingTwice(t *testing.T) {
	type object = map[string]any
	for want, result := range map[string]*sdk.CallToolResult{
		"Found one.\n{\"ids\":[\"A<1\"]}": {Content: texts("Found one."), StructuredContent: object{"ids": []string{"A<1"}}},
		`{ "a": 1 }`:                      {Content: texts(`{ "a": 1 }`), StructuredContent: object{"a": 1}},
		"A line.\n{\"more\":true}":        {Content: texts("A line."), StructuredContent: object{"content": "A line.", "more": true}},
		"{\"a\":1}\nb":                    {Content: texts(`{"a":1}`, "b"), StructuredContent: object{"result": []any{object{"a": 1}, "b"}}},
		`{"a":2}`:                         {StructuredContent: object{"a": 2}},
		`{"id":"(about 1.23457e+18: too long a number to be passed on exactly)"}`: {StructuredContent: object{"id": 1234567890123456789}},
		"You sent [secret].":     {Content: texts("You sent " + key + ".")},
		"(done, with no output)": {},
	} {
		got, err := newRemote(t, result, nil).use(t)
		require.NoError(t, err)
		require.Equal(t, Result{Text: want}, got)
	}

	got, err := newRemote(t, &sdk.CallToolResult{
		Content: []sdk.Content{
			&sdk.ImageContent{MIMEType: "image/png", Data: []byte("png")},
			&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "file:///srv/Q3%20plan.pdf", Blob: []byte("pdf " + key)}},
			&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "db://rows", MIMEType: "text/csv", Text: "a,b"}},
		},
		StructuredContent: object{"content": []object{{"type": "image", "mimeType": "image/png", "data": []byte("png")}}},
	}, nil).use(t)
	require.NoError(t, err)
	require.Equal(t, Result{Text: "a,b", Files: []File{{"do.png", []byte("png"), false}, {"Q3 plan.pdf", []byte("pdf [secret]"), false}, {"rows.csv", []byte("a,b"), true}}}, got)
}

func TestAProbeHasWhatAProgramPrintedBeforeItEnded(t *testing.T) {
	for _, script := range []string{"echo TOKEN is not set >&2; exit 1", "echo TOKEN is not set"} {
		_, err := Probe(t.Context(), Server{Command: []string{"sh", "-c", script}})
		require.ErrorContains(t, err, "it printed: TOKEN is not set")
	}
}
