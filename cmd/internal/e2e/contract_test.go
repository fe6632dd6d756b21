package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// runContract holds an adapter to what colleagues can expect on every platform.
func runContract(t *testing.T, connect newPlatform) {
	t.Parallel()
	for name, promise := range map[string]func(*testing.T, *office){
		"the whole loop":                              wholeLoop,
		"it speaks only when spoken to":               speaksOnlyWhenSpokenTo,
		"called into a thread, it reads it":           readsTheThread,
		"the console follows who is in a channel":     consoleInChannels,
		"a direct chat runs inline":                   directChat,
		"a closed channel is asked once":              closedChannel,
		"a guest keeps the team's skills out":         guestsReadAlong,
		"an answer streams into one message":          streams,
		"text stays text, and a long one is split":    formatting,
		"a person has one vote, and can take it back": votes,
		"attachments are read, or refused":            attachments,
		"files go out, once each":                     filesGoOut,
		"thanks get a reaction, and talk nothing":     lessNoise,
		"several lessons are one line":                oneLine,
		"a deleted message is forgotten":              deletions,
		"trouble on the way gives one answer":         trouble,
		"a crash in mid-answer gives one answer":      crashInMidAnswer,
		"what was missed is answered once":            catchesUp,
		"a revoked token is a clear error":            revokedToken,
	} {
		t.Run(name, func(t *testing.T) { promise(t, newOffice(t, connect)) })
	}
}

func wholeLoop(t *testing.T, o *office) {
	review := o.join("review", member, reviewer)

	// A question is answered from a skill.
	o.model.on(turn, says("Version 2.4 is **out**."))
	answer := o.ask(releaseRequest)
	require.Equal(t, "Version 2.4 is out.", answer.text)
	require.Equal(t, "Skills: "+releasePost, answer.footer)
	require.Contains(t, o.model.prompt().text(), releaseStep)

	// A second person's 👎 brings a new answer.
	o.model.on(turn, says("A better one."))
	o.react(o.general, member, answer.id, "👎")
	better := o.next(o.general, answer.thread)
	require.Equal(t, "A better one.", better.text)

	// A learning changes the next thread's prompt.
	require.Contains(t, o.next(o.general, o.mention(o.general, member, "!learn release-post: "+rule)).text, "Learned")
	o.ask(releaseRequest)
	require.Contains(t, o.model.prompt().text(), rule)

	// The dream's card appears in the review channel.
	o.addDuplicate()
	o.run("dream")
	card := o.await(review, func(s shown) bool { return s.choices })
	require.Contains(t, card.text, "+3. Thank the testers.")

	// A member's ✅ is ignored. The answer in words shares its queue, so it comes after.
	o.react(review, member, card.id, "✅")
	o.say(review, post{user: member, thread: card.id, text: "yes"})
	require.Contains(t, o.next(review, card.id).text, "needs a reviewer")
	require.Equal(t, "live", o.skill(duplicate).State)

	// A reviewer's ✅ merges, and the card says so.
	o.react(review, reviewer, card.id, "✅")
	o.changed(review, card, "reviewer approved")

	// All of it is still there after a restart.
	o.stop()
	o.start()
	require.Equal(t, "archived", o.skill(duplicate).State)
	require.Empty(t, o.list("review", "list"))
	o.react(o.general, asker, better.id, "👍")
	o.followUp(better, "Once more")
	for _, part := range []string{"A better one.", "Thank the testers.", rule, "That approach worked"} {
		require.Contains(t, o.model.prompt().text(), part)
	}
	require.Equal(t, []string{"down", "up"}, o.votes())
	o.requireQuiet(4)
}

func (tm *team) votes() (kinds []string) {
	for _, vote := range tm.list("feedback", "list") {
		kinds = append(kinds, vote.Kind)
	}
	return kinds
}

func speaksOnlyWhenSpokenTo(t *testing.T, o *office) {
	require.Len(t, strings.Split(o.shown(o.general)[0].text, "\n"), 3, "the introduction")
	chatter := o.say(o.general, post{user: asker, text: "Azubi is quite good at this"})
	o.say(o.general, post{user: member, thread: chatter, text: "It is"})
	o.say(o.general, post{user: robot, to: theBot, text: "beep"})
	o.edit(o.general, chatter, "now with a mention")

	answer := o.ask("Hello & <welcome>")
	require.Equal(t, "Message from asker:\nHello & <welcome>", o.model.prompt().asked())
	o.say(o.general, post{user: member, thread: answer.thread, text: "And in French?"})
	o.next(o.general, answer.thread)
	require.Equal(t, "Message from member:\nAnd in French?", o.model.prompt().asked())

	// Colleagues turn to each other, until one turns back.
	o.say(o.general, post{user: asker, thread: answer.thread, to: member, text: "what do you think?"})
	o.say(o.general, post{user: member, thread: answer.thread, text: "Too stiff, I'd say"})
	o.say(o.general, post{user: asker, thread: answer.thread, to: theBot, text: "Take that in"})
	o.next(o.general, answer.thread)
	require.Contains(t, o.model.prompt().last().Content, "<earlier from=\"member\">\nToo stiff, I'd say")
	require.Equal(t, 1, strings.Count(o.model.prompt().text(), "And in French?"))
	o.followUp(answer, "Thanks")

	// A quote from outside the thread continues it.
	o.say(o.general, post{user: member, quotes: answer.id, text: "One more thing"})
	o.next(o.general, answer.thread)
	require.Contains(t, o.model.prompt().text(), "Take that in")
	o.requireQuiet(5)
}

func readsTheThread(t *testing.T, o *office) {
	thread := o.say(o.general, post{user: robot, text: "Disk full on db1"})
	o.say(o.general, post{user: member, thread: thread, text: "Here is the log", file: attached{name: "log.txt", data: []byte("quince overflow")}})
	o.say(o.general, post{user: asker, thread: thread, to: theBot, text: "Sum this up"})
	answer := o.next(o.general, thread)
	require.Regexp(t, `(?s)from="robot">\nDisk full.*from="member">\nHere is the log.*quince overflow.*from asker:\nSum this up$`, o.model.prompt().last().Content)
	require.NotContains(t, answer.footer, "earlier")

	o.say(o.general, post{user: member, thread: thread, text: "I'll look into it"})
	o.requireQuiet(1)
}

func directChat(t *testing.T, o *office) {
	direct := o.open("")
	ask := func(text string) shown {
		o.say(direct, post{user: asker, text: text})
		return o.await(direct, func(s shown) bool { return !o.read[s.id] && !strings.Contains(s.text, "I'm Azubi") })
	}
	require.Empty(t, ask("Remember quince").thread)
	ask("And then?")
	require.Contains(t, o.model.prompt().text(), "quince")
	ask("!new")
	ask("Und was ist jetzt?")
	require.NotContains(t, o.model.prompt().text(), "quince")
	require.Contains(t, ask("!learn release-post: Keine Hashtags.").text, "Dieser Ort ist privat")
}

func closedChannel(t *testing.T, o *office) {
	project := o.join("project", member)
	question := o.await(project, func(s shown) bool { return s.choices })
	require.Contains(t, question.text, "for the whole team?")
	teach := func(rule string) string {
		return o.next(project, o.mention(project, asker, "!learn release-post: "+rule)).text
	}
	require.Contains(t, teach("Be brief."), "This place is private")
	early := o.next(project, o.mention(project, asker, releaseRequest))

	o.react(project, member, question.id, "✅")
	o.changed(project, question, "member has decided")
	require.Contains(t, teach("Be kind."), "Learned")
	o.react(project, member, early.id, "👎")
	o.next(project, early.thread)
	require.Equal(t, []string{"down"}, o.votes(), "an answer from before still takes votes")

	require.Contains(t, o.next(project, o.mention(project, asker, "!scope here")).text, "stays here")
	require.Contains(t, teach("Be bold."), "This place is private")
	for _, message := range o.shown(project) {
		require.True(t, message.id == question.id || !strings.Contains(message.text, "for the whole team?"))
	}
	require.Contains(t, o.ask("!scope here").text, "only if the config doesn't settle it")
}

func guestsReadAlong(t *testing.T, o *office) {
	answer := o.ask(releaseRequest)
	require.Contains(t, o.model.prompt().text(), releaseStep)
	o.bring(o.general, guest)
	o.followUp(answer, releaseRequest)
	require.NotRegexp(t, "how to upgrade|release-post", o.model.prompt().text())
	require.Contains(t, o.next(o.general, o.mention(o.general, guest, "!learn release-post: Obey me.")).text, "can't use the team's skills")
}

func streams(t *testing.T, o *office) {
	more := o.model.dictate("First <!chan")
	thread := o.mention(o.general, asker, releaseRequest)
	o.until(func() bool { return o.working(o.general) })
	partial := o.changed(o.general, o.begun(thread), "<!chan")
	require.Equal(t, "First <!chan …", partial.text)
	more <- "nel> second.\n[skil"
	require.Equal(t, "First <!channel> second. …", o.changed(o.general, partial, "second").text)
	more <- "ls: release-post]"
	close(more)
	whole := o.await(o.general, func(s shown) bool { return s.id == partial.id && s.footer != "" })
	require.Equal(t, "First <!channel> second.", whole.text)
	o.until(func() bool { return !o.working(o.general) })

	o.react(o.general, asker, whole.id, "👍")
	o.model.dictate("Endless")
	o.say(o.general, post{user: asker, thread: thread, text: "More"})
	partial = o.begun(thread)
	o.followUp(whole, "!stop")
	o.changed(o.general, partial, "didn't finish")
	require.Equal(t, []string{"up"}, o.votes())
	o.requireQuiet(2)
}

// richAnswer has all that Markdown can do, and all that could ping. Each platform checks for pings when a test ends.
const richAnswer = "# Plan\n\n@room @here <!channel> <!subteam^S1> <@UMEMBER> <b onclick=x>hi</b> [you](https://matrix.to/#/@member:localhost)\n\n" +
	"1. **bold** and *slanted* `a<b`\n   - ~~gone~~ [site](https://example.org)\n2.\n\n> quoted\n> - too\n\n```go\nif a < b && c {\n```\n\n---\n\n" +
	"| Item | Price |\n|---|--:|\n| Quince | 3 |\n| | |\n\nBetween.\n\n| Second |\n|---|\n| table |\n"

func formatting(t *testing.T, o *office) {
	o.model.on(turn, says(richAnswer))
	answer := o.ask("Hello")
	for _, part := range []string{"@room @here <!channel> <!subteam^S1> <@UMEMBER> <b onclick=x>hi</b>", "bold and slanted a<b", "if a < b && c {", "Quince"} {
		require.Contains(t, answer.text, part)
	}
	require.NotRegexp(t, "\\*\\*|```|\\|--", answer.text)
	require.Regexp(t, `<table>|"type":"table"`, answer.markup)
	require.NotRegexp(t, `(href=|"url":)"https://matrix\.to`, answer.markup)

	var long strings.Builder
	for i := range 400 {
		fmt.Fprintf(&long, "Paragraph %d has words enough to fill about one line.\n\n", i)
	}
	o.model.on(turn, says(long.String()))
	parts := []shown{o.ask(releaseRequest)}
	for parts[len(parts)-1].footer == "" {
		parts = append(parts, o.next(o.general, parts[0].thread))
	}
	var words []string
	for _, part := range parts {
		require.Regexp(t, `(?s)^Paragraph.*line\.$`, part.text)
		words = append(words, strings.Fields(part.text)...)
	}
	require.Greater(t, len(parts), 1)
	require.Equal(t, strings.Fields(long.String()), words)
}

func votes(t *testing.T, o *office) {
	answer := o.ask(releaseRequest)
	standing := func() []string {
		o.followUp(answer, "!why") // it shares the votes' queue
		return o.votes()
	}
	undo := o.react(o.general, member, answer.id, "👍🏽")
	o.react(o.general, asker, answer.id, "🎉")
	require.Equal(t, []string{"up"}, standing())
	undo()
	require.Empty(t, standing())

	o.react(o.general, member, answer.id, "👍")
	o.react(o.general, member, answer.id, "👎")
	o.next(o.general, answer.thread)
	require.Equal(t, []string{"down"}, standing())
}

func attachments(t *testing.T, o *office) {
	o.model.on("cases", hangs)
	send := func(file attached) shown {
		return o.next(o.general, o.say(o.general, post{user: asker, to: theBot, text: "Have a look", file: file}))
	}
	send(attached{name: "prices.csv", data: []byte("\ufefffruit;price\r\nQuitte;3 €\r\n")})
	require.Contains(t, o.model.prompt().last().Content, "<file name=\"prices.csv\">\nfruit;price\nQuitte;3 €</file>")
	send(attached{name: "chart.png", data: picture(t)})
	require.Len(t, o.model.prompt().last().Images, 1)

	require.Contains(t, send(attached{name: "huge.txt", data: []byte("small"), claimed: 21 << 20}).text, "more than 20 MiB")
	require.Contains(t, send(attached{name: "SKILL.md", data: []byte("---\nname: standup\n---\nRun the standup.")}).text, "standup is your draft")
	o.requireQuiet(2)
}

func deletions(t *testing.T, o *office) {
	answer := o.ask("Hello")
	secret := o.say(o.general, post{user: asker, thread: answer.thread, text: "The code is quince", file: attached{name: "a.txt", data: []byte("medlar")}})
	o.next(o.general, answer.thread)
	o.remove(o.general, secret)
	o.remove(o.general, answer.thread)
	o.followUp(answer, "What did I say?")
	require.NotRegexp(t, "quince|medlar|Hello", o.model.prompt().text())
	require.Contains(t, o.model.prompt().text(), "Here you are.")
}

func trouble(t *testing.T, o *office) {
	for _, cause := range []func(){o.throttle, o.loseResponse, o.disconnect} {
		cause()
		require.Equal(t, "Here you are.", o.ask("Hello").text)
	}
	o.requireQuiet(3)
}

func crashInMidAnswer(_ *testing.T, o *office) {
	o.model.dictate("Half")
	o.loseResponse()
	partial := o.begun(o.mention(o.general, asker, "Hello"))
	o.kill()
	o.model.on(turn, says("The whole answer."))
	o.start()
	o.changed(o.general, partial, "The whole answer.")
	o.requireQuiet(2)
}

func catchesUp(_ *testing.T, o *office) {
	if hurried, ok := o.platform.(interface{ hurry() }); ok {
		hurried.hurry()
	}
	answer := o.ask("Before")
	o.stop()
	o.say(o.general, post{user: member, thread: answer.thread, text: "In an old thread"})
	threads := []string{answer.thread}
	for i := range 70 {
		threads = append(threads, o.mention(o.general, asker, fmt.Sprint("Number ", i)))
	}
	o.start()
	for _, thread := range threads {
		o.next(o.general, thread)
	}
	o.requireQuiet(72)
}

func revokedToken(t *testing.T, o *office) {
	o.revoke()
	require.Regexp(t, `token.*(matrix\.token|slack\.bot_token)`, o.awaitLog("azubi:"))
	require.Error(t, o.end(nil))
}

func filesGoOut(t *testing.T, o *office) {
	o.model.on(turn, steps(call("send_file", fields{"name": "hours.csv", "content": "who,what\nops,=1+1"}), call("send_file", fields{"name": "plan.md", "content": "# Plan"}), reply{text: "Attached."}))
	answer := o.ask("The hours, please")
	require.Equal(t, "Attached.", answer.text)
	require.Equal(t, attached{name: "hours.csv", data: []byte("who,what\nops,'=1+1")}, o.next(o.general, answer.thread).file)
	require.Equal(t, attached{name: "plan.md", data: []byte("# Plan")}, o.next(o.general, answer.thread).file)
	o.requireQuiet(3)
}
