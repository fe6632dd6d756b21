package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func (m *model) plans(edits ...fields) {
	m.on("plan", saysJSON(fields{"edits": append([]fields{}, edits...)}))
}

func TestALargerProblemIsOfferedAsATicketAndOneApprovalCarriesItOut(t *testing.T) {
	t.Parallel()
	for complaint, outcome := range map[string]string{
		"Your posts and replies all lack the imprint":        "is done",
		"Bei dir fehlt das Impressum in allen deinen Texten": "ist erledigt",
	} {
		tm := newInstallation(t)
		tm.addSkill("release-post", "Write the release post.", "Be brief.")
		tm.model.hears(lesson{Kind: "problem", Lasting: "yes", Text: complaint})
		tm.model.on("ticket", saysJSON(fields{"type": "skills"}))
		tm.model.plans(fields{"action": "rule", "skill": "release-post", "text": "Add the imprint."}, fields{"action": "note", "text": "The imprint is required."})
		thread := tm.after(event{Text: releaseRequest})[0].Thread
		question := only(t, "question", tm.after(event{Thread: thread, Text: complaint}))
		require.Empty(t, tm.list("tickets", "list"))

		card := only(t, "card", tm.after(event{Type: "reaction", Target: question.ID, Emoji: "✅"}))
		require.Contains(t, card.Text, "+- Add the imprint.")
		ticket := tm.list("tickets", "list")[0]
		require.Equal(t, []any{"t1", "skills", "open", []string{"release-post"}}, []any{ticket.ID, ticket.Type, ticket.State, ticket.Skills})
		require.Equal(t, 1, tm.skill("release-post").Revision)

		told := only(t, "notice", tm.after(event{Type: "reaction", User: "admin", Target: card.ID, Emoji: "✅"}))
		require.Equal(t, thread, told.Thread)
		require.Contains(t, told.Text, outcome)
		require.Equal(t, 2, tm.skill("release-post").Revision)
		require.Len(t, tm.list("notes", "list"), 1)
		require.Empty(t, tm.list("tickets", "list"))
	}
}

func TestTheSameProblemTwiceIsOneTicketAndEachReporterHears(t *testing.T) {
	tm := newTeam(t)
	tm.withoutModel()
	s := tm.chat()
	card := only(t, "card", s.send(event{Text: "!feedback The price list is out of date"}))
	require.Contains(t, s.ask("u2", "!feedback our price list is out of date!").Text, "t1 already")
	s.send(event{Text: "!feedback The calendar tool is broken"})
	require.Equal(t, 2, s.list("tickets", "list")[0].Reports)
	require.Contains(t, s.ask("u2", "!tickets").Text, "`t2`")

	require.Empty(t, s.react("u1", card, "✅"))
	lines := s.send(event{User: "admin", Text: "!reject t1 It is current"})
	require.Len(t, slices.DeleteFunc(lines, func(l line) bool {
		return !strings.HasPrefix(l.Text, "Ticket t1 was rejected by admin. Reason: It is current")
	}), 2)
	require.Equal(t, "t2 is for people.\n", s.run("review", "approve", "t2"))
}

func TestAnApprovedTicketWithoutAChangeOnItsCardNeedsASecondApproval(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.on(turn, says("I don't have the opening hours."))
	tm.model.finds("none", "", fields{"type": "context", "description": "The opening hours are missing."})
	require.Equal(t, []string{"answer"}, kinds(tm.after(event{Text: "When do we open?"})), "the logger's card waits")
	card := only(t, "card", tm.chat().end())
	require.Contains(t, card.Text, "The opening hours are missing.")
	require.Equal(t, []string{"noticed"}, tm.votes())

	tm.model.plans(fields{"action": "note", "text": "We open at 10."})
	second := only(t, "card", tm.after(event{User: "admin", Text: "!approve t1 We open at 10"}))
	require.Empty(t, tm.list("notes", "list"))
	tm.run("review", "approve", second.Proposal)
	require.Equal(t, "We open at 10.", tm.list("notes", "list")[0].Text)
}

func TestAPrivateTicketReachesTheReviewersOnlyOnAYes(t *testing.T) {
	tm := newTeam(t)
	tm.model.plans()
	lines := tm.after(event{Kind: "direct", Text: "!feedback The quince rota is wrong"})
	require.Equal(t, []string{"notice", "question"}, kinds(lines))
	require.NotContains(t, only(t, "notice", tm.after(event{User: "admin", Text: "!tickets"})).Text, "quince")
	require.Contains(t, only(t, "card", tm.after(event{Type: "reaction", Target: lines[1].ID, Emoji: "✅"})).Text, "quince rota")
	require.Len(t, tm.list("tickets", "list"), 1)
}
