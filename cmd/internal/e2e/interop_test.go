//go:build goolm

package e2e

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/cmd/internal/slackdouble"
)

// pythonVariable names a Python that has interop/requirements.txt.
const pythonVariable = "AZUBI_TEST_PYTHON"

func python(t *testing.T, args ...string) *exec.Cmd {
	if os.Getenv(pythonVariable) == "" {
		t.Skipf("`make test-interop` installs the programs and names their Python in %s", pythonVariable)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, os.Getenv(pythonVariable), args...)
	command.Env, command.Stderr = []string{"PYTHONUTF8=1"}, t.Output() // without proxies
	return command
}

func TestInteropWithSlacksOwnSDK(t *testing.T) {
	app := python(t, "interop/slack_sdk_app.py")
	o, w := newSlackOffice(t)
	w.hurry()
	o.model.on(turn, says(richAnswer))
	answer := o.ask(releaseRequest)
	o.addDuplicate()
	o.run("dream")
	review := o.open("review")
	card := o.await(review, func(s shown) bool { return s.choices })
	o.stop()

	app.Args = append(app.Args, w.APIURL, slackdouble.BotToken, slackdouble.AppToken)
	in, err := app.StdinPipe()
	require.NoError(t, err)
	out, err := app.StdoutPipe()
	require.NoError(t, err)
	connections, lines := w.Report().Connections, bufio.NewScanner(out)
	require.NoError(t, app.Start())
	require.True(t, lines.Scan())
	require.Equal(t, "ready", lines.Text())
	o.until(func() bool { return w.Report().Connections > connections })

	for channel, ours := range map[string]shown{o.general: answer, review: card} {
		thread := cmp.Or(ours.thread, ours.id)
		o.say(channel, post{user: asker, to: theBot, thread: thread, text: "Again, please"})
		require.True(t, lines.Scan())
		require.Equal(t, "done", lines.Text())
		require.JSONEq(t, ours.markup, o.next(channel, thread).markup)
	}
	o.until(func() bool { return w.Report().Unacked == 0 })
	require.NoError(t, in.Close())
	require.NoError(t, app.Wait())
}

// serversVariable names the folder in which npm has installed interop/package.json.
const serversVariable = "AZUBI_TEST_TOOL_SERVERS"

func referenceServer(t *testing.T, name string) string {
	if os.Getenv(serversVariable) == "" {
		t.Skipf("`make test-interop` installs the reference servers and names their folder in %s", serversVariable)
	}
	return filepath.Join(os.Getenv(serversVariable), "node_modules", "@modelcontextprotocol", "server-"+name, "dist", "index.js")
}

func TestInteropWithTheReferenceToolServers(t *testing.T) {
	everything, filesystem := referenceServer(t, "everything"), referenceServer(t, "filesystem")
	tm := newTeam(t)
	share := filepath.Dir(tm.write("share/in.txt", "quince"))
	tm.env = append(tm.env, "AZUBI_OTHER=hidden", "AZUBI_KEY=given")
	// The shell notes the server's process id, and copies its input so that the test sees a call arrive.
	tm.configure(fmt.Sprintf(`[tools.all]
command = ["bash", "-c", 'echo $$ >pid; exec node "$0" < <(exec tee -a input)', %q]
folder = %q
pass_env = ["PATH"]
secrets = { KEY = { env = "AZUBI_KEY" } }
green = ["*"]
[tools.files]
command = ["node", %q, %q]
trust_hints = true`, everything, tm.home, filesystem, share))
	s := tm.chat()
	use := func(tool string, arguments fields) []line {
		s.model.on(turn, calls(tool, arguments))
		return s.send(event{Text: "Use " + tool})
	}
	require.Contains(t, use("all__get-sum", fields{"a": 2, "b": 3})[0].Text, "5")
	s.model.on(turn, steps(call("all__get-tiny-image", fields{}), reply{text: "A logo."}))
	s.ask("u1", "Show the image")
	require.Len(t, s.model.prompt().last().Images, 1)
	variables := use("all__get-env", fields{})[0].Text
	require.Contains(t, variables, "given")
	require.NotRegexp(t, "hidden|OPENAI|AZUBI", variables)

	require.Equal(t, "quince", use("files__read_text_file", fields{"path": filepath.Join(share, "in.txt")})[0].Text)
	require.Contains(t, use("files__read_text_file", fields{"path": filepath.Join(tm.home, "pid")})[0].Text, "Error: Access denied")
	question := only(t, "question", use("files__write_file", fields{"path": filepath.Join(share, "out.txt"), "content": "medlar"}))
	require.NoFileExists(t, filepath.Join(share, "out.txt"))
	s.react("u1", question, "✅")
	require.Equal(t, "medlar", tm.read("share/out.txt"))

	const slow = "trigger-long-running-operation"
	s.model.on(turn, calls("all__"+slow, fields{"duration": 600}))
	asked := s.start(event{Text: "Take your time"})
	for !strings.Contains(tm.read("input"), slow) {
		s.run("version")
	}
	pid, err := strconv.Atoi(strings.TrimSpace(tm.read("pid")))
	require.NoError(t, cmp.Or(err, syscall.Kill(pid, syscall.SIGKILL)))
	require.Contains(t, only(t, "answer", s.until(asked)).Remark, "Outcome unknown")
	require.Contains(t, use("all__echo", fields{"message": "back"})[0].Text, "back")
	require.Equal(t, 1, strings.Count(tm.read("input"), slow))
}
