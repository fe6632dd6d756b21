package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A team is a fresh installation. Its first fault sticks, and makes all later commands do nothing.
type team struct {
	*rig
	ctx    context.Context
	folder string
	events int
	err    error
}

func (r *rig) newTeam(ctx context.Context, s scenario, learning bool) *team {
	t := &team{rig: r, ctx: ctx}
	t.folder, t.err = os.MkdirTemp("", "learnbench-")
	config := baseConfig(learning)
	if s.Tool {
		config += fmt.Sprintf("[tools.tracker]\nurl = '%s/mcp'\ngreen = ['*']\n", r.server.URL)
	}
	t.write("config.toml", config)
	for _, skill := range append([]scenario{s}, s.others...) {
		if skill.Name != "" {
			t.addSkill(cmp.Or(skill.On, skill.Name), skill.Description, skill.Body)
		}
	}
	return t
}

// baseConfig ends in the table [learning].
func baseConfig(learning bool) string {
	return fmt.Sprintf("log_level = 'warn'\n[model]\ntimeout = '1h'\nparallel = 32\nbuilt_in_tools = %v\n[mirror]\nenabled = false\n[learning]\nfrom_conversation = %v\ncareful = %v\n",
		os.Getenv("AZUBI_BENCH_TOOLS") != "off", learning, os.Getenv("AZUBI_BENCH_CAREFUL") == "on")
}

func (t *team) end() error { return errors.Join(t.err, os.RemoveAll(t.folder)) }

func (t *team) write(name, content string) {
	if path := filepath.Join(t.folder, name); t.err == nil {
		t.err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	}
}

func (t *team) addSkill(name, description, body string) {
	t.write(filepath.Join(name, "SKILL.md"), fmt.Sprintf("---\ndescription: %q\n---\n\n%s\n", description, body))
	t.run("", "skills", "import", name)
}

func (t *team) run(input string, args ...string) (output []byte) {
	if t.err != nil {
		return nil
	}
	command := exec.CommandContext(t.ctx, t.binary, append([]string{"--config", "config.toml", "--data", "data"}, args...)...)
	command.Dir, command.Env = t.folder, append(os.Environ(), "OPENAI_BASE_URL="+t.server.URL)
	command.Stdin, command.Stderr = strings.NewReader(input), os.Stderr
	output, t.err = command.Output()
	return output
}

// row has the fields of every list and chat line that the benchmark reads.
type row struct {
	ID, Type, Kind, Text, Name, State, Outcome, Failure, Check string
	// Broken is a list in a chat line, and a count in a rule.
	Broken             json.RawMessage
	Revision           int
	Builtin, Confirmed bool
	Tokens             struct{ In, Out int }
}

func (t *team) rows(input string, args ...string) []row {
	rows, err := decodeLines[row](t.run(input, append(args, "--json")...))
	t.err = cmp.Or(t.err, err)
	return rows
}

// say writes in a thread or, with none, starts the thread "m1", "m2" and so on.
func (t *team) say(user, thread, text string) []row {
	t.events++
	replies := t.rows(messageLine(fmt.Sprint("m", t.events), user, thread, text), "chat")
	t.requireNoOutage(1)
	return replies
}

func messageLine(id, user, thread, text string) string {
	line, _ := json.Marshal(map[string]string{"type": "message", "id": id, "user": user, "thread": thread, "text": text})
	return string(line)
}

// requireNoOutage looks at the last runs. An outage says nothing about learning, so those are played again next time.
func (t *team) requireNoOutage(runs int) {
	for _, last := range t.rows("", "runs", "list", "--limit", fmt.Sprint(runs)) {
		if last.Outcome == "unavailable" {
			t.err = errors.New(last.Failure)
		}
	}
}
