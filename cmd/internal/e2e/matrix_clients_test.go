//go:build goolm

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	mx "maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

func formatted(body, markup string, mentioned ...id.UserID) *mx.MessageEventContent {
	return &mx.MessageEventContent{MsgType: mx.MsgText, Body: body, Format: mx.FormatHTML, FormattedBody: markup, Mentions: &mx.Mentions{UserIDs: mentioned}}
}

// fromElementX is a message that opens with a pill, as Element X sends it.
func fromElementX(to id.UserID, text string) *mx.MessageEventContent {
	return formatted(fmt.Sprintf("[%s](https://matrix.to/#/%[1]s) %s", to, text), fmt.Sprintf(`<a href="https://matrix.to/#/%s">%[1]s</a> %s`, to, text), to)
}

func commandsAfterPills(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inSecret)
	bot := r.user(theBot)
	link := "https://matrix.to/#/" + bot.String()
	pill := func(address, label string) string { return fmt.Sprintf(`<a href="%s">%s</a>`, address, label) }
	old := formatted(`"azubi" (`+link+`): !scope`, pill(link, "azubi")+": !scope")
	old.Mentions = nil
	for _, client := range []struct {
		name    string
		content *mx.MessageEventContent
	}{
		{"Element X", fromElementX(bot, "!scope")},
		{"Element", formatted("azubi: !scope", pill(link, "azubi")+": !scope", bot)},
		{"a rich text editor", formatted("azubi\u00a0!scope", pill("https://matrix.to/#/"+url.QueryEscape(bot.String()), "azubi")+"&nbsp;!scope", bot)},
		{"a name from before", formatted("Trainee: !scope", pill("matrix:u/"+bot.String()[1:], "Trainee")+": !scope", bot)},
		{"FluffyChat", formatted("@[azubi] !scope", pill(link, "@[azubi]")+" !scope", bot)},
		{"old Element Android", old},
		{"a pill at the end", formatted("!scope azubi", "!scope "+pill(link, "azubi"), bot)},
	} {
		require.Equal(t, teachesTeam, o.next(o.general, r.post(o.general, asker, client.content)).text, client.name)
	}
	require.Empty(t, o.model.got(turn))
}

func lastSpeakerInAThread(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inSecret)
	after := func(thread, last, speaker string, content *mx.MessageEventContent) {
		content.Mentions.Add(r.user(speaker))
		content.RelatesTo = new(mx.RelatesTo).SetThread(id.EventID(thread), id.EventID(last))
		r.post(o.general, asker, content)
	}
	plain := func(text string) *mx.MessageEventContent { return r.content(post{text: text}) }
	thread := o.ask("Hello").thread
	last := o.say(o.general, post{user: member, thread: thread, text: "And in French?"})
	o.next(o.general, thread)
	after(thread, last, member, plain("Remember what member said"))
	o.next(o.general, thread)
	require.Equal(t, "Message from asker:\nRemember what member said", o.model.prompt().asked())
	after(thread, last, member, fromElementX(r.user(member), "what do you think?"))

	// Nor is the bot addressed, where it has spoken last in a thread of colleagues.
	theirs := o.say(o.general, post{user: member, text: "Lunch?"})
	o.say(o.general, post{user: member, thread: theirs, to: theBot, text: "Where?"})
	after(theirs, o.next(o.general, theirs).id, theBot, plain("See you there"))
	o.requireQuiet(4)
}

func allThatPeopleSee(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inSecret)
	direct := o.join("")
	image := r.content(post{user: asker, text: "See this", file: attached{name: "chart.png", data: picture(t)}})
	image.MsgType, image.Format, image.FormattedBody = mx.MsgImage, mx.FormatHTML, `See <a href="https://example.org/q3">this</a>`
	text := func(words string) fields { return fields{"org.matrix.msc1767.text": words} }
	for _, message := range []struct {
		kind    mx.Type
		content any
		want    string
	}{
		{mx.EventMessage, formatted("Read the plan", `Read <a href="https://example.org/plan">the plan</a>`), "Read [the plan](https://example.org/plan)"},
		{mx.EventMessage, fromElementX(r.user(asker), "is my name"), "@asker is my name"},
		{mx.EventMessage, fields{"msgtype": "m.emote", "body": "needs a title"}, "* asker needs a title"},
		{mx.EventMessage, fields{"msgtype": "m.location", "body": "The depot", "geo_uri": "geo:52.5,13.4"}, "[Location: The depot geo:52.5,13.4]"},
		{mx.EventSticker, fields{"body": "A waving cat", "url": "mxc://localhost/cat", "info": fields{}}, "[Sticker: A waving cat]"},
		{mx.EventUnstablePollStart, fields{"org.matrix.msc3381.poll.start": fields{"question": text("Which day?"), "answers": []fields{text("Monday"), text("Friday")}}}, "[Poll: Which day?]\n- Monday\n- Friday"},
		{mx.EventMessage, image, "See [this](https://example.org/q3)"},
	} {
		r.send(direct, asker, message.kind, message.content)
		o.next(direct, "")
		require.Contains(t, o.model.prompt().last().Content, "Message from asker:\n"+message.want)
	}
	require.Len(t, o.model.prompt().last().Images, 1)
}

func namesakes(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inPlaintext)
	rename := func(user, name string) {
		_, err := r.people[user].SendStateEvent(t.Context(), id.RoomID(o.general), mx.StateMember, r.user(user).String(), mx.MemberEventContent{Membership: mx.MembershipJoin, Displayname: name})
		require.NoError(t, err)
	}
	rename(member, "Asker")
	o.ask("Hello")
	require.Equal(t, fmt.Sprintf("Message from asker (%s):\nHello", r.user(asker)), o.model.prompt().asked())

	rename(member, theBot)
	r.post(o.general, asker, formatted("azubi: Lunch?", fmt.Sprintf(`<a href="https://matrix.to/#/%s">azubi</a>: Lunch?`, r.user(member)), r.user(member)))
	o.requireQuiet(1)
}

func zoneFromProfile(t *testing.T, server *homeserver) {
	o, _ := newMatrixOffice(t, server, inPlaintext, func(r *rooms) {
		for user, field := range map[string][2]string{asker: {"m.tz", "Asia/Kathmandu"}, member: {"us.cloke.msc4175.tz", "America/Lima"}} {
			client := r.people[user]
			if server == dendrite { // which has no such fields
				r.relay.rewrite("/profile/"+client.UserID.String(), func(_ http.Header, body string) string {
					return strings.Replace(body, "{", fmt.Sprintf("{%q:%q,", field[0], field[1]), 1)
				})
				continue
			}
			_, err := client.MakeRequest(t.Context(), http.MethodPut, client.BuildClientURL("v3", "profile", client.UserID, field[0]), fields{field[0]: field[1]}, nil)
			require.NoError(t, err)
		}
	})
	for user, zone := range map[string]string{asker: "Asia/Kathmandu", member: "America/Lima"} {
		o.next(o.general, o.mention(o.general, user, "What is due in two hours?"))
		require.Contains(t, o.model.prompt().last().Content, "in the time zone "+zone)
	}
}
