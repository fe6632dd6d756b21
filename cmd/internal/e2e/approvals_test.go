package e2e

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARequesterCanTakeBackACallThatWaits(t *testing.T) {
	tm, server := newTeamWithTools(t, "red = ['send']")
	for _, takeBack := range []func(question line) event{
		func(question line) event { return event{Type: "reaction", Target: question.ID, Emoji: "❌"} },
		func(question line) event { return event{Thread: question.Thread, Text: "!stop"} },
		func(question line) event { return event{Type: "deletion", Target: question.Event} },
	} {
		question := only(t, "question", slices.DeleteFunc(tm.after(event{Text: "Send it"}), func(l line) bool { return l.Channel == "review" }))
		tm.after(takeBack(question))
		require.Empty(t, tm.passes("admin", question))
	}
	require.Empty(t, server.texts())
}

func TestAnApprovalRepeatsNoEarlierCall(t *testing.T) {
	tm, server := newTeamWithTools(t, "green = ['send']")
	steps := []string{"tools__send", "tools__echo", "tools__send"}
	tm.model.on(turn, func(r request) reply {
		if len(steps) == 0 {
			return reply{text: r.last().Content}
		}
		tool := steps[0]
		steps = steps[1:]
		return reply{tool: tool, arguments: `{"text":"quince"}`}
	})
	question := only(t, "question", tm.after(event{Text: "Send and echo it"}))
	require.Contains(t, only(t, "answer", tm.passes("u1", question)).Text, "isn't run again")
	require.Len(t, server.texts(), 1)
}

func TestACallWithEffectsWaitsBehindOneThatNeedsApproval(t *testing.T) {
	tm, server := newTeamWithTools(t, "")
	tm.model.on(turn, func(request) reply { return reply{tool: "tools__send", arguments: `{"text":"part %d"}`, again: 1} })
	require.Contains(t, only(t, "question", tm.after(event{Text: "Send both"})).Text, "part 0")
	require.Empty(t, server.texts())
}

func TestAFailedAnswerNamesTheCallThatRanAndARetryDoesNotRepeatIt(t *testing.T) {
	tm, server := newTeamWithTools(t, "green = ['send']")
	send := calls("tools__send", fields{"text": "quince"})
	tm.model.on(turn, func(r request) reply {
		if r.last().Role == "tool" {
			return reply{status: http.StatusBadRequest}
		}
		return send(r)
	})
	answer := only(t, "answer", tm.after(event{Text: "Send it"}))
	require.Contains(t, answer.Text, "I called `tools__send`")
	tm.model.on(turn, send)
	require.Contains(t, only(t, "answer", tm.after(event{Thread: answer.Thread, Text: "Try again"})).Text, "isn't run again")
	require.Len(t, server.texts(), 1)
}

func TestAnApproversExportLacksTheRequestersPrivateWords(t *testing.T) {
	tm, _ := newTeamWithTools(t, "red = ['send']")
	forward := only(t, "question", tm.after(event{Kind: "direct", Text: "Send it, because of my zqann"}))
	tm.passes("admin", only(t, "question", tm.passes("u1", forward)))
	exported := tm.run("people", "export", "admin")
	require.Contains(t, exported, `"decided_by":"terminal:admin"`)
	require.NotContains(t, exported, "zqann")
}
