package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheModelCanLookSkillsUp(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	use := func(tool string, arguments map[string]any) line {
		s.model.on(turn, calls(tool, arguments))
		answer := s.ask("u1", "Hello")
		answer.Text = s.model.prompt().last().Content
		return answer
	}
	require.Contains(t, use("list_skills", map[string]any{"category": "writing"}).Text, "2 skills, page 1 of 1")
	require.Contains(t, use("search_skills", map[string]any{"query": "outage"}).Text, "ops/incident-update")
	require.Nil(t, s.skill("ops/incident-update").LastUsed)

	fetched := use("get_skill", map[string]any{"name": "incident-update"})
	require.Contains(t, fetched.Text, "Give times in UTC.")
	require.Equal(t, []string{"ops/incident-update"}, fetched.Skills)
	require.NotNil(t, s.skill("ops/incident-update").LastUsed)

	require.Contains(t, use("get_skill", map[string]any{"name": "nothing"}).Text, "no skill called")
	require.Contains(t, use("get_skill", map[string]any{"name": 7}).Text, "the arguments don't fit")
	require.Contains(t, use("delete_everything", nil).Text, "there is no tool")
}

func TestWritingToolsOnlyPropose(t *testing.T) {
	for _, c := range []struct {
		tool, kind, diff, skill, state string
		arguments                      map[string]any
	}{
		{"save_skill", "create", "+Ask everyone.", "daily-standup", "live", map[string]any{"name": "Daily Standup", "description": "Run the standup.", "body": "Ask everyone."}},
		{"update_skill", "update", "+2. Name version and date.", releasePost, "live", map[string]any{"name": "release-post", "old_text": "Name the version.", "new_text": "Name version and date."}},
		{"archive_skill", "archive", "-2. Name the version.", releasePost, "archived", map[string]any{"name": "release-post"}},
	} {
		t.Run(c.tool, func(t *testing.T) {
			s := newTeamWithSkills(t).chat()
			before := s.run("skills", "list", "--json")
			s.model.on(turn, calls(c.tool, c.arguments))
			card := only(t, "card", s.send(event{User: "admin", Text: "Go ahead"}))
			require.Equal(t, "review", card.Channel)
			require.Contains(t, card.Text, c.diff)
			require.Equal(t, []row{{ID: card.Proposal, Kind: c.kind, State: "open", Scope: "team", Skills: []string{c.skill}}}, s.list("review", "list"))
			require.Equal(t, before, s.run("skills", "list", "--json"))

			s.react("admin", card, "✅")
			require.Equal(t, c.state, s.skill(c.skill).State)
			require.NotEqual(t, before, s.run("skills", "list", "--json"))
		})
	}
}

func TestAToolLoopEnds(t *testing.T) {
	s := newTeam(t).chat()
	s.model.on(turn, func(request) reply { return reply{tool: "list_skills", arguments: "{}"} })
	require.Contains(t, s.ask("u1", "Hello").Text, "kept calling tools")
	require.Len(t, s.model.got(turn), 3, "a repeated call ends it")

	s.model.on(turn, func(r request) reply {
		if r.ToolChoice == "none" {
			return reply{text: "I found nothing."}
		}
		return reply{tool: "search_skills", arguments: fmt.Sprintf(`{"query":"try %d"}`, len(r.Messages))}
	})
	require.Equal(t, "I found nothing.", s.ask("u1", "Hello").Text)
	require.Len(t, s.model.got(turn), 3+13)
}

func TestToolResultsKeepToThePromptsBudget(t *testing.T) {
	tm := newTeam(t)
	tm.addSkill("handbook", "Everything.", strings.Repeat("A long passage on many things.\n\n", 3000))
	tm.model.on(turn, func(r request) reply {
		if strings.Contains(r.last().Content, "no room") {
			return reply{text: "Enough."}
		}
		return reply{tool: "get_skill", arguments: fmt.Sprintf(`{"name":"handbook","about":"passage %d"}`, len(r.Messages))}
	})
	require.Equal(t, "Enough.", tm.chat().ask("u1", "Hello").Text)
	require.Less(t, len(tm.model.prompt().text()), 32768*3*3/4)
}

// only returns the one reply of a kind.
func only(t testing.TB, kind string, lines []line) line {
	t.Helper()
	lines = slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.Kind != kind })
	require.Len(t, lines, 1, kind)
	return lines[0]
}
