package e2e

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type fields = map[string]any

// correct asks for a release post in a new thread, and returns what a message after its answer brings.
func (s *session) correct(e event) []line {
	s.t.Helper()
	first := e
	first.Text = releaseRequest
	e.Thread = only(s.t, "answer", s.send(first)).Thread
	return s.send(e)
}

func kinds(lines []line) (all []string) {
	for _, l := range lines {
		all = append(all, cmp.Or(l.Kind, l.Type))
	}
	return all
}

// A tongue is what people say in one language, and a word by which each of the bot's responses shows it.
type tongue struct {
	lasting, rule, doubtful, oneOff, opposite, oppositeRule string
	customer, taste, yes                                    string
	learned, keep, known, contradicts, private, reviewer    string
}

func inBothLanguages(t *testing.T, test func(*testing.T, *session, tongue)) {
	t.Parallel()
	for name, words := range map[string]tongue{
		"English": {
			"We never use hashtags in these", "Never use hashtags.", "Too many hashtags for my liking", "Make this one shorter", "Always use two hashtags in these", "Always use two hashtags.",
			"With Quince we are always on first names", "I prefer short answers", "yes",
			"Learned for", "Shall I keep", "has that rule already", "contradicts", "private", "only through a reviewer",
		},
		"German": {
			"Wir nutzen hier nie Hashtags", "Nutze nie Hashtags.", "Das sind mir zu viele Hashtags", "Mach es diesmal kürzer", "Nutze hier immer zwei Hashtags", "Nutze immer zwei Hashtags.",
			"Bei Quince bitte immer duzen", "Ich mag kurze Antworten", "ja",
			"Gelernt für", "Soll ich mir das", "hat diese Regel schon", "widerspricht", "privat", "nur über einen Reviewer",
		},
	} {
		t.Run(name, func(t *testing.T) { test(t, newTeamWithSkills(t).chat(), words) })
	}
}

func TestALastingCorrectionIsLearnedWithoutAQuestionAndOnlyOnce(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, s *session, say tongue) {
		before := s.run("skills", "show", releasePost)
		s.model.hears(lastingRule(say.rule, releasePost))
		lines := s.correct(event{Text: say.lasting})
		require.Equal(t, []string{"answer", "notice"}, kinds(lines))
		require.Regexp(t, "^"+say.learned+" `"+releasePost+"`: `"+say.rule+"` .*`!undo`.*$", lines[1].Text)
		require.Regexp(t, "^- "+say.rule+`\n\n## Learnings\n\n- [\d-]{10}, u1, learning \w+: `+say.rule+"\n$", strings.TrimPrefix(s.run("skills", "show", releasePost), before))
		s.ask("u2", releaseRequest)
		require.Contains(t, s.model.prompt().text(), say.rule)

		s.model.hears(lastingRule(say.lasting, releasePost).relates("same"))
		require.Contains(t, only(t, "notice", s.correct(event{User: "u2", Text: say.lasting})).Text, say.known)
		require.Equal(t, 2, s.skill(releasePost).Revision)
		require.Equal(t, []string{"correction", "broken"}, s.votes())

		s.followUp(lines[0], "!undo")
		require.Equal(t, before, s.run("skills", "show", releasePost))
	})
}

func TestAnUnclearCorrectionGetsOneQuestionThatOutlastsARestart(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, s *session, say tongue) {
		s.model.hears(lastingRule(say.rule, releasePost).lasts("unsure"))
		require.Len(t, s.react("u1", s.correct(event{Text: say.doubtful})[1], "❌"), 1)
		lines := s.correct(event{Text: say.doubtful})
		require.Equal(t, []string{"answer", "question"}, kinds(lines))
		require.Contains(t, lines[1].Text, say.keep)
		require.Empty(t, s.react("u2", lines[1], "✅"))
		require.Equal(t, 1, s.skill(releasePost).Revision)

		s.end()
		s = s.chat()
		require.Contains(t, only(t, "notice", s.send(event{Thread: lines[1].Thread, Text: say.yes})).Text, say.learned)
		require.Equal(t, 2, s.skill(releasePost).Revision)
	})
}

func TestAWishForOneReplyChangesNothingAndIsRecorded(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, s *session, say tongue) {
		s.model.hears(lastingRule(say.oneOff, releasePost).lasts("no"))
		require.Equal(t, []string{"answer"}, kinds(s.correct(event{Text: say.oneOff})))
		require.Equal(t, 1, s.skill(releasePost).Revision)
		s.model.on(listen, saysJSON(fields{"gist": "", "for": "now", "lessons": []lesson{}, "revision": true}))
		require.Equal(t, []string{"answer"}, kinds(s.correct(event{Text: say.oneOff})))
		require.Equal(t, []string{"one-off", "one-off"}, s.votes())
	})
}

func TestWhatHoldsForOneCustomerIsANoteOnThem(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, s *session, say tongue) {
		s.model.hearsNext(lesson{Kind: "fact", Lasting: "yes", Text: say.customer, Subject: "Quince", Topic: "preference"})
		require.Contains(t, only(t, "notice", s.correct(event{Text: say.customer})).Text, "Quince")
		require.Equal(t, 1, s.skill(releasePost).Revision)
		s.ask("u2", "Write to Quince's office")
		require.Contains(t, s.model.prompt().text(), say.customer)
		s.ask("u2", "Write to Medlar")
		require.NotContains(t, s.model.prompt().text(), say.customer)
	})
}

func TestATasteInStyleFollowsItsPersonAndAnyOtherStaysInTheirChat(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, s *session, say tongue) {
		s.model.hearsNext(lesson{Kind: "taste", Lasting: "yes", Text: say.taste, Subject: "", Topic: "style"})
		s.correct(event{Kind: "direct", Text: say.taste})
		s.model.hearsNext(lesson{Kind: "taste", Lasting: "yes", Text: "I take the quince train.", Subject: "", Topic: "preference"})
		s.correct(event{Kind: "direct", Text: "I always take the quince train"})

		s.ask("u1", "Which train?")
		require.Contains(t, s.model.prompt().text(), say.taste)
		require.NotContains(t, s.model.prompt().text(), "quince")
		s.ask("u2", "Which train?")
		require.NotContains(t, s.model.prompt().text(), say.taste)
		s.one(event{Kind: "direct", Text: "!new"})
		s.one(event{Kind: "direct", Text: "Hello"})
		require.Contains(t, s.model.prompt().text(), "quince")
	})
}

func TestARuleWithoutASkillHoldsEverywhereFromTheFirstDay(t *testing.T) {
	for message, text := range map[string]string{"Always greet customers by name": "Always greet customers by name.", "Kunden bitte immer siezen": "Kunden immer siezen."} {
		s := newInstallation(t).chat()
		s.model.hears(lastingRule(text, "house-rules"))
		require.Contains(t, only(t, "notice", s.correct(event{Text: message})).Text, "`house-rules`")
		require.Empty(t, s.ask("u2", "Hello").Skills)
		require.Contains(t, s.model.prompt().text(), text)
		require.True(t, s.skill("house-rules").Builtin)
		require.JSONEq(t, `{"hits":[]}`, s.run("skills", "search", "--json", text))
	}
}

func TestTheSkillThatShouldHaveBeenUsedGetsTheRule(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	answer := s.ask("u1", "Tell them about 2.4")
	require.Empty(t, answer.Skills)
	s.model.hears(lastingRule("Release posts never have hashtags.", releasePost))
	s.send(event{Thread: answer.Thread, Text: "That is a release post, and release posts never have hashtags"})
	require.Equal(t, 2, s.skill(releasePost).Revision)
}

func TestAContradictionReplacesARuleVisiblyAndUndoablyAndItsAuthorAndOwnerHear(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, s *session, say tongue) {
		s.ask("u2", "!learn release-post: "+say.rule)
		s.model.hears(lastingRule(say.oppositeRule, releasePost).relates("contradicts"))
		lines := s.correct(event{Text: say.opposite})
		var told []string
		for _, l := range lines {
			if l.Kind == "notice" && strings.Contains(l.Text, say.rule) && strings.Contains(l.Text, say.oppositeRule) {
				told = append(told, l.Channel)
			}
		}
		require.ElementsMatch(t, []string{"general", "dm-u2", "dm-admin"}, told)
		require.NotContains(t, s.run("skills", "show", releasePost), say.rule)
		require.Contains(t, s.run("skills", "show", releasePost), say.oppositeRule)

		s.followUp(lines[0], "!undo")
		require.Contains(t, s.run("skills", "show", releasePost), say.rule)
		require.NotContains(t, s.run("skills", "show", releasePost), say.oppositeRule)

		s.model.hears(lastingRule(say.oppositeRule, releasePost).relates("contradicts").lasts("unsure"))
		question := only(t, "question", s.correct(event{Text: say.opposite}))
		for _, part := range []string{say.contradicts, say.rule, say.oppositeRule, "u2"} {
			require.Contains(t, question.Text, part)
		}
	})
}

func TestAPrivateCorrectionAsksOnceWithItsExactWordsAndItsRequestStaysPrivate(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, s *session, say tongue) {
		s.model.hears(lastingRule(say.rule, releasePost).lasts("unsure"))
		s.one(event{Kind: "direct", Text: releaseRequest + " about quince"})
		question := only(t, "question", s.send(event{Kind: "direct", Text: say.lasting}))
		require.Contains(t, question.Text, say.private)
		require.Contains(t, question.Text, "`"+say.rule+"`")
		require.Equal(t, 1, s.skill(releasePost).Revision)
		s.react("u1", question, "✅")
		require.Equal(t, 2, s.skill(releasePost).Revision)
		require.NotContains(t, s.run("skills", "test", "--json"), "quince")
	})
}

func TestARuleForALockedOrRedSkillIsAProposal(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, s *session, say tongue) {
		s.model.hears(lastingRule(say.rule, releasePost))
		for _, marks := range [][]string{{"locked"}, {"unlocked", "red"}} {
			s.run(append([]string{"skills", "mark", releasePost}, marks...)...)
			lines := s.correct(event{Text: say.lasting})
			require.Contains(t, only(t, "notice", lines).Text, say.reviewer)
			require.NotContains(t, s.run("skills", "show", releasePost), say.rule)
			s.react("admin", only(t, "card", lines), "❌")
		}
		require.Contains(t, only(t, "notice", s.send(event{Text: "!mark release-post green"})).Text, "p3")
	})
}

func TestAGuestsCorrectionIsAProposalAndOutsidersSeeNoQuestion(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	review := o.join("review", reviewer)
	o.ask("!remember The quince price is secret")
	o.bring(o.general, guest)
	answer := o.next(o.general, o.mention(o.general, guest, releaseRequest))
	o.model.hears(lastingRule(rule, "house-rules"))
	o.say(o.general, post{user: guest, thread: answer.thread, text: "Never use hashtags please"})
	o.await(o.general, func(s shown) bool { return strings.Contains(s.text, "proposal p1") })
	require.Equal(t, 1, o.skill("house-rules").Revision)
	o.react(review, reviewer, o.next(review, "").id, "❌")

	o.model.hears(lastingRule("Always add the date.", releasePost))
	o.say(o.general, post{user: asker, thread: o.ask(releaseRequest).thread, text: "Always add the date to these"})
	o.until(func() bool { return w.Has("DASKER") })
	o.react("DASKER", asker, o.next("DASKER", "").id, "✅")
	o.await("DASKER", func(s shown) bool { return strings.Contains(s.text, "Learned for "+releasePost) })

	require.Contains(t, o.ask("!notes quince").text, "sent you that directly")
	require.Contains(t, o.next("DASKER", "").text, "quince price")
	require.False(t, slices.ContainsFunc(o.shown(o.general)[2:], func(s shown) bool {
		return strings.Contains(s.text, "quince") || strings.Contains(s.text, releasePost)
	}))
}

func TestSpokenCorrectionsAtOnceAllLand(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	s.model.on(listen, func(r request) reply {
		if r.said() == releaseRequest {
			return teaches()(r)
		}
		return teaches(lastingRule(r.said(), releasePost))(r)
	})
	for i := range 6 {
		s.start(event{Thread: s.start(event{Text: releaseRequest}), Text: fmt.Sprintf("Always keep rule %d.", i)})
	}
	s.end()
	require.Equal(t, 6, strings.Count(s.run("skills", "show", releasePost), "\n- Always keep rule"))
}

func TestTheSameSentenceDeniedReplacesARuleWithoutTheModelsWord(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	s.ask("admin", "!learn release-post: Always use emoji.")
	s.model.hears(lastingRule("Never use emoji.", releasePost))
	s.correct(event{Text: "No emoji, ever"})
	require.NotContains(t, s.run("skills", "show", releasePost), "Always use emoji.")

	lines := s.send(event{User: "u2", Text: "!learn release-post: Always use emoji."})
	require.True(t, slices.ContainsFunc(lines, func(l line) bool { return strings.Contains(l.Text, "It replaces `Never use emoji.`, from u1.") }))
	require.NotContains(t, s.run("skills", "show", releasePost), "Never use emoji.")
}

func TestARuleForALockedSkillIsProposedOnceAndItsAuthorHearsTheDecision(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.run("skills", "mark", releasePost, "locked")
	card := only(t, "card", tm.after(event{ID: "m", Text: "!learn release-post: " + rule}))
	tm.after(event{User: "u2", Text: "!learn release-post: " + rule})
	require.Len(t, tm.list("review", "list"), 1)
	told := only(t, "notice", tm.passes("admin", card))
	require.Equal(t, []string{"m", "✅ admin approved p1."}, []string{told.Thread, told.Text})
	require.Contains(t, card.Text, regexp.MustCompile(`learning \w+`).FindString(tm.run("skills", "show", releasePost)))
}

func TestACorrectionForASkillThatWasMissedTeachesRecallToFindIt(t *testing.T) {
	const request = "Shout about our shiny gizmo upgrade everywhere"
	s := newTeamWithSkills(t).chat()
	answer := s.ask("u1", request)
	require.Empty(t, answer.Skills)
	s.model.hears(lastingRule("A release post never has hashtags.", releasePost))
	s.send(event{Thread: answer.Thread, Text: "A release post never has hashtags."})
	require.Equal(t, []string{releasePost}, s.ask("u2", request).Skills)

	s.send(event{Type: "deletion", Target: answer.Event})
	require.Empty(t, s.ask("u3", request).Skills)
}
