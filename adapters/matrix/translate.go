package matrix

import (
	"cmp"
	"strings"
	"time"

	"maunium.net/go/mautrix/event"

	"azubi/adapters"
)

// translate reads a decrypted event. The result has no sender or channel yet, and
// is zero for a kind of event that the bot doesn't know.
func (s *session) translate(in *room, evt *event.Event, sent time.Time) adapters.Event {
	translated := adapters.Event{ID: evt.ID.String(), Sent: sent}
	switch content := evt.Content.Parsed.(type) {
	case *event.ReactionEventContent:
		translated.Type = adapters.Reaction
		translated.Target, translated.Emoji = content.RelatesTo.GetAnnotationID().String(), content.RelatesTo.GetAnnotationKey()
	case *event.RedactionEventContent:
		// Only the server checks who may redact what, and it can't look into an encrypted event.
		if evt.Mautrix.WasEncrypted {
			return adapters.Event{}
		}
		translated.Type = adapters.Deletion
		translated.Target = cmp.Or(evt.Redacts, content.Redacts).String()
	default:
		message := messageOf(evt)
		if message == nil {
			return adapters.Event{}
		}
		seen := read(message, in.nameOf(evt.Sender))
		translated.Type, translated.Files = adapters.Message, seen.files
		translated.Thread, translated.Target = threadOf(message.RelatesTo), message.RelatesTo.GetNonFallbackReplyTo().String()
		translated.Text, translated.Addressed, translated.AddressesOthers = address(in, s.client.UserID, evt.Sender, message, seen)
	}
	return translated
}

// isRequest is false for an edit, and for what a bot has sent.
func isRequest(evt *event.Event) bool {
	message := messageOf(evt)
	fromBot := message.MsgType == event.MsgNotice || evt.Content.Raw[automatedKey] == true
	return !fromBot && message.RelatesTo.GetReplaceID() == ""
}

// threadOf drops an id that can't be one. The sender chooses it, and the bot would refuse the whole event.
func threadOf(relation *event.RelatesTo) string {
	thread := relation.GetThreadParent().String()
	if len(thread) > 255 || strings.ContainsRune(thread, 0) {
		return ""
	}
	return thread
}
