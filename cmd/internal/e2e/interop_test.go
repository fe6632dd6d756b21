//go:build goolm

package e2e

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"os/exec"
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

func TestInteropWithNioInAnEncryptedRoom(t *testing.T) {
	o := newOffice(t, onMatrix(synapse, true))
	r := o.platform.(*rooms)
	output, err := python(t, "interop/nio_colleague.py", synapse.address(t), r.user(reviewer).String(), r.people[reviewer].password, r.user(theBot).String(), t.TempDir()).Output()
	require.NoError(t, err)

	read := decodeLines[line](t, string(output))
	require.Len(t, read, 6)
	for i, want := range []string{"I'm Azubi", "for the whole team?", "reviewer has decided", "Skills: " + releasePost, "Here you are.", "Here you are."} {
		require.Contains(t, read[i].Text, want)
	}
	require.Contains(t, o.model.prompt().last().Content, "quince")
	require.Equal(t, []string{"down"}, o.votes())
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
