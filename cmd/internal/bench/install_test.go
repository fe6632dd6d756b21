package bench

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// An installation is a binary with its data folder, and a model that answers at once.
type installation struct {
	*testing.B
	binary, folder, model string
	requests              []string
	turns                 atomic.Int64
}

// config turns off the background work that a new library of this size brings.
func config(logLevel string) string {
	return "log_level = '" + logLevel + "'\nretention_days = 0\n[model]\nbackground_tokens_per_day = 1\n[mirror]\nenabled = false\n[dream]\nschedule = 'off'\n[backup]\nschedule = 'off'\n"
}

// install sets up the binary in AZUBI_BENCH_BINARY.
func install(b *testing.B, stored size) *installation {
	return installBinary(b, os.Getenv("AZUBI_BENCH_BINARY"), database(b, stored))
}

// installBinary gives a binary its own copy of a database.
func installBinary(b *testing.B, binary, database string) *installation {
	routes := http.NewServeMux()
	routes.HandleFunc("/embeddings", embedAtRandom)
	routes.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		text := "Here you are, with all that you have asked for."
		if body, _ := io.ReadAll(request.Body); bytes.Contains(body, []byte(`"name":"listen"`)) {
			text = `{"gist":"They ask for help.","for":"now","lessons":[]}`
		}
		_, _ = fmt.Fprintf(w, `data: {"choices":[{"delta":{"content":%q},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n", text)
	})
	model := httptest.NewServer(routes)
	b.Cleanup(model.Close)
	in := &installation{B: b, binary: binary, folder: b.TempDir(), model: model.URL, requests: messages(originals(b))}
	require.NoError(b, os.WriteFile(filepath.Join(in.folder, "config.toml"), []byte(config("error")), 0o600))
	copyDatabase(b, database, in.database())
	return in
}

func (in *installation) database() string { return filepath.Join(in.folder, "azubi.db") }

// messages are the requests as people put them to the bot. One in five names a customer.
func messages(source []skill) (all []string) {
	for i, passage := range requests(source) {
		if i%5 == 0 {
			passage += fmt.Sprint(" for Customer", i/5)
		}
		all = append(all, "Please help with this: "+passage)
	}
	return all
}

// serve starts `azubi serve`, and returns its line that says that it is serving.
func (in *installation) serve(moreConfig string) (announcement string, stop func()) {
	require.NoError(in, os.WriteFile(filepath.Join(in.folder, "config.toml"), []byte(config("info")+moreConfig), 0o600))
	server := in.command("serve")
	logs, err := server.StderrPipe()
	require.NoError(in, errors.Join(err, server.Start()))
	for lines := bufio.NewScanner(logs); !strings.Contains(announcement, "serving"); announcement = lines.Text() {
		require.True(in, lines.Scan(), announcement)
	}
	var draining sync.WaitGroup
	draining.Go(func() { _, _ = io.Copy(io.Discard, logs) })
	return announcement, func() {
		require.NoError(in, server.Process.Signal(os.Interrupt))
		draining.Wait()
		require.NoError(in, server.Wait())
	}
}

func (in *installation) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(in.Context(), in.binary, append([]string{"--config", "config.toml", "--data", "."}, args...)...)
	command.Dir, command.Env = in.folder, []string{"OPENAI_BASE_URL=" + in.model}
	return command
}

// A chat is a running `azubi chat --json`.
type chat struct {
	*installation
	pid int
	end func()

	mu     sync.Mutex
	events *json.Encoder
	// waiting gets the last reply to an event, once that is done.
	waiting map[string]chan string
	// digests signals that one was posted.
	digests chan struct{}
}

func (in *installation) chat() *chat {
	process := in.command("chat", "--json")
	process.Stderr = os.Stderr
	input, inputFault := process.StdinPipe()
	output, outputFault := process.StdoutPipe()
	require.NoError(in, errors.Join(inputFault, outputFault, process.Start()))
	c := &chat{installation: in, pid: process.Process.Pid, events: json.NewEncoder(input), waiting: map[string]chan string{}, digests: make(chan struct{}, 1)}
	var reading sync.WaitGroup
	reading.Go(func() { c.read(output) })
	c.end = func() {
		require.NoError(in, input.Close())
		reading.Wait()
		require.NoError(in, process.Wait())
	}
	return c
}

func (c *chat) read(output io.Reader) {
	replies := map[string]string{}
	for lines := json.NewDecoder(output); ; {
		var line struct{ Type, Event, Text string }
		if lines.Decode(&line) != nil {
			return
		}
		switch {
		case line.Type == "done":
			c.mu.Lock()
			c.waiting[line.Event] <- replies[line.Event]
			delete(c.waiting, line.Event)
			c.mu.Unlock()
			delete(replies, line.Event)
		case line.Event != "":
			replies[line.Event] = line.Text
		case strings.Contains(line.Text, "Digest"):
			c.digests <- struct{}{}
		}
	}
}

// send returns once the message is done, and checks that the reply has the wanted text.
func (c *chat) send(message map[string]string, wanted string) (id string, took time.Duration) {
	done, start := make(chan string, 1), time.Now()
	id = rand.Text()
	message["type"], message["id"] = "message", id
	c.mu.Lock()
	c.waiting[id] = done
	err := c.events.Encode(message)
	c.mu.Unlock()
	if err != nil {
		c.Error(err)
		return id, 0
	}
	if reply := <-done; !strings.Contains(reply, wanted) {
		c.Errorf("the reply lacks %q: %s", wanted, reply)
	}
	return id, time.Since(start)
}

// turn asks in a thread, or starts one, and returns once that is done.
func (c *chat) turn(channel int, thread string) (id string, took time.Duration) {
	number := int(c.turns.Add(1))
	text := c.requests[number%len(c.requests)]
	if thread != "" { // a question, since anything else might be a correction and cost a second call
		text = "What about this: " + text + "?"
	}
	return c.send(map[string]string{"user": fmt.Sprint("u", number%200), "channel": fmt.Sprint("c", channel), "thread": thread, "text": text}, "Here you are")
}

// paced starts twenty turns a second for as long as more says, whether or not the one before has ended.
func (c *chat) paced(more func(started int) bool) []time.Duration {
	return paced(more, func(i int) time.Duration {
		_, took := c.turn(i%50, "")
		return took
	})
}

// crowd holds 500 conversations at once, in 50 channels, each of four turns.
func (c *chat) crowd() (turns int) {
	const conversations, each = 500, 4
	var talking sync.WaitGroup
	for i := range conversations {
		talking.Go(func() {
			thread, _ := c.turn(i%50, "")
			for range each - 1 {
				c.turn(i%50, thread)
			}
		})
	}
	talking.Wait()
	return conversations * each
}
