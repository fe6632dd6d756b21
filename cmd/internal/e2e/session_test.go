package e2e

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"io"
	"os/exec"

	"github.com/stretchr/testify/require"
)

type event struct {
	Type    string            `json:"type"`
	ID      string            `json:"id"`
	User    string            `json:"user"`
	Zone    string            `json:"zone,omitempty"`
	Channel string            `json:"channel,omitempty"`
	Kind    string            `json:"kind,omitempty"`
	Thread  string            `json:"thread,omitempty"`
	Text    string            `json:"text,omitempty"`
	Target  string            `json:"target,omitempty"`
	Emoji   string            `json:"emoji,omitempty"`
	Removed bool              `json:"removed,omitempty"`
	File    map[string]string `json:"file,omitempty"`
}

type line struct {
	Type, Kind, ID, Event, Channel, Thread, Text, Remark, Proposal string
	Skills, Sources, Broken                                        []string
	Line                                                           int
	Files                                                          []struct {
		Name string
		Data []byte
	}
}

// A session is a running `azubi chat --json`.
type session struct {
	*team
	process *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
}

func (tm *team) chat() *session {
	tm.t.Helper()
	s := &session{team: tm, process: tm.command("chat", "--json")}
	s.process.Stderr = tm.t.Output()
	var err error
	s.in, err = s.process.StdinPipe()
	require.NoError(tm.t, err)
	out, err := s.process.StdoutPipe()
	require.NoError(tm.t, err)
	s.out = json.NewDecoder(out)
	require.NoError(tm.t, s.process.Start())
	tm.t.Cleanup(s.kill)
	return s
}

func (s *session) kill() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

// end closes the input and returns what is printed after that.
func (s *session) end() (lines []line) {
	s.t.Helper()
	require.NoError(s.t, s.in.Close())
	for s.out.More() {
		lines = append(lines, s.next())
	}
	require.NoError(s.t, s.process.Wait())
	return lines
}

func (s *session) next() (l line) {
	s.t.Helper()
	require.NoError(s.t, s.out.Decode(&l))
	return l
}

// start sends an event without waiting, and returns its id.
func (s *session) start(e event) string {
	s.t.Helper()
	e.Type, e.ID, e.User = cmp.Or(e.Type, "message"), cmp.Or(e.ID, rand.Text()), cmp.Or(e.User, "u1")
	require.NoError(s.t, json.NewEncoder(s.in).Encode(e))
	return e.ID
}

// until returns the replies and edits that come before an event is done.
func (s *session) until(id string) (lines []line) {
	s.t.Helper()
	for {
		if l := s.next(); l.Type != "done" {
			lines = append(lines, l)
		} else if l.Event == id {
			return lines
		}
	}
}

func (s *session) send(e event) []line { s.t.Helper(); return s.until(s.start(e)) }

// one sends an event that has to get exactly one reply.
func (s *session) one(e event) line {
	s.t.Helper()
	lines := s.send(e)
	require.Len(s.t, lines, 1)
	return lines[0]
}

// ask starts a thread in a public channel.
func (s *session) ask(user, text string) line {
	s.t.Helper()
	return s.one(event{User: user, Text: text})
}

func (s *session) followUp(to line, text string) line {
	s.t.Helper()
	return s.one(event{Channel: to.Channel, Thread: to.Thread, Text: text})
}

func (s *session) react(user string, to line, emoji string) []line {
	s.t.Helper()
	return s.send(event{Type: "reaction", User: user, Target: to.ID, Emoji: emoji})
}

func (s *session) unreact(user string, to line, emoji string) {
	s.t.Helper()
	require.Empty(s.t, s.send(event{Type: "reaction", User: user, Target: to.ID, Emoji: emoji, Removed: true}))
}
