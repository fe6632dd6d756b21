package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func twoVersions(t *testing.T) *session {
	tm := newTeam(t)
	tm.addSkill("deploy", "Deploy the service.", "First way.")
	tm.addSkill("deploy", "Deploy the service.", "Second way.")
	s := tm.chat()
	s.ask("u1", "!learn deploy: "+rule)
	return s
}

func TestHistoryAtTheCommandLine(t *testing.T) {
	s := twoVersions(t)
	require.Contains(t, s.run("skills", "diff", "deploy", "1", "2"), "-First way.\n+Second way.\n")
	require.Contains(t, s.run("skills", "show", "deploy", "--revision", "1"), "First way.")
	s.run("skills", "revert", "deploy", "1", "--reason", "It broke")
	require.Contains(t, s.run("skills", "show", "deploy"), "First way.\n\n## Rules\n\n- "+rule)

	s.run("skills", "archive", "deploy")
	require.Empty(t, s.ask("u1", "Deploy the service").Skills)
	s.run("skills", "restore", "deploy")
	require.NotEmpty(t, s.ask("u1", "Deploy the service").Skills)
	require.Equal(t, []row{
		{Revision: 3, State: "live", User: "u1", Reason: "Taught with !learn"},
		{Revision: 4, State: "live", User: "admin", Reason: "It broke"},
	}, s.list("skills", "history", "deploy")[2:4])
	require.Contains(t, s.try("", "skills", "revert", "deploy", "9").stderr, "revisions 1 to 6")
}

func TestHistoryInChat(t *testing.T) {
	s := twoVersions(t)
	require.Contains(t, s.ask("u2", "!history deploy").Text, "u1: Taught with !learn")
	require.Contains(t, s.ask("u2", "!diff deploy 1 2").Text, "-First way.\n+Second way.\n")
	require.Contains(t, s.ask("u2", "!skills service").Text, "`deploy`: Deploy the service.")

	card := only(t, "card", append(s.send(event{User: "u2", Text: "!revert deploy 1"}), s.end()...)) // its trial is a job
	s = s.chat()
	require.Equal(t, 3, s.skill("deploy").Revision, "a member only proposes")
	s.send(event{User: "admin", Text: "!approve " + card.Proposal})
	require.Contains(t, s.ask("u2", "!skill deploy").Text, "First way.")

	archived := s.ask("admin", "!archive deploy")
	require.Equal(t, "archived", s.skill("deploy").State)
	require.Contains(t, s.followUp(archived, "!undo").Text, "needs a reviewer")
	s.ask("admin", "!restore deploy")
	require.Equal(t, "live", s.skill("deploy").State)
}
