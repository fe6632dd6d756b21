package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const tagged, untagged = "Version 2.4 is out. #launch", "Version 2.4 is out."

// newTeamWithCheck has the rule against hashtags, with its check, and a model that needs two drafts.
func newTeamWithCheck(t *testing.T) (_ *team, id string) {
	tm := newTeamWithSkills(t)
	tm.model.checks("lacks", "#")
	tm.model.drafts(tagged, untagged)
	return tm, tm.teach("release-post", rule)
}

func TestRulesComeLastAndThePromptOnlyGrows(t *testing.T) {
	tm, _ := newTeamWithCheck(t)
	s := tm.chat()
	first := s.ask("u1", releaseRequest)
	s.followUp(first, "Shorter, please")
	turns := tm.model.got(turn)
	require.Regexp(t, `(?s)`+releaseRequest+`.*- `+rule+`$`, turns[0].last().Content)
	require.Equal(t, 1, strings.Count(turns[0].text(), rule))
	require.Regexp(t, `(?s)Shorter, please.*- `+rule+`$`, turns[2].last().Content)
	require.Equal(t, append(turns[0].Messages, message{Role: "assistant", Content: untagged}), turns[2].Messages[:3], "only the final answer stays")
}

func TestAGoodDraftCostsNoFurtherCall(t *testing.T) {
	tm, _ := newTeamWithCheck(t)
	before := len(tm.model.all())
	tm.model.on(turn, says("# News\n\nSee https://example.org/notes#upgrade for C#."))
	require.Empty(t, only(t, "answer", tm.after(event{Text: releaseRequest})).Broken)
	require.Len(t, tm.model.all(), before+2, "the turn, and listening")
	require.Equal(t, []int{1, 0, 0}, tm.rules()[0].counts())
}

func TestABadDraftIsRepairedOnceAndTheTeamSeesIt(t *testing.T) {
	tm, id := newTeamWithCheck(t)
	s := tm.chat()
	answer := s.ask("u2", releaseRequest)
	require.Equal(t, []any{untagged, []string(nil), []string{releasePost}}, []any{answer.Text, answer.Broken, answer.Skills})
	require.Len(t, tm.model.repairs(), 1)
	repair := tm.model.repairs()[0]
	require.Contains(t, repair.last().Content, rule+` It must not have a hashtag, but has "#launch".`)
	require.Equal(t, "none", repair.ToolChoice)

	const shown = "Check: must not have a hashtag. Applied 1, repaired 1, broken 0."
	require.Contains(t, s.followUp(answer, "!why").Text, shown+" **My first draft broke it")
	for _, command := range []string{"!rules", "!rules release-post", "!rules hashtags", "!rules " + id, "!report"} {
		require.Contains(t, s.ask("u3", command).Text, shown, command)
	}
	require.Contains(t, s.ask("u3", "!rules quinces").Text, "no such rule")
	listed := tm.rules()[0]
	require.Equal(t, ruleRow{ID: id, Skill: releasePost, Text: rule, Author: "u1", Check: "must not have a hashtag", Taught: listed.Taught, Applied: 1, Repaired: 1}, listed)
	require.NotZero(t, listed.Taught)
}

func TestTheBetterDraftGoesOutAndSaysWhatItBreaks(t *testing.T) {
	long := strings.Repeat("Search is faster now. ", 10) + "#launch"
	for name, c := range map[string]struct {
		first  string
		second reply
	}{
		"the same fault": {tagged, reply{text: "It is out. #new"}},
		"an outage":      {tagged, reply{status: http.StatusBadRequest}},
		"a call":         {tagged, reply{tool: "list_skills", arguments: "{}"}},
		"an apology":     {long, reply{text: "Sorry about that."}},
	} {
		t.Run(name, func(t *testing.T) {
			tm, id := newTeamWithCheck(t)
			tm.model.on(turn, func(r request) reply { return map[bool]reply{false: {text: c.first}, true: c.second}[r.repairs()] })
			answer := only(t, "answer", tm.after(event{Text: releaseRequest}))
			require.Equal(t, fmt.Sprintf("%s\n\n⚠️ I couldn't keep to `%s` (%s).", c.first, rule, id), answer.Text)
			require.Equal(t, []string{id}, answer.Broken)
			require.Equal(t, []int{1, 0, 1}, tm.rules()[0].counts())
		})
	}
}

func TestAStreamEndsInTheCheckedText(t *testing.T) {
	tm, _ := newTeamWithCheck(t)
	o := tm.openOffice(t, onSlack, "")
	more := make(chan string)
	tm.model.on(turn, func(r request) reply {
		return map[bool]reply{false: {text: tagged, more: more}, true: {text: "It is here."}}[r.repairs()]
	})
	partial := o.changed(o.general, o.begun(o.mention(o.general, asker, releaseRequest)), "launch")
	close(more)
	require.Equal(t, "It is here.", o.changed(o.general, partial, "here").text)
}

func TestJudgedRulesShareOneCallThatCanFailAndBeTurnedOff(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.teach("house-rules", "Sound warm.")
	tm.teach("release-post", "Lead with the benefit.")
	tm.model.drafts("We hereby announce it.", "It's here!")
	tm.model.on("judge", func(r request) reply { return judges(strings.Contains(r.text(), "hereby"))(r) })
	answer := func() string { return only(t, "answer", tm.after(event{Text: releaseRequest})).Text }
	require.Equal(t, "It's here!", answer())
	require.Len(t, tm.model.got("judge"), 2, "one for each draft")
	require.Regexp(t, `(?s)1\. Sound warm\..*2\. Lead with`, tm.model.got("judge")[0].text())
	require.Contains(t, tm.model.repairs()[0].last().Content, "Sound warm. It is stiff.")
	require.Contains(t, tm.run("spending", "--by", "job"), "judge")

	for config, want := range map[string]string{"careful = true": "We hereby announce it.", "judged_checks = false": "We hereby announce it.", "careful = true\njudged_checks = true": "It's here!"} {
		tm.configure("[learning]\n" + config)
		require.Equal(t, want, answer(), config)
	}
	tm.configure("")
	tm.model.on("judge", says("no JSON"))
	require.Equal(t, "We hereby announce it.", answer())
}

func TestARuleAboutPostsHoldsOnlyForThePost(t *testing.T) {
	tm, _ := newTeamWithCheck(t)
	s := tm.chat()
	goesOut := func(text string) bool {
		tm.model.drafts(text, untagged)
		return s.ask("u1", releaseRequest).Text == text
	}
	require.True(t, goesOut("Gladly. Is it for #launch or for the blog?"))
	require.True(t, goesOut("Here is the post for #launch:\n\n> Version 2.4 is out."))
	require.True(t, goesOut("Here is the post for #launch:\n\nVersion 2.4 is out."))
	tm.model.drafts(tagged+"\n\n[skills: none]", untagged)
	require.Equal(t, untagged, s.ask("u1", releaseRequest).Text)

	tm.model.on("place", saysJSON(fields{"is": "work", "around": []string{"Post it in #launch."}}))
	require.False(t, goesOut("It is out #launch. Ready to upgrade?"), "the model's word beats the layout")
	require.False(t, goesOut("It is out #launch, and has more:\n\nFaster search."))
	require.True(t, goesOut("It is out.\n\nPost it in #launch."))
	tm.model.on("place", saysJSON(fields{"is": "talk"}))
	require.True(t, goesOut("These go to #launch."))
}

func TestAHouseRuleHoldsForAllThatIsSaid(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.checks("lacks", "<emoji>")
	tm.teach("house-rules", "No emoji.")
	tm.model.drafts("Which one? 🙂", "Which one?")
	require.Equal(t, "Which one?", only(t, "answer", tm.after(event{Text: "Hello"})).Text)
}

func TestAConditionLimitsARule(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.on("check", saysJSON(fields{"test": "has", "value": "SLA", "when": "For enterprise customers"}))
	tm.teach("release-post", "For enterprise customers, name the SLA.")
	tm.model.drafts(untagged, "The SLA holds.")
	for verdict, want := range map[string]string{"unrelated": untagged, "holds": "The SLA holds."} {
		tm.model.excepts(verdict, "")
		require.Equal(t, want, only(t, "answer", tm.after(event{Text: releaseRequest})).Text)
	}
	tm.model.excepts("none", "")
	require.Equal(t, untagged, only(t, "answer", tm.after(event{Text: releaseRequest})).Text)
	require.Equal(t, "The SLA holds.", only(t, "answer", tm.after(event{Text: releaseRequest + " for our enterprise customers"})).Text)
	require.Equal(t, "For enterprise customers", tm.rules()[0].When)
	require.Equal(t, []int{2, 2, 0}, tm.rules()[0].counts())
}

func TestAnApologyIsNoRepair(t *testing.T) {
	tm, id := newTeamWithCheck(t)
	tm.model.drafts(tagged, "Sorry, I can't do that.")
	tm.model.on("place", func(r request) reply {
		return saysJSON(fields{"is": map[bool]string{true: "talk", false: "work"}[strings.Contains(r.last().Content, "Sorry")]})(r)
	})
	for range 6 { // and a sound check isn't retired, however often it fails
		require.Equal(t, []string{id}, only(t, "answer", tm.after(event{Text: releaseRequest})).Broken)
	}
}

func TestAWishInOnesOwnWordsSetsARuleAsideOnce(t *testing.T) {
	const wish = "this once, with hashtags"
	tm, _ := newTeamWithCheck(t)
	tm.model.excepts("exception", wish)
	ask := func(text string) line { return only(t, "answer", tm.after(event{Text: text})) }
	granted := ask(releaseRequest + ", " + wish)
	require.Equal(t, []string{tagged, "Set aside, as you asked: " + rule}, []string{granted.Text, granted.Remark})
	require.Empty(t, granted.Broken)
	require.Equal(t, untagged, ask(releaseRequest).Text)
	require.Equal(t, untagged, ask(releaseRequest+"\n> "+wish).Text)

	tm.passes("admin", only(t, "card", tm.after(event{Text: "!policy Nothing public has hashtags."})))
	tm.run("skills", "mark", releasePost, "locked")
	require.Equal(t, untagged, ask(releaseRequest+", "+wish).Text)
	asked := tm.model.got("exception")
	require.Contains(t, asked[len(asked)-1].last().Content, "A policy: Nothing public has hashtags.")
}

func TestWithCarefulAWishNeedsASecondOpinion(t *testing.T) {
	tm, _ := newTeamWithCheck(t)
	tm.configure("[learning]\ncareful = true")
	tm.model.excepts("exception", "with hashtags")
	for kind, want := range map[string]string{"plain": untagged, "exception": tagged} {
		tm.model.on("wish", saysJSON(fields{"kind": kind}))
		require.Equal(t, want, only(t, "answer", tm.after(event{Text: releaseRequest + ", with hashtags"})).Text)
	}
}

func TestAWishSetsNoRuleAsideThatAPolicyHasToo(t *testing.T) {
	const wish = "this once, with hashtags"
	tm, _ := newTeamWithCheck(t)
	tm.passes("admin", only(t, "card", tm.after(event{Text: "!policy We never use hashtags in public."})))
	tm.model.excepts("exception", wish)
	require.Equal(t, untagged, only(t, "answer", tm.after(event{Text: releaseRequest + ", " + wish})).Text)
}

// sendTagged plays a turn whose first call sends a hashtag.
func sendTagged(t *testing.T, rules, second string) (*team, *toolServer, []line) {
	tm, server := newTeamWithTools(t, rules)
	tm.model.checks("lacks", "#")
	tm.teach("release-post", rule)
	tm.model.sends(tagged, second, "It is in #general now.")
	return tm, server, tm.after(event{Text: releaseRequest})
}

func TestACallIsRepairedBeforeItRuns(t *testing.T) {
	tm, server, lines := sendTagged(t, "green = ['*']", untagged)
	require.Equal(t, []string{untagged}, server.texts())
	require.Equal(t, "It is in #general now.", only(t, "answer", lines).Text)
	require.Equal(t, []int{1, 1, 0}, tm.rules()[0].counts())
}

func TestACallIsRepairedBeforeItsQuestion(t *testing.T) {
	_, _, lines := sendTagged(t, "", untagged)
	require.Contains(t, only(t, "question", lines).Text, `"`+untagged+`"`)
}

func TestACallThatStillBreaksARuleNeedsAYes(t *testing.T) {
	tm, server, lines := sendTagged(t, "green = ['*']", tagged)
	question := only(t, "question", lines)
	require.Contains(t, question.Text, "This call doesn't keep to `"+rule)
	require.Len(t, only(t, "answer", lines).Broken, 1)
	require.Empty(t, server.texts())
	tm.after(event{Type: "reaction", Target: question.ID, Emoji: "✅"})
	require.Equal(t, []string{tagged}, server.texts())
}

func TestARuleAboutAnArgumentLeavesTheReplyAlone(t *testing.T) {
	tm, server := newTeamWithTools(t, "green = ['*']")
	tm.model.on("check", saysJSON(fields{"test": "starts", "value": "[ops]", "argument": "text"}))
	tm.teach("house-rules", "What is sent starts with [ops].")
	tm.model.sends("quince", "[ops] quince", "Done.")
	require.Equal(t, "Done.", only(t, "answer", tm.after(event{Text: "Send it"})).Text)
	require.Equal(t, []string{"[ops] quince"}, server.texts())
}

func TestARepairRunsNoToolAgain(t *testing.T) {
	tm, server := newTeamWithTools(t, "green = ['*']")
	tm.model.checks("lacks", "#")
	tm.teach("release-post", rule)
	tm.model.on(turn, func(r request) reply {
		switch {
		case r.repairs():
			return reply{text: untagged}
		case r.last().Role == "tool":
			return reply{text: tagged}
		}
		return reply{tool: "tools__send", arguments: `{"text":"quince"}`}
	})
	require.Equal(t, untagged, only(t, "answer", tm.after(event{Text: releaseRequest})).Text)
	require.Equal(t, []string{"quince"}, server.texts())
}

func TestSixtyRulesOnASkillAndFiveHundredHouseRulesAllHold(t *testing.T) {
	tm := newTeamWithSkills(t)
	word := func(i int) string { return fmt.Sprintf("jargon%03dx", i) }
	tm.model.on("check", func(r request) reply {
		_, value, _ := strings.Cut(r.last().Content, "Never write ")
		return saysJSON(fields{"test": "lacks", "value": value[:len(word(0))]})(r)
	})
	tm.model.on("condense", saysJSON(fields{"groups": []fields{}}))
	ruleOn := func(i int) string {
		return "Never write " + word(i) + ", since our customers have told us that they can't stand it."
	}
	var rules, log string
	for i := range 498 { // as an export has them, which is quicker than teaching each
		rules += "- " + ruleOn(i) + "\n"
		log += fmt.Sprintf("- 2030-01-07, u1, learning a%c%cxyz: %s\n", 'a'+i/26, 'a'+i%26, ruleOn(i))
	}
	tm.addSkill("house-rules", "Rules for every answer.", "Keep these.\n\n## Rules\n\n"+rules+"\n## Learnings\n\n"+log)
	s := tm.chat()
	for i := 498; i < 560; i++ {
		skill := map[bool]string{true: "release-post", false: "house-rules"}[i >= 500]
		require.Contains(t, s.ask("u1", "!learn "+skill+": "+ruleOn(i)).Text, "Learned")
	}
	s.end()
	for _, condensing := range tm.model.got("condense") {
		require.Less(t, condensing.size, 12_000)
	}
	require.NotEmpty(t, tm.model.got("condense"))

	tm.model.drafts("It is "+word(7)+".", untagged)
	require.Equal(t, untagged, only(t, "answer", tm.after(event{ID: "long", Text: releaseRequest + ", unlike " + word(3)})).Text)
	prompt := tm.model.got(turn)[0]
	require.Less(t, prompt.size, 16_000)
	require.NotContains(t, prompt.text(), word(7))
	require.Equal(t, 2, strings.Count(prompt.text(), word(3)), "a rule that shares words with the request is in the prompt")
	for i := 500; i < 560; i++ {
		require.Contains(t, prompt.text(), word(i))
	}
	tm.after(event{Thread: "long", Text: "Shorter"})
	require.Less(t, len(tm.model.repairs()[1].Messages[3].Content), 2200, "a follow-up gets only a reminder")
	require.Contains(t, only(t, "notice", tm.after(event{Text: "!rules"})).Text, "And 500 more.")
}
