package e2e

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestErasingAPersonLeavesTheirRulesAndNothingElseInTheFile(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.blab(rand.New(rand.NewPCG(1, 1)))
	tm.model.hears(lastingRule(rule, releasePost))
	const leaver = "leaver-77"
	s := tm.chat()
	answer := only(t, "answer", s.send(event{User: leaver, Text: releaseRequest + " zqann"}))
	s.react("u2", answer, "👍")
	s.react("u2", answer, "👎")
	s.react(leaver, only(t, "answer", s.send(event{User: "u2", Text: "Say zqteam"})), "👍")
	s.send(event{User: leaver, Thread: answer.Thread, Text: "Never use hashtags, zqann"})
	for _, text := range []string{"!remember zqann: likes it", "!teach thing: Do zqann.", "!feedback zqann is wrong", "!schedule @daily: zqann", "Say zqann"} {
		s.send(event{User: leaver, Text: text})
		s.send(event{User: leaver, Kind: "direct", Text: text})
	}
	s.send(event{User: leaver, Text: "Read it", File: map[string]string{"name": "a.txt", "text": "zqann"}})
	s.send(event{User: "u2", Text: "Who likes it?"})
	s.end()
	exported := tm.run("people", "export", leaver)
	require.Contains(t, exported, "Say zqann")
	require.NotContains(t, exported, "Say zqteam")

	server := tm.serve("serving")
	require.Contains(t, tm.run("people", "erase", leaver), "Out of reach")
	server.stop()
	for _, gone := range []string{"zqann", leaver} {
		require.Empty(t, slices.DeleteFunc(strings.Split(tm.run("export"), "\n"), func(record string) bool { return !strings.Contains(record, gone) }))
		require.False(t, strings.Contains(tm.read("data/azubi.db"), gone), gone)
	}
	require.Contains(t, tm.run("skills", "show", releasePost), rule)
	require.Contains(t, tm.run("export"), "Say zqteam")
	require.NotContains(t, tm.git(mirror, "log", "-p"), leaver)
	require.Contains(t, tm.run("doctor", "--quick", "--json"), `"check":"database","result":"ok"`)
	require.Equal(t, []string{releasePost}, only(t, "answer", tm.after(event{User: "u2", Thread: answer.Thread, Text: releaseRequest})).Skills)
}

func TestAHandoverKeepsTheKnowledgeAndStopsTheSchedules(t *testing.T) {
	tm := newTeam(t)
	tm.withoutModel()
	s := tm.chat()
	for _, text := range []string{"!teach thing: Do it.", "!feedback It is wrong", "!schedule @daily: Report"} {
		s.send(event{Text: text})
	}
	require.Contains(t, s.ask("u2", "!skill thing").Text, "no skill called")
	require.Equal(t, "Skills and drafts handed over: 1. Tickets: 1. Schedules stopped: 1. Sources: 0.\n", s.run("people", "handover", "u1", "u2"))
	require.Contains(t, s.ask("u2", "!skill thing").Text, "Do it.")
	require.Contains(t, s.ask("u2", "!schedules").Text, "Nothing")
	s.run("review", "reject", "t1")
	require.Equal(t, "dm-u2", only(t, "notice", s.end()).Channel)
}

func TestAnEraseKeepsTheSpendingAndTheDecisionsOfOthers(t *testing.T) {
	tm := newTeamWithSkills(t)
	for _, text := range []string{"Hello", "!alias Quince: zqann", "!feedback It is wrong", "!archive release-post"} {
		tm.after(event{Text: text})
	}
	tm.run("review", "reject", "t1")
	tm.run("review", "approve", "p1")
	tm.run("review", "undo", "p1")
	spent := tm.run("spending", "--json")
	tm.run("people", "erase", "u1")
	require.Equal(t, spent, tm.run("spending", "--json"))
	require.NotContains(t, tm.run("export"), "zqann")
	var decided []string
	for _, entry := range tm.list("audit") {
		if entry.Type == "decision" {
			decided = append(decided, entry.What+" "+entry.Outcome)
		}
	}
	require.Equal(t, []string{"t1 rejected", "p1 approved", "p1 undone"}, decided)
}
