// Package llm is the one client for an OpenAI-compatible model. Every call has a
// purpose and is recorded, and a reply that isn't whole is an error.
package llm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	openai "github.com/sashabaranov/go-openai"
	"golang.org/x/sync/semaphore"
)

// Config says which model to call. Without BaseURL and APIKey, none is.
type Config struct {
	// BaseURL defaults to OpenAI's.
	BaseURL string
	APIKey  string
	Model   string
	// Patience is how long the model may stay silent. The default is five minutes.
	Patience time.Duration
	// Parallel is how many calls may run at once. The default is 16.
	Parallel int
	// NoImages says that the model takes none, for a server that would drop them silently.
	NoImages bool
	// Admit may refuse a call before it is made, and Record hears what each one cost.
	Admit  func(Account) error
	Record func(Spending)
}

// Account says why a call is made, and for whom.
type Account struct {
	Purpose string
	// Author and Scope pass through to Admit and Record.
	Author, Scope string
}

// Spending is what one attempt cost. It is estimated where the service doesn't say.
type Spending struct {
	Account
	Model   string
	In, Out int
}

// Role is a message's speaker.
type Role string

// The roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one part of a prompt. It is stored as JSON.
type Message struct {
	Role  Role   `json:"role"`
	Text  string `json:"text,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// CallID says which call a tool result answers.
	CallID string `json:"call_id,omitempty"`
	// Images are PNG, JPEG, GIF or WebP files. They aren't stored with the message.
	Images [][]byte `json:"-"`
}

// Call is the model's wish to use a tool. Arguments needn't be valid JSON.
type Call struct {
	ID        string `json:"id"`
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
}

// Tool describes a tool to the model.
type Tool struct {
	Name, Description string
	Arguments         Schema
}

// Request is one call.
type Request struct {
	Account  Account
	Messages []Message
	Tools    []Tool
	// NoCalls asks for an answer in words, though tools are described.
	NoCalls bool
	// MaxTokens stops a model that rambles. Zero leaves it to the service.
	MaxTokens int
	// OnText is called with the whole text so far, as it arrives.
	OnText func(string)

	format *Schema
}

func (r Request) hasImages() bool {
	return slices.ContainsFunc(r.Messages, func(message Message) bool { return len(message.Images) > 0 })
}

// Response is a whole reply, with text or calls or both, and its cost in tokens.
type Response struct {
	Message Message
	In, Out int
}

// Client calls the model. It is safe for concurrent use.
type Client struct {
	config Config
	api    *openai.Client
	slots  *semaphore.Weighted
}

// New returns a client. It contacts nothing yet.
func New(config Config) *Client {
	config.Patience = cmp.Or(config.Patience, 5*time.Minute)
	config.Parallel = cmp.Or(config.Parallel, 16)
	client := &Client{config: config, slots: semaphore.NewWeighted(int64(config.Parallel))}
	if config.BaseURL != "" || config.APIKey != "" {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.MaxIdleConnsPerHost = config.Parallel
		api := openai.DefaultConfig(config.APIKey)
		api.BaseURL = cmp.Or(config.BaseURL, api.BaseURL)
		api.HTTPClient = retryAfterReader{&http.Client{Transport: transport}}
		client.api = openai.NewClientWithConfig(api)
	}
	return client
}

// Configured reports whether there is a model to call.
func (c *Client) Configured() bool { return c.api != nil }

const attempts = 3

// Chat calls the model, and tries again after a passing fault. Its error is a
// [Failure], the refusal of Admit, or that of ctx.
func (c *Client) Chat(ctx context.Context, request Request) (Response, error) {
	if request.Account.Purpose == "" {
		return Response{}, errors.New("a model call needs a purpose")
	}
	if !c.Configured() {
		return Response{}, Failure{Cause: NotConfigured}
	}
	if c.config.NoImages && request.hasImages() {
		return Response{}, Failure{Cause: Blind}
	}
	if c.config.Admit != nil {
		if err := c.config.Admit(request.Account); err != nil {
			return Response{}, err
		}
	}
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return Response{}, err
	}
	defer c.slots.Release(1)

	var last error
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 300 * time.Millisecond
	response, err := backoff.Retry(ctx, func() (Response, error) {
		var wait time.Duration
		response, err := c.stream(context.WithValue(ctx, retryAfterKey{}, &wait), request)
		if response.In+response.Out > 0 && c.config.Record != nil {
			c.config.Record(Spending{Account: request.Account, Model: c.config.Model, In: response.In, Out: response.Out})
		}
		last = err
		switch failure, _ := errors.AsType[Failure](err); {
		case err == nil:
			return response, nil
		case !failure.Cause.passing() || wait > longestRetryAfter:
			return response, backoff.Permanent(err)
		case wait > 0:
			return response, &backoff.RetryAfterError{Duration: wait}
		}
		return response, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(0))
	if err != nil {
		return response, cmp.Or(ctx.Err(), last)
	}
	return response, nil
}
