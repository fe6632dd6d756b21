package bench

import (
	"bufio"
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
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// An installation is a data folder for the binary in AZUBI_BENCH_BINARY, with a model that answers at once.
type installation struct {
	*testing.B
	folder, model string
	requests      []string
}

// size is how much an installation has stored.
type size struct{ skills, notes, runs int }

// config turns off the background work that a new library of this size brings.
func config(logLevel string) string {
	return "log_level = '" + logLevel + "'\n[model]\nbackground_tokens_per_day = 1\n[mirror]\nenabled = false\n[dream]\nschedule = 'off'\n[backup]\nschedule = 'off'\n"
}

func install(b *testing.B, stored size) *installation {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		_, _ = io.WriteString(w, `data: {"choices":[{"delta":{"content":"Here you are, with all that you have asked for."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	b.Cleanup(model.Close)
	source := originals(b)
	in := &installation{B: b, folder: b.TempDir(), model: model.URL}
	for i, passage := range requests(source) {
		if i%5 == 0 {
			passage += fmt.Sprint(" for Customer", i/5)
		}
		in.requests = append(in.requests, "Please help with this: "+passage)
	}
	require.NoError(b, os.WriteFile(filepath.Join(in.folder, "config.toml"), []byte(config("error")), 0o600))
	db, err := storage.Open(filepath.Join(in.folder, "azubi.db"), storage.Options{})
	require.NoError(b, err)
	addSkills(b, db, grow(source, stored.skills))
	addNotes(b, db, source, stored.notes)
	addRuns(b, db, in.requests, stored.runs)
	require.NoError(b, db.Close())
	return in
}

// addNotes makes passages of twenty words into notes, fifty on each customer.
func addNotes(b *testing.B, db *storage.DB, source []skill, count int) {
	var bodies [][]string
	for _, s := range source[:min(len(source), count)] {
		bodies = append(bodies, strings.Fields(skills.Redact(s.body)))
	}
	for first := 0; first < count; first += 500 {
		change := skills.Change{Scope: access.Team, Author: admin.ID}
		for i := first; i < first+500; i++ {
			words := bodies[i%len(bodies)]
			start := min(i/len(source)*20, max(0, len(words)-20))
			text := skills.Redact(fmt.Sprint("Item ", i, ": ", strings.Join(words[start:min(len(words), start+20)], " ")))
			change.Edits = append(change.Edits, skills.NewNote(text, skills.About{Topic: skills.Fact, Subjects: []string{fmt.Sprint("Customer", i/50)}}))
		}
		apply(b, db, change)
	}
}

func addRuns(b *testing.B, db *storage.DB, requests []string, count int) {
	for first := 0; first < count; first += 10_000 {
		require.NoError(b, db.Update(func(tx *storage.Tx) error {
			for i := first; i < first+10_000; i++ {
				runs.Start(tx, &runs.Run{Scope: access.Team, Author: admin.ID, Request: requests[i%len(requests)], Reply: "Here you are.", Finished: tx.Now()})
			}
			return nil
		}))
	}
}

func (in *installation) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(in.Context(), os.Getenv("AZUBI_BENCH_BINARY"), append([]string{"--config", "config.toml", "--data", "."}, args...)...)
	command.Dir, command.Env = in.folder, []string{"OPENAI_BASE_URL=" + in.model}
	return command
}

// A chat is a running `azubi chat --json`.
type chat struct {
	*installation
	end func()

	mu      sync.Mutex
	events  *json.Encoder
	sent    int
	waiting map[string]chan struct{}
}

func (in *installation) chat() *chat {
	process := in.command("chat", "--json")
	process.Stderr = os.Stderr
	input, inputFault := process.StdinPipe()
	output, outputFault := process.StdoutPipe()
	require.NoError(in, errors.Join(inputFault, outputFault, process.Start()))
	c := &chat{installation: in, events: json.NewEncoder(input), waiting: map[string]chan struct{}{}}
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
	answered := map[string]bool{}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		var line struct{ Type, Kind, Event, Text string }
		_ = json.Unmarshal(lines.Bytes(), &line)
		if line.Type != "done" {
			answered[line.Event] = strings.HasPrefix(line.Text, "Here you are")
			continue
		}
		if !answered[line.Event] {
			c.Errorf("%s didn't get the model's answer", line.Event)
		}
		delete(answered, line.Event)
		c.mu.Lock()
		close(c.waiting[line.Event])
		delete(c.waiting, line.Event)
		c.mu.Unlock()
	}
}

// turn asks in a thread, or starts one, and returns once that is done.
func (c *chat) turn(channel int, thread string) (id string, took time.Duration) {
	done, start := make(chan struct{}), time.Now()
	c.mu.Lock()
	c.sent++
	id = fmt.Sprint(start.UnixNano(), "-", c.sent)
	c.waiting[id] = done
	text := c.requests[c.sent%len(c.requests)]
	if thread != "" { // a question, since anything else might be a correction and cost a second call
		text = "What about this: " + text + "?"
	}
	err := c.events.Encode(map[string]string{"type": "message", "id": id, "user": fmt.Sprint("u", c.sent%200), "channel": fmt.Sprint("c", channel), "thread": thread, "text": text})
	c.mu.Unlock()
	if err != nil {
		c.Error(err)
		return id, 0
	}
	<-done
	return id, time.Since(start)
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
