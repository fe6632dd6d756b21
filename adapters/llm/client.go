// Package llm is the one client for a model, behind OpenAI's API or Anthropic's. Every call has a
// purpose and is recorded, and a reply that isn't whole is an error.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/semaphore"
)

// Config says which models to call.
type Config struct {
	// Main answers people. Cheap takes the calls that ask for it, and Fallback
	// those that another couldn't serve. Either may be zero.
	Main, Cheap, Fallback Service
	// Embedding gives texts their vectors. It may be zero.
	Embedding Service
	// Patience is how long a model may stay silent. The default is five minutes.
	Patience time.Duration
	// Parallel is how many calls may run at once. The default is 16.
	Parallel int

	// Admit may refuse a call before it is made, and Record hears what each one cost.
	Admit  func(Account) error
	Record func(Spending)
	// LeftOut, unless it is nil, hears once of each tool that a service can't be offered.
	LeftOut func(tool string, why error)
}

// Account says why a call is made, and for whom.
type Account struct {
	Purpose string
	// Background says that nobody is waiting. Such calls leave room for the others.
	Background bool
	// These pass through to Admit and Record.
	Author, Scope, Channel string
}

// Usage is what a call cost. It is estimated where the service doesn't say.
type Usage struct {
	In, Out int
	// Cached and CacheWritten are the parts of In that came from the service's cache, and that went into it at a higher price.
	Cached, CacheWritten int
	// Reasoning is the part of Out that the model spent on thinking.
	Reasoning int
	// Cost is in millionths of the prices' currency.
	Cost int64
}

func (u Usage) plus(other Usage) Usage {
	return Usage{
		In: u.In + other.In, Out: u.Out + other.Out, Cached: u.Cached + other.Cached, CacheWritten: u.CacheWritten + other.CacheWritten,
		Reasoning: u.Reasoning + other.Reasoning, Cost: u.Cost + other.Cost,
	}
}

// Spending is what one attempt cost.
type Spending struct {
	Account
	Usage
	Model string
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
	Echo   Echo     `json:"echo,omitzero"`
}

// Echo is what a service wants back with a message that calls tools, such as signed reasoning.
type Echo struct {
	// Model is the only one that gets it.
	Model  string                     `json:"model"`
	Fields map[string]json.RawMessage `json:"fields,omitempty"`
	// Calls has each call's extra content, by its id.
	Calls map[string]json.RawMessage `json:"calls,omitempty"`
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
	// MaxTokens stops a model that rambles. Zero leaves it to the service. A model that spends it on thinking is called again without it.
	MaxTokens int
	// OnText is called with the whole text so far, as it arrives.
	OnText func(string)
	// Grows says that later requests will begin with the whole of this one, so that it is worth caching.
	Grows bool
	// Cheap asks for the cheaper model, where there is one.
	Cheap bool
	// Once denies a [Structured] answer its second try.
	Once bool
	// Explained says that the instructions show the form of a [Structured] answer, so that its schema isn't added to them.
	// The model may then never see the schema, so it may leave out a text that is empty, or a choice of "none".
	Explained bool
	// Choices limits text fields of a [Structured] answer, by their names, to these values.
	Choices map[string][]string

	format *Schema
	// unsigned leaves out every [Echo], since the service has refused one.
	unsigned bool
}

func (r Request) hasImages() bool {
	return slices.ContainsFunc(r.Messages, func(message Message) bool { return len(message.Images) > 0 })
}

// Response is a whole reply, with text or calls or both. Beside an error, it has what came before that.
type Response struct {
	Message Message
	Usage
}

// Client calls the models. It is safe for concurrent use.
type Client struct {
	config                Config
	main, cheap, fallback *endpoint // nil unless configured
	embedding             *endpoint
	slots, background     *semaphore.Weighted
	queries               *semaphore.Weighted
	// queryFailed is when [Client.EmbedQuery] last did.
	queryFailed atomic.Pointer[time.Time]
}

// New returns a client. It contacts nothing yet.
func New(config Config) *Client {
	config.Patience = cmp.Or(config.Patience, 5*time.Minute)
	config.Parallel = cmp.Or(config.Parallel, 16)
	return &Client{
		config: config, main: config.connect(config.Main), cheap: config.connect(config.Cheap), fallback: config.connect(config.Fallback), embedding: config.connect(config.Embedding),
		slots: semaphore.NewWeighted(int64(config.Parallel)), background: semaphore.NewWeighted(int64(max(1, config.Parallel/2))),
		queries: semaphore.NewWeighted(queriesAtOnce),
	}
}

// Configured reports whether there is a model to call.
func (c *Client) Configured() bool { return c.main != nil }

// Parallel is how many calls may run at once.
func (c *Client) Parallel() int { return c.config.Parallel }

// Chat calls the model, tries again after a passing fault, and then turns to
// the fallback. Its error is a [Failure], the refusal of Admit, or that of ctx.
func (c *Client) Chat(ctx context.Context, request Request) (Response, error) {
	if request.Account.Purpose == "" {
		return Response{}, errors.New("a model call needs a purpose")
	}
	if !c.Configured() {
		return Response{}, Failure{Cause: NotConfigured}
	}
	queues := []*semaphore.Weighted{c.slots}
	if request.Account.Background {
		queues = []*semaphore.Weighted{c.background, c.slots}
	}
	for _, queue := range queues {
		if err := queue.Acquire(ctx, 1); err != nil {
			return Response{}, err
		}
		defer queue.Release(1)
	}
	if c.config.Admit != nil {
		if err := c.config.Admit(request.Account); err != nil {
			return Response{}, err
		}
	}
	first := c.main
	if request.Cheap {
		first = cmp.Or(c.cheap, c.main)
	}
	response, err := c.retry(ctx, first, request, c.fallback == nil)
	failure, failed := errors.AsType[Failure](err)
	anotherMayAnswer := !failure.Cause.Particular() || failure.Cause == Silent
	if failed && anotherMayAnswer && c.fallback != nil {
		return c.retry(ctx, c.fallback, request, true)
	}
	return response, err
}

// An overload is waited out for about seven seconds if there is no other model to turn to. Other passing faults get about one.
const attempts, patientAttempts = 3, 5

// A person is waiting, and is better served by a quick answer without the model.
const longestRetryAfter = 30 * time.Second

func newPauses() backoff.BackOff {
	return &backoff.ExponentialBackOff{InitialInterval: 400 * time.Millisecond, Multiplier: 2.1, RandomizationFactor: 0.2, MaxInterval: longestRetryAfter}
}

func (c *Client) retry(ctx context.Context, to *endpoint, request Request, lastResort bool) (Response, error) {
	if to.NoImages && request.hasImages() {
		return Response{}, Failure{Cause: Blind}
	}
	var last error
	made, pauses := 0, newPauses()
	response, err := backoff.Retry(ctx, func() (Response, error) {
		response, err := to.attempt(ctx, request)
		c.record(request.Account, to, response.Usage)
		last, made = err, made+1
		cause, wait := CauseOf(err), refusalOf(err).wait
		worthWaiting := cause == Overloaded && lastResort
		hadEnough := made >= attempts && !worthWaiting
		switch {
		case err == nil:
			return response, nil
		case !cause.passing() || hadEnough || wait > longestRetryAfter:
			return response, backoff.Permanent(err)
		case wait > 0:
			return response, &backoff.RetryAfterError{Duration: wait}
		}
		return response, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(patientAttempts), backoff.WithMaxElapsedTime(0))
	if err != nil {
		return response, cmp.Or(ctx.Err(), last)
	}
	return response, nil
}

func (c *Client) record(account Account, of *endpoint, used Usage) {
	if used.In+used.Out > 0 && c.config.Record != nil {
		c.config.Record(Spending{Account: account, Model: of.Model, Usage: used})
	}
}
