// Package e2e drives the built binary as people and scripts do. Only the model is scripted.
package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/storage"
)

// patience ends a wait that would otherwise hang. No test depends on its length.
const patience = 2 * time.Minute

var (
	binary string
	// noon is a time zone in which no day ends and no default schedule comes due while the tests run. The sign is reversed in these names.
	noon = fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)
	// atExit stops the servers that tests share.
	atExit []func()
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "azubi-e2e-")
	if err != nil {
		panic(err)
	}
	status := 1
	if output, err := build(dir); err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, output)
	} else {
		status = m.Run()
	}
	for _, stop := range atExit {
		stop()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// build makes the binary, unless AZUBI_TEST_BINARY names one, such as an earlier release.
func build(dir string) (output []byte, err error) {
	if binary = os.Getenv("AZUBI_TEST_BINARY"); binary != "" {
		return nil, nil
	}
	binary = filepath.Join(dir, "azubi")
	return exec.CommandContext(context.Background(), "go", "build", "-tags", "goolm", "-o", binary, "azubi/cmd/azubi").CombinedOutput()
}

// A team is one installation, with a scripted model.
type team struct {
	t      testing.TB
	binary string
	home   string
	data   string
	env    []string
	model  *model
}

func newTeam(t testing.TB) *team {
	t.Helper()
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	return newInstallation(t)
}

// newInstallation is newTeam for a test that has one already.
func newInstallation(t testing.TB) *team {
	home := t.TempDir()
	tm := &team{t: t, binary: binary, home: home, data: filepath.Join(home, "data"), model: newModel(t)}
	tm.env = []string{
		"PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"),
		"HOME=" + home, "TZ=" + noon, "AZUBI_DATA=" + tm.data, "OPENAI_BASE_URL=" + tm.model.url,
	}
	t.Cleanup(tm.checkDatabase)
	return tm
}

// newTeamWithSkills has the examples that ship with Azubi.
func newTeamWithSkills(t testing.TB) *team {
	tm := newTeam(t)
	examples, err := filepath.Abs("../../../docs/examples")
	require.NoError(t, err)
	tm.run("skills", "import", examples)
	return tm
}

func (tm *team) checkDatabase() {
	path := filepath.Join(tm.data, "azubi.db")
	if _, err := os.Stat(path); err != nil {
		return
	}
	syscall.ForkLock.RLock() // a child that another test forks would hold the file's lock for a moment
	db, err := storage.Open(path, storage.Options{})
	syscall.ForkLock.RUnlock()
	require.NoError(tm.t, err)
	require.NoError(tm.t, errors.Join(db.Check(), db.Close()))
}

func (tm *team) withoutModel() { tm.env = append(tm.env, "OPENAI_BASE_URL=") }

// write puts a file below the home folder, and returns its path.
func (tm *team) write(name, content string) string {
	tm.t.Helper()
	path := filepath.Join(tm.home, name)
	require.NoError(tm.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(tm.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (tm *team) configure(toml string) { tm.write(".config/azubi/config.toml", toml) }

func skillFile(description, body string) string {
	return fmt.Sprintf("---\ndescription: %s\n---\n\n%s\n", description, body)
}

func (tm *team) addSkill(name, description, body string) {
	tm.t.Helper()
	tm.write(filepath.Join("added", name, "SKILL.md"), skillFile(description, body))
	tm.run("skills", "import", "added")
}

func (tm *team) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	tm.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, tm.binary, args...)
	command.Env, command.Dir = tm.env, tm.home
	return command
}

type result struct {
	stdout, stderr string
	status         int
}

func (tm *team) try(stdin string, args ...string) result {
	tm.t.Helper()
	var stdout, stderr bytes.Buffer
	command := tm.command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		tm.t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// run returns the output of a command that has to succeed.
func (tm *team) run(args ...string) string { tm.t.Helper(); return tm.feed("", args...) }

func (tm *team) feed(stdin string, args ...string) string {
	tm.t.Helper()
	r := tm.try(stdin, args...)
	if r.status != 0 {
		tm.t.Fatalf("azubi %v: status %d\n%s", args, r.status, r.stderr)
	}
	return r.stdout
}

// row has the fields of every list.
type row struct {
	ID, Name, Summary, State, Kind, User, Reason                 string
	Revision                                                     int
	LastUsed                                                     *time.Time `json:"last_used"`
	Skills, Subjects                                             []string
	Type, Text, Scope, Outcome, What, Risk, Owner, Result, Check string
	Builtin, Confirmed, Passed                                   bool
	Reports, Passages                                            int
}

func (tm *team) list(args ...string) []row {
	tm.t.Helper()
	return decodeLines[row](tm.t, tm.run(append(args, "--json")...))
}

func (tm *team) skill(name string) row {
	tm.t.Helper()
	for _, skill := range tm.list("skills", "list") {
		if skill.Name == name {
			return skill
		}
	}
	tm.t.Fatalf("there is no skill %s", name)
	return row{}
}

func decodeLines[T any](t testing.TB, text string) (values []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var value T
		require.NoError(t, json.Unmarshal([]byte(line), &value))
		values = append(values, value)
	}
	return values
}
