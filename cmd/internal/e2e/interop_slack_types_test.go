//go:build goolm

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/adapters/slack"
	"azubi/cmd/internal/slackdouble"
)

// tour has the bot make each call that it knows, with each block and view.
func (w *workspace) tour(o *office) {
	review := o.join("review", reviewer)
	more := o.model.dictate("Half")
	partial := o.begun(o.mention(o.general, asker, releaseRequest))
	more <- "\n\n" + richAnswer
	close(more)
	answer := o.await(o.general, func(s shown) bool { return s.id == partial.id })
	w.Press(o.general, answer.id, slackUser(asker), "down")
	w.form(o, asker)
	o.model.on(turn, says("[thanked]"))
	w.Shortcut(o.general, answer.id, slackUser(member), "ask")
	w.form(o, member)
	w.Submit(slackUser(member), "Thanks")
	w.directChat(o, member)
	o.until(func() bool { return len(o.model.got(turn)) == 2 })

	w.SetUser("UPARTNER", slackdouble.User{Name: "partner", Foreign: true})
	direct := o.open("")
	o.model.on(turn, steps(call("send_file", fields{"name": "plan.md", "content": "# Plan"}), reply{text: "Attached."}))
	w.Post(direct, slackdouble.Message{User: slackUser(asker), Text: "Read", Files: []slackdouble.File{{Name: "a.txt", Data: []byte("a"), Access: "check_file_info"}}})
	o.await(direct, func(s shown) bool { return s.file.name != "" })

	o.addDuplicate()
	o.run("dream")
	o.await(review, func(s shown) bool { return s.choices })
	for _, command := range []string{"!learn house-rules: Be brief.", "!remind @daily: Stand up"} {
		o.next(o.general, o.mention(o.general, reviewer, command))
	}
	require.Contains(o.t, w.visitHome(o, reviewer), "Approve")

	o.stop()
	o.say(o.general, post{user: asker, thread: answer.thread, text: "!help"})
	o.start()
	o.next(o.general, answer.thread)
	w.Post(o.general, slackdouble.Message{User: "UPARTNER", Text: "Hello"})
	o.ask("!help")
}

// The Block Kit reference and Slack's Python SDK have a list's offset, which these types lack.
const preamble = `import { WebClient } from '@slack/web-api';
import type { KnownBlock, View } from '@slack/types';
declare module '@slack/types' { interface RichTextList { offset?: number } }
const client = new WebClient();
`

// asTypeScript writes a call as Slack's SDK takes it. A form has only strings, so the other types go by the argument's name.
func asTypeScript(c slackdouble.Call) string {
	var args []string
	for _, name := range slices.Sorted(maps.Keys(c.Args)) {
		value := c.Args.Get(name)
		switch name {
		case "blocks":
			value += " satisfies KnownBlock[]" // the call itself takes any block
		case "view":
			value += " satisfies View & { blocks: KnownBlock[] }"
		case "metadata", "files", "limit", "length":
		case "mrkdwn", "unfurl_links", "unfurl_media", "include_locale", "include_num_members", "include_all_metadata", "exclude_archived", "return_im":
			value = fmt.Sprint(value == "true")
		default:
			quoted, _ := json.Marshal(value)
			value = string(quoted)
		}
		if c.Args.Get(name) != "" || name == "status" { // Slack takes an empty argument as none
			args = append(args, name+": "+value)
		}
	}
	return fmt.Sprintf("client.%s({%s});\n", c.Method, strings.Join(args, ", "))
}

func TestInteropOfAllThatWeSendWithSlacksOwnTypes(t *testing.T) {
	if os.Getenv(serversVariable) == "" {
		t.Skipf("`make test-interop` installs Slack's SDK and names its folder in %s", serversVariable)
	}
	modules := filepath.Join(os.Getenv(serversVariable), "node_modules")
	o, w := newSlackOffice(t)
	w.hurry()
	w.tour(o)
	require.NoError(t, os.Symlink(modules, filepath.Join(o.home, "node_modules")))
	compile := func(calls string) (string, error) {
		o.write("calls.mts", preamble+calls)
		tsc := exec.CommandContext(t.Context(), filepath.Join(modules, ".bin", "tsc"), "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "calls.mts")
		tsc.Dir = o.home
		output, err := tsc.CombinedOutput()
		return string(output), err
	}

	calls := "client.apps.manifest.validate({manifest: " + slack.Manifest() + "});\n"
	for _, sent := range w.Sent() {
		calls += asTypeScript(sent)
	}
	for _, wanted := range append(slackdouble.Methods(), `"feedback_buttons"`, `"table"`, `"modal"`, `"home"`, `"confirm"`, `"undo"`) {
		require.Contains(t, calls, wanted, "the tour has left it out")
	}
	output, err := compile(calls)
	require.NoError(t, err, output)

	output, _ = compile(strings.Replace(calls, `"positive_button"`, `"happy_button"`, 1))
	require.Contains(t, output, "happy_button", "the types would notice")
}
