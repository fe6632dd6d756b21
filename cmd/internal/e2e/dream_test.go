package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	mergePurpose = "dream-merge"
	duplicate    = "announce-release"
	mergedBody   = "# Release post\n\n1. Open with what a customer can do now, and name the version.\n2. List at most three changes, one line each.\n3. Thank the testers.\n4. Close with how to upgrade, in under 80 words, and name only what has shipped.\n"
)

func draft(sameTask bool, body string) script {
	return saysJSON(map[string]any{"same_task": sameTask, "reason": "Both announce releases.", "description": "Write the release post.", "body": body})
}

func (tm *team) addDuplicate() {
	tm.addSkill(duplicate, "Announce a new release or version to customers in a short post.", "Name the version.\n\nThank the beta testers.")
	tm.model.on(mergePurpose, draft(true, mergedBody))
}

// dreamt returns a chat that has just shown the card of a merge.
func dreamt(t *testing.T) (*session, line) {
	tm := newTeamWithSkills(t)
	tm.addDuplicate()
	s := tm.chat()
	s.ask("u1", "!learn announce-release: "+rule)
	s.end()
	tm.run("dream")
	s = tm.chat()
	return s, s.next()
}

func TestAReviewerMergesWithOneReaction(t *testing.T) {
	s, card := dreamt(t)
	require.Equal(t, "card", card.Kind)
	for _, part := range []string{"merge `announce-release` into `writing/release-post`", "Both announce releases.", "+3. Thank the testers.", "-Thank the beta testers.", "+- " + rule} {
		require.Contains(t, card.Text, part)
	}

	require.Empty(t, s.react("u1", card, "✅"))
	require.Empty(t, s.react("u1", card, "❌"))
	require.Empty(t, s.react("admin", card, "👍"))
	require.Contains(t, s.ask("u1", "!approve "+card.Proposal).Text, "needs a reviewer")
	require.Len(t, s.list("review", "list"), 1)

	edit := s.react("admin", card, "✅")[0]
	require.Equal(t, []string{"edit", card.ID}, []string{edit.Type, edit.ID})
	require.Contains(t, edit.Text, "admin approved")
	require.Empty(t, s.list("review", "list"))
	require.Equal(t, "archived", s.skill(duplicate).State)
	require.Contains(t, s.run("skills", "show", duplicate), mergedBody, "the old name leads to the new skill")
	require.Equal(t, []string{releasePost}, s.ask("u2", "Announce the release").Skills)
	require.Contains(t, s.model.prompt().text(), rule, "the model's draft lacked this rule")

	require.Empty(t, s.react("admin", card, "❌"))
	require.Equal(t, 1, s.try("", "review", "reject", card.Proposal).status)
}

func TestARejectedMergeDoesNotComeBack(t *testing.T) {
	s, card := dreamt(t)
	s.run("dream")
	s.send(event{User: "admin", Channel: "review", Thread: card.ID, Text: "no"})
	s.ask("u1", "!learn release-post: Link the changelog.")
	s.run("dream")
	require.Empty(t, s.list("review", "list"))
	require.Equal(t, "live", s.skill(duplicate).State)
	require.Len(t, s.model.got(mergePurpose), 1)
}

func TestAStaleMergeIsWithdrawnAndRedone(t *testing.T) {
	s, card := dreamt(t)
	require.Contains(t, only(t, "", s.send(event{Text: "!learn announce-release: Link the changelog."})).Text, "withdrawn")
	require.Empty(t, s.react("admin", card, "✅"))
	require.Equal(t, 1, s.skill(releasePost).Revision, "no half of it applied")

	s.run("review", "approve", s.list("dream")[0].ID)
	require.Contains(t, s.run("skills", "show", releasePost), "Link the changelog.")
}

func TestACardThatWasDecidedUnseenNeverAppears(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.addDuplicate()
	stop := tm.serve("serving").stop
	tm.run("review", "reject", tm.list("dream")[0].ID, "They differ")
	stop()
	require.Empty(t, tm.chat().end())
}

func TestABadDraftProposesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		model  script
		status int
	}{
		"distinct":    {draft(false, ""), 0},
		"nonsense":    {says("Sure! Merged."), 0},
		"wrong shape": {says(`{"same_task":"yes"}`), 0},
		"padded":      {draft(true, strings.Repeat("The first skill is a useful skill. ", 30)), 0},
		"gutted":      {draft(true, "Post it."), 0},
		"filtered":    {func(request) reply { return reply{status: http.StatusBadRequest} }, 0},
		"refused":     {func(request) reply { return reply{status: http.StatusUnauthorized} }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeamWithSkills(t)
			tm.addDuplicate()
			tm.model.on(mergePurpose, c.model)
			require.Equal(t, c.status, tm.try("", "dream").status)
			require.NotEmpty(t, tm.model.got(mergePurpose))
			require.Empty(t, tm.list("review", "list"))
		})
	}
}

func TestDistinctSkillsCostNoModelCall(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.run("dream")
	require.Empty(t, tm.model.got(mergePurpose))
}

func TestTheDreamKeepsToTheBackgroundBudget(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.addDuplicate()
	tm.configure("[model]\nbackground_tokens_per_day = 100")
	tm.model.on(mergePurpose, says("nonsense"))
	require.Contains(t, tm.try("", "dream").stderr, "background_tokens_per_day, or the limits) is used up")
	require.Len(t, tm.model.got(mergePurpose), 1)
	require.Equal(t, "Here you are.", only(t, "answer", tm.chat().send(event{Text: "Hello"})).Text)
}

func TestTheDreamRunsOnItsSchedule(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.addDuplicate()
	tm.configure("[dream]\nschedule = \"@every 1s\"")
	tm.serve("dreamed")
	require.Len(t, tm.list("review", "list"), 1)
}

func TestADreamAskedForInChatEndsBeforeTheChatDoes(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.addDuplicate()
	s := tm.chat()
	require.Contains(t, s.ask("u1", "!dream").Text, "needs a reviewer")
	s.start(event{User: "admin", Text: "!dream"})
	only(t, "card", s.end())
}

func TestAnUndoFollowsARuleThroughAMerge(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.addDuplicate()
	s := tm.chat()
	taught := s.ask("u1", "!learn announce-release: "+rule)
	s.run("review", "approve", s.list("dream")[0].ID)
	s.send(event{Thread: taught.Thread, Text: "!undo"})
	require.NotContains(t, s.run("skills", "show", releasePost), rule)
}

func TestAReasonGivenInPrivateStaysOffTheCard(t *testing.T) {
	s, card := dreamt(t)
	for _, l := range s.send(event{User: "admin", Kind: "direct", Text: "!reject " + card.Proposal + " quince"}) {
		require.NotContains(t, l.Text, "quince")
	}
	require.Contains(t, s.run("review", "show", card.Proposal), "rejected by admin: quince")
}

func TestAMergeThatDropsAWrittenRuleIsNotProposed(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.addDuplicate()
	tm.addSkill(duplicate, "Announce a new release or version to customers in a short post.", "Name the version.\n\nThank the beta testers.\n\nNever promise dates.")
	require.Contains(t, tm.try("", "dream").stderr, "Never promise dates.")
	require.Empty(t, tm.list("review", "list"))
}

func TestAThinSkillIsNotFilledOutWithOneOfItsAnswers(t *testing.T) {
	for addition, proposals := range map[string]int{"A beech stool, handmade.": 0, "Close with the word handmade.": 1} {
		t.Run(addition, func(t *testing.T) {
			tm := newTeam(t)
			tm.addSkill("catalogue", "Write a catalogue entry.", "Keep it short.")
			tm.model.on(turn, says("It is handmade."))
			tm.model.on("dream-fill-out", saysJSON(fields{"reason": "Thin.", "addition": addition}))
			s := tm.chat()
			for _, item := range []string{"beech stool", "steel rack", "round mirror"} {
				s.ask("u1", "Write a catalogue entry for the "+item)
			}
			s.end()
			tm.try("", "dream")
			require.NotEmpty(t, tm.model.got("dream-fill-out"))
			require.Len(t, tm.list("review", "list"), proposals)
		})
	}
}
