//go:build goolm

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// startOAuthServer returns once the server listens.
func startOAuthServer(t *testing.T, port, folder string) (stop func()) {
	server := python(t, "interop/oauth_server.py", port, folder)
	server.Stderr = nil
	logs, err := server.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	stop = sync.OnceFunc(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	t.Cleanup(stop)
	lines := bufio.NewScanner(logs)
	for !strings.Contains(lines.Text(), "running on") {
		require.True(t, lines.Scan())
		t.Log(lines.Text())
	}
	go func() { _, _ = io.Copy(io.Discard, logs) }()
	return stop
}

// logIn plays the browser. One that is elsewhere can't reach the address that it is sent back to, so that is pasted.
func (tm *team) logIn(name string, elsewhere bool) string {
	var said strings.Builder
	command := tm.command("tools", "login", name)
	command.Stdout = &said
	keyboard, err := command.StdinPipe()
	require.NoError(tm.t, err)
	screen, err := command.StderrPipe()
	require.NoError(tm.t, err)
	require.NoError(tm.t, command.Start())
	lines := bufio.NewScanner(screen)
	for !strings.HasPrefix(lines.Text(), "http") {
		require.True(tm.t, lines.Scan())
		tm.t.Log(lines.Text())
	}
	browser := &http.Client{CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if !elsewhere {
			return nil
		}
		_, _ = fmt.Fprintf(keyboard, "not this\n %s \r\n", next.URL)
		return http.ErrUseLastResponse
	}}
	visit, err := http.NewRequestWithContext(tm.t.Context(), http.MethodGet, lines.Text(), nil)
	require.NoError(tm.t, err)
	page, err := browser.Do(visit)
	require.NoError(tm.t, err)
	require.NoError(tm.t, page.Body.Close())
	rest, _ := io.ReadAll(screen)
	require.NoError(tm.t, command.Wait(), string(rest))
	return said.String()
}

func TestInteropWithAServerBehindOAuth(t *testing.T) {
	free := httptest.NewServer(nil)
	_, port, _ := net.SplitHostPort(free.Listener.Addr().String())
	free.Close()
	state := t.TempDir()
	stop := startOAuthServer(t, port, state)
	tm := newTeam(t)
	tm.configure(fmt.Sprintf("log_level = 'debug'\n[tools.tracker]\nurl = 'http://127.0.0.1:%s/mcp'\ngreen = ['*']", port))
	tm.model.on(turn, calls("tracker__whoami", fields{}))
	require.Contains(t, tm.diagnosis("tools.tracker"), "run `azubi tools login tracker`")
	require.Equal(t, "Logged in to tracker. Tools: 1.\n", tm.logIn("tracker", true))
	saved, err := os.Stat(filepath.Join(tm.data, "logins", "tracker.json"))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), saved.Mode())

	server := tm.serve("serving")
	s := tm.chat()
	works := func(when string) {
		require.Equal(t, "You have the token [secret].", s.ask("u1", "Who am I?").Text, when)
	}
	rewrite := func(pattern, field, value string) {
		paths, _ := filepath.Glob(pattern)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(path, regexp.MustCompile(`"`+field+`":[^,}]+`).ReplaceAll(data, []byte(`"`+field+`":`+value)), 0o600))
		}
	}
	issued := func() int { tokens, _ := os.ReadDir(filepath.Join(state, "access")); return len(tokens) }
	works("at first")
	stop()
	startOAuthServer(t, port, state)
	works("after the server's restart")
	require.Equal(t, 1, issued())
	rewrite(filepath.Join(state, "access", "*"), "expires_at", "1")
	works("after the token has expired there")
	rewrite(filepath.Join(tm.data, "logins", "tracker.json"), "expiry", `"2020-01-01T00:00:00Z"`)
	works("after it has expired by our clock")
	require.Equal(t, 3, issued())

	rewrite(filepath.Join(state, "access", "*"), "expires_at", "1")
	rewrite(filepath.Join(state, "refresh", "*"), "expires_at", "1")
	said := s.send(event{Text: "Who am I?"})
	require.Contains(t, only(t, "answer", said).Text, "an admin has to log in")
	require.Equal(t, "dm-admin", only(t, "notice", said).Channel)
	require.Contains(t, only(t, "notice", said).Text, "The login to the tool server `tracker` has lapsed")
	s.ask("u1", "And now?")
	tm.logIn("tracker", false)
	works("after a new login, without a restart")
	require.Empty(t, s.end())

	server.stop()
	written := tm.run("export") + strings.Join(server.unread, "\n")
	for _, asked := range tm.model.all() {
		written += string(asked.body)
	}
	require.NotContains(t, written, "minted-")
}
