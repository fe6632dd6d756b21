package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type hit struct {
	Name     string
	Score    float64
	Recalled bool
	Words    map[string]float64
}

func (tm *team) search(text string) []hit {
	tm.t.Helper()
	return decodeLines[struct{ Hits []hit }](tm.t, tm.feed(fmt.Sprintf(`{"text":%q}`, text), "skills", "search", "--json", "--explain", "-"))[0].Hits
}

func TestVotesTeachRecallAndCanBeTakenBack(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	const request = "A release post about quince"
	score := func() float64 { return s.search(request)[0].Score }
	before, answer := score(), s.ask("u1", request)

	s.react("u2", answer, "👍")
	require.Greater(t, score(), before)
	require.Contains(t, s.search(request)[0].Words, "quince")
	s.react("u2", answer, "👎")
	require.Less(t, score(), before)
	s.unreact("u2", answer, "👎")
	require.Equal(t, before, score())

	s.react("u2", s.followUp(answer, "Now as a limerick"), "👍")
	require.Equal(t, before, score(), "a follow-up is no example")
	s.react("u2", s.followUp(answer, "Now a release post on zebrafish"), "👍")
	require.Equal(t, releasePost, s.search("zebrafish")[0].Name)
}

func TestTeachAndSearchGoOnAfterABadLine(t *testing.T) {
	tm := newTeamWithSkills(t)
	taught := tm.try(`{"skill":"nothing","text":"x"}`+"\n"+`{"skill":"incident-update","text":"quince is kaput"}`, "skills", "teach", "-")
	require.Equal(t, 1, taught.status)
	require.Contains(t, taught.stderr, "line 1: there is no skill")
	require.Equal(t, "ops/incident-update", tm.search("quince")[0].Name)
	require.Nil(t, tm.skill("ops/incident-update").LastUsed)

	searched := tm.try("oops\n"+`{"text":""}`, "skills", "search", "--json", "-")
	require.Regexp(t, `^{"hits":\[\],"error":.*}\n{"hits":\[\]}\n$`, searched.stdout)
}

func TestAFirstRequestStaysSmallInALargeLibrary(t *testing.T) {
	tm := newTeam(t)
	filler := strings.Repeat("## More\n\n"+strings.Repeat("Some <words> & more of them. ", 30)+"\n\n", 100)
	for i := range 300 {
		tm.write(fmt.Sprintf("in/group-%d/task-%d/SKILL.md", i%3, i), skillFile(fmt.Sprintf("Handle case%d with all due care.", i), "Text."))
	}
	for _, name := range []string{"a", "b", "c", "d"} {
		tm.write("in/handbook-"+name+"/SKILL.md", skillFile("The office handbook.", filler+"## Parking\n\nPark at the quince tree.\n\n"+filler))
	}
	tm.run("skills", "import", "in")
	s := tm.chat()
	s.ask("u1", "Handle case299")
	s.ask("u1", "!learn handbook-a: "+rule)
	s.ask("u1", "What does the office handbook say on parking and hashtags?")

	prompt := s.model.prompt()
	require.LessOrEqual(t, prompt.size, 32_000)
	for _, part := range []string{rule, "quince tree", "of 304 skills", "group-0 (100)", "\n- group-2/task-299: "} {
		require.True(t, strings.Contains(prompt.text(), part), part)
	}
}

func TestASummaryIsWrittenInTheBackgroundAndIndexed(t *testing.T) {
	tm := newTeam(t)
	tm.configure(`languages = ["English", "German"]`)
	tm.addSkill("deploy", "Deploy the service.", "Text.")
	tm.say("Hello")
	require.Empty(t, tm.model.got("summary"), "neither a save nor a script waits for it")

	began := make(chan struct{})
	tm.model.on("summary", func(r request) reply {
		close(began)
		<-r.gone
		return reply{}
	})
	stop := tm.serve("serving").stop
	<-began
	stop()

	tm.model.on("summary", saysJSON(map[string]any{"summary": "Ships a build, after review.", "requests": []string{"Bitte ausrollen"}}))
	tm.configure("log_level = \"debug\"")
	tm.serve("kind=skills.summary")
	require.Contains(t, tm.model.got("summary")[0].text(), "English, German")
	require.Equal(t, "Ships a build, after review.", tm.skill("deploy").Summary)
	require.Equal(t, 1, tm.skill("deploy").Revision)
	require.Equal(t, "deploy", tm.search("ausrollen")[0].Name)
}

func TestManyRulesAreProposedForCondensing(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.on("condense", saysJSON(map[string]any{"groups": []any{map[string]any{"numbers": []int{1, 2, 3}, "rule": "Keep it plain."}}}))
	teach := func(i int) string {
		return tm.feed(fmt.Sprintf("!learn release-post: Rule %d is%s.", i, strings.Repeat(" plain", 80)), "chat")
	}
	for i := range 8 {
		require.Contains(t, teach(i), "Learned")
	}
	require.Equal(t, []row{{ID: "p1", Kind: "condense", State: "open", Scope: "team", Skills: []string{releasePost}}}, tm.list("review", "list"))

	tm.run("review", "approve", "p1")
	require.Contains(t, teach(8), "Learned")
	tm.say(releaseRequest)
	require.Contains(t, tm.model.prompt().text(), "Keep it plain.")
	require.NotContains(t, tm.model.prompt().text(), "Rule 0")
}

func TestNoRuleIsRefusedForLackOfRoomAndThePromptStaysInItsBudget(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	teach := func(skill string, from, to, words int) {
		for i := from; i <= to; i++ {
			require.Contains(t, s.ask("u1", fmt.Sprintf("!learn %s: Keep rule%d%s.", skill, i, strings.Repeat(" plain", words))).Text, "Learned")
		}
	}
	teach(releasePost, 1, 42, 14)
	s.ask("u2", releaseRequest)
	require.Equal(t, 42, strings.Count(s.model.prompt().text(), "- Keep rule"))

	teach("house-rules", 100, 160, 80)
	s.ask("u2", "Tell me about rule100")
	require.Contains(t, s.model.prompt().text(), "Keep rule100 ", "it matches the request")
	require.Contains(t, s.model.prompt().text(), "Keep rule160 ", "it is the newest")
	require.Less(t, len(s.model.prompt().text()), 16_000)
}

func TestAnEditOfOneFigurePassesItsTrialThoughOnlyTheSummaryFindsTheSkill(t *testing.T) {
	const request = "Dienstreise Übernachtung abrechnen"
	tm := newTeam(t)
	tm.addSkill("expenses", "File travel expenses.", "List each receipt with its date and purpose. A hotel may cost 130 euros.")
	tm.model.on("summary", saysJSON(fields{"summary": "Files expenses up to 130 euros.", "requests": []string{request}}))
	tm.configure(`log_level = "debug"`)
	tm.serve("kind=skills.summary").stop()
	require.Equal(t, []string{"expenses"}, only(t, "answer", tm.after(event{Text: request})).Skills)

	tm.model.on("summary", nil)
	tm.model.on(turn, calls("update_skill", fields{"name": "expenses", "old_text": "130", "new_text": "150"}))
	tm.passes("admin", only(t, "card", tm.after(event{Text: "Raise the limit"})))
	require.Equal(t, "expenses", tm.search(request)[0].Name)
	require.NotContains(t, tm.skill("expenses").Summary, "130")
}

func TestARejectedCondensingDoesNotComeBack(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.on("condense", saysJSON(map[string]any{"groups": []any{map[string]any{"numbers": []int{1, 2}, "rule": "Keep it plain."}}}))
	for i := range 8 {
		if i == 7 {
			tm.run("review", "reject", "p1")
		}
		tm.say(fmt.Sprintf("!learn release-post: Rule %d is%s.", i, strings.Repeat(" plain", 80)))
	}
	require.Empty(t, tm.list("review", "list"))
}

func TestOneRefusedSummaryHoldsUpNoOther(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.on("summary", func(r request) reply {
		if strings.Contains(r.text(), "reisekosten") {
			return reply{status: http.StatusBadRequest, text: "I refuse quince"}
		}
		return reply{text: `{"summary":"Does its job.","requests":[]}`}
	})
	tm.configure(`log_level = "debug"`)
	others := []string{"ops/incident-update", "support/customer-reply", "writing/meeting-minutes", releasePost}
	server := tm.serve(slices.Repeat([]string{`"job done" kind=skills.summary`}, len(others))...)
	require.Contains(t, server.awaitLog("job failed"), `rejected the request (status 400)"`)
	server.stop()
	for _, name := range others {
		require.Equal(t, "Does its job.", tm.skill(name).Summary, name)
	}
	require.NotContains(t, strings.Join(server.unread, "")+tm.run("export"), "quince", "the service's words are neither logged nor stored")
}
