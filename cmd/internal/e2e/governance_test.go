package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnUnclassifiedToolWaitsForTheRequestersYesThroughARestart(t *testing.T) {
	tm, server := newTeamWithTools(t, "")
	refused := only(t, "question", tm.after(event{Text: "Send it"}))
	tm.after(event{Type: "reaction", Target: refused.ID, Emoji: "❌"})
	question := only(t, "question", tm.after(event{Text: "Send it"}))
	require.Contains(t, question.Text, `"text": "quince"`)
	require.Empty(t, tm.passes("admin", question))
	require.Empty(t, server.texts())

	tm.model.on(turn, calls("tools__send", fields{"text": "something else"}))
	require.Equal(t, "Sent.", only(t, "answer", tm.chat().react("u1", question, "✅")).Text)
	require.Equal(t, []string{"quince"}, server.texts())
}

func TestARedSkillMakesAGreenToolWaitForAnotherReviewer(t *testing.T) {
	tm, server := newTeamWithTools(t, "green = ['send']")
	require.Equal(t, "Sent.", tm.after(event{Text: "Send it"})[0].Text)
	tm.run("skills", "mark", releasePost, "red")
	own := tm.after(event{User: "admin", Text: releaseRequest})[1]
	require.Empty(t, tm.passes("admin", own))

	lines := tm.after(event{Text: releaseRequest})
	require.ElementsMatch(t, []string{"general", "general", "review"}, []string{lines[0].Channel, lines[1].Channel, lines[2].Channel})
	question := lines[slices.IndexFunc(lines, func(l line) bool { return l.Channel == "review" })]
	require.Empty(t, tm.passes("u1", question))
	require.Len(t, server.texts(), 1)
	require.Equal(t, "general", only(t, "answer", tm.passes("admin", question)).Channel)
	require.Len(t, server.texts(), 2)
	require.Contains(t, tm.run("audit", "--json"), `"what":"tools__send","outcome":"succeeded","detail":"{\"text\":\"quince\"}","scope":"team","decided_by":"terminal:admin"`)
}

func TestARedCallFromAPrivatePlaceReachesTheReviewersOnlyOnAYes(t *testing.T) {
	tm, server := newTeamWithTools(t, "red = ['send']\ngreen = ['*']")
	forward := only(t, "question", tm.after(event{Kind: "direct", Text: "Send it"}))
	require.Equal(t, "general", forward.Channel)
	question := only(t, "question", tm.passes("u1", forward))
	require.Empty(t, server.texts())
	tm.passes("admin", question)
	require.Len(t, server.texts(), 1)
}

func TestHintsCountOnlyWhereTheyAreTrustedAndDenialsHold(t *testing.T) {
	tm, server := newTeamWithTools(t, "deny = ['send']\ngreen = ['send']")
	require.Contains(t, tm.after(event{Text: "Send it"})[0].Text, "isn't allowed here")
	require.False(t, tm.model.prompt().offers("tools__send"))
	tm.model.on(turn, calls("tools__echo", fields{"text": "quince"}))
	only(t, "question", tm.after(event{Text: "Echo it"}))

	tm.configure(server.config("trust_hints = true\n[channels.'terminal:lobby']\ndeny_tools = ['tools/*']\nname = 'Porter'"))
	require.Equal(t, "quince", tm.after(event{Text: "Echo it"})[0].Text)
	require.Contains(t, tm.after(event{Channel: "lobby", Text: "Echo it"})[0].Text, "isn't allowed here")
	require.Contains(t, tm.model.prompt().text(), "You are Porter")
	tm.model.on(turn, calls("tools__echo", fields{"text": 7}))
	require.Contains(t, tm.after(event{Text: "Echo it"})[0].Text, "the arguments don't fit")
	require.Empty(t, server.texts())
}

func TestOutsidersGetOnlyTheToolsAndKnowledgeThatAreGranted(t *testing.T) {
	server := newToolServer(t)
	o, w := newSlackOffice(t, server.config("green = ['*']"), "[channels.'slack:CGENERAL']\noutsider_tools = ['tools/echo']\noutsider_knowledge = true")
	w.hurry()
	o.bring(o.general, guest)
	require.Contains(t, o.next(o.general, o.mention(o.general, guest, releaseRequest)).footer, releasePost)
	require.Equal(t, []bool{true, false}, []bool{o.model.prompt().offers("tools__echo"), o.model.prompt().offers("tools__send")})
	lobby := o.join("lobby", guest)
	require.Empty(t, o.next(lobby, o.mention(lobby, asker, releaseRequest)).footer)
	require.False(t, o.model.prompt().offers("tools__echo"))
}

func TestACallWithEffectsIsRepeatedNeitherAfterAThumbsDownNorACrashNorATimeOut(t *testing.T) {
	tm, server := newTeamWithTools(t, "green = ['send']")
	answer := tm.after(event{Text: "Send it"})[0]
	require.Contains(t, tm.after(event{Type: "reaction", Target: answer.ID, Emoji: "👎"})[0].Text, "isn't run again")
	<-server.sending

	tm.model.on(turn, calls("tools__send", fields{"text": "hang"}))
	s := tm.chat()
	s.start(event{Text: "Send it"})
	<-server.sending
	s.kill()
	require.Contains(t, only(t, "answer", tm.chat().end()).Remark, "Outcome unknown")

	tm.configure(server.config("green = ['send']\ntimeout = '5s'"))
	tm.model.on(turn, func(r request) reply {
		if r.ToolChoice == "none" {
			return reply{text: "I gave up."}
		}
		return reply{tool: "tools__send", arguments: `{"text":"hang"}`}
	})
	require.Equal(t, "I gave up.", tm.after(event{Text: "Send it"})[0].Text)
	require.Equal(t, []string{"quince", "hang", "hang"}, server.texts())
}

func TestReadingCallsRunSideBySideAndALongResultIsReadInPages(t *testing.T) {
	tm, _ := newTeamWithTools(t, "trust_hints = true")
	tm.model.on(turn, func(r request) reply {
		if r.last().Role == "tool" {
			return reply{text: r.last().Content}
		}
		return reply{tool: "tools__meet", arguments: `{"text":"%d"}`, again: 1}
	})
	require.Equal(t, "Met.", tm.after(event{Text: "Meet"})[0].Text)

	tm.model.on(turn, func(r request) reply {
		if name := regexp.MustCompile(`result-\d+`).FindString(r.last().Content); len(r.Messages) == 4 {
			return reply{tool: "read_attachment", arguments: `{"name":"` + name + `","page":26}`}
		}
		return calls("tools__echo", fields{"text": "LONGquince"})(r)
	})
	require.Contains(t, tm.after(event{Text: "Echo"})[0].Text, "quince")
	require.Less(t, tm.model.prompt().size, 50_000)
}

func TestAmongHundredsOfToolsATurnGetsThoseThatItsRequestAndSkillsName(t *testing.T) {
	tm, server := newTeamWithTools(t, "green = ['*']")
	for i := range 400 {
		server.add(fmt.Sprint("filler_", i), fmt.Sprintf("Look after shelf %d of the warehouse, with all that this takes.", i), false, strings.ToUpper)
	}
	server.add("crm.findCustomer", "Look a record up.", false, strings.ToUpper)
	server.add("zest", "Grate a lemon.", false, strings.ToUpper)
	tm.addSkill("baking", "Bake a cake.", "Call `zest` first.")
	tm.model.on(turn, says("Here you are."))
	s := tm.chat()
	s.ask("u1", "Find the customer, and bake them a cake")
	prompt := s.model.prompt()
	require.True(t, prompt.offers("tools__zest"))
	require.Regexp(t, `tools__crm_findCustomer_\w{8}`, fmt.Sprint(prompt.Tools))
	require.Less(t, prompt.size, 20_000)

	s.model.on(turn, calls("find_tools", fields{"query": "lemon"}))
	s.ask("u1", "Hello")
	require.True(t, s.model.prompt().offers("tools__zest"))
}

func TestAPolicyChangesOnlyThroughReviewAndReachesARunningConversation(t *testing.T) {
	s := newTeam(t).chat()
	answer := s.ask("u1", "Hello")
	everywhere := only(t, "card", s.send(event{User: "admin", Text: "!policy Never promise dates."}))
	here := only(t, "card", s.send(event{Channel: "sales", Text: "!policy here: Quote no discounts."}))
	s.followUp(answer, "Hello")
	require.NotContains(t, s.model.prompt().text(), "Never promise")
	s.react("admin", everywhere, "✅")
	s.react("admin", here, "✅")
	s.followUp(answer, "Hello")
	require.Contains(t, s.model.prompt().Messages[0].Content, "Never promise dates.")
	require.NotContains(t, s.model.prompt().text(), "discounts")
	s.one(event{Channel: "sales", Text: "Hello"})
	require.Contains(t, s.model.prompt().Messages[0].Content, "discounts")

	id := regexp.MustCompile(`policy-\d+`).FindString(s.ask("u1", "!policies").Text)
	only(t, "card", s.send(event{User: "admin", Text: "!forget " + id}))
	require.Contains(t, s.ask("u1", "!policies").Text, id)
}

func TestAPromptThatTheModelFindsTooLongIsShortenedAndKeepsItsRules(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	s.ask("u1", "!learn release-post: "+rule)
	s.ask("u1", "!learn house-rules: Be kind.")
	s.react("admin", only(t, "card", s.send(event{Text: "!policy Never promise dates."})), "✅")
	answer := s.ask("u1", releaseRequest+" about quince")
	s.model.on(turn, func(r request) reply {
		if strings.Contains(r.text(), "quince") {
			return reply{status: http.StatusBadRequest, text: "maximum context length"}
		}
		return reply{text: "It fits."}
	})
	require.Equal(t, "It fits.", s.followUp(answer, "Once more").Text)
	for _, kept := range []string{rule, "Be kind.", "Never promise dates.", "Once more"} {
		require.Contains(t, s.model.prompt().text(), kept)
	}
}

func TestACallThatTheModelWritesAsTextIsNoAnswer(t *testing.T) {
	s := newTeam(t).chat()
	s.model.on(turn, func(r request) reply {
		if len(r.Tools) > 0 {
			return reply{text: `{"name": "get_skill", "arguments": {}}`}
		}
		return reply{text: "In words."}
	})
	require.Equal(t, "In words.", s.ask("u1", "Hello").Text)
}

func TestTheDailyCapStopsBackgroundWorkFirstAndReviewersAreWarned(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.configure("[model]\nprice_in = 10000\n[limits]\ndaily_cost = 5\n[learning]\nfrom_conversation = false")
	tm.addDuplicate()
	s := tm.chat()
	for range 3 {
		s.ask("u1", "Hello")
	}
	require.Contains(t, only(t, "notice", s.send(event{Text: "Hello"})).Text, "80% of today's budget")
	require.Equal(t, 1, s.try("", "dream").status)
	s.end()
	require.Contains(t, only(t, "notice", tm.after(event{User: "u2", Channel: "sales", Text: "Hello"})).Text, "used up")
	require.Contains(t, tm.after(event{Text: releaseRequest})[0].Text, "budget for the model is used up")
	require.Len(t, tm.model.all(), 5)
	for by, want := range map[string]string{"person": "terminal:u2", "channel": "terminal:sales"} {
		require.Contains(t, tm.run("spending", "--by", by, "--json"), `{"name":"`+want+`","calls":1,"tokens":{"in":100,"out":10},"cost":1}`)
	}
}

func TestEachPersonHasARateLimit(t *testing.T) {
	o, w := newSlackOffice(t, "[limits]\nturns_per_hour = 1")
	w.hurry()
	o.ask("Hello")
	require.Contains(t, o.ask("Hello").text, "your limit")
	require.Equal(t, "Here you are.", o.next(o.general, o.mention(o.general, member, "Hello")).text)
}

func TestTheModelRunsACommandWithEffectsOnlyOnAYes(t *testing.T) {
	s := newTeam(t).chat()
	s.model.on(turn, calls("schedule_work", fields{"cron": "0 9 * * 1", "request": "Post the open tickets"}))
	question := only(t, "question", s.send(event{Text: "Post the open tickets every Monday at nine"}))
	require.Contains(t, s.ask("u1", "!schedules").Text, "Nothing is scheduled")
	require.Contains(t, s.react("u1", question, "✅")[0].Text, "Scheduled as s1")
	s.model.on(turn, calls("run_command", fields{"command": "schedules"}))
	require.Contains(t, s.ask("u2", "What is planned?").Text, "Post the open tickets")
	s.model.on(turn, calls("run_command", fields{"command": "!approve p1"}))
	require.Contains(t, s.ask("admin", "Hello").Text, "type that command themselves")

	require.Contains(t, s.ask("u1", "!schedule * * * * *: Spam").Text, "every 15 minutes at most")
	require.Contains(t, s.ask("u2", "!unschedule s1").Text, "needs a reviewer")
	require.Contains(t, s.ask("u1", "!unschedule s1").Text, "cancelled")
}
