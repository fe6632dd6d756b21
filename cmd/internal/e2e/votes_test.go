package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAThumbsUpIsStoredAndToldToTheModelOnce(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	answer := s.ask("u1", releaseRequest)
	require.Empty(t, s.react("u2", answer, "👍🏽"))
	require.Empty(t, s.react("u3", answer, "👍️"))
	require.Empty(t, s.react("u4", answer, "🎉"))
	require.Equal(t, []row{
		{Kind: "up", User: "u2", Skills: []string{releasePost}},
		{Kind: "up", User: "u3", Skills: []string{releasePost}},
	}, s.list("feedback", "list"))

	s.followUp(answer, "Another")
	require.Equal(t, 1, strings.Count(s.model.prompt().text(), "That approach worked"))
	s.ask("u1", releaseRequest)
	require.NotContains(t, s.model.prompt().text(), "That approach worked")
}

func TestAThumbsDownBringsOneNewAnswer(t *testing.T) {
	tm := newTeamWithSkills(t)
	s := tm.chat()
	answer := s.ask("u1", releaseRequest)
	s.end()

	s = tm.chat()
	s.model.on(turn, says("A better one."))
	again := only(t, "answer", s.react("u2", answer, "👎"))
	require.Equal(t, "A better one.", again.Text)
	require.Equal(t, answer.Thread, again.Thread)
	require.Contains(t, s.model.prompt().last().Content, "Reconsider")
	require.Len(t, s.model.prompt().Tools, 13)

	require.Empty(t, s.react("u3", answer, "👎"))
	require.Len(t, s.list("feedback", "list"), 2)
}

func TestAPersonHasOneVoteAndCanTakeItBack(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	answer := s.ask("u1", releaseRequest)
	s.react("u2", answer, "👎")
	s.react("u2", answer, "👍")
	s.unreact("u2", answer, "👎")
	require.Equal(t, []row{{Kind: "up", User: "u2", Skills: []string{releasePost}}}, s.list("feedback", "list"))
	s.unreact("u2", answer, "👍")
	require.Empty(t, s.list("feedback", "list"))
}

func TestOnlyAnswersTakeVotesAndOnlyFromThoseWhoSeeThem(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	require.Empty(t, s.react("u2", s.ask("u1", "!help"), "👎"))
	require.Empty(t, s.react("u2", s.one(event{Kind: "direct", Text: releaseRequest}), "👎"))
	require.Empty(t, s.list("feedback", "list"))
}
