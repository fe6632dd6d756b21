package e2e

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/adapters/mcp"
	"azubi/bot"
)

// pendingWork describes a database in the middle of its work.
type pendingWork struct {
	Stopped time.Time
	// These are the ids of messages that are open questions, and of an answer.
	Rule, Test, Card, Call, Answer string
}

// leaveWork uses the binary to leave open questions, queued jobs and unsent replies.
func leaveWork(tm *team) (left pendingWork) {
	tm.configure(newToolServer(tm.t).config(""))
	left.Answer = only(tm.t, "answer", tm.after(event{ID: "doubtful", Text: releaseRequest})).ID
	tm.model.hears(lastingRule("Fewer emoji.", releasePost).lasts("unsure"))
	left.Rule = only(tm.t, "question", tm.after(event{Thread: "doubtful", Text: "Fewer emoji, please"})).ID
	tm.model.on("cases", saysJSON(fields{"requests": []string{"Refund A", "Refund B", "Refund C"}}))
	left.Test = only(tm.t, "question", tm.after(event{Text: "!teach refund: " + refunds})).ID
	left.Card = only(tm.t, "card", tm.after(event{Text: "!policy Be kind."})).ID

	tm.after(event{ID: "unheard", Text: releaseRequest})
	tm.model.on(listen, func(r request) reply {
		if r.said() == "Never use hashtags" {
			return reply{status: http.StatusUnauthorized}
		}
		return teaches()(r)
	})
	tm.after(event{Thread: "unheard", Text: "Never use hashtags"})
	tm.model.on(turn, calls("tools__send", fields{"text": "quince"}))
	left.Call = only(tm.t, "question", tm.after(event{Text: "Send it"})).ID
	tm.after(event{Text: "!schedule @hourly: Post the open tickets"})

	tm.after(event{Text: "!feedback The price list is old"})
	tm.after(event{User: "u3", Text: "!feedback The printer is broken"})
	tm.after(event{User: "u2", Text: "!help"})
	tm.run("people", "handover", "u3", "u2")
	tm.run("review", "reject", "t1", "It is new")
	tm.run("review", "reject", "t2", "It works")
	left.Stopped = time.Now()
	return left
}

// With AZUBI_TEST_SAVE=NAME, this saves another database for the test below.
func TestPendingWorkGoesOnAfterARestart(t *testing.T) {
	tm := newTeamWithSkills(t)
	left := leaveWork(tm)
	if name := os.Getenv("AZUBI_TEST_SAVE"); name != "" {
		tm.packDatabase("testdata/pending/" + name + ".db.gz")
		description, err := json.Marshal(left)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile("testdata/pending/"+name+".json", description, 0o600))
	}
	finishWork(t, filepath.Join(tm.data, "azubi.db"), left)
}

func TestThePendingWorkOfAllReleasesGoesOn(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("testdata/pending/*.db.gz")
	require.NotEmpty(t, files)
	for _, file := range files {
		description, err := os.ReadFile(strings.TrimSuffix(file, "db.gz") + "json")
		require.NoError(t, err)
		tm := newInstallation(t)
		database := tm.unpackDatabase(file)
		require.Equal(t, "ok: ", tm.diagnosis("database")[:4], "the binary opens it, and migrates it if need be")
		finishWork(t, database, decodeLines[pendingWork](t, string(description))[0])
	}
}

// finishWork runs the bot on the clock of the time when it stopped, since its questions would have expired by now.
func finishWork(t *testing.T, database string, left pendingWork) {
	tools, model := newToolServer(t), newModel(t)
	model.hearsIn("Never use hashtags", lastingRule(rule, releasePost))
	servers := mcp.New([]mcp.Server{{Name: "tools", URL: tools.url}}, slog.New(slog.DiscardHandler))
	go servers.Run(t.Context())
	s := simulate(t, database, left.Stopped, model, func(c *bot.Config) { c.Servers = servers })
	said := func(events ...event) (all string) {
		for _, l := range s.play(events...) {
			all += l.Channel + ": " + l.Text + "\n"
		}
		return all
	}
	yes := func(user, question string) string {
		return said(event{Type: "reaction", User: user, Target: question, Emoji: "✅"})
	}

	unsent := said()
	require.Regexp(t, `general: .*It is new`, unsent)
	require.Regexp(t, `dm-u2: .*It works`, unsent)

	s.wait(time.Hour)
	jobs := said()
	require.Contains(t, unsent+jobs, rule)
	require.Contains(t, jobs, "general: Here you are.", "the schedule")

	require.Contains(t, yes("u1", left.Rule), "Learned for")
	require.Contains(t, yes("u1", left.Test), "Test 2 of 3")
	yes("admin", left.Card)
	yes("u1", left.Call)
	require.Equal(t, []string{"quince"}, tools.texts())
	require.Contains(t, said(event{Type: "reaction", Target: left.Answer, Emoji: "👎"}), "Here you are.")
	said(event{Text: releaseRequest})
	for _, part := range []string{rule, "Fewer emoji", "Be kind."} {
		require.Contains(t, model.prompt().text(), part)
	}
}
