package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func (tm *team) names() (names []string) {
	for _, skill := range slices.DeleteFunc(tm.list("skills", "list"), func(skill row) bool { return skill.Builtin }) {
		names = append(names, skill.Name)
	}
	return names
}

// files reads a folder below the home folder. An executable's name ends in *.
func (tm *team) files(folder string) map[string]string {
	all, root := map[string]string{}, os.DirFS(filepath.Join(tm.home, folder))
	require.NoError(tm.t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, name)
		if info, _ := entry.Info(); info.Mode()&0o100 != 0 {
			name += "*"
		}
		all[name] = string(data)
		return err
	}))
	return all
}

func TestTheFolderNamesASkillAndWhatCannotBeReadIsNamed(t *testing.T) {
	tm := newTeam(t)
	good := "---\nname: another-name\ndescription: Fine.\n---\nText."
	for _, folder := range []string{"skills/a", "skills/a/nested", "ops/skills/b", "c", "skills/c", "d"} {
		tm.write("in/"+folder+"/SKILL.md", good)
	}
	tm.write("in/skills/d/SKILL.md", good+" But different.")
	tm.write("in/broken/SKILL.md", "---\nname: x\nname: y\n---\n")
	tm.write("in/huge/SKILL.md", strings.Repeat("x", 2<<20))
	tm.write("alone/SKILL.md", good)

	r := tm.try("", "skills", "import", "in", "alone")
	require.Equal(t, 1, r.status)
	for _, fault := range []string{"in/broken/SKILL.md: line 3: ", "in/huge/SKILL.md: a SKILL.md can have at most 1 MiB", "in/skills/d/SKILL.md: in/d/SKILL.md has the name d too", "files refused: 3"} {
		require.Contains(t, r.stderr, fault)
	}
	require.Equal(t, []string{"a", "a/nested", "alone", "c", "d", "ops/b"}, tm.names())
}

func TestNoLinkLeadsOutOfAnImport(t *testing.T) {
	tm := newTeam(t)
	tm.write("outside/SKILL.md", skillFile("Secret.", "quince"))
	tm.write("in/a/real/style.md", "Ours.")
	tm.write("in/.git/config", "token")
	tm.write("in/a/.env", "token")
	tm.write("in/a/SKILL.md", skillFile("Fine.", "Text."))
	tm.write("in/b/other.txt", "")
	for link, target := range map[string]string{
		"a/style": "real", "a/real/loop": "..", "a/git.txt": "../.git/config", "a/other.txt": "../b/other.txt", "a/secret.md": "../../outside/SKILL.md", "a/dangling": "nowhere",
		"b/SKILL.md": "../../outside/SKILL.md", "linked": filepath.Join(tm.home, "outside"), "alias": "a",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(tm.home, "in", link)))
	}
	r := tm.try("", "skills", "import", "in")
	require.Equal(t, 5, strings.Count(r.stderr, "leads out of"))
	require.Contains(t, r.stderr, "in/a/dangling: this link leads nowhere")
	tm.run("skills", "export", "out")
	require.Equal(t, map[string]string{"a/SKILL.md": "---\nname: a\ndescription: Fine.\n---\n\nText.\n", "a/style/style.md": "Ours.", "a/real/style.md": "Ours."}, tm.files("out"))
}

func TestArchivesAndGitURLsImportLikeFolders(t *testing.T) {
	tm := newTeam(t)
	content := fstest.MapFS{"pack/skills/ops/a/SKILL.md": {Data: []byte(skillFile("Fine.", "Text.")), Mode: 0o644}}
	var zipped, tarred bytes.Buffer
	zipper, compressor := zip.NewWriter(&zipped), gzip.NewWriter(&tarred)
	tarrer := tar.NewWriter(compressor)
	_, err := zipper.Create("../escape/SKILL.md")
	require.NoError(t, errors.Join(err, zipper.AddFS(content), zipper.Close(), tarrer.AddFS(content), tarrer.Close(), compressor.Close()))
	require.NoError(t, os.CopyFS(tm.home, content))
	tm.git("pack", "init")
	tm.commit("pack", "First")

	require.Equal(t, "Skills: 1 added, 0 updated, 0 unchanged.\n", tm.run("skills", "import", "file://"+filepath.Join(tm.home, "pack")))
	require.Contains(t, tm.run("skills", "import", tm.write("pack.tar.gz", tarred.String())), "1 unchanged")
	r := tm.try("", "skills", "import", tm.write("pack.zip", zipped.String()))
	require.Contains(t, r.stdout, "1 unchanged")
	require.Contains(t, r.stderr, "../escape/SKILL.md: this path leaves the archive")
	require.Equal(t, 1, tm.try("", "skills", "import", tm.write("cut.tgz", tarred.String()[:40])).status)
	require.Equal(t, []string{"ops/a"}, tm.names())
}

func TestEverythingSurvivesARoundTrip(t *testing.T) {
	tm := newTeam(t)
	tm.write("in/ops/deploy/SKILL.md", "---\ndescription: Deploy it.\nlicense: MIT\nx-own: {deep: [1, two]}\nsee_also: [rollback]\n---\nSee the notes.")
	tm.write("in/ops/deploy/references/notes.md", "Say quince.\r\n")
	tm.write("in/ops/deploy/logo.png", "\x89PNG\x00")
	tm.write("in/ops/deploy/empty", "")
	require.NoError(t, os.Chmod(tm.write("in/ops/deploy/run.sh", "touch ran"), 0o700))
	tm.run("skills", "import", "in")
	s := tm.chat()
	id := learningID(t, s.ask("u1", "!learn deploy: "+rule))
	for file, want := range map[string]string{"references/notes.md": "Say quince.", "logo.png": "isn't a text file", "../../x": "has no file"} {
		tm.model.on(turn, calls("get_skill", map[string]any{"name": "deploy", "file": file}))
		require.Contains(t, s.ask("u1", "Hello").Text, want)
	}

	tm.run("skills", "export", "out")
	exported := tm.files("out")
	require.Len(t, exported, 5)
	require.Equal(t, "touch ran", exported["ops/deploy/run.sh*"])
	require.Equal(t, "\x89PNG\x00", exported["ops/deploy/logo.png"])
	require.Contains(t, exported["ops/deploy/SKILL.md"], "license: MIT\nx-own:\n  deep:\n    - 1\n    - two\nmetadata:\n  azubi-see-also: rollback\n")
	require.Contains(t, tm.run("skills", "import", "out"), "1 unchanged")

	other := newInstallation(t)
	other.run("skills", "import", filepath.Join(tm.home, "out"))
	other.run("skills", "export", "out")
	require.Equal(t, exported, other.files("out"))
	other.chat().ask("u1", "!unlearn "+id)
	require.NotContains(t, other.run("skills", "show", "deploy"), rule)
}

func TestANewerUpstreamVersionKeepsTheLearnings(t *testing.T) {
	tm := newTeam(t)
	tm.addSkill("deploy", "Deploy it.", "First way.")
	tm.chat().ask("u1", "!learn deploy: "+rule)
	require.Contains(t, tm.run("skills", "import", "added"), "1 unchanged")

	tm.addSkill("deploy", "Deploy it.", "Second way.")
	shown := tm.run("skills", "show", "deploy")
	require.Contains(t, shown, "Second way.\n\n## Rules\n\n- "+rule)
	require.Equal(t, 3, tm.skill("deploy").Revision)

	tm.write("added/deploy/SKILL.md", shown)
	require.Contains(t, tm.run("skills", "import", "added"), "1 unchanged", "what show prints has names for handles")
}

func TestAFileDroppedInChatIsItsSendersDraft(t *testing.T) {
	s := newTeam(t).chat()
	s.model.on("cases", hangs)
	drop := func(name, text string) string {
		return s.one(event{File: map[string]string{"name": name, "text": text}}).Text
	}
	const standup = "---\nname: standup\ndescription: Run the daily standup.\n---\nSay quince."
	require.Equal(t, "Here you are.", drop("notes.md", "Just notes."), "other Markdown is an attachment")
	require.Contains(t, drop("SKILL.md", "---\nname: x"), "line 1")
	require.Contains(t, drop("SKILL.md", standup), "your draft")
	require.Contains(t, drop("SKILL (1).md", standup+" Twice."), "your draft")
	require.Equal(t, "draft", s.skill("standup").State)

	require.Equal(t, []string{"standup"}, s.ask("u1", "Run the standup").Skills)
	require.Empty(t, s.ask("u2", "Run the standup").Skills)
	require.Contains(t, s.ask("u2", "!skill standup").Text, "no skill called")

	card := only(t, "card", s.send(event{Text: "!publish standup"}))
	require.Contains(t, card.Text, "+Say quince. Twice.")
	s.react("admin", card, "✅")
	require.Equal(t, []string{"standup"}, s.ask("u2", "Run the standup").Skills)
}

func TestADraftNeitherBlocksNorHidesTheTeamsSkill(t *testing.T) {
	tm := newTeam(t)
	tm.withoutModel()
	s := tm.chat()
	for _, name := range []string{"standup", "retro"} {
		s.one(event{File: map[string]string{"name": "SKILL.md", "text": "---\nname: " + name + "\n---\nMine."}})
	}
	s.addSkill("standup", "Run it.", "Ours.")
	s.addSkill("team/retro", "Run it.", "Ours.")
	require.Contains(t, s.run("skills", "show", "standup"), "Ours.")
	require.Contains(t, s.run("skills", "show", "retro"), "Ours.")
}

func TestAVersionThatChangedNothingDoesNotUndoLaterEdits(t *testing.T) {
	tm := newTeam(t)
	tm.addSkill("deploy", "Deploy it.", "First way.")
	tm.addSkill("deploy", "Deploy it.", "Second way.")
	tm.run("skills", "revert", "deploy", "1")
	tm.addSkill("deploy", "Deploy it.", "First way.")
	tm.run("skills", "revert", "deploy", "2")
	require.Contains(t, tm.run("skills", "import", "added"), "1 unchanged")
}
