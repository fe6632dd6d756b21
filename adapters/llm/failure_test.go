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
