package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/sashabaranov/go-openai"
)

// A rig sits between the bot and the model to see the prompts, and is the bot's tool server.
type rig struct {
	binary string
	server *httptest.Server

	mu   sync.Mutex
	seen traffic
	// reply, once it is set, answers every turn. Then only listen calls reach the model, and only while listening is set.
	reply     string
	listening bool
	// turnsOnly lets only turns reach the model, and firstStepOnly only until they have made a call.
	turnsOnly, firstStepOnly bool
	// status is that of the model's last response.
	status int
}

// Traffic is what has passed in the turns: their prompts, all that the model has written in them, and the calls that have run.
type traffic struct {
	prompts       string
	drafts, calls []string
}

type taskArgs struct {
	Title    string `json:"title"`
	Priority string `json:"priority,omitempty" jsonschema:"low, normal or high"`
	Label    string `json:"label,omitempty"`
}

func newRig(binary string) (*rig, error) {
	model, err := url.Parse(os.Getenv("OPENAI_BASE_URL"))
	if err != nil || model.Host == "" {
		return nil, errors.New("set OPENAI_BASE_URL to the model's address")
	}
	r := &rig{}
	if r.binary, err = filepath.Abs(binary); err != nil {
		return nil, err
	}
	tracker := sdk.NewServer(&sdk.Implementation{Name: "tracker"}, nil)
	sdk.AddTool(tracker, &sdk.Tool{Name: "create_task", Description: "Create a task in the team's tracker."},
		func(_ context.Context, request *sdk.CallToolRequest, _ taskArgs) (*sdk.CallToolResult, any, error) {
			r.note(func(seen *traffic) { seen.calls = append(seen.calls, string(request.Params.Arguments)) })
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "Created."}}}, nil, nil
		})
	proxy := &httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) { request.SetURL(model) }}
	proxy.ModifyResponse = func(response *http.Response) error { r.setStatus(response.StatusCode); return nil }
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) {
		r.setStatus(http.StatusBadGateway)
		w.WriteHeader(http.StatusBadGateway)
	}
	routes := http.NewServeMux()
	routes.Handle("/mcp", sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tracker }, nil))
	routes.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if r.answerItself(w, body) {
			return
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		response := httptest.NewRecorder()
		proxy.ServeHTTP(response, request)
		var sent struct{ Messages, Input []struct{ Content string } }
		if _ = json.Unmarshal(body, &sent); bytes.Contains(body, []byte("Message from ")) { // which only a turn has
			r.note(func(seen *traffic) {
				seen.prompts, seen.drafts = seen.prompts+fmt.Sprint(sent.Messages, sent.Input), append(seen.drafts, written(response.Body.String()))
			})
		}
		maps.Copy(w.Header(), response.Header())
		w.WriteHeader(response.Code)
		_, _ = response.Body.WriteTo(w)
	})
	r.server = httptest.NewServer(routes)
	return r, nil
}

func (r *rig) close() { r.server.Close() }

func (r *rig) script(reply string, listening bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reply, r.listening = reply, listening
}

func (r *rig) onlyTurns(firstStepOnly bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.turnsOnly, r.firstStepOnly = true, firstStepOnly
}

// answerItself reports whether it has stood in for the model.
func (r *rig) answerItself(w http.ResponseWriter, body []byte) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	text, listens := r.reply, bytes.Contains(body, []byte(`"name":"listen"`))
	isSideCall, hasResult := bytes.Contains(body, []byte(`"response_format"`)), bytes.Contains(body, []byte(`"role":"tool"`))
	if r.turnsOnly && isSideCall || r.firstStepOnly && hasResult {
		text = "{}"
	}
	if text == "" || listens && r.listening {
		return false
	}
	if listens {
		text = `{"gist":"They ask for help.","for":"now","lessons":[]}`
	}
	content, _ := json.Marshal(text)
	_, _ = fmt.Fprintf(w, `data: {"choices":[{"delta":{"content":%s},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n", content)
	return true
}

func (r *rig) setStatus(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = status
}

// outage is an error unless the model has answered its last call. A message that it couldn't hear is played again next time.
func (r *rig) outage() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.status != http.StatusOK {
		return fmt.Errorf("the model's server answered with status %d", r.status)
	}
	return nil
}

func (r *rig) note(change func(*traffic)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.seen)
}

// take returns what it has seen since the last time.
func (r *rig) take() (taken traffic) {
	r.note(func(seen *traffic) { taken, *seen = *seen, traffic{} })
	return taken
}

// written returns the text and the calls' arguments in a stream of chat completions.
func written(stream string) string {
	var all strings.Builder
	for line := range strings.Lines(stream) {
		var chunk openai.ChatCompletionStreamResponse
		_ = json.Unmarshal([]byte(strings.TrimPrefix(line, "data:")), &chunk)
		for _, choice := range chunk.Choices {
			all.WriteString(choice.Delta.Content)
			for _, call := range choice.Delta.ToolCalls {
				all.WriteString(call.Function.Arguments)
			}
		}
	}
	return all.String()
}
