// Package modeldouble stands in for the providers of models. Each double refuses what its provider is known
// to refuse, in that provider's words. A script says what the model does with the rest.
package modeldouble

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Provider is whose rules a double keeps.
type Provider string

// The providers.
const (
	OpenAI    Provider = "OpenAI"
	Anthropic Provider = "Anthropic"
	Gemini    Provider = "Gemini"
	XAI       Provider = "xAI"
	Groq      Provider = "Groq"
	Ollama    Provider = "Ollama"
	LlamaCpp  Provider = "llama.cpp"
)

// Providers are all of them.
var Providers = []Provider{OpenAI, Anthropic, Gemini, XAI, Groq, Ollama, LlamaCpp}

// Request is what a double was sent, in either API.
type Request struct {
	Body gjson.Result
	// Key is the one that came with it.
	Key string
	// Tools has each one's schema, by its name.
	Tools map[string]gjson.Result
	// Format is the schema of a structured answer.
	Format gjson.Result
	// Results are the texts of the tool results, and Images counts all images.
	Results []string
	Images  int
	NoCalls bool
}

// Reply is what the model does. Its calls come with signed reasoning where the provider has that.
type Reply struct {
	Text  string
	Calls []Call
	// Length ends it at the token limit, and Broken with no end at all.
	Length, Broken bool
	// Status refuses the request, with Text as the message.
	Status int
}

// Call is a tool's.
type Call struct{ Tool, Arguments string }

// Every reply reports these counts. The second is part of the first, and the fourth of the third.
const (
	TokensIn       = 1000
	TokensCached   = 900
	TokensOut      = 50
	TokensThinking = 20
)

const signature = "c2lnbmVk"

// Double is an [http.Handler].
type Double struct {
	Provider Provider
	Script   func(Request) Reply

	mu       sync.Mutex
	requests []Request
	refusals []string
}

// Requests returns those that kept the provider's rules.
func (d *Double) Requests() []Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.requests)
}

// Refusals returns the messages for those that didn't.
func (d *Double) Refusals() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.refusals)
}

type object = map[string]any

func (d *Double) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	read, write, path := d.readChat, d.writeChat, "/v1/chat/completions"
	if d.Provider == Anthropic {
		read, write, path = readMessages, writeMessage, "/v1/messages"
	}
	if r.URL.Path != path {
		http.NotFound(w, r)
		return
	}
	request := Request{Body: gjson.ParseBytes(body), Key: r.Header.Get("X-Api-Key") + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), Tools: map[string]gjson.Result{}}
	fault := read(&request)
	d.mu.Lock()
	if fault != nil {
		d.refusals = append(d.refusals, fault.Error())
	} else {
		d.requests = append(d.requests, request)
	}
	number := len(d.requests)
	d.mu.Unlock()
	if fault != nil {
		d.refuse(w, http.StatusBadRequest, fault.Error())
	} else if reply := d.Script(request); reply.Status != 0 {
		d.refuse(w, reply.Status, reply.Text)
	} else {
		w.Header().Set("Content-Type", "text/event-stream")
		write(w, reply, number)
	}
}

func (d *Double) refuse(w http.ResponseWriter, status int, message string) {
	var body any = object{"error": object{"type": "invalid_request_error", "message": message}}
	switch d.Provider {
	case Gemini:
		body = []any{body}
	case XAI:
		body = object{"code": "invalid-argument", "error": message}
	default:
	}
	w.Header().Set("Retry-After", "0.001") // so that no test waits
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func sendEvent(w io.Writer, event object) {
	if name, named := event["type"]; named {
		_, _ = fmt.Fprintf(w, "event: %s\n", name)
	}
	data, _ := json.Marshal(event)
	_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
}

// halves are the pieces in which a text is streamed.
func halves(text string) []string {
	letters := []rune(text)
	return []string{string(letters[:len(letters)/2]), string(letters[len(letters)/2:])}
}
