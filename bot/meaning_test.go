package bot

import (
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/adapters"
)

func TestWhatAnEventMeans(t *testing.T) {
	says := func(text string) adapters.Event { return adapters.Event{Type: adapters.Message, Text: text} }
	reacts := func(emoji string) adapters.Event { return adapters.Event{Type: adapters.Reaction, Emoji: emoji} }
	for _, c := range []struct {
		event        adapters.Event
		plain, asked meaning
	}{
		{says("Yes, please!"), request, yes},
		{says("Yes, please keep that"), request, yes},
		{says("Ja, merk dir das."), request, yes},
		{says("passt"), request, yes},
		{says("No, just this once"), request, no},
		{says("No, the fee is 40"), request, request},
		{says("Nein."), request, no},
		{says("yes, but shorter"), request, request},
		{says(" !STOP"), stopCommand, stopCommand},
		{says("!learn a: b\nc"), command, command},
		{says("!!! it is down"), request, request},
		{says(":white_check_mark:"), request, yes},
		{says("❌"), request, no},
		{says("x"), request, request},
		{adapters.Event{Type: adapters.Choice, Yes: true}, nothing, yes},
		{reacts("thumbsup"), upvote, nothing},
		{reacts("thumbsdown::skin-tone-6"), downvote, nothing},
		{reacts("heavy_check_mark"), nothing, yes},
		{reacts("x"), nothing, no},
		{reacts("👍🏿"), upvote, nothing},
		{reacts("+1::skin-tone-3"), upvote, nothing},
		{reacts("👎\ufe0f"), downvote, nothing},
		{reacts("✔️"), nothing, yes},
		{reacts("❌"), nothing, no},
		{adapters.Event{Type: adapters.Reaction, Emoji: "✅", Removed: true}, nothing, nothing},
	} {
		require.Equal(t, c.plain, Emoji{}.plain().meaningOf(c.event, unasked), "%+v", c.event)
		require.Equal(t, c.asked, Emoji{}.plain().meaningOf(c.event, strictly), "%+v", c.event)
	}
}

func TestAQuestionAboutWhatToLearnTakesMoreAnswersThanAToolCall(t *testing.T) {
	for text, want := range map[string][2]meaning{
		"ok": {request, yes}, "OK, thanks!": {request, yes}, "👍": {request, yes}, ":+1:": {request, yes}, "👎🏽": {request, no},
		"D’accord": {request, yes}, "alles klar 👍": {request, yes}, "sounds good": {request, yes},
		"Ja klar": {yes, yes}, "Oui": {yes, yes}, "¡Sí!": {yes, yes}, "ok, yes": {yes, yes}, "はい。": {yes, yes}, "yes ✅": {yes, yes},
		"Non merci": {no, no}, "no, just this once": {no, no}, "Nee, nur diesmal": {no, no},
		"ok?": {request, request}, "yes no": {request, request}, "yes ❌": {request, request}, "thanks": {request, request}, "": {request, request},
		"yes, but only for newsletters": {request, request}, "ok now write the mail": {request, request}, "yes, just this once": {request, request},
	} {
		event, emoji := adapters.Event{Type: adapters.Message, Text: text}, Emoji{}.plain()
		require.Equal(t, want, [2]meaning{emoji.meaningOf(event, strictly), emoji.meaningOf(event, casually)}, text)
	}
	require.Equal(t, yes, Emoji{}.plain().meaningOf(adapters.Event{Type: adapters.Reaction, Emoji: "+1"}, casually))
}
