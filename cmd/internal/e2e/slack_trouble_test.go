package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/cmd/internal/slackdouble"
)

// These tests are about Slack refusing, throttling, and keeping another time.

func (w *workspace) refuse(method, errors string) {
	w.Make(slackdouble.Trouble{Speed: 20, Refuse: map[string]string{method: errors}})
}

// openWith adds a channel without the bot's introduction.
func (w *workspace) openWith(id, kind string) string {
	w.AddChannel(id, slackdouble.Channel{Kind: kind, Members: []string{slackUser(asker), slackdouble.Bot}})
	return id
}

func TestASlackRefusalIsFinalUnlessItIsKnownToPass(t *testing.T) {
	o, w := newSlackOffice(t)
	for _, refusal := range []string{"is_inactive", "not_invented_yet"} {
		w.refuse("chat.postMessage", refusal)
		lost := o.mention(o.general, asker, "!help")
		require.Contains(t, o.awaitLog("a reply wasn't sent"), "parked=true")
		o.ask("!help")
		require.False(t, slices.ContainsFunc(o.shown(o.general), func(s shown) bool { return s.thread == lost }))
	}
	w.refuse("chat.postMessage", "service_unavailable")
	o.ask("!help")
}

func TestBlocksThatSlackRefusesGoInPlainerForms(t *testing.T) {
	o, w := newSlackOffice(t)
	o.model.on(turn, says("**Bold** <!here>"))
	w.refuse("chat.postMessage", "invalid_blocks")
	require.Equal(t, "Bold <!here>", o.ask("Hello").text, "without the feedback buttons")
	w.refuse("chat.postMessage", "invalid_blocks invalid_blocks")
	require.Equal(t, "**Bold** <!here>", o.ask("Hello").text)
}

func TestARefusedLastEditInSlackGoesAsPlainRichTextOrAsANewMessage(t *testing.T) {
	o, w := newSlackOffice(t)
	stream := func(refusals, rest string) shown {
		more := o.model.dictate("Half")
		partial := o.begun(o.mention(o.general, asker, "Hello"))
		w.refuse("chat.update", refusals)
		more <- rest
		close(more)
		return partial
	}
	o.changed(o.general, stream("invalid_blocks invalid_blocks", " and **half**."), "Half and **half**.")
	require.Equal(t, "Half and more.", o.next(o.general, stream("block_mismatch block_mismatch block_mismatch", " and more.").thread).text)
}

func TestASlackEditWithManyEmojiLands(t *testing.T) {
	o, _ := newSlackOffice(t)
	more := o.model.dictate("Done: ")
	partial := o.begun(o.mention(o.general, asker, "Hello"))
	more <- strings.Repeat("✅", 223) + strings.Repeat("ü&", 1500)
	close(more)
	require.Contains(t, o.await(o.general, func(s shown) bool { return s.id == partial.id }).text, strings.Repeat("✅", 223))
}

func TestAThrottledSlackChannelHoldsUpNoAcknowledgementAndNoOtherChannel(t *testing.T) {
	o, w := newSlackOffice(t)
	slow := w.openWith("CSLOW", "channel")
	w.Make(slackdouble.Trouble{Speed: 20, Always: map[string]string{"conversations.members " + slow: "ratelimited"}})
	first := o.mention(slow, asker, "FIRST")
	o.say(slow, post{user: asker, thread: first, text: "SECOND"})
	o.ask("!help")
	o.until(func() bool { return w.Report().Unacked == 0 })
	require.Empty(t, o.shown(slow))

	// What was acknowledged is on disk, and needs no catch-up.
	o.kill()
	w.Make(slackdouble.Trouble{Speed: 20, Always: map[string]string{"conversations.history " + slow: "access_denied"}})
	o.start()
	o.next(slow, first)
	o.next(slow, first)
	require.Regexp(t, "(?s)FIRST.*SECOND", o.model.prompt().text())
	o.requireQuiet(2)
}

func TestAReplyThatSlackThrottlesHoldsUpNoOtherChannel(t *testing.T) {
	o, w := newSlackOffice(t)
	slow := w.openWith("CSLOW", "channel")
	w.Make(slackdouble.Trouble{Speed: 20, Always: map[string]string{"chat.postMessage " + slow: "ratelimited"}})
	waiting := o.mention(slow, asker, "Hello")
	o.until(func() bool { return w.Report().Limited["chat.postMessage"] > 0 })
	o.ask("Hello")
	w.hurry()
	o.next(slow, waiting)
}

func TestASlackCatchUpBeginsWhereTheBotIsBusyAndFindsAReplyInAnOldThread(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	for i := range 200 {
		w.openWith(fmt.Sprintf("B%03d", i), "im") // which Slack lists first
	}
	o.say(o.general, post{user: member, text: "The migration"})
	o.ask("!help")
	w.Age(o.general, 20*day)
	old := w.Messages(o.general)[slices.IndexFunc(w.Messages(o.general), func(m slackdouble.Message) bool { return m.Text == "The migration" })].TS
	o.say(o.general, post{user: asker, thread: old, to: theBot, text: "Plan it"})
	o.next(o.general, old)

	w.Mute(true)
	o.say(o.general, post{user: asker, thread: old, to: theBot, text: "And the rollback?"})
	o.say("B199", post{user: asker, text: "Hello"})
	w.Mute(false)
	before := len(w.Sent())
	w.Refresh()
	o.awaitLog(o.ready())
	reads := slices.DeleteFunc(w.Sent()[before:], func(c slackdouble.Call) bool { return c.Method != "conversations.history" })
	require.Less(t, slices.IndexFunc(reads, func(c slackdouble.Call) bool { return c.Args.Get("channel") == o.general }), 50)
	for _, read := range reads {
		if read.Args.Get("channel") != o.general {
			require.Greater(t, read.Args.Get("oldest"), fmt.Sprint(time.Now().Add(-day-time.Hour).Unix()), "of a direct chat, only a day is read")
		}
	}
	o.next(o.general, old)
	o.next("B199", "")
}

func TestAWrongClockSkipsNothingInSlack(t *testing.T) {
	for name, behind := range map[string]time.Duration{"ahead": 10 * time.Minute, "far ahead": 3 * day, "behind": -3 * day} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t, func(t *testing.T, tm *team) platform {
				w := onSlack(t, tm).(*workspace)
				w.SetBehind(behind)
				w.hurry()
				return w
			})
			w := o.platform.(*workspace)
			o.stop()
			missed := o.mention(o.general, asker, "Hello")
			w.loseResponse()
			o.start()
			o.next(o.general, missed)
			o.requireQuiet(1)
			require.Contains(t, o.diagnoses(), "warning slack: clock")
		})
	}
}
