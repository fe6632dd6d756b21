package modeldouble

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"azubi/adapters/llm"
)

// A rig is the client and a double.
type rig struct {
	*llm.Client
	*Double
	leftOut []string
}

func newRig(t *testing.T, provider Provider) *rig {
	r := &rig{Double: &Double{Provider: provider}}
	server := httptest.NewServer(r.Double)
	t.Cleanup(server.Close)
	service := llm.Service{BaseURL: server.URL + "/v1", APIKey: "key", Model: strings.ToLower(string(provider)), PriceIn: 10, PriceOut: 20}
	if provider == Anthropic {
		service.API = llm.Anthropic
	}
	r.Client = llm.New(llm.Config{Main: service, LeftOut: func(tool string, _ error) { r.leftOut = append(r.leftOut, tool) }})
	r.replies(Reply{Text: "Good day."})
	return r
}

// withEach runs a test against every provider, and so against both APIs.
func withEach(t *testing.T, test func(*testing.T, *rig)) {
	for _, provider := range Providers {
		t.Run(string(provider), func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, provider))
		})
	}
}

// replies has the model give these in turn, and the last one again and again.
func (r *rig) replies(all ...Reply) {
	r.Script = func(Request) Reply {
		next := all[0]
		all = all[min(1, len(all)-1):]
		return next
	}
}

func (r *rig) last() Request { return r.Requests()[len(r.Requests())-1] }

func hello(tools ...llm.Tool) llm.Request {
	request := llm.Ask(llm.Account{Purpose: "test"}, 0, "Be kind.", "Hello")
	request.Tools, request.Grows = tools, true
	return request
}

func tool(name, schema string) llm.Tool {
	return llm.Tool{Name: name, Arguments: llm.ForeignSchema([]byte(schema))}
}

var png = []byte("\x89PNG\r\n\x1a\n")

func TestAnAnswerIsStreamedWithoutItsThinkingAndPriced(t *testing.T) {
	withEach(t, func(t *testing.T, r *rig) {
		var seen []string
		request := hello()
		request.OnText = func(text string) { seen = append(seen, text) }
		response, err := r.Chat(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, llm.Message{Role: llm.Assistant, Text: "Good day."}, response.Message)
		require.Equal(t, []string{"Good", "Good day."}, seen)
		require.Equal(t, llm.Usage{In: TokensIn, Cached: TokensCached, Out: TokensOut, Reasoning: TokensThinking, Cost: 100*10 + 900 + 50*20}, response.Usage)
		require.Equal(t, "key", r.last().Key)
	})
}

func TestCallsResultsAndImagesGoBackAndForth(t *testing.T) {
	withEach(t, func(t *testing.T, r *rig) {
		r.replies(Reply{Calls: []Call{{"look", `{"at":"this"}`}, {"look", ""}}}, Reply{Text: "A cat."})
		request := hello(tool("look", `{"properties":{"at":{"type":"string"}}}`))
		request.Messages[1].Images = [][]byte{png}
		first, err := r.Chat(t.Context(), request)
		require.NoError(t, err)
		calls := first.Message.Calls
		require.Equal(t, []string{`{"at":"this"}`, "{}"}, []string{calls[0].Arguments, calls[1].Arguments})

		request.NoCalls, request.Messages = true, append(request.Messages, first.Message,
			llm.Message{Role: llm.ToolResult, CallID: calls[0].ID, Text: "Here.", Images: [][]byte{png}}, llm.Message{Role: llm.ToolResult, CallID: calls[1].ID})
		_, err = r.Chat(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, []any{[]string{"Here.", ""}, 2, true}, []any{r.last().Results, r.last().Images, r.last().NoCalls})
		require.Equal(t, r.Provider == Anthropic || r.Provider == Gemini, strings.Contains(r.last().Body.Raw, signature))

		// The second call is made again alone, as after an approval.
		again := llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: "again", Tool: "look", Arguments: "{}"}}, Echo: first.Message.Echo}
		request.Messages = append(request.Messages, llm.Message{Role: llm.User, Text: "Approved."}, again, llm.Message{Role: llm.ToolResult, CallID: "again", Text: "Done."})
		_, err = r.Chat(t.Context(), request)
		require.NoError(t, err)
		require.Empty(t, r.Refusals())
	})
}

func TestAnotherModelsCallsAreTaken(t *testing.T) {
	withEach(t, func(t *testing.T, r *rig) {
		request := hello(tool("look", ""))
		for range 2 {
			request.Messages = append(request.Messages,
				llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: "functions.look:0", Tool: "look", Arguments: "{broken"}}},
				llm.Message{Role: llm.ToolResult, CallID: "functions.look:0", Text: "Error."})
		}
		_, err := r.Chat(t.Context(), request)
		require.NoError(t, err)
	})
}

func TestAStructuredAnswerHasItsSchemaInOrder(t *testing.T) {
	type answer struct {
		Reason string   `json:"reason"`
		Kinds  []string `json:"kinds"`
		Count  int      `json:"count"`
	}
	withEach(t, func(t *testing.T, r *rig) {
		r.replies(Reply{Text: `{"reason":"So.","kinds":[],"count":2}`})
		got, err := llm.Structured[answer](t.Context(), r.Client, hello(), nil)
		require.NoError(t, err)
		require.Equal(t, 2, got.Count)
		require.Equal(t, `["reason","kinds","count"]`, r.last().Format.Get("properties.@keys").Raw)
	})
}

func TestAFailureHasItsCause(t *testing.T) {
	withEach(t, func(t *testing.T, r *rig) {
		for want, reply := range map[llm.Cause]Reply{
			llm.Unauthorized: {Status: http.StatusBadRequest, Text: "API key not valid."},
			llm.NoCredit:     {Status: http.StatusBadRequest, Text: "Your credit balance is too low."},
			llm.TooLong:      {Status: http.StatusBadRequest, Text: "prompt is too long"},
			llm.Overloaded:   {Status: 529, Text: "Overloaded"},
			llm.Rambled:      {Text: "And so on", Length: true},
			llm.Malformed:    {},
		} {
			r.replies(reply)
			response, err := r.Chat(t.Context(), hello())
			require.Equal(t, want, llm.CauseOf(err))
			require.Equal(t, want == llm.Rambled, response.Message.Text == "And so on")
		}
		r.replies(Reply{Status: http.StatusServiceUnavailable}, Reply{Text: "Half", Broken: true}, Reply{Text: "Whole."})
		response, err := r.Chat(t.Context(), hello())
		require.NoError(t, err)
		require.Equal(t, "Whole.", response.Message.Text)
	})
}

var awkward = []string{
	``,
	`{"anyOf":[{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]},{"type":"object","properties":{"url":{"type":"string","format":"uri"}},"required":["url"]}]}`,
	`{"type":"object","properties":{"value":{},"any":true,"list":{"type":"array"}},"required":[]}`,
	`{"$schema":"http://json-schema.org/draft-04/schema#","type":"object","properties":{"port":{"type":"number","minimum":0,"exclusiveMinimum":true,"required":true}}}`,
	`{"type":"object","$defs":{"node":{"type":"object","properties":{"children":{"type":"array","items":{"$ref":"#/$defs/node"}}}}},"properties":{"tree":{"$ref":"#/$defs/node"}},"required":["tree","other"]}`,
	`{"type":"object","properties":{"mail":{"type":["string","null"],"pattern":"(?!\\.)\\d+","maxLength":5000},"level":{"enum":[1,2]},"a[b]":{"const":"x"}},"additionalProperties":false}`,
}

func TestAwkwardSchemasAreTakenOnceTheyAreMadeFit(t *testing.T) {
	withEach(t, func(t *testing.T, r *rig) {
		var tools []llm.Tool
		refusedAsTheyAre := 0
		for i, schema := range awkward {
			if tools = append(tools, tool(fmt.Sprint("t", i), schema)); r.Provider.checkTool(i, "t", gjson.Parse(schema)) != nil {
				refusedAsTheyAre++
			}
		}
		require.NotZero(t, refusedAsTheyAre)
		_, err := r.Chat(t.Context(), hello(tools...))
		require.NoError(t, err)
		require.Empty(t, r.Refusals())
		require.Len(t, r.last().Tools, len(awkward))
		require.Equal(t, `["id","url"]`, r.last().Tools["t1"].Get("properties.@keys").Raw)
	})
}

func TestAToolThatIsStillRefusedIsLeftOutAndTheCallGoesOn(t *testing.T) {
	withEach(t, func(t *testing.T, r *rig) {
		r.Script = func(request Request) Reply {
			if _, ok := request.Tools["t5"]; ok {
				return Reply{Status: http.StatusBadRequest, Text: "Failed to initialize samplers: failed to parse grammar"}
			} else if _, ok := request.Tools["t7"]; ok {
				return Reply{Status: http.StatusBadRequest, Text: "Invalid schema for function 't7': no."}
			}
			return Reply{Text: "Good day."}
		}
		tools := []llm.Tool{tool("text", `{"type":"string"}`)}
		for i := range 10 {
			tools = append(tools, tool(fmt.Sprint("t", i), ""))
		}
		_, err := r.Chat(t.Context(), hello(tools...))
		require.NoError(t, err)
		require.Len(t, r.last().Tools, 8)
		require.Equal(t, []string{"text", "t5", "t7"}, r.leftOut)

		before := len(r.Requests())
		_, err = r.Chat(t.Context(), hello(tools...))
		require.NoError(t, err)
		require.Len(t, r.Requests(), before+1)
	})
}

func TestNoToolIsBlamedWhereAllAreRefused(t *testing.T) {
	r := newRig(t, LlamaCpp)
	r.replies(Reply{Status: http.StatusBadRequest, Text: "this template has no grammar for tools"})
	_, err := r.Chat(t.Context(), hello(tool("look", "")))
	require.Equal(t, llm.Rejected, llm.CauseOf(err))
	require.Empty(t, r.leftOut)
}

func TestOneRefusalThatNamesAToolDoesNotRemoveIt(t *testing.T) {
	r := newRig(t, Groq)
	r.replies(Reply{Status: http.StatusBadRequest, Text: "arguments for tool 'look' did not match schema"}, Reply{Text: "OK"})
	_, _ = r.Chat(t.Context(), hello(tool("look", "")))
	require.Empty(t, r.leftOut)
}

func TestClaudeGetsCacheMarksWhereLaterRequestsBeginAlike(t *testing.T) {
	r := newRig(t, Anthropic)
	request := hello()
	request.Messages = append(request.Messages, llm.Message{Role: llm.Assistant, Text: "Hi."}, llm.Message{Role: llm.User, Text: "And now?"})
	for grows, want := range map[bool]string{true: `["Hello","And now?"]`, false: `["Hi."]`} {
		request.Grows = grows
		_, err := r.Chat(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, "ephemeral", r.last().Body.Get("system.0.cache_control.type").Str)
		require.Equal(t, want, r.last().Body.Get(`messages.#(content.0.cache_control.type=="ephemeral")#.content.0.text`).Raw)
	}
}

func TestThinkingThatClaudeNoLongerTakesIsLeftOut(t *testing.T) {
	r := newRig(t, Anthropic)
	r.replies(Reply{Calls: []Call{{"look", "{}"}}})
	request := hello(tool("look", ""))
	first, err := r.Chat(t.Context(), request)
	require.NoError(t, err)
	r.replies(Reply{Status: http.StatusBadRequest, Text: "Invalid `signature` in `thinking` block. The block is bound to a different conversation."}, Reply{Text: "Done."})
	request.Messages = append(request.Messages, first.Message, llm.Message{Role: llm.ToolResult, CallID: first.Message.Calls[0].ID, Text: "Here."})
	_, err = r.Chat(t.Context(), request)
	require.NoError(t, err)
	require.NotContains(t, r.last().Body.Raw, signature)
}
