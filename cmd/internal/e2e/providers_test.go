package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"azubi/cmd/internal/modeldouble"
)

// useProvider returns the config's table for a provider's double.
func (tm *team) useProvider(provider modeldouble.Provider, script func(modeldouble.Request) modeldouble.Reply) (*modeldouble.Double, string) {
	double := &modeldouble.Double{Provider: provider, Script: script}
	server := httptest.NewServer(double)
	tm.t.Cleanup(server.Close)
	tm.withoutModel()
	tm.env = append(tm.env, "MODEL_KEY=own", "ANTHROPIC_API_KEY=other", "ANTHROPIC_BASE_URL=http://127.0.0.1:1")
	api := map[bool]string{true: "anthropic", false: "openai"}[provider == modeldouble.Anthropic]
	return double, fmt.Sprintf("[model]\nbase_url = '%s/v1'\napi = %q\nname = %q\napi_key = { env = 'MODEL_KEY' }\nprice_in = 1000\nprice_out = 2000\n",
		server.URL, api, strings.ToLower(string(provider)))
}

func TestATurnWithAnApprovedSecondCallWorksWithEachProvider(t *testing.T) {
	for _, provider := range modeldouble.Providers {
		t.Run(string(provider), func(t *testing.T) {
			tm, server := newTeamWithTools(t, "")
			double, model := tm.useProvider(provider, func(r modeldouble.Request) modeldouble.Reply {
				switch {
				case r.Format.Exists():
					return modeldouble.Reply{Text: `{"lessons":[]}`}
				case len(r.Results) == 0:
					return modeldouble.Reply{Calls: []modeldouble.Call{{Tool: "tools__echo", Arguments: `{"text":"a"}`}, {Tool: "tools__send", Arguments: `{"text":"b"}`}}}
				}
				return modeldouble.Reply{Text: r.Results[len(r.Results)-1]}
			})
			tm.configure(model + server.config("trust_hints = true"))
			s := tm.chat()
			question := only(t, "question", s.send(event{Text: "Echo a, and send b"}))
			require.Equal(t, "Sent.", only(t, "answer", s.react("u1", question, "✅")).Text)
			require.Empty(t, double.Refusals())
			require.Equal(t, "own", double.Requests()[0].Key)
			require.Contains(t, s.run("spending", "--by", "job", "--json"), `{"name":"turn","calls":2,"tokens":{"in":2000,"out":100,"cached":1800,"reasoning":40},"cost":0.58}`)
			require.Contains(t, s.run("report"), "90% of the prompts' tokens were cached.")
		})
	}
}

func TestAToolThatCantBeOfferedIsLeftOutAndNamedByDoctor(t *testing.T) {
	tm, server := newTeamWithTools(t, "")
	server.addRaw("odd", `{"type":"object","properties":{"a":{"type":"string"}}}`, func(string) *sdk.CallToolResult { return toolSays("Done.") })
	_, model := tm.useProvider(modeldouble.LlamaCpp, func(r modeldouble.Request) modeldouble.Reply {
		if _, offered := r.Tools["tools__odd"]; offered {
			return modeldouble.Reply{Status: http.StatusBadRequest, Text: "Failed to initialize samplers: failed to parse grammar"}
		}
		return modeldouble.Reply{Text: fmt.Sprint(r.Tools["tools__echo"].Exists())}
	})
	tm.configure(model + "[learning]\nfrom_conversation = false\n" + server.config(""))
	require.Equal(t, "true", only(t, "answer", tm.after(event{Text: "Hello"})).Text)
	require.Regexp(t, `tools__odd is left out: .*failed to parse grammar\n.*it takes 3 of 4 tools`, tm.try("", "doctor").stdout)
}

func TestWithoutCreditTheFallbackAnswers(t *testing.T) {
	tm := newTeam(t)
	fallback := tm.model.url
	_, model := tm.useProvider(modeldouble.Anthropic, func(modeldouble.Request) modeldouble.Reply {
		return modeldouble.Reply{Status: http.StatusBadRequest, Text: "Your credit balance is too low to access the Anthropic API."}
	})
	tm.configure(model)
	require.Contains(t, only(t, "answer", tm.after(event{ID: "m1", Text: "Hello"})).Text, "has no credit left")
	tm.configure(model + fmt.Sprintf("[model.fallback]\nname = 'other'\nbase_url = %q", fallback))
	require.Equal(t, "Here you are.", only(t, "answer", tm.after(event{ID: "m2", Text: "Hello"})).Text)
}

func TestDoctorShowsWhyAServerHasEndedWithoutItsSecrets(t *testing.T) {
	tm := newTeam(t)
	tm.env = append(tm.env, "TRACKER_KEY=quince")
	tm.configure("[tools.tracker]\ncommand = ['sh', '-c', 'echo The key $KEY has expired >&2']\nsecrets = { KEY = { env = 'TRACKER_KEY' } }")
	require.Contains(t, tm.diagnosis("tools.tracker"), "it printed: The key [secret] has expired")
	require.Contains(t, tm.run("tools", "list"), "has expired")
}
