package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const refunds = "Check the order, refund it, and tell the customer.\n\n## Definition of done\n\nThe customer knows the date."

func newGate(t *testing.T) *team {
	tm := newTeam(t)
	tm.model.on("cases", saysJSON(fields{"requests": []string{"Refund order A", "Refund order B", "Refund half of C"}}))
	return tm
}

func (tm *team) passes(user string, question line) []line {
	tm.t.Helper()
	return tm.after(event{Type: "reaction", User: user, Target: question.ID, Emoji: "✅"})
}

func TestAnExplainedProcedureIsTestedReworkedAndGoesLiveAfterThreePasses(t *testing.T) {
	tm := newGate(t)
	tm.after(event{Text: "!learn skill-writing: Use numbered steps."})
	tm.model.hearsNext(lesson{Kind: "procedure", Lasting: "yes", Text: "These are the steps."})
	tm.model.on("draft", saysJSON(fields{"extends": "none", "name": "Refund Order", "description": "Refund an order.", "body": refunds}))
	question := only(t, "question", tm.after(event{Text: "Here's how we do refunds: check the order, then refund it and tell the customer"}))
	require.Contains(t, tm.model.got("draft")[0].text(), "Use numbered steps.")
	for _, part := range []string{"Test 1 of 3", "Refund order A", "A trial's reply.", "The customer knows the date.", "I think that is met"} {
		require.Contains(t, question.Text, part)
	}
	require.Empty(t, tm.after(event{User: "u2", Text: "Refund an order"})[0].Skills)
	require.Empty(t, tm.passes("u2", question))

	question = only(t, "question", tm.passes("u1", question))
	tm.model.on("rework", saysJSON(fields{"asks_for_change": true, "text": refunds + "\n\nApologise."}))
	lines := tm.after(event{Thread: question.Thread, Text: "It should apologise"})
	require.Contains(t, only(t, "notice", lines).Text, "+Apologise.")
	require.Contains(t, only(t, "question", lines).Text, "Test 1 of 3", "passes count on the final text")

	for range 3 {
		require.Equal(t, "draft", tm.skill("refund-order").State)
		lines = tm.passes("u1", only(t, "question", lines))
	}
	require.Equal(t, "live", tm.skill("refund-order").State)
	require.Equal(t, "review", only(t, "notice", lines).Channel)
	require.Len(t, tm.list("skills", "test", "refund-order"), 3, "its cases are its checks")
}

func TestAProcedureForWhichThereIsASkillExtendsIt(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.hearsNext(lesson{Kind: "procedure", Lasting: "yes", Text: "These are the steps."})
	tm.model.on("draft", saysJSON(fields{"extends": releasePost, "name": "x", "description": "x", "body": "Danach geht der Post zur Freigabe ans Marketing."}))
	card := only(t, "card", tm.after(event{Text: "So machen wir den Release Post: erst der Entwurf, danach geht er zur Freigabe ans Marketing"}))
	require.Contains(t, card.Text, "+Danach geht der Post")
	require.Len(t, tm.list("skills", "list"), 7)
}

func TestARedDraftNeedsAReviewerWhoCanAlsoWaiveTheGate(t *testing.T) {
	tm := newGate(t)
	tm.configure("[learning]\npasses = 1")
	question := only(t, "question", tm.after(event{Text: "!teach refund: " + refunds}))
	tm.after(event{Text: "!mark refund red"})
	question = only(t, "question", tm.passes("u1", question)) // the mark has made a revision
	card := only(t, "card", tm.passes("u1", question))
	require.Equal(t, "draft", tm.skill("refund").State)
	tm.passes("admin", card)
	require.Equal(t, "live", tm.skill("refund").State)

	tm.after(event{User: "admin", Text: "!teach return: Send a parcel label, and book the goods back in."})
	tm.after(event{User: "admin", Text: "!publish return"})
	require.Contains(t, tm.list("skills", "history", "return")[1].Reason, "waived")
}

func TestACardIsRevisedInItsThreadAndCanBeUndoneAsAWhole(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.addDuplicate()
	tm.after(event{Text: "!learn announce-release: " + rule})
	before := tm.run("skills", "show", releasePost) + tm.run("skills", "show", duplicate)
	tm.run("dream")
	card := only(t, "card", tm.chat().end())
	require.Contains(t, card.Text, "1 of 1 checks pass")

	tm.model.on("rework", saysJSON(fields{"asks_for_change": true, "text": mergedBody + "5. Wave.\n"}))
	require.Equal(t, []string{"answer"}, kinds(tm.after(event{Channel: "review", Thread: card.ID, Text: "Add a wave"})), "a member can't")
	revised := only(t, "card", tm.after(event{User: "admin", Channel: "review", Thread: card.ID, Text: "Add a wave"}))
	require.Contains(t, revised.Text, "+5. Wave.")
	require.Empty(t, tm.passes("admin", card))
	tm.passes("admin", revised)
	require.Contains(t, tm.run("skills", "show", releasePost), "Wave")

	require.Contains(t, tm.after(event{Text: "!undo " + revised.Proposal})[0].Text, "needs a reviewer")
	tm.run("review", "undo", revised.Proposal)
	require.Equal(t, before, tm.run("skills", "show", releasePost)+tm.run("skills", "show", duplicate))
}

func TestAProposalThatBreaksACheckIsRepairedOrDropped(t *testing.T) {
	t.Parallel()
	for repaired, body := range map[bool]string{true: strings.Replace(mergedBody, "Thank the testers", "Greet the testers", 1), false: mergedBody + "More.\n"} {
		tm := newInstallation(t)
		tm.addSkill("release-post", "Announce a new release or version to customers.", "Name the version, in under 80 words.")
		tm.addDuplicate()
		tm.after(event{Text: "!learn release-post: " + rule})
		tm.model.on("trial", func(r request) reply {
			return reply{text: fmt.Sprint("Tagged: ", strings.Contains(r.text(), "Thank the testers"))}
		})
		tm.model.on("judge", func(r request) reply {
			return judges(strings.Contains(r.text(), "Tagged: true"))(r)
		})
		tm.model.on("rework", saysJSON(fields{"asks_for_change": true, "text": body}))
		tm.run("dream")
		lines := tm.chat().end()
		require.Equal(t, repaired, len(lines) == 1 && strings.Contains(lines[0].Text, "+3. Greet the testers") && strings.Contains(lines[0].Text, "repaired once"))
		require.Equal(t, repaired, len(tm.list("review", "list")) > 0)
		tm.run("dream")
		require.Len(t, tm.model.got(mergePurpose), 1, repaired)
	}
}

func TestAProposalAfterWhichPastRequestsMissIsDropped(t *testing.T) {
	tm := newTeam(t)
	tm.addSkill("cover", "Arrange holiday cover and a deputy.", "Ask around.")
	tm.after(event{Text: "Who is my holiday deputy?"})
	tm.model.on(turn, calls("update_skill", fields{"name": "cover", "new_text": "Be quick.", "description": "Do the usual."}))
	lines := tm.after(event{Text: "Tidy up that skill"})
	require.Contains(t, only(t, "notice", lines).Text, "would no longer find the skill")
	require.Empty(t, tm.list("review", "list"))
}

func TestATeamCanLetAKindOfProposalApplyByItself(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.configure("[review]\nauto_apply = ['all']")
	tm.addDuplicate()
	require.Equal(t, []row{{Kind: "merge"}}, tm.list("dream", "--dry-run"))
	require.Empty(t, tm.model.all())
	tm.run("dream")
	require.Equal(t, "archived", tm.skill(duplicate).State)
	require.Empty(t, tm.chat().end())
}
