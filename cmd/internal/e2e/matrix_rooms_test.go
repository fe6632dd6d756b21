//go:build goolm

package e2e

import (
	"html"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix"
	mx "maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

func namedDirectChat(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inSecret)
	direct := r.create(asker, mautrix.ReqCreateRoom{Name: "chat", IsDirect: true, Invite: []id.UserID{r.user(theBot)}})
	require.Contains(t, o.next(direct, "").text, "Azubi")
	answersInline := func() {
		o.say(direct, post{user: asker, text: "Hello"})
		require.Equal(t, "Here you are.", o.next(direct, "").text)
	}
	answersInline()

	// A new name wipes the invitation from the room's state.
	_, err := r.people[theBot].SendStateEvent(t.Context(), id.RoomID(direct), mx.StateMember, r.user(theBot).String(), mx.MemberEventContent{Membership: mx.MembershipJoin, Displayname: "Azubi"})
	require.NoError(t, err)
	o.reconfigure()
	answersInline()

	o.bring(direct, member)
	o.say(direct, post{user: asker, text: "Welcome"})
	o.next(direct, o.mention(direct, asker, "!help"))
	require.Len(t, o.model.got(turn), 2, "with a third person it is a channel")
}

var linkTag = regexp.MustCompile(`<a href="([^"]*)">`)

func linksAfterAnUpgrade(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inPlaintext)
	keep := func(room, name, page string) string {
		message := o.say(room, post{user: asker, to: theBot, text: "!keep", file: attached{name: name, data: []byte(page)}})
		require.Contains(t, o.next(room, message).text, "Kept")
		return message
	}
	old := r.create(asker, mautrix.ReqCreateRoom{Name: "open", Preset: "public_chat"})
	r.people[asker].invite(old, r.user(theBot))
	o.next(old, "")
	before := keep(old, "travel.md", travelPage)
	latest := r.upgrade(old)
	r.awaitMembership(asker, latest, mx.MembershipJoin)
	after := keep(latest, "leave.md", leavePage)
	o.reconfigure()

	requireCited := func(question, answer, room, message string) {
		o.model.on(turn, says(answer))
		markup := o.ask(question).markup
		require.Regexp(t, linkTag, markup)
		link, err := id.ParseMatrixToURL(html.UnescapeString(linkTag.FindStringSubmatch(markup)[1]))
		require.NoError(t, err)
		require.Equal(t, id.RoomID(room).EventURI(id.EventID(message), "localhost"), link)
	}
	requireCited("How many days of leave?", "See leave.md for that.", latest, after)
	requireCited(hotelQuestion, "See travel.md for that.", old, before)
}

func missingPowerLevel(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inPlaintext)
	review := o.join("review", reviewer)
	restrict := func(room string, change func(*mx.PowerLevelsEventContent)) {
		var levels mx.PowerLevelsEventContent
		require.NoError(t, r.people[asker].StateEvent(t.Context(), id.RoomID(room), mx.StatePowerLevels, "", &levels))
		change(&levels)
		_, err := r.people[asker].SendStateEvent(t.Context(), id.RoomID(room), mx.StatePowerLevels, "", &levels)
		require.NoError(t, err)
	}
	const lack = "m.room.message takes power level 50 there, and the bot has 0"
	restrict(review, func(levels *mx.PowerLevelsEventContent) { levels.EventsDefault = 50 })
	require.Contains(t, o.diagnoses(), "failed matrix: review room")
	require.Contains(t, o.try("", "doctor", "--quick").stdout, lack)
	o.mention(review, asker, "Hello")
	o.awaitLog(lack)

	restrict(review, func(levels *mx.PowerLevelsEventContent) { levels.SetEventLevel(mx.EventMessage, 0) })
	restrict(o.general, func(levels *mx.PowerLevelsEventContent) { levels.EventsDefault = 50 })
	require.Subset(t, o.diagnoses(), []string{"warning matrix: review room", "warning matrix: " + r.alias("general")})

	for _, room := range []string{review, o.general} {
		restrict(room, func(levels *mx.PowerLevelsEventContent) { levels.SetUserLevel(r.user(theBot), 50) })
	}
	require.NotRegexp(t, "matrix", o.diagnoses())
}
