package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

// Service is a model at an address. One without BaseURL and APIKey is never called.
type Service struct {
	// BaseURL defaults to OpenAI's.
	BaseURL string
	APIKey  string
	Model   string
	// AzureVersion selects Azure's dated API, in which Model names a deployment.
	AzureVersion string
	// NoImages says that the model takes none, for a server that would drop them silently.
	NoImages bool
	// PriceIn and PriceOut are for a million tokens.
	PriceIn, PriceOut float64
}

// A quirk is a way in which a service differs from plain chat completions.
type quirk uint32

const (
	needsResponses quirk = 1 << iota
	refusesTokenLimit
	refusesTemperature
	refusesSchemas
	refusesStreamOptions
)

// symptoms are the words by which a refusal shows each quirk.
var symptoms = map[quirk][]string{
	needsResponses:       {"v1/responses", "responses api"},
	refusesTokenLimit:    {"max_tokens"},
	refusesTemperature:   {"temperature"},
	refusesSchemas:       {"response_format", "json_schema", "text.format"},
	refusesStreamOptions: {"stream_options"},
}

// An endpoint is a service, with the quirks that are known of it so far.
type endpoint struct {
	Service
	api    *openai.Client
	quirks atomic.Uint32
}

func (c Config) connect(service Service) *endpoint {
	if service.BaseURL == "" && service.APIKey == "" {
		return nil
	}
	api := openai.DefaultConfig(service.APIKey)
	if service.AzureVersion != "" {
		api = openai.DefaultAzureConfig(service.APIKey, service.BaseURL)
		api.APIVersion, api.AzureModelMapperFunc = service.AzureVersion, nil
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = c.Parallel
	api.BaseURL, api.HTTPClient = cmp.Or(service.BaseURL, api.BaseURL), exchanger{&http.Client{Transport: transport, CheckRedirect: dropKeyOnRedirect}}
	// Some services send comments to keep a stream open while the model thinks.
	api.EmptyMessagesLimit = math.MaxInt32
	e := &endpoint{Service: service, api: openai.NewClientWithConfig(api)}
	for known, probe := range map[quirk]openai.ChatCompletionRequest{
		needsResponses: {Tools: []openai.Tool{{}}}, refusesTokenLimit: {MaxTokens: 1}, refusesTemperature: {Temperature: steady},
	} {
		if probe.Model = service.Model; openai.NewReasoningValidator().Validate(probe) != nil {
			e.quirks.Or(uint32(known))
		}
	}
	return e
}

const mostRedirects = 10

// dropKeyOnRedirect follows a redirect to another address without the key. By itself,
// Go would pass it on to another port or a subdomain, and Azure's header to anyone.
func dropKeyOnRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= mostRedirects {
		return fmt.Errorf("stopped after %d redirects", mostRedirects)
	}
	home := earlier[0].URL
	downgraded := home.Scheme == "https" && next.URL.Scheme != "https"
	if downgraded || !strings.EqualFold(next.URL.Host, home.Host) {
		next.Header.Del("Authorization")
		next.Header.Del(openai.AzureAPIKeyHeader)
	}
	return nil
}

// steady is the temperature of structured answers. The library would leave out a zero, and Ollama take that for 1.
const steady = 0.01

// attempt makes one call, and again at once if a refusal shows a new quirk. The
// response has the cost even when it fails, and wait is what Retry-After asks for.
func (e *endpoint) attempt(ctx context.Context, request Request, patience time.Duration) (response Response, wait time.Duration, err error) {
	for {
		x, known := &exchange{}, quirk(e.quirks.Load())
		response, err = e.streamPastThinking(context.WithValue(ctx, exchangeKey{}, x), request, known, patience)
		response.Cost = int64(math.Round(float64(response.In)*e.PriceIn + float64(response.Out)*e.PriceOut))
		if CauseOf(err) != Rejected && CauseOf(err) != Unknown {
			return response, x.wait, err
		}
		for q, words := range symptoms {
			if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(Explain(err)), word) }) {
				e.quirks.Or(uint32(q))
			}
		}
		if quirk(e.quirks.Load()) == known {
			return response, x.wait, err
		}
	}
}

// streamPastThinking calls again without the token limit if the model has spent that on thinking.
// Once that has worked, the service gets no limit any more.
func (e *endpoint) streamPastThinking(ctx context.Context, request Request, quirks quirk, patience time.Duration) (Response, error) {
	first, err := e.stream(ctx, request, quirks, patience)
	shown := len(first.Message.Text)
	for _, call := range first.Message.Calls {
		shown += len(call.Arguments)
	}
	limited := quirks&(refusesTokenLimit|needsResponses) == 0
	fewerBytesThanTokens := shown < request.MaxTokens
	if CauseOf(err) != Rambled || !limited || !fewerBytesThanTokens {
		return first, err
	}
	second, err := e.stream(ctx, request, quirks|refusesTokenLimit, patience)
	if err == nil {
		e.quirks.Or(uint32(refusesTokenLimit))
	}
	second.In, second.Out = second.In+first.In, second.Out+first.Out
	return second, err
}

// chunks is a stream of either API.
type chunks interface {
	RecvRaw() ([]byte, error)
	Close() error
}

func (e *endpoint) stream(ctx context.Context, request Request, quirks quirk, patience time.Duration) (Response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(patience, func() { cancel(Failure{Cause: Silent}) })
	defer silence.Stop()
	fail := func(err error, otherwise Cause) error {
		failure := classify(err, otherwise)
		refusedWithImages := otherwise == Rejected && request.hasImages()
		imagesMayBeWhy := failure.Cause == Rejected || aboutImages.MatchString(err.Error())
		if refusedWithImages && imagesMayBeWhy {
			failure.Cause = Blind
		}
		return cmp.Or[error](context.Cause(ctx), failure)
	}
	reply := assembly{request: request, echo: Echo{Model: e.Model}}
	open, add := e.openChat, reply.addChunk
	if quirks&needsResponses != 0 {
		open, add = e.openResponse, reply.addEvent
	}
	stream, err := open(ctx, request, quirks)
	if _, network := errors.AsType[*url.Error](err); network {
		return Response{}, fail(err, Unreachable)
	} else if err != nil {
		return Response{}, fail(err, Rejected)
	}
	defer func() { _ = stream.Close() }()
	for reply.size <= longestReply {
		data, err := stream.RecvRaw()
		if errors.Is(err, io.EOF) {
			return reply.response(), reply.fault()
		}
		if err == nil {
			err = add(data)
		}
		if err != nil {
			return reply.response(), fail(err, CutOff)
		}
		silence.Reset(patience)
	}
	return reply.response(), Failure{Cause: Rambled}
}

// An exchange carries past the library what it would drop or hide.
type exchange struct {
	// messages, if set, take the place of those that the library has encoded.
	messages []object
	wait     time.Duration
}

type (
	exchangeKey struct{}
	exchanger   struct{ client *http.Client }
	object      = map[string]any
)

func (e exchanger) Do(request *http.Request) (*http.Response, error) {
	x := request.Context().Value(exchangeKey{}).(*exchange)
	if x.messages != nil {
		// The other fields stay raw, since a model writes a schema's properties in their order.
		var body map[string]json.RawMessage
		if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
			return nil, err
		}
		delete(body, "messages") // as a raw field, they would be parsed once more
		encoded := slices.Concat([]byte(`{"messages":`), encode(x.messages), []byte(","), encode(body)[1:])
		request.ContentLength = int64(len(encoded))
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(encoded)), nil }
		request.Body, _ = request.GetBody()
	}
	response, err := e.client.Do(request)
	if err == nil {
		after := response.Header.Get("Retry-After")
		if seconds, err := strconv.ParseFloat(after, 64); err == nil {
			x.wait = time.Duration(seconds * float64(time.Second))
		} else if at, err := http.ParseTime(after); err == nil {
			x.wait = time.Until(at)
		}
	}
	return response, err
}

// encode is for values that always can be.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
