package matrix

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// translated reads an event that Ann has sent in a room with Bo and the bot.
func translated(t *testing.T, kind, content string) adapters.Event {
	s := &session{client: &mautrix.Client{UserID: "@azubi:x.org"}}
	in := &room{names: map[id.UserID]string{"@azubi:x.org": "Azubi", "@ann:x.org": "Ann", "@bo:x.org": "Bo"}}
	var evt event.Event
	require.NoError(t, json.Unmarshal([]byte(`{"sender":"@ann:x.org","type":"`+kind+`","content":`+content+`}`), &evt))
	plain, err := s.readable(t.Context(), in, &evt)
	require.NoError(t, err)
	return s.translate(in, plain, time.Time{})
}

func withHTML(body, markup string) string {
	encoded, _ := json.Marshal(event.MessageEventContent{MsgType: event.MsgText, Body: body, Format: event.FormatHTML, FormattedBody: markup})
	return string(encoded)
}

func TestTheTypedTextCountsUnlessTheHTMLShowsMore(t *testing.T) {
	const pill = "[Bo](https://matrix.to/#/@bo:x.org)"
	for _, c := range []struct{ body, markup, want string }{
		{"!teach a: *one*\n1) two", "!teach a: <em>one</em><ol><li>two</li></ol>", "!teach a: *one*\n1) two"},
		{"See x.org", `See <a href="https://x.org/">x.org</a>`, "See x.org"},
		{"See this", `See <a href="https://x.org/a">this</a>`, "See [this](https://x.org/a)"},
		{"It is [Spoiler]", "It is <span data-mx-spoiler>quince</span>", "It is ||quince||"},
		{"Prices", "<table><tr><th>Item</th><th>Price</th></tr><tr><td>Quince</td><td>3</td></tr></table>", "Item | Price |\n\nQuince | 3 |"},
		{"Look", `Look <img src="mxc://x.org/1" alt="a chart">`, "Look [Image: a chart]"},
		{"Alert", "Disk\nfull, <a href='https://matrix.to/#/@bo:x.org'>Bo</a>", "Disk full, @Bo"},
		{"Ask " + pill + " too", `Ask <a href="https://matrix.to/#/@bo:x.org">Bo</a> too`, "Ask @Bo too"},
		{"`" + pill + "`", "<code>" + pill + "</code>", "`" + pill + "`"},
		{"Deep", strings.Repeat("<b>", 10_000) + "down", "Deep"},
	} {
		require.Equal(t, c.want, translated(t, "m.room.message", withHTML(c.body, c.markup)).Text)
	}
}

func TestOtherKindsOfMessageAreReadOrNamed(t *testing.T) {
	for _, c := range []struct {
		kind, content, text string
		files               []string
	}{
		{"m.poll.start", `{"m.poll":{"question":{"m.text":[{"body":"When?"}]},"answers":[{"m.text":[{"body":"Now"}]}]}}`, "[Poll: When?]\n- Now", nil},
		{"m.room.message", `{"msgtype":"org.example.new","body":"Its fallback"}`, "Its fallback", nil},
		{"m.room.message", `{"msgtype":"m.audio","body":"voice.ogg","url":"mxc://x.org/1"}`, "", []string{"voice.ogg"}},
		{"m.room.message", `{"msgtype":"dm.filament.gallery","body":"Both","itemtypes":[{"body":"a.png","url":"mxc://x.org/1"},{"body":"b.png"}]}`, "Both", []string{"a.png", "b.png"}},
	} {
		message := translated(t, c.kind, c.content)
		require.Equal(t, adapters.Message, message.Type)
		require.Equal(t, c.text, message.Text)
		var names []string
		for _, file := range message.Files {
			names = append(names, file.Name)
		}
		require.Equal(t, c.files, names)
	}
	require.Equal(t, []adapters.File{{Name: "lost.pdf"}}, translated(t, "m.room.message", `{"msgtype":"m.file","body":"lost.pdf"}`).Files)
	require.Zero(t, translated(t, "m.room.message", `{"msgtype":"m.key.verification.request","body":"Verify me"}`))
}

func TestWhomAMessageAddresses(t *testing.T) {
	const (
		reply    = `"m.relates_to":{"m.in_reply_to":{"event_id":"$1"}}`
		inThread = `"m.relates_to":{"rel_type":"m.thread","event_id":"$1","is_falling_back":true,"m.in_reply_to":{"event_id":"$2"}}`
		listsBo  = `"m.mentions":{"user_ids":["@bo:x.org"]}`
		html     = `"format":"org.matrix.custom.html","formatted_body":`
		botsPill = `<a href='https://matrix.to/#/@azubi:x.org'>Azubi</a>`
	)
	for _, c := range []struct {
		fields, text    string
		toBot, toOthers bool
	}{
		{`"body":"Azubi is good"`, "Azubi is good", false, false},
		{`"body":"Azubi, hello"`, "hello", true, false},
		{`"body":"Ask @azubi:x.org"`, "Ask @azubi:x.org", true, false},
		{`"body":"Ask Azubi",` + html + `"Ask ` + botsPill + `"`, "Ask Azubi", true, false},
		{`"body":"Bo: hi",` + html + `"<a href='https://matrix.to/#/%40bo%3Ax.org'>Bo</a>: hi"`, "Bo: hi", false, true},
		{`"body":"@room lunch","m.mentions":{"room":true}`, "@room lunch", false, true},
		{`"body":"Both, Bo said",` + inThread + `,` + listsBo, "Both, Bo said", false, false},
		{`"body":"And you, @Bo?",` + inThread + `,` + listsBo, "And you, @Bo?", false, true},
		{`"body":"Bo, and you?",` + inThread + `,` + listsBo, "Bo, and you?", false, true},
		{`"body":"I agree",` + reply + `,` + listsBo, "I agree", false, true},
		{`"body":"> <@bo:x.org> Azubi: hi\n\nQuite","m.mentions":{},` + reply, "Quite", false, false},
		{`"body":"> <@bo:x.org> Azubi\n\nQuite",` + html + `"<mx-reply>` + botsPill + `</mx-reply>Quite",` + reply, "Quite", false, false},
		{`"body":"> my own quote\n\nQuite",` + reply, "> my own quote\n\nQuite", false, false},
	} {
		message := translated(t, "m.room.message", `{"msgtype":"m.text",`+c.fields+`}`)
		require.Equal(t, []any{c.text, c.toBot, c.toOthers}, []any{message.Text, message.Addressed, message.AddressesOthers}, c.fields)
	}
}
