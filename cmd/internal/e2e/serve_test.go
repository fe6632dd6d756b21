package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/stretchr/testify/require"
)

// A server is a running `azubi serve`.
type server struct {
	*team
	process *exec.Cmd
	once    sync.Once

	mu sync.Mutex
	// unread is what was logged and not awaited yet.
	unread []string
	ended  bool
	logged *sync.Cond
}

// serve starts `azubi serve` and returns once it has logged the texts.
func (tm *team) serve(ready ...string) *server {
	tm.t.Helper()
	s := &server{team: tm, process: tm.command("serve")}
	s.logged = sync.NewCond(&s.mu)
	logs, err := s.process.StderrPipe()
	require.NoError(tm.t, err)
	require.NoError(tm.t, s.process.Start())
	go func() {
		for lines, more := bufio.NewScanner(logs), true; more; {
			if more = lines.Scan(); more {
				tm.t.Log(lines.Text())
			}
			s.mu.Lock()
			s.unread, s.ended = append(s.unread, lines.Text()), !more
			s.logged.Broadcast()
			s.mu.Unlock()
		}
	}()
	tm.t.Cleanup(s.stop)
	for _, text := range ready {
		s.awaitLog(text)
	}
	return s
}

// awaitLog returns the next line with the text.
func (s *server) awaitLog(text string) string {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; ; s.logged.Wait() {
		if i := slices.IndexFunc(s.unread, func(line string) bool { return strings.Contains(line, text) }); i >= 0 {
			line := s.unread[i]
			s.unread = slices.Delete(s.unread, i, i+1)
			return line
		}
		require.False(s.t, s.ended, "serve ended without logging %q", text)
	}
}

func (s *server) stop() { require.NoError(s.t, s.end(syscall.SIGTERM)) }
func (s *server) kill() { _ = s.end(os.Kill) }

// end sends the signal, unless that is nil, and waits for the process.
func (s *server) end(signal os.Signal) (err error) {
	s.once.Do(func() {
		if signal != nil {
			_ = s.process.Process.Signal(signal)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		for !s.ended {
			s.logged.Wait()
		}
		err = s.process.Wait()
	})
	return err
}
