package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	openai "github.com/sashabaranov/go-openai"
)

// Service is a model at an address. One without BaseURL and APIKey is never called.
type Service struct {
	// BaseURL defaults to that of the API's maker.
	BaseURL string
	APIKey  string
	Model   string
	// API defaults to Anthropic's at Anthropic's own address, and to OpenAI's anywhere else.
	API API
	// AzureVersion selects Azure's dated API, in which Model names a deployment.
	AzureVersion string
	// NoImages says that the model takes none, for a server that would drop them silently.
	NoImages bool
	// The prices are for a million tokens. PriceCached defaults to a tenth of PriceIn,
	// PriceCacheWrite to five quarters of it, and PriceReasoning to PriceOut.
	PriceIn, PriceOut, PriceCached, PriceCacheWrite, PriceReasoning float64
}

// API is the protocol that a service speaks.
type API string

// The APIs.
const (
	OpenAI    API = "openai"
	Anthropic API = "anthropic"
)

// A quirk is a way in which a service differs from plain chat completions.
type quirk uint32

const (
	needsResponses quirk = 1 << iota
	refusesTokenLimit
	refusesTemperature
	refusesSchemas
	refusesStreamOptions
	// needsGeminiSchemas is about those of tools.
	needsGeminiSchemas
	needsSignatures
)

// symptoms are the words by which a refusal shows each quirk.
var symptoms = map[quirk][]string{
	needsResponses:       {"v1/responses", "responses api"},
	refusesTokenLimit:    {"max_tokens"},
	refusesTemperature:   {"temperature"},
	refusesSchemas:       {"response_format", "json_schema", "text.format", "output_config", "output format"},
	refusesStreamOptions: {"stream_options"},
	needsGeminiSchemas:   {"function_declarations"},
	needsSignatures:      {"thought_signature"},
}

// An endpoint is a service, with what is known of it so far.
type endpoint struct {
	Service
	patience time.Duration
	api      *openai.Client
	claude   anthropic.MessageService
	quirks   atomic.Uint32
	// leftOut has why it can't be offered a tool, by [Tool.key].
	leftOut   sync.Map
	onLeftOut func(tool string, why error)
}

func (c Config) connect(service Service) *endpoint {
	if service.BaseURL == "" && service.APIKey == "" {
		return nil
	}
	var host string
	if address, err := url.Parse(service.BaseURL); err == nil {
		host = address.Hostname()
	}
	if host == "api.anthropic.com" {
		service.API = cmp.Or(service.API, Anthropic)
	}
	web := newTransport(c.Parallel)
	e := &endpoint{Service: service, patience: c.Patience, onLeftOut: c.LeftOut, api: service.openAI(web), claude: service.anthropic(web)}
	for known, probe := range map[quirk]openai.ChatCompletionRequest{
		needsResponses: {Tools: []openai.Tool{{}}}, refusesTokenLimit: {MaxTokens: 1}, refusesTemperature: {Temperature: steady},
	} {
		if probe.Model = service.Model; openai.NewReasoningValidator().Validate(probe) != nil {
			e.quirks.Or(uint32(known))
		}
	}
	if strings.HasSuffix(host, ".googleapis.com") || strings.Contains(service.Model, "gemini") {
		e.quirks.Or(uint32(needsGeminiSchemas))
	}
	return e
}

func (s Service) openAI(web transport) *openai.Client {
	api := openai.DefaultConfig(s.APIKey)
	if s.AzureVersion != "" {
		api = openai.DefaultAzureConfig(s.APIKey, s.BaseURL)
		api.APIVersion, api.AzureModelMapperFunc = s.AzureVersion, nil
	}
	api.BaseURL, api.HTTPClient = cmp.Or(s.BaseURL, api.BaseURL), web
	// Some services send comments to keep a stream open while the model thinks.
	api.EmptyMessagesLimit = math.MaxInt32
	return openai.NewClientWithConfig(api)
}

// steady is the temperature of structured answers. The library would leave out a zero, and Ollama take that for 1.
const steady = 0.01

// attempt makes one call, and again at once if a refusal shows what to change. The response has the cost even when it fails.
func (e *endpoint) attempt(ctx context.Context, request Request) (response Response, err error) {
	var spent Usage
	for again := true; again; {
		known := quirk(e.quirks.Load())
		response, err = e.streamPastThinking(ctx, request, known)
		spent = spent.plus(response.Usage)
		switch cause := CauseOf(err); {
		case cause != Rejected && cause != Unknown:
			again = false
		case e.learnQuirks(err) != known:
		case refusalOf(err).isAbout(signatures) && !request.unsigned:
			request.unsigned = true
		default:
			again = e.leaveOutRefused(ctx, request.Tools, err, &spent)
		}
	}
	response.Usage = e.priced(spent)
	return response, err
}

// learnQuirks returns all that are known after a refusal.
func (e *endpoint) learnQuirks(refused error) quirk {
	said := strings.ToLower(Explain(refused))
	for q, words := range symptoms {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(said, word) }) {
			e.quirks.Or(uint32(q))
		}
	}
	return quirk(e.quirks.Load())
}

// streamPastThinking calls again without the token limit if the model has spent that on thinking.
// Once that has worked, the service gets no limit any more.
func (e *endpoint) streamPastThinking(ctx context.Context, request Request, quirks quirk) (Response, error) {
	first, err := e.stream(ctx, request, quirks)
	shown := len(first.Message.Text)
	for _, call := range first.Message.Calls {
		shown += len(call.Arguments)
	}
	limited := quirks&(refusesTokenLimit|needsResponses) == 0
	fewerBytesThanTokens := shown < request.MaxTokens
	if CauseOf(err) != Rambled || !limited || !fewerBytesThanTokens {
		return first, err
	}
	second, err := e.stream(ctx, request, quirks|refusesTokenLimit)
	if err == nil {
		e.quirks.Or(uint32(refusesTokenLimit))
	}
	second.Usage = second.plus(first.Usage)
	return second, err
}

func (e *endpoint) stream(ctx context.Context, request Request, quirks quirk) (Response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(e.patience, func() { cancel(Failure{Cause: Silent}) })
	defer silence.Stop()
	request.Tools = e.offer(request.Tools, quirks)
	reply := &assembly{request: request, alive: func() { silence.Reset(e.patience) }, items: map[string][]json.RawMessage{}, echo: Echo{Model: e.Model}}
	read := e.readChat
	if e.API == Anthropic {
		read = e.readClaude
	} else if quirks&needsResponses != 0 {
		read = e.readResponse
	}
	switch err := read(ctx, reply, quirks); {
	case err == nil:
		return reply.response(), reply.fault()
	case reply.opened:
		return reply.response(), cmp.Or[error](context.Cause(ctx), classify(err, request, CutOff))
	default:
		return Response{}, cmp.Or[error](context.Cause(ctx), classify(err, request, Rejected))
	}
}
