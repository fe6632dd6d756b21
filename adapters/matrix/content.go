package matrix

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"maunium.net/go/mautrix/event"

	"azubi/adapters"
)

// messageOf returns what a client shows as a message in the form of an m.room.message, or else nil.
func messageOf(evt *event.Event) *event.MessageEventContent {
	switch evt.Type.Type {
	case event.EventMessage.Type:
		content := evt.Content.AsMessage()
		if slices.Contains([]event.MessageType{"", event.MsgVerificationRequest, "m.server_notice"}, content.MsgType) {
			return nil
		}
		return content
	case event.EventSticker.Type:
		content := evt.Content.AsMessage()
		return &event.MessageEventContent{MsgType: event.MsgText, Body: bracketed("Sticker", content.Body), RelatesTo: content.RelatesTo, Mentions: content.Mentions}
	case event.EventUnstablePollStart.Type, "m.poll.start":
		return pollOf(evt.Content.VeryRaw)
	}
	return nil
}

// pollOf reads a poll by its stable and its unstable names.
func pollOf(raw json.RawMessage) *event.MessageEventContent {
	textOf := func(part gjson.Result) string {
		return cmp.Or(part.Get(`org\.matrix\.msc1767\.text`).Str, part.Get(`m\.text.0.body`).Str, part.Get("body").Str)
	}
	poll := gjson.GetBytes(raw, `[org\.matrix\.msc3381\.poll\.start,m\.poll]|0`)
	content := &event.MessageEventContent{}
	_ = json.Unmarshal(raw, content) // for its relation and mentions, if it has any
	content.MsgType, content.Body = event.MsgText, bracketed("Poll", textOf(poll.Get("question")))
	for _, answer := range poll.Get("answers").Array() {
		content.Body += "\n- " + textOf(answer)
	}
	return content
}

func bracketed(kind, description string) string {
	if description = strings.TrimSpace(description); description == "" {
		return "[" + kind + "]"
	}
	return "[" + kind + ": " + description + "]"
}

// A reading is all that a person sees in a message.
type reading struct {
	// text is Markdown, with pills as the sender's client has spelled them.
	text  string
	pills []pill
	files []adapters.File
}

// read is the one way in which a message's content gets to the bot. A type that it doesn't know has its body, as in clients.
func read(content *event.MessageEventContent, sender string) reading {
	body, formatted := content.Body, content.GetFormattedCaption()
	var seen reading
	switch items := slices.Concat(content.UnstableGalleryItems, content.GalleryItems); {
	case content.MsgType.IsMedia():
		seen.files = []adapters.File{fileOf(content)}
		if body = content.GetCaption(); body == "" {
			formatted = ""
		}
	case len(items) > 0:
		for _, item := range items {
			seen.files = append(seen.files, fileOf(cmp.Or(item, &event.MessageEventContent{})))
		}
	}
	quotesInBody := strings.HasPrefix(body, "> <@") || strings.HasPrefix(body, "> * <@")
	if content.RelatesTo.GetReplyTo() != "" && quotesInBody {
		body = event.TrimReplyFallbackText(body)
	}
	seen.text, seen.pills = fullerOf(body, formatted)
	seen.text = strings.TrimSpace(seen.text)

	switch content.MsgType {
	case event.MsgEmote:
		seen.text = "* " + sender + " " + seen.text
	case event.MsgLocation:
		if !strings.Contains(seen.text, content.GeoURI) {
			seen.text += " " + content.GeoURI
		}
		seen.text = bracketed("Location", seen.text)
	default:
	}
	return seen
}
