package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The people of an office. They are called the same on every platform.
const (
	asker    = "asker"
	member   = "member"
	reviewer = "reviewer"
	admin    = "admin"
	guest    = "guest"
	// robot is another bot.
	robot = "robot"
)

// A platform is a chat service as the people in an office use it. The asker is in every channel.
type platform interface {
	// config is the platform's table, which makes general the team's and review the review channel.
	config() string
	// ready is what the bot logs once it has connected.
	ready() string
	// open makes a closed channel, or a direct chat if it has no name, and brings the bot in.
	open(name string, with ...string) (channel string)
	bring(channel, user string)
	// leave takes a user out of a channel. To leave a direct chat, their account is closed where that is the only way.
	leave(channel, user string)

	say(channel string, what post) (id string)
	edit(channel, id, text string)
	remove(channel, id string)
	// react returns what takes the reaction back.
	react(channel, user, id, emoji string) (undo func())

	// shown returns the bot's messages as they stand, and working whether it shows as busy.
	shown(channel string) []shown
	working(channel string) bool
	// wait returns once something may have changed since the last look.
	wait(ctx context.Context)

	// throttle answers the bot's next post with 429, and loseResponse lets it through without an answer.
	throttle()
	loseResponse()
	// disconnect cuts the bot's connections, and revoke its access.
	disconnect()
	revoke()
}

// A post is what a person writes.
type post struct {
	user, text, thread string
	// to is whom it mentions.
	to string
	// quotes is the message that it replies to.
	quotes string
	file   attached
}

const theBot = "azubi"

type attached struct {
	name string
	data []byte
	// claimed is the size that the platform is to state, if not the real one.
	claimed int
}

// shown is a message of the bot.
type shown struct {
	id, thread string
	// text is what people read, without markup and footer.
	text, footer string
	// markup is the platform's own form of it.
	markup string
	edits  int
	// choices says that a yes or no takes one click.
	choices bool
	file    attached
}

func (s shown) partial() bool { return strings.HasSuffix(strings.TrimSpace(s.text), " …") }

// An office is a team whose bot is running, and is in the channel general.
type office struct {
	*server
	platform
	general string
	read    map[string]bool // by message
}

type newPlatform func(*testing.T, *team) platform

func newOffice(t *testing.T, connect newPlatform, settings ...string) *office {
	return newTeamWithSkills(t).openOffice(t, connect, settings...)
}

func (tm *team) openOffice(t *testing.T, connect newPlatform, settings ...string) *office {
	o := &office{platform: connect(t, tm), read: map[string]bool{}}
	tm.configure(strings.Join(settings, "\n") + "\n" + o.config())
	o.server = tm.serve(o.ready())
	o.general = o.join("general", member, robot)
	return o
}

func (o *office) start() { o.server = o.serve(o.ready()) }

// join opens a channel, and waits for the bot to introduce itself.
func (o *office) join(name string, with ...string) string {
	o.t.Helper()
	channel := o.open(name, with...)
	require.Contains(o.t, o.next(channel, "").text, "Azubi")
	return channel
}

func (o *office) until(done func() bool) {
	o.t.Helper()
	ctx, cancel := context.WithTimeout(o.t.Context(), patience/2)
	defer cancel()
	for !done() {
		o.wait(ctx)
		require.NoError(o.t, ctx.Err())
	}
}

// await returns the bot's first finished message that matches. On a slow machine any answer can be streamed.
func (o *office) await(channel string, match func(shown) bool) shown {
	o.t.Helper()
	return o.glimpse(channel, func(s shown) bool { return !s.partial() && match(s) })
}

// begun returns the answer that is being streamed in a thread of general.
func (o *office) begun(thread string) shown {
	o.t.Helper()
	return o.glimpse(o.general, func(s shown) bool { return s.thread == thread && s.partial() })
}

// glimpse is await for unfinished messages too.
func (o *office) glimpse(channel string, match func(shown) bool) (found shown) {
	o.t.Helper()
	o.until(func() bool {
		all := o.shown(channel)
		i := slices.IndexFunc(all, match)
		if i >= 0 {
			found = all[i]
		}
		return i >= 0
	})
	o.read[found.id] = true
	return found
}

// next returns the bot's next unread message in a thread or, if that is empty, outside threads.
func (o *office) next(channel, thread string) shown {
	o.t.Helper()
	return o.await(channel, func(s shown) bool { return s.thread == thread && !o.read[s.id] })
}

// changed waits until a message has the text.
func (o *office) changed(channel string, message shown, text string) shown {
	o.t.Helper()
	return o.glimpse(channel, func(s shown) bool { return s.id == message.id && strings.Contains(s.text, text) })
}

func (o *office) mention(channel, user, text string) string {
	return o.say(channel, post{user: user, to: theBot, text: text})
}

// ask mentions the bot in general, and returns its reply in the new thread.
func (o *office) ask(text string) shown {
	o.t.Helper()
	return o.next(o.general, o.mention(o.general, asker, text))
}

// followUp writes in a message's thread without a mention, and waits for the reply.
func (o *office) followUp(to shown, text string) {
	o.t.Helper()
	o.say(o.general, post{user: asker, thread: to.thread, text: text})
	o.next(o.general, to.thread)
}

// requireQuiet shows that the bot has said nothing else in general, and asked the model so many times.
func (o *office) requireQuiet(turns int) {
	o.t.Helper()
	o.ask("!help")
	require.Empty(o.t, slices.DeleteFunc(o.shown(o.general), func(s shown) bool { return o.read[s.id] }))
	require.Len(o.t, o.model.got(turn), turns)
}
