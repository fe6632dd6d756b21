package matrix

import (
	"fmt"
	"html"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
	"azubi/adapters/internal/markdown"
)

// automatedKey marks a bot's message that isn't a notice (MSC3955). The bot sets
// it and answers no message that has it, so two of them can't get into a loop.
const automatedKey = "org.matrix.msc1767.automated"

func asks(reply adapters.Reply) bool {
	return reply.Kind == adapters.Card || reply.Kind == adapters.Question
}

// render makes a notice, which other bots don't answer. But the default push
// rules silence a notice even with a mention, so what waits for a person is text.
func render(reply adapters.Reply) *event.MessageEventContent {
	content := &event.MessageEventContent{MsgType: event.MsgNotice, Body: reply.Text, Format: event.FormatHTML, FormattedBody: markdown.HTML(reply.Text)}
	if asks(reply) || len(reply.Notify) > 0 {
		content.MsgType = event.MsgText
	}
	if footer := reply.Footer(); footer != "" {
		content.Body += "\n\n" + footer
		content.FormattedBody += `<p><sub><span data-mx-color="#8d97a5">` + html.EscapeString(footer) + "</span></sub></p>"
	}
	return content
}

// placed puts a message into its thread, or makes it an edit. Its list of mentions, even
// when empty, keeps any text from pinging. An edit is a notice that mentions nobody.
func (s *session) placed(to *room, content event.MessageEventContent, reply adapters.Reply) *event.Content {
	content.Mentions = &event.Mentions{}
	if reply.Replaces != "" {
		// Clients without edits show the outer text. The whole of it would double the event.
		return &event.Content{Parsed: &event.MessageEventContent{
			MsgType: event.MsgNotice, Body: fmt.Sprintf("* %.3000s", content.Body), Mentions: content.Mentions,
			NewContent: &content, RelatesTo: new(event.RelatesTo).SetReplace(id.EventID(reply.Replaces)),
		}}
	}
	for _, person := range reply.Notify {
		user := id.UserID(person)
		isBot := user == s.client.UserID || listed(s.Bots, user)
		if _, present := to.names[user]; present && !isBot {
			content.Mentions.Add(user)
		}
	}
	if thread := id.EventID(reply.Thread); thread != "" {
		content.RelatesTo = new(event.RelatesTo).SetThread(thread, thread)
	}
	if content.MsgType == event.MsgNotice {
		return &event.Content{Parsed: &content}
	}
	return &event.Content{Parsed: &content, Raw: map[string]any{automatedKey: true}}
}
