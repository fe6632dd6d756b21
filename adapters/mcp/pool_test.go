package mcp

import (
	"context"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// TestMain doubles as the server that the tests start.
func TestMain(m *testing.M) {
	if os.Getenv("BE_SERVER") == "" {
		os.Exit(m.Run())
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{PageSize: 2})
	add := func(name string, run func() string) {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: run()}}, IsError: name == "fail"}, nil
		})
	}
	add("env", func() string { return strings.Join(os.Environ(), " ") })
	add("fail", func() string { return "no such file" })
	add("die", func() string { os.Exit(1); return "" })
	add("freeze", func() string { _ = syscall.Kill(os.Getpid(), syscall.SIGSTOP); select {} })
	add("grow", func() string { add("grown", os.TempDir); return "" })
	for _, name := range []string{"a.b", "a_b", strings.Repeat("x", 100) + "1", strings.Repeat("x", 100) + "2"} {
		add(name, func() string { return name })
	}
	_ = server.Run(context.Background(), &sdk.StdioTransport{})
}

func newPool(t *testing.T) (*Pool, func(own string) (string, error)) {
	t.Parallel()
	pool := run(t, Server{Name: "s", Command: []string{os.Args[0]}, Env: []string{"BE_SERVER=1"}, Timeout: 10 * time.Second})
	return pool, func(own string) (string, error) {
		return pool.Call(t.Context(), Tool{Server: "s", Own: own}, []byte("{}"))
	}
}

func TestEveryPageIsListedUnderNamesThatModelsTakeAndTheListFollowsChanges(t *testing.T) {
	pool, call := newPool(t)
	tools, version := pool.Tools(t.Context())
	names := map[string]bool{}
	for _, tool := range tools {
		require.Regexp(t, `^[a-zA-Z0-9_-]{1,64}$`, tool.Name)
		names[tool.Name] = true
	}
	require.Len(t, names, 9)
	_, err := call("grow")
	for now := version; now == version && err == nil; tools, now = pool.Tools(t.Context()) {
		_, err = call("env")
	}
	require.NoError(t, err)
	require.Len(t, tools, 10)
}

func TestAChildGetsOnlyItsOwnVariablesAndAToolsErrorIsItsOwn(t *testing.T) {
	_, call := newPool(t)
	variables, err := call("env")
	require.NoError(t, err)
	require.Equal(t, "BE_SERVER=1", variables)
	_, err = call("fail")
	require.EqualError(t, err, "no such file")
}

func TestAServerThatDiesOrHangsFailsOneCallAndComesBack(t *testing.T) {
	_, call := newPool(t)
	for _, fatal := range []string{"die", "freeze"} {
		_, err := call(fatal)
		require.ErrorIs(t, err, ErrUnknownOutcome)
		text, err := call("a.b")
		require.NoError(t, err)
		require.Equal(t, "a.b", text)
	}
}
