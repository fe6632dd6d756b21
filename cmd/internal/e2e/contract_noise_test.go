package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func lessNoise(t *testing.T, o *office) {
	answer := o.ask(releaseRequest)
	reactions := o.platform.(interface {
		reactions(channel, id string) []string
	}).reactions
	write := func(text, to, reply string) string {
		asked := len(o.model.got(turn))
		began, release := o.model.hold(turn, says(reply))
		id := o.say(o.general, post{user: asker, thread: answer.thread, to: to, text: text})
		<-began
		release()
		o.followUp(answer, "!skills") // which waits for that turn
		require.Len(t, o.model.got(turn), asked+1)
		return id
	}
	thanks := write("Merci beaucoup", "", "[thanked]\n\n[skills: none]")
	talk := write("Anna, have a look at this", "", "[not for me]")
	praise := write("is quite good, Anna", theBot, "[not for me]")
	require.Equal(t, []string{"👍"}, reactions(o.general, thanks))
	require.Empty(t, reactions(o.general, talk))
	require.Equal(t, []string{"👍"}, reactions(o.general, praise), "who names the bot gets some sign")
	o.requireQuiet(4)

	o.say(o.general, post{user: asker, thread: answer.thread, text: "!why"})
	require.Contains(t, o.next(o.general, answer.thread).text, "relied on "+releasePost, "the answer is still the last one")
}

func oneLine(t *testing.T, o *office) {
	o.ask("!remember Quince: the monthly fee is 30 euros")
	answer := o.ask(releaseRequest)
	const said = "Never use hashtags. And the monthly fee of Quince is 40 euros."
	o.model.hearsIn(said, lastingRule("Never use hashtags.", releasePost), lastingFact("The monthly fee of Quince is 40 euros.", "Quince"))
	o.model.on("compare", says(`{"relation":"contradicts","number":1}`))
	o.followUp(answer, said)

	line := o.changed(o.general, o.next(o.general, answer.thread), "takes the place of")
	require.Regexp(t, `^Learned for writing/release-post: Never use hashtags\. .* · Noted as n\d+ on Quince: .*40 euros\..*30 euros$`, line.text)
	o.requireQuiet(2)
	require.False(t, slices.ContainsFunc(o.list("notes", "list"), func(note row) bool { return note.Text == "Quince: the monthly fee is 30 euros" }))
}

func TestAQuestionIsNeverPassedOverAndASmallModelPassesOverNothing(t *testing.T) {
	tm := newTeam(t)
	tm.model.on(turn, says("[thanked]"))
	require.Equal(t, "👍", only(t, "notice", tm.after(event{Text: "Thanks"})).Text)
	require.Contains(t, only(t, "answer", tm.after(event{Text: "Thanks, and when is it due?"})).Text, "I can't write an answer")

	tm.model.on(turn, func(r request) reply {
		if strings.Contains(r.last().Content, "needs an answer in words") {
			return reply{text: "On Friday."}
		}
		return reply{text: "[not for me]"}
	})
	require.Equal(t, "On Friday.", only(t, "answer", tm.after(event{Text: "Anna, when is it due?"})).Text)
	require.Equal(t, "On Friday.", only(t, "answer", tm.after(event{Kind: "direct", Channel: "d1", Text: "Anna needs the date."})).Text)

	tm.model.on(turn, says("Gladly. [thanked]"))
	require.Equal(t, "Gladly.", only(t, "answer", tm.after(event{Text: "Thanks"})).Text)

	tm.configure("[learning]\ncareful = true")
	tm.model.on(turn, says("[not for me]"))
	only(t, "answer", tm.after(event{Text: "Write the post."}))
	require.NotContains(t, tm.model.prompt().text(), "[thanked]")
}
