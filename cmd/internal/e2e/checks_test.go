package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// correctHashtags plays a correction whose first answer has a hashtag, and waits for its check.
func (tm *team) correctHashtags(mended string, e event) {
	tm.model.on(turn, func(r request) reply {
		return reply{text: map[bool]string{true: tagged, false: mended}[len(r.Messages) == 2]}
	})
	tm.model.hears(lastingRule(rule, releasePost))
	s := tm.chat()
	e.Text = "We never use hashtags"
	if lines := s.correct(e); slices.Contains(kinds(lines), "question") {
		s.react("u1", only(tm.t, "question", lines), "✅")
	}
	s.end()
}

func TestACheckCountsOnlyIfItIsSaneAndTellsTheRepliesApart(t *testing.T) {
	const judged = "judged by the model"
	for name, c := range map[string]struct{ test, value, mended, want string }{
		"a fitting one":            {"lacks", "#", untagged, "must not have a hashtag"},
		"no mended reply":          {"lacks", "#", "Understood.", "must not have a hashtag"},
		"passes the bad reply":     {"lacks", "zebra", untagged, judged},
		"fails the mended reply":   {"lacks", "version", untagged, judged},
		"a huge pattern":           {"no-pattern", "(#launch|x{900})", untagged, judged},
		"a long value":             {"lacks", "#|" + strings.Repeat("x", 400), untagged, judged},
		"a broken pattern":         {"pattern", "(", untagged, judged},
		"a pattern that bans all":  {"no-pattern", ".*", "Understood.", judged},
		"a count that nothing has": {"max-words", "0", "Understood.", judged},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeamWithSkills(t)
			tm.model.checks(c.test, c.value)
			tm.correctHashtags(c.mended, event{})
			require.Equal(t, c.want, tm.rules()[0].Check)
		})
	}
}

func TestTheModelMendsAReplyThatItsTurnDidNot(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.checks("lacks", "#")
	tm.model.on("mend", saysJSON(fields{"verdict": "breaks", "mended": untagged}))
	tm.correctHashtags("Version 2.4 is out. #new", event{})
	require.Equal(t, "must not have a hashtag", tm.rules()[0].Check)
	require.NotContains(t, tm.model.got("mend")[0].text(), "lacks")
}

func TestTheModelsOwnExamplesSetItsTestRight(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.on("check", saysJSON(fields{"bad": "Dear user", "good": "Dear explorer", "test": "lacks", "value": "explorer"}))
	tm.teach("release-post", "Call readers explorers.")
	require.Equal(t, `must have "explorer"`, tm.rules()[0].Check)
}

func TestTheCheckIsMadeInTheBackgroundAndOutlastsAnOutage(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.on("check", hangs)
	tm.model.hears(lastingRule(rule, releasePost))
	s := tm.chat()
	require.Contains(t, only(t, "notice", s.correct(event{Text: "We never use hashtags"})).Text, "Learned")
	s.kill()

	tm.model.on("check", func(request) reply { return reply{status: http.StatusUnauthorized} })
	tm.chat().end()
	require.Equal(t, "still to be made", tm.rules()[0].Check)
	tm.model.checks("lacks", "here")
	tm.chat().end()
	require.Equal(t, `must not have "here"`, tm.rules()[0].Check)
}

func TestRulesOfAnOlderReleaseGetTheirChecks(t *testing.T) {
	tm := newInstallation(t)
	tm.unpackDatabase("testdata/format-1.db.gz")
	tm.model.checks("lacks", "#")
	tm.chat().end()
	require.NotEmpty(t, tm.rules())
	for _, rule := range tm.rules() {
		require.Equal(t, "must not have a hashtag", rule.Check)
	}
}

func TestTrialsUseTheSameChecks(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.checks("lacks", "#")
	tm.correctHashtags(untagged, event{})
	tm.model.on("trial", says("See https://example.org/#top"))
	require.Contains(t, tm.run("skills", "test", "--json"), `"test":"lacks","passed":true,"request":"`+releaseRequest)
	require.Empty(t, tm.model.got("judge"))
	require.Empty(t, tm.model.got("trial")[0].Tools)
	tm.model.on("trial", says(tagged))
	require.Equal(t, 1, tm.try("", "skills", "test", "release-post").status)
}

func TestACheckThatNothingPassesIsRetired(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.checks("pattern", "$a^")
	id := tm.teach("release-post", rule)
	var lines []line
	for range 5 {
		lines = tm.after(event{User: "u2", Text: releaseRequest})
		require.Equal(t, []string{id}, only(t, "answer", lines).Broken)
	}
	require.Contains(t, only(t, "notice", lines).Text, "I've retired that check")
	require.Equal(t, "Here you are.", only(t, "answer", tm.after(event{Text: releaseRequest})).Text)
	require.Len(t, tm.model.repairs(), 5)
	require.Regexp(t, "retired on .*; judged by the model", tm.rules()[0].Check)
}

func TestTheAuthorOrAReviewerTurnsACheckOff(t *testing.T) {
	tm, id := newTeamWithCheck(t)
	say := func(user, text string) string { return tm.after(event{User: user, Text: text})[0].Text }
	require.Contains(t, say("u2", "!check "+id+" off"), "needs the rule's author or a reviewer")
	require.Contains(t, say("u1", "!check nothing off"), "there is no learning")
	require.Contains(t, say("u1", "!check "+id), "ID off|on")
	require.Equal(t, untagged, say("u2", releaseRequest))

	say("u1", "!check "+id+" off")
	require.Equal(t, tagged, say("u2", releaseRequest))
	require.Contains(t, tm.model.prompt().text(), rule)
	require.Empty(t, tm.model.got("judge"))
	require.Contains(t, tm.rules()[0].Check, `turned off by "u1"`)

	say("admin", "!check "+id+" on")
	require.Equal(t, untagged, say("u2", releaseRequest))
	tm.run("rules", "off", id)
	require.Equal(t, tagged, say("u2", releaseRequest))
}

func TestTheSameCorrectionAgainIsAMissAndStrengthensTheRule(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.checks("lacks", "#new")
	tm.teach("release-post", rule)
	tm.model.checks("lacks", "#")
	tm.correctHashtags(untagged, event{User: "u2"})
	require.Len(t, tm.rules(), 1)
	strengthened := tm.rules()[0]
	require.Equal(t, []int{1, 1}, []int{strengthened.Missed, strengthened.Broken})
	require.Contains(t, strengthened.Check, "must not have a hashtag")
	tm.after(event{Text: releaseRequest})
	require.Contains(t, tm.model.prompt().text(), "has had to repeat it: "+rule)
}

func TestTheDreamRewordsARuleThatKeepsBreakingAndTriesThatFirst(t *testing.T) {
	const reworded = "End the post with a full stop, and put no hashtags after it."
	for trial, works := range map[string]bool{untagged: true, tagged: false} {
		t.Run(trial, func(t *testing.T) {
			tm, _ := newTeamWithCheck(t)
			tm.model.on("dream-reword", saysJSON(fields{"rule": reworded}))
			tm.model.on("trial", says(trial))
			for range 3 {
				tm.run("dream")
				require.Empty(t, tm.model.got("dream-reword"))
				tm.after(event{Text: releaseRequest})
			}
			tm.run("dream")
			require.Contains(t, tm.model.got("trial")[0].text(), reworded)
			open := tm.list("review", "list")
			if require.Equal(t, works, len(open) == 1); works {
				tm.run("review", "approve", open[0].ID)
				require.Equal(t, []any{reworded, []int{3, 3, 0}}, []any{tm.rules()[0].Wording, tm.rules()[0].counts()})
			}
			tm.run("dream")
			require.Len(t, tm.model.got("dream-reword"), 1)
		})
	}
}

func TestACheckAndItsCountsFollowUndoAndMerge(t *testing.T) {
	tm, id := newTeamWithCheck(t)
	tm.after(event{Text: releaseRequest})
	before := tm.rules()
	s := tm.chat()
	unlearned := s.ask("u1", "!unlearn "+id)
	require.Empty(t, tm.rules())
	s.followUp(unlearned, "!undo")
	s.end()
	require.Equal(t, before, tm.rules())

	tm.addDuplicate()
	second := tm.teach(duplicate, "Never tag people.")
	tm.run("dream")
	merge := tm.list("review", "list")[0].ID
	tm.run("review", "approve", merge)
	merged := tm.rules()
	require.Len(t, merged, 2)
	for _, rule := range merged {
		require.Equal(t, []string{merged[0].Skill, "must not have a hashtag"}, []string{rule.Skill, rule.Check})
		require.Equal(t, map[string]int{id: 1, second: 0}[rule.ID], rule.Repaired)
	}
	tm.run("review", "undo", merge)
	require.Equal(t, before[0], tm.rules()[0])
	require.Len(t, tm.model.got("check"), 2)
}

func TestACheckHoldsNothingFromThePrivatePlaceWhereItsRuleWasTaught(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.checks("lacks", "#")
	tm.correctHashtags(untagged, event{Channel: "dm", Kind: "direct"})
	require.Equal(t, "must not have a hashtag", tm.rules()[0].Check)
	require.NotContains(t, tm.model.got("check")[0].text(), "2.4")
}

func TestAPrivateRuleStaysPrivateAndGoesWithItsOwner(t *testing.T) {
	tm := newTeam(t)
	tm.withoutModel()
	direct := func(text string) string { return tm.after(event{Channel: "dm", Kind: "direct", Text: text})[0].Text }
	direct("!teach diary: Write my diary entry.")
	direct("!learn diary: Never write zqsecret.")
	tm.env = tm.env[:len(tm.env)-1]
	tm.model.checks("lacks", "zqsecret")
	tm.chat().end()
	require.Contains(t, direct("!rules"), "must not have `zqsecret`")
	for _, command := range []string{"!rules", "!rules " + tm.rules()[0].ID, "!check " + tm.rules()[0].ID + " off", "!report"} {
		require.NotContains(t, tm.after(event{User: "admin", Text: command})[0].Text, "zqsecret")
	}
	tm.run("people", "erase", "terminal:u1")
	require.NotContains(t, tm.run("export"), "zqsecret")
}
