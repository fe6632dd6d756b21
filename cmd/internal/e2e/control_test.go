package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCommandsWorkTheSameWhileServeHoldsTheDatabase(t *testing.T) {
	transcript := func(tm *team) (results []result) {
		tm.write("in/standup/SKILL.md", skillFile("Run the daily standup.", "Ask everyone."))
		tm.write("in/broken/SKILL.md", "---\ndescription: Never closed")
		for _, command := range []string{
			"skills import in", "skills list --json", "skills show standup", "skills show nothing", "skills search --json -",
			"skills teach -", "skills export out", "skills archive standup", "skills diff standup", "feedback list", "review list --json",
			"review approve p9", "dream",
		} {
			results = append(results, tm.try(`{"skill":"standup","text":"daily standup"}`, strings.Fields(command)...))
		}
		return results
	}
	alone, served := newTeam(t), newInstallation(t)
	served.serve("serving")
	require.Equal(t, transcript(alone), transcript(served))

	s := served.chat()
	require.Equal(t, "Here you are.", s.ask("u1", "Hello").Text)
	require.Empty(t, s.end())
}

func TestOnlyItsOwnerCanOpenTheSocket(t *testing.T) {
	for name, folder := range map[string]string{"short": "d", "long": strings.Repeat("long", 40)} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t)
			tm.data = filepath.Join(tm.home, folder)
			tm.env = append(tm.env, "AZUBI_DATA="+tm.data)
			stop := tm.serve("serving").stop
			socket := filepath.Join(tm.data, "control.sock")
			info, err := os.Stat(socket)
			require.NoError(t, err)
			require.Equal(t, fs.ModeSocket|0o600, info.Mode())
			tm.run("skills", "list")

			second := tm.try("", "serve")
			require.Equal(t, 1, second.status)
			require.Contains(t, second.stderr, "another Azubi is running")
			stop()
			require.NoFileExists(t, socket)
		})
	}
}

func TestExitStatusTellsWrongUsageFromFailure(t *testing.T) {
	tm := newTeam(t)
	for command, status := range map[string]int{
		"version": 0, "skills --help": 0, "skills show nothing": 1, "skills import nowhere": 1, "--config nowhere skills list": 1,
		"": 2, "skills": 2, "nonsense": 2, "skills nonsense": 2, "skills show": 2, "skills list --nonsense": 2,
		"skills search --limit 0 x": 2, "skills teach x": 2, "skills revert x y": 2,
	} {
		require.Equal(t, status, tm.try("", strings.Fields(command)...).status, command)
	}
}

func TestChatGoesOnWhenNoLocalModelCanBeHad(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.withoutModel()
	tm.env = append(tm.env, "PATH=")
	chat := tm.try(releaseRequest, "chat", "--local-model")
	require.Contains(t, chat.stderr, "llama-server isn't on PATH")
	require.Contains(t, chat.stdout, releaseStep)
}
