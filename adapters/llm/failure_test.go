package llm

import (
	"fmt"
	"testing"

	openai "github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/require"
)

func TestOnlyExplainHasTheServicesWords(t *testing.T) {
	for _, c := range []struct {
		status int
		code   any
		want   string
	}{
		{400, nil, " (status 400)"},
		{400, "invalid_prompt", " (status 400, code invalid_prompt)"},
		{400, "Invalid input: quince", " (status 400)"},
		{400, map[string]any{"input": "quince"}, " (status 400)"},
		{0, 502, " (code 502)"}, // inside a stream
		{0, nil, ""},
	} {
		err := fmt.Errorf("job: %w", Failure{Cause: Rejected, Detail: &openai.APIError{HTTPStatusCode: c.status, Code: c.code, Message: "I refuse quince"}})
		require.EqualError(t, err, "job: "+string(Rejected)+c.want)
		require.Contains(t, Explain(err), "I refuse quince")
	}
}

func TestARefusalIsClassifiedByStatusCodeAndMessage(t *testing.T) {
	said := func(message string) string { return fmt.Sprintf(`{"error":{"message":%q}}`, message) }
	withImage := Request{Messages: []Message{{Images: [][]byte{{1}}}}}
	for _, c := range []struct {
		want   Cause
		status int
		body   string
	}{
		{NoCredit, 402, said("This request requires more credits, or fewer max_tokens")},
		{NoCredit, 400, said("Your credit balance is too low to access the Anthropic API.")},
		{NoCredit, 429, `{"error":{"code":"insufficient_quota","message":"You exceeded your current quota"}}`},
		{NoCredit, 403, `{"error":"Your team has either used all available credits or reached its monthly spending limit."}`},
		{Overloaded, 429, "[" + said("You exceeded your current quota: too many input tokens a minute") + "]"},
		{Unauthorized, 400, "[" + said("API key not valid. Please pass a valid API key.") + "]"},
		{Unauthorized, 400, `{"code":"invalid-argument","error":"Incorrect API key provided."}`},
		{TooLong, 400, "[" + said("The input token count (9) exceeds the maximum number of tokens allowed (8).") + "]"},
		{TooLong, 400, said("Please reduce the length of the messages or completion.")},
		{TooLong, 413, `{"error":{"code":"rate_limit_exceeded","message":"Request too large for model"}}`},
		{TooLong, 400, `{"error":"This model's maximum prompt length is 8 but the request contains 9 tokens."}`},
		{TooLong, 400, `{"error":{"code":"context_length_exceeded","message":"No."}}`},
		{TooLong, 400, said("prompt is too long: 9 tokens > 8 maximum")},
		{TooLong, 400, `{"error":{"message":"Provider returned error","metadata":{"raw":"Input is too long for requested model."}}}`},
		{Rejected, 400, said("Invalid 'tools': array too long.")},
		{Overloaded, 504, "<html>The upstream took too long</html>"},
		{Overloaded, 529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`},
		{Overloaded, 0, `{"error":{"code":502,"message":"Provider disconnected"}}`},
		{CutOff, 400, `{"error":{"code":"tool_use_failed","message":"parameters for tool look did not match schema"}}`},
		{Filtered, 400, `{"error":{"code":"content_filter","message":"The response was filtered"}}`},
		{Blind, 500, said("image input is not supported")},
		{Blind, 404, said("No endpoints found that support image input")},
		{Blind, 400, said("messages[1].content must be a string")},
		{Rejected, 400, said("This revision of the deployment isn't provisioned")},
		{Rejected, 400, said("Invalid schema for function 'draw': image has no type")},
		{Rejected, 500, said("JSON schema conversion failed")},
	} {
		require.Equal(t, c.want, classify(newRefusal(c.status, []byte(c.body)), withImage, Malformed).Cause, c.body)
	}
}
