package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/cmd/internal/slackdouble"
)

func TestOnlyAYesToTheBotLetsPrivateWordsOut(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	project := o.join("project", member)
	o.next(project, "") // whether the channel teaches the team
	thread := o.say(project, post{user: member, text: "Lunch?"})
	o.say(project, post{user: asker, thread: thread, text: "yes"})
	o.say(project, post{user: asker, thread: thread, to: theBot, text: "!learn release-post: Never name Quince."})
	require.True(t, o.next(project, thread).choices)
	w.Refresh()
	o.awaitLog(o.ready())

	o.say(project, post{user: member, thread: thread, to: asker, text: "Is that still secret?"})
	o.say(project, post{user: asker, thread: thread, text: "yes"})
	o.next(project, o.mention(project, asker, "Draft the letter"))
	require.Equal(t, "Here you are.", o.next(project, o.mention(project, asker, "yes please")).text)
	o.ask(releaseRequest)
	require.NotContains(t, o.model.prompt().text(), "Quince")
}

func TestACatchUpRepeatsNoVoteAnswersNoEditAndKeepsAChatsOrder(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	direct := o.open("")
	o.say(direct, post{user: asker, text: "Hello"})
	answer := o.next(direct, "")
	o.react(direct, asker, answer.id, "👍")
	o.react(direct, asker, answer.id, "👎")
	o.next(direct, "")
	o.edit(o.general, o.say(o.general, post{user: asker, text: "chatter"}), "now with a mention")
	o.ask("!help")
	o.stop()

	o.say(direct, post{user: asker, text: "FIRST"})
	w.Make(slackdouble.Trouble{Throttle: map[string]int{"conversations.history": 1}})
	o.server = o.serve("slack: connected")
	o.say(direct, post{user: asker, text: "SECOND"})
	o.next(direct, "")
	o.next(direct, "")
	o.awaitLog(o.ready())
	require.Contains(t, o.model.prompt().last().Content, "SECOND")
	require.Equal(t, []string{"down"}, o.votes())
	o.requireQuiet(4)
}

func TestAThreadIsReadAgainForANewAudienceButNotFromBeforeItTaughtTheTeam(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	answer := o.ask("Plan the quince launch")
	o.bring(o.general, guest)
	o.say(o.general, post{user: asker, thread: answer.thread, to: theBot, text: "Sum up"})
	o.next(o.general, answer.thread)
	require.Contains(t, o.model.prompt().text(), "quince")

	project := o.join("project", member)
	thread := o.say(project, post{user: member, text: "Secret medlar salaries"})
	o.next(project, o.mention(project, asker, "!scope team"))
	o.say(project, post{user: asker, thread: thread, to: theBot, text: "Sum up"})
	require.Contains(t, o.next(project, thread).footer, "only the latest")
	require.NotContains(t, o.model.prompt().text(), "medlar")
}

func TestAMessageDeletedWhileItsThreadIsReadIsNotStored(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	thread := o.say(o.general, post{user: member, text: "Topic"})
	secret := o.say(o.general, post{user: member, thread: thread, text: "The word is quince"})
	reading, goOn := make(chan struct{}, 50), make(chan struct{})
	o.model.on(turn, func(request) reply {
		reading <- struct{}{}
		<-goOn
		return reply{text: "Done."}
	})
	o.say(o.general, post{user: asker, thread: thread, to: theBot, text: "Read", file: attached{name: "a.txt", data: []byte(strings.Repeat("medlar words\n", 3000))}})
	<-reading
	o.remove(o.general, secret)
	o.ask("!help")
	close(goOn)
	o.next(o.general, thread)
	require.NotContains(t, o.model.prompt().text(), "quince")
}
