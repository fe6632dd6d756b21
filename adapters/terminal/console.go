package terminal

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"azubi/adapters"
)

const greeting = "Ask me something. `/help` lists the keys, and `!help` what I can do."

const keys = "" +
	"- `/up` or 👍, `/down` or 👎: vote on the last answer\n" +
	"- `/yes` or ✅, `/no` or ❌: decide the last open question or card; `!review` lists all\n" +
	"- `/new`: start a new conversation\n" +
	"- `/as NAME`: start one as a colleague; `/as admin` brings you back\n" +
	"- `/file PATH`: hand me a file to read, or a SKILL.md as your draft\n" +
	"- Ctrl-C stops an answer. Ctrl-D or `/quit` leaves.\n" +
	"- End a line with `\\` to go on in the next one."

// Console lets a person chat through a session, which connect runs over the
// given streams. If in and out aren't a terminal, each line is a message and
// waits for its answer.
func Console(ctx context.Context, in, out *os.File, connect func(ctx context.Context, in io.Reader, out io.Writer) error) error {
	screen, err := openScreen(in, out)
	if err != nil {
		return err
	}
	defer screen.close()

	eventsIn, eventsOut := io.Pipe()
	repliesIn, repliesOut := io.Pipe()
	c := &console{screen: screen, events: json.NewEncoder(eventsOut), user: Admin, pending: map[string]chan struct{}{}}
	screen.keyboard.interrupt = c.stop
	if screen.interactive() {
		screen.show(greeting, "")
	}

	ctx, leave := context.WithCancel(ctx)
	defer leave()
	go func() {
		_ = eventsOut.CloseWithError(c.readInput(ctx))
		if screen.interactive() {
			leave() // whatever is unfinished is stored, and goes on at the next start
		}
	}()
	var group errgroup.Group
	group.Go(func() error { return c.showOutput(repliesIn) })
	err = connect(ctx, eventsIn, repliesOut)
	_ = repliesOut.Close()
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, group.Wait())
}

type console struct {
	screen *screen
	events *json.Encoder

	mu       sync.Mutex
	user     string
	thread   string
	answer   string   // the last one's id
	answered string   // the event that got the last reply
	open     []string // questions and cards, oldest first
	pending  map[string]chan struct{}
}

func (c *console) readInput(ctx context.Context) error {
	for {
		text, err := c.screen.read()
		if err != nil {
			return err
		}
		if text == "/quit" || text == "/exit" {
			return nil
		}
		if event, ok := c.interpret(text); ok {
			if done := c.send(event); !c.screen.interactive() {
				await(ctx, done)
			}
		}
	}
}

// interpret turns what was typed into an event, or deals with it here.
func (c *console) interpret(text string) (input, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	react := func(target, emoji, otherwise string) (input, bool) {
		if target == "" {
			c.screen.show("", otherwise)
		}
		return input{Type: adapters.Reaction, Target: target, Emoji: emoji}, target != ""
	}
	const noAnswer, noQuestion = "There is no answer to vote on yet.", "Nothing is waiting for a yes or no. !review lists open proposals."
	question := ""
	if len(c.open) > 0 {
		question = c.open[len(c.open)-1]
	}

	switch word, rest, _ := strings.Cut(text, " "); {
	case text == "":
	case text == "/up" || text == "👍":
		if c.answer != "" {
			c.screen.show("", "Glad that helped.")
		}
		return react(c.answer, "👍", noAnswer)
	case text == "/down" || text == "👎":
		return react(c.answer, "👎", noAnswer)
	case text == "/yes" || text == "✅":
		return react(question, "✅", noQuestion)
	case text == "/no" || text == "❌":
		return react(question, "❌", noQuestion)
	case text == "/new" || text == "!new":
		c.thread = ""
		c.screen.show("", "New conversation.")
	case word == "/as" && strings.TrimSpace(rest) != "":
		c.user, c.thread = strings.TrimSpace(rest), ""
		c.screen.show("", "New conversation, as "+c.user+".")
	case word == "/file" && rest != "":
		attached, err := readFile(strings.Trim(rest, ` '"`))
		if err == nil {
			return input{Type: adapters.Message, File: attached}, true
		}
		c.screen.show("", err.Error())
	case strings.HasPrefix(text, "/") && !strings.ContainsAny(text[1:], "/ \n"):
		c.screen.show(keys, "")
	default:
		return input{Type: adapters.Message, Text: text}, true
	}
	return input{}, false
}

func readFile(path string) (file, error) {
	if info, err := os.Stat(path); err != nil || info.Size() > longestLine/2 {
		return file{}, cmp.Or(err, fmt.Errorf("%s has more than %d KiB, which is all that the terminal takes", path, longestLine/2>>10))
	}
	data, err := os.ReadFile(path)
	return file{Name: filepath.Base(path), Data: data}, err
}

func (c *console) send(event input) (done <-chan struct{}) {
	c.mu.Lock()
	event.ID, event.User, event.Thread = "m-"+strings.ToLower(rand.Text()[:12]), c.user, c.thread
	if event.Type == adapters.Message && c.thread == "" {
		c.thread = event.ID
	}
	handled := make(chan struct{})
	c.pending[event.ID] = handled
	c.mu.Unlock()
	_ = c.events.Encode(event) // fails only when the session is over
	return handled
}

// stop reports whether there was an answer to stop.
func (c *console) stop() bool {
	c.mu.Lock()
	busy := len(c.pending) > 0
	c.mu.Unlock()
	if busy {
		c.send(input{Type: adapters.Message, Text: "!stop"})
	}
	return busy
}

func (c *console) showOutput(replies *io.PipeReader) error {
	defer func() { _ = replies.Close() }()
	lines := json.NewDecoder(bufio.NewReader(replies))
	for lines.More() {
		var line output
		if err := lines.Decode(&line); err != nil {
			return err
		}
		c.showLine(line)
	}
	return nil
}

func (c *console) showLine(line output) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch line.Type {
	case typePartial:
		if c.pending[*line.Event] != nil && *line.Event != c.answered {
			c.screen.preview(line.Text)
		}
	case typeReply:
		c.showReply(line)
	case typeEdit:
		c.open = slices.DeleteFunc(c.open, func(id string) bool { return id == line.ID })
		verdict, _, _ := strings.Cut(line.Text, "\n")
		c.screen.show(verdict, "")
	case typeError:
		c.screen.show("", line.Text)
		for id := range c.pending { // a refused event has no done line
			c.finish(id)
		}
	case typeDone:
		c.finish(*line.Event)
	}
}

func (c *console) showReply(reply output) {
	c.answered = *reply.Event
	footer := ""
	switch reply.Kind {
	case adapters.Answer:
		c.answer = reply.ID
		footer = "/up or /down"
		if about := (adapters.Reply{Skills: reply.Skills, Remark: reply.Remark}).Footer(); about != "" {
			footer = about + " · " + footer
		}
	case adapters.Question, adapters.Card:
		c.open = append(c.open, reply.ID)
		footer = "/yes or /no"
	case adapters.Notice:
	}
	c.screen.show(reply.Text, footer)
	for _, sent := range reply.Files {
		c.screen.show("", save(sent))
	}
}

// save puts a file into a new folder, so that it overwrites none, and returns what to say.
func save(sent file) string {
	folder, err := os.MkdirTemp("", "azubi-")
	path := filepath.Join(folder, filepath.Base(sent.Name))
	if err == nil {
		err = os.WriteFile(path, sent.Data, 0o600)
	}
	if err != nil {
		return fmt.Sprintf("%s couldn't be saved: %v", sent.Name, err)
	}
	return "Saved as " + path
}

func (c *console) finish(event string) {
	if done := c.pending[event]; done != nil {
		close(done)
		delete(c.pending, event)
	}
	if len(c.pending) == 0 {
		c.screen.clearPreview()
	}
}
