package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// doubts leaves a question about a rule open in a thread.
func (s *session) doubts(user, thread, text string) line {
	s.t.Helper()
	s.model.hearsIn(text, lastingRule(text, "").lasts("unsure"))
	return only(s.t, "question", s.send(event{User: user, Thread: thread, Text: text}))
}

func TestPlainAnswersNeedNoModel(t *testing.T) {
	tm := newTeam(t)
	answers, questions := []string{"ok", "Ja klar", "Oui", "👍", "no, just this once", "👎"}, []line{}
	s := tm.chat()
	for i := range answers {
		questions = append(questions, s.doubts("u1", "", fmt.Sprint("Mind rule", i)))
	}
	s.end()
	tm.withoutModel()
	s = tm.chat()
	for i, answer := range answers {
		require.ElementsMatch(t, []string{"edit", "notice"}, kinds(s.send(event{Thread: questions[i].Thread, Text: answer})), answer)
	}
	require.Equal(t, []string{"Mind rule0", "Mind rule1", "Mind rule2", "Mind rule3"}, s.rulesOf("house-rules"))
}

func TestEachOpenQuestionGetsItsOwnYes(t *testing.T) {
	s := newTeam(t).chat()
	thread := s.doubts("u1", "", "Never use emoji.").Thread
	s.doubts("u1", thread, "Never use hashtags.")
	s.doubts("u2", thread, "Never use jargon.")
	s.start(event{Thread: thread, Text: "yes"})
	s.send(event{Thread: thread, Text: "yes"})
	require.Equal(t, []string{"Never use hashtags.", "Never use emoji."}, s.rulesOf("house-rules"))
	s.send(event{User: "u2", Thread: thread, Text: "ok"})
	require.Len(t, s.rulesOf("house-rules"), 3)
}

func TestAnAnswerWithMoreWordsIsReadByTheModel(t *testing.T) {
	t.Parallel()
	const narrowed = "Never use emoji in newsletters."
	changed := lastingRule(narrowed, "").quoting("only for newsletters")
	for name, c := range map[string]struct {
		said, answer string
		lessons      []lesson
		want         []string
		staysOpen    bool
	}{
		"changed":                    {"yes, but only for newsletters", "changed", []lesson{changed}, []string{narrowed}, false},
		"changed, but not called so": {"yes, but only for newsletters", "none", []lesson{changed}, []string{narrowed}, false},
		"a long yes":                 {"by all means, go for it", "yes", nil, []string{"Never use emoji."}, false},
		"a yes and more": {
			"Yes. And never use hashtags", "yes", []lesson{lastingRule("Never use hashtags.", "").quoting("never use hashtags")}, []string{"Never use emoji.", "Never use hashtags."}, false,
		},
		"a long no":      {"that was only about today's", "no", nil, nil, false},
		"something else": {"What time is it?", "none", nil, nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTeam(t).chat()
			question := s.doubts("u1", "", "Never use emoji.")
			s.model.on(listen, saysJSON(fields{"lessons": append([]lesson{}, c.lessons...), "answer": c.answer}))
			s.send(event{Thread: question.Thread, Text: c.said})
			require.Contains(t, s.model.got(listen)[1].last().Content, "whether to keep this:\n- Never use emoji.")
			require.Equal(t, c.want, s.rulesOf("house-rules"))
			require.Equal(t, c.staysOpen, len(s.react("u1", question, "❌")) > 0)
		})
	}
}

func TestAnIgnoredQuestionDoesNotComeBackBehindALaterOne(t *testing.T) {
	s := newTeam(t).chat()
	thread := s.doubts("u1", "", "Never name the takeover.").Thread
	s.send(event{Thread: thread, Text: "What time is it?"})
	s.doubts("u1", thread, "Never use emoji.")
	require.Equal(t, []string{"answer"}, kinds(s.send(event{User: "u2", Thread: s.doubts("u1", "", "Be brief.").Thread, Text: "ok"})), "it isn't theirs")
	s.send(event{Thread: thread, Text: "yes"})
	s.send(event{Thread: thread, Text: "ok thanks"})
	require.Equal(t, []string{"Never use emoji."}, s.rulesOf("house-rules"))
}

func TestAYesThatNobodyCanReadLeavesTheQuestionOpenAloud(t *testing.T) {
	s := newTeam(t).chat()
	thread := s.doubts("u1", "", "Never use emoji.").Thread
	require.Contains(t, only(t, "notice", s.send(event{Thread: thread, Text: "yes that's what I meant"})).Text, "still open")
	s.send(event{Thread: thread, Text: "yes"})
	require.Len(t, s.rulesOf("house-rules"), 1)
}

func TestAmendingOneLessonOfAQuestionLosesNoOtherInSilence(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{"none": "Noted as", "changed": "I haven't kept `Kern pays by card.`"} {
		s := newInstallation(t).chat()
		s.model.hearsNext(lastingRule("Never use emoji.", "").lasts("unsure"), lastingFact("Kern pays by card.", "Kern").lasts("unsure"))
		thread := s.send(event{Text: "Fewer emoji. Kern pays by card, I think"})[0].Thread
		narrowed := lastingRule("Use no emoji in newsletters.", "").quoting("only for newsletters")
		s.model.on(listen, saysJSON(fields{"lessons": []lesson{narrowed}, "answer": answer}))
		require.Contains(t, only(t, "notice", s.send(event{Thread: thread, Text: "yes, but emoji only for newsletters"})).Text, want)
		require.Equal(t, []string{narrowed.Text}, s.rulesOf("house-rules"))
	}
}

func TestAModelsWordTakesNoRuleOutOfAPrivatePlace(t *testing.T) {
	s := newTeam(t).chat()
	s.model.hearsIn(rule, lastingRule(rule, ""))
	only(t, "question", s.send(event{Kind: "direct", Text: rule}))
	s.model.on(listen, saysJSON(fields{"lessons": []lesson{}, "answer": "yes"}))
	lines := s.send(event{Kind: "direct", Text: "I suppose so"})
	require.Empty(t, s.rulesOf("house-rules"))
	require.Contains(t, only(t, "notice", lines).Text, "still open")
	s.send(event{Kind: "direct", Text: "yes"})
	require.Equal(t, []string{rule}, s.rulesOf("house-rules"))
}

func TestAToolCallTakesOnlyAnExplicitYes(t *testing.T) {
	tm, tools := newTeam(t), newToolServer(t)
	tm.configure(tools.config(""))
	s := tm.chat()
	s.model.on(turn, calls("tools__send", fields{"text": "quince"}))
	s.model.hearsIn("Send it, and be brief", lastingRule("Be brief.", "").lasts("unsure"))
	lines := s.send(event{Text: "Send it, and be brief"})
	require.Equal(t, []string{"answer", "question", "question"}, kinds(lines))
	s.model.on(turn, says("Here you are."))

	require.Empty(t, s.react("u1", lines[1], "👍"))
	s.send(event{Thread: lines[1].Thread, Text: "ok"})
	require.Equal(t, []string{"Be brief."}, s.rulesOf("house-rules"))
	s.send(event{Thread: lines[1].Thread, Text: "ok"})
	s.doubts("u1", lines[1].Thread, "Never use emoji.")
	s.send(event{Thread: lines[1].Thread, Text: "yes"})
	s.send(event{Thread: lines[1].Thread, Text: "yes"})
	require.Empty(t, tools.texts(), "the talk had moved on from the call")
	s.react("u1", lines[1], "✅")
	require.Equal(t, []string{"quince"}, tools.texts())
}

func TestTeachingNearlyALiveSkillOffersToExtendIt(t *testing.T) {
	const body = "Check the order number. Refund the full amount to the original card. Tell the customer the date."
	tm := newTeam(t)
	tm.addSkill("refund", "Refund an order.", body)
	require.Contains(t, only(t, "notice", tm.after(event{Text: "!teach payback: " + body})).Text, "says all of that already")

	ask := func() line {
		return only(t, "question", tm.after(event{Text: "!teach payback: " + body + " Apologise once."}))
	}
	require.Contains(t, only(t, "card", tm.passes("u1", ask())).Text, "+Apologise once.")
	require.Len(t, tm.list("skills", "list"), 3)

	tm.after(event{Type: "reaction", Target: ask().ID, Emoji: "❌"})
	require.Equal(t, "draft", tm.skill("payback").State)
}
