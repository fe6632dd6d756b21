package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	mirror       = "data/mirror"
	mirroredFile = mirror + "/ops/deploy/SKILL.md"
)

func (tm *team) git(folder string, args ...string) string {
	tm.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		tm.t.Skip("this test needs git")
	}
	git := exec.CommandContext(tm.t.Context(), "git", append([]string{"-c", "user.name=Editor", "-c", "user.email=editor@example.org"}, args...)...)
	git.Dir, git.Env = filepath.Join(tm.home, folder), tm.env
	output, err := git.CombinedOutput()
	require.NoError(tm.t, err, string(output))
	return string(output)
}

func (tm *team) commit(folder, message string) {
	tm.git(folder, "add", "--all")
	tm.git(folder, "commit", "--message", message)
}

func (tm *team) read(name string) string {
	data, err := os.ReadFile(filepath.Join(tm.home, name))
	require.NoError(tm.t, err)
	return string(data)
}

func (tm *team) replace(name, old, replacement string) {
	require.Contains(tm.t, tm.read(name), old)
	tm.write(name, strings.Replace(tm.read(name), old, replacement, 1))
}

// sync returns its report, and checks that git finds everything in order.
func (tm *team) sync() string {
	tm.t.Helper()
	report := tm.run("skills", "mirror")
	require.Empty(tm.t, tm.git(mirror, "status", "--short"))
	tm.git(mirror, "fsck", "--strict")
	return report
}

func (tm *team) say(text string) { tm.feed(text, "chat") }

func mirrored(t *testing.T) *team {
	tm := newTeam(t)
	tm.write("added/ops/deploy/notes/a.txt", "Notes.")
	tm.addSkill("ops/deploy", "Deploy the service.", "First way.")
	tm.addSkill("ops/deploy/canary", "Try it on one host.", "Carefully.")
	tm.sync()
	return tm
}

func TestEachRevisionBecomesACommit(t *testing.T) {
	tm := mirrored(t)
	tm.say("!learn deploy: " + rule)
	require.Contains(t, tm.read(mirroredFile), rule, "the job ran before the chat ended")
	tm.withoutModel()
	s := tm.chat()
	s.one(event{Kind: "direct", File: map[string]string{"name": "SKILL.md", "text": "---\nname: secret\n---\nText."}})
	s.one(event{Kind: "direct", Text: "!publish secret"})
	s.end()
	tm.run("skills", "archive", "deploy", "--reason", "Retired")
	tm.sync()

	log := tm.git(mirror, "log", "--format=%an|%s|%b")
	require.Regexp(t, `^person-\w+\|ops/deploy: revision 3, archived\|Retired\s+person-\w+\|ops/deploy: revision 2, live\|Taught with !learn\s+`+
		`person-\w+\|ops/deploy/canary: revision 1, live\|Imported from added\s+person-\w+\|ops/deploy: revision 1, live\|Imported from added\s+$`, log)
	require.Equal(t, "ops/deploy/canary/SKILL.md\n", tm.git(mirror, "ls-files"))

	require.NoError(t, os.RemoveAll(filepath.Join(tm.home, mirror)))
	tm.sync()
	require.Equal(t, log, tm.git(mirror, "log", "--format=%an|%s|%b"), "a lost mirror is rebuilt")
}

func TestAPersonsCommitComesBackAsARevision(t *testing.T) {
	tm := mirrored(t)
	tm.git(".", "clone", mirror, "clone")
	tm.replace("clone/ops/deploy/SKILL.md", "First", "Second")
	tm.commit("clone", "Use the second way")
	tm.write("clone/ops/deploy/notes/a.txt", "Better notes.")
	tm.write("clone/standup/SKILL.md", "Run the standup.\r\n")
	tm.write("clone/README.md", "Ours.")
	tm.commit("clone", "Add more")
	tm.git("clone", "push")
	tm.git(mirror, "gc", "--quiet")
	tm.sync()
	tm.sync()

	history := tm.list("skills", "history", "deploy")
	require.Len(t, history, 3)
	require.Equal(t, "editor@example.org", history[1].User)
	require.Contains(t, history[1].Reason, "Use the second way")
	require.Equal(t, "Run the standup.", tm.skill("standup").Summary)
	require.Equal(t, 1, tm.skill("ops/deploy/canary").Revision)
	require.Equal(t, "Add more\n", tm.git(mirror, "log", "-1", "--format=%s"))

	tm.replace(mirroredFile, "Second", "Third")
	tm.git(mirror, "commit", "--all", "--amend", "--no-edit")
	require.Contains(t, tm.sync(), "history was rewritten, so it is proposal p1")
	tm.run("review", "approve", "p1")
	require.Contains(t, tm.run("skills", "show", "deploy"), "Third way.")
}

func TestAConflictBecomesAProposalAndOverwritesNothing(t *testing.T) {
	tm := mirrored(t)
	tm.replace(mirroredFile, "First", "Second")
	tm.say("!learn deploy: " + rule)
	require.Contains(t, tm.try("", "skills", "mirror").stderr, "committed or discarded")
	require.Contains(t, tm.read(mirroredFile), "Second way.")

	tm.commit(mirror, "Use the second way")
	require.Contains(t, tm.sync(), "so it is proposal p1")
	require.Contains(t, tm.run("skills", "show", "deploy"), "First way.")
	tm.run("review", "approve", "p1")
	tm.sync()
	require.Contains(t, tm.read(mirroredFile), "Second way.\n\n## Rules\n\n- "+rule)
}

func TestACommitCannotQuietlyDropARule(t *testing.T) {
	tm := mirrored(t)
	tm.say("!learn deploy: " + rule)
	tm.replace(mirroredFile, "- "+rule+"\n", "")
	tm.commit(mirror, "Tidy up")
	require.Contains(t, tm.sync(), "drops a learned rule")
	require.Contains(t, tm.read(mirroredFile), "- "+rule)
	tm.run("review", "approve", "p1")
	require.NotContains(t, tm.run("skills", "show", "deploy"), "- "+rule)
}

func TestAMissingOrBrokenFileIsPutBack(t *testing.T) {
	tm := mirrored(t)
	before := tm.files(mirror + "/ops")
	tm.git(mirror, "rm", "-r", "ops/deploy/canary")
	tm.write(mirroredFile, "---\nnever closed")
	tm.commit(mirror, "Oops")
	report := tm.sync()
	require.Contains(t, report, "a missing file archives nothing")
	require.Contains(t, report, "line 1")
	require.Equal(t, before, tm.files(mirror+"/ops"))
	require.Equal(t, "live", tm.skill("ops/deploy/canary").State)
}

func TestAnOlderCopyOfTheMirrorChangesNoSkill(t *testing.T) {
	tm := mirrored(t)
	require.NoError(t, os.CopyFS(filepath.Join(tm.home, "copy"), os.DirFS(filepath.Join(tm.home, mirror))))
	tm.run("skills", "archive", "canary")
	tm.write("more/standup/SKILL.md", "Run the standup.")
	tm.run("skills", "import", "more")
	tm.sync()
	library, files := tm.list("skills", "list"), tm.git(mirror, "ls-files")

	for _, goBack := range []func(){
		func() { tm.git(mirror, "reset", "--hard", "HEAD~2") },
		func() {
			require.NoError(t, os.RemoveAll(filepath.Join(tm.home, mirror)))
			require.NoError(t, os.Rename(filepath.Join(tm.home, "copy"), filepath.Join(tm.home, mirror)))
		},
	} {
		goBack()
		tm.sync()
		require.Equal(t, library, tm.list("skills", "list"))
		require.Equal(t, files, tm.git(mirror, "ls-files"))
		require.Empty(t, tm.list("review", "list"))
	}
}

func TestARepositoryWithoutAMainBranchIsRefused(t *testing.T) {
	tm := newTeam(t)
	tm.git(".", "init", "--initial-branch", "master", mirror)
	require.Contains(t, tm.try("", "skills", "mirror").stderr, "git branch -m main")
}
