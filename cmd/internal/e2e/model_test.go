package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// A model is an OpenAI-compatible server that follows a script.
type model struct {
	url string

	mu       sync.Mutex
	scripts  map[string]script // by purpose
	requests []request
}

type script func(request) reply

const turn = "turn"

type request struct {
	Messages []message
	Tools    []struct{ Function struct{ Name string } }
	Format   struct {
		Schema struct{ Name string } `json:"json_schema"`
	} `json:"response_format"`
	ToolChoice string `json:"tool_choice"`

	size int
	body []byte
	// gone closes when the bot hangs up.
	gone <-chan struct{}
}

type message struct {
	Role, Content string
	Images        []string
	Calls         []json.RawMessage `json:"tool_calls"`
}

// UnmarshalJSON takes content as text or as a list of parts.
func (m *message) UnmarshalJSON(data []byte) error {
	var wire struct {
		Role    string
		Content json.RawMessage
		Calls   []json.RawMessage `json:"tool_calls"`
	}
	var parts []struct {
		Text  string
		Image struct{ URL string } `json:"image_url"`
	}
	err := json.Unmarshal(data, &wire)
	if m.Role, m.Calls = wire.Role, wire.Calls; json.Unmarshal(wire.Content, &parts) != nil {
		_ = json.Unmarshal(wire.Content, &m.Content)
	}
	for _, part := range parts {
		if m.Content += part.Text; part.Image.URL != "" {
			m.Images = append(m.Images, part.Image.URL)
		}
	}
	return err
}

type reply struct {
	text            string
	tool, arguments string
	// again is how many more times it makes the call, with %d in its arguments counting up.
	again  int
	status int
	// finish is the reason for its end, unless that is "stop".
	finish string
	// more yields further text, piece by piece, until it is closed.
	more <-chan string
}

func says(text string) script { return func(request) reply { return reply{text: text} } }

func saysJSON(value any) script {
	text, _ := json.Marshal(value)
	return says(string(text))
}

// calls uses a tool, and then answers with its result.
func calls(tool string, arguments map[string]any) script {
	return func(r request) reply {
		if r.last().Role == "tool" {
			return reply{text: r.last().Content}
		}
		encoded, _ := json.Marshal(arguments)
		return reply{tool: tool, arguments: string(encoded)}
	}
}

func call(tool string, arguments map[string]any) reply {
	encoded, _ := json.Marshal(arguments)
	return reply{tool: tool, arguments: string(encoded)}
}

// steps gives its replies in turn, and the last one again and again.
func steps(replies ...reply) script {
	var made atomic.Int32
	return func(request) reply { return replies[min(int(made.Add(1)), len(replies))-1] }
}

// hangs waits until the bot hangs up.
func hangs(r request) reply {
	<-r.gone
	return reply{}
}

func (r request) purpose() string {
	if strings.Contains(r.Messages[0].Content, "You have no tools now") {
		return "trial"
	}
	return cmp.Or(r.Format.Schema.Name, turn)
}

func (r request) last() message { return r.Messages[len(r.Messages)-1] }

var timeNote = regexp.MustCompile(`\(Note from the chat system: For this person it is now .*\n\n`)

// asked is the last message without the time before it, and what follows its request: how to cite, and the rules.
func (r request) asked() string {
	asked, _, _ := strings.Cut(timeNote.ReplaceAllString(r.last().Content, ""), "\n\n(Note from the chat system: The team's learned rules")
	asked, _, _ = strings.Cut(asked, "\n\n(Note from the chat system: If you use passages")
	return asked
}

// repairs reports whether a turn's request is for a second draft.
func (r request) repairs() bool {
	return strings.Contains(r.last().Content, "since it breaks these rules")
}

func (r request) text() string {
	var all strings.Builder
	for _, m := range r.Messages {
		all.WriteString(m.Content + "\n")
	}
	return all.String()
}

func newModel(t testing.TB) *model {
	m := &model{scripts: map[string]script{
		turn: says("Here you are."), listen: teaches(), "compare": says(`{"relation":"new","number":0}`),
		"trial": says("A trial's reply."), "judge": says(`{"reason":"It does.","broken":[]}`), "check": says(`{"test":"judged"}`),
		"place": says(`{"is":"none"}`), "exception": says(`{"rules":[]}`), "mend": says(`{"verdict":"none"}`),
	}}
	server := httptest.NewServer(m)
	m.url = server.URL + "/v1"
	t.Cleanup(server.Close)
	return m
}

func (m *model) on(purpose string, s script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[purpose] = s
}

func (m *model) all() []request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *model) got(purpose string) []request {
	return slices.DeleteFunc(m.all(), func(r request) bool { return r.purpose() != purpose })
}

// prompt is the last request of a turn.
func (m *model) prompt() request {
	turns := m.got(turn)
	return turns[len(turns)-1]
}

// dictate makes turns begin with text, and go on with what is sent on the channel until it is closed.
func (m *model) dictate(text string) chan<- string {
	more := make(chan string)
	m.on(turn, func(request) reply { return reply{text: text, more: more} })
	return more
}

// hang makes turns wait until the bot hangs up. The channel tells when one has begun.
func (m *model) hang() <-chan struct{} {
	began := make(chan struct{}, 100)
	m.on(turn, func(r request) reply {
		began <- struct{}{}
		return hangs(r)
	})
	return began
}

func (m *model) ServeHTTP(w http.ResponseWriter, httpRequest *http.Request) {
	body, _ := io.ReadAll(httpRequest.Body)
	r := request{size: len(body), body: body, gone: httpRequest.Context().Done()}
	if err := json.Unmarshal(body, &r); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	m.requests = append(m.requests, r)
	follow := m.scripts[r.purpose()]
	m.mu.Unlock()

	answer := reply{status: http.StatusNotFound}
	if follow != nil {
		answer = follow(r)
	}
	if answer.status != 0 {
		w.Header().Set("Retry-After", "0.001") // so that no test waits
		http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, cmp.Or(answer.text, "scripted")), answer.status)
		return
	}
	type object = map[string]any
	send := func(chunk object) {
		data, _ := json.Marshal(chunk)
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	}
	for word := range strings.SplitAfterSeq(answer.text, " ") {
		send(object{"choices": []object{{"delta": object{"content": word}}}})
	}
	for open := answer.more != nil; open; {
		w.(http.Flusher).Flush()
		select {
		case piece := <-answer.more:
			open = piece != ""
			send(object{"choices": []object{{"delta": object{"content": piece}}}})
		case <-r.gone:
			return
		}
	}
	for i := 0; answer.tool != "" && i <= answer.again; i++ {
		call := object{"index": i, "id": fmt.Sprint("call", i), "function": object{"name": answer.tool, "arguments": strings.ReplaceAll(answer.arguments, "%d", strconv.Itoa(i))}}
		send(object{"choices": []object{{"delta": object{"tool_calls": []object{call}}}}})
	}
	send(object{"choices": []object{{"finish_reason": cmp.Or(answer.finish, "stop")}}})
	send(object{"usage": object{"prompt_tokens": 100, "completion_tokens": 10}})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}
