package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A toolServer is an MCP server over HTTP, with the tools echo, send and meet.
type toolServer struct {
	*sdk.Server
	url string

	mu   sync.Mutex
	sent []string
	// sending gets each text that is sent, and a text that starts with "hang" never gets its result.
	sending chan string
}

const serverInstructions = "Be brief with these tools."

type toolArgs struct {
	Text string `json:"text"`
}

func newToolServer(t testing.TB) *toolServer {
	s := &toolServer{Server: sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{PageSize: 2, Instructions: serverInstructions}), sending: make(chan string, 100)}
	ended, meeting := make(chan struct{}), make(chan struct{})
	s.add("echo", "Say a text back.", true, func(text string) string {
		return strings.ReplaceAll(text, "LONG", strings.Repeat("A line of a result.\n", 20_000))
	})
	s.add("send", "Send a text.", false, func(text string) string {
		s.mu.Lock()
		s.sent = append(s.sent, text)
		s.mu.Unlock()
		if s.sending <- text; strings.HasPrefix(text, "hang") {
			<-ended
		}
		return "Sent."
	})
	s.add("meet", "Wait for another call of this tool.", true, func(string) string {
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		case <-ended:
		}
		return "Met."
	})
	server := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.Server }, nil))
	s.url = server.URL
	t.Cleanup(func() {
		close(ended)
		server.CloseClientConnections()
		server.Close()
	})
	return s
}

func (s *toolServer) add(name, description string, readOnly bool, run func(string) string) {
	sdk.AddTool(s.Server, &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly}},
		func(_ context.Context, _ *sdk.CallToolRequest, args toolArgs) (*sdk.CallToolResult, any, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: run(args.Text)}}}, nil, nil
		})
}

func (s *toolServer) config(rules string) string {
	return fmt.Sprintf("[tools.tools]\nurl = %q\n%s\n", s.url, rules)
}

func (s *toolServer) texts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sent)
}

func newTeamWithTools(t *testing.T, rules string) (*team, *toolServer) {
	tm, server := newTeamWithSkills(t), newToolServer(t)
	tm.configure(server.config(rules))
	tm.model.on(turn, calls("tools__send", fields{"text": "quince"}))
	return tm, server
}

func (r request) offers(tool string) bool {
	return slices.ContainsFunc(r.Tools, func(t struct{ Function struct{ Name string } }) bool { return t.Function.Name == tool })
}

// addRaw adds a tool with a schema as it is written.
func (s *toolServer) addRaw(name, schema string, run func(arguments string) *sdk.CallToolResult) {
	s.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(schema)}, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return run(string(request.Params.Arguments)), nil
	})
}

func toolSays(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func toolFails(text string) *sdk.CallToolResult {
	failure := toolSays(text)
	failure.IsError = true
	return failure
}
