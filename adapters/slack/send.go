package slack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

const (
	metadataType = "azubi_reply"
	workingEmoji = "eyes"
	// clockSkew is how far Slack's clock may be behind ours.
	clockSkew = 10 * time.Minute
)

// LongestText implements [adapters.Streamer]. Slack refuses blocks from about 13,000 characters on, markup included.
func (*Adapter) LongestText() int { return 8000 }

var errPaced = errors.New("too many edits")

// Send implements [adapters.Adapter]. Slack has no key against repeats, so a
// message carries the reply's id, and one that may have got through is looked for first.
func (a *Adapter) Send(ctx context.Context, reply adapters.Reply) (string, error) {
	if !a.online.Load() {
		return "", adapters.ErrOffline
	}
	if reply.Partial && reply.Replaces != "" {
		if !a.edits.Allow() {
			return "", errPaced
		}
		_, err := a.write(ctx, reply, richBlocks(reply.Text))
		return reply.Replaces, err
	}

	var timestamp string
	var err error
	if reply.Again && reply.Replaces == "" {
		timestamp, err = a.find(ctx, reply)
	}
	if timestamp == "" && err == nil {
		timestamp, err = call(ctx, a, func() (string, error) { return a.write(ctx, reply, richBlocks(reply.Text)) })
	}
	if refusedAs(err, "invalid_blocks", "msg_blocks_too_long", "msg_too_long") {
		a.config.Log.Warn("slack: formatting was refused, so the reply goes as plain text", "reply", reply.ID, "error", err)
		timestamp, err = call(ctx, a, func() (string, error) { return a.write(ctx, reply, plainBlocks(reply.Text)) })
	}
	switch {
	case deadToken(err):
		return "", adapters.ErrOffline
	case refusedAs(err, "not_in_channel", "channel_not_found"):
		return "", fmt.Errorf("is the bot in the channel %s? %w", reply.Channel, err)
	case refusedAs(err, "invalid_blocks", "msg_blocks_too_long", "msg_too_long", "is_archived", "message_not_found", "cant_update_message",
		"edit_window_closed", "cannot_reply_to_message", "restricted_action", "restricted_action_read_only_channel",
		"restricted_action_thread_only_channel", "restricted_action_non_threadable_channel", "restricted_action_thread_locked"):
		return "", fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
	}
	return idOf(reply.Channel, timestamp), err
}

// write makes one call, and returns the message's timestamp.
func (a *Adapter) write(ctx context.Context, reply adapters.Reply, body []slack.Block) (timestamp string, err error) {
	options := []slack.MsgOption{
		slack.MsgOptionBlocks(append(body, trailer(reply)...)...),
		slack.MsgOptionText(summary(reply.Text), false), slack.MsgOptionParse(false),
	}
	if reply.Replaces != "" {
		_, timestamp, _, err = a.api.UpdateMessageContext(ctx, reply.Channel, timestampOf(reply.Replaces), options...)
		return timestamp, err
	}
	// A preview would have Slack fetch an address that a model made up, with whatever it put into it.
	options = append(options, slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(), slack.MsgOptionDisableMarkdown(),
		slack.MsgOptionMetadata(slack.SlackMetadata{EventType: metadataType, EventPayload: map[string]any{"id": reply.ID}}))
	if reply.Thread != "" {
		options = append(options, slack.MsgOptionTS(timestampOf(reply.Thread)))
	}
	_, timestamp, err = a.api.PostMessageContext(ctx, reply.Channel, options...)
	return timestamp, err
}

// find returns the timestamp of the message that a reply has become, if there is one.
func (a *Adapter) find(ctx context.Context, reply adapters.Reply) (string, error) {
	messages, err := a.near(ctx, reply, stamp(reply.Stored.Add(-clockSkew)))
	for _, message := range messages {
		if message.User == a.self.UserID && message.Metadata.EventType == metadataType && message.Metadata.EventPayload["id"] == reply.ID {
			return message.Timestamp, nil
		}
	}
	return "", err
}

// near returns the messages since a timestamp where a reply would have landed.
func (a *Adapter) near(ctx context.Context, reply adapters.Reply, since string) (messages []slack.Message, err error) {
	if reply.Thread != "" {
		messages, err = a.replies(ctx, reply.Channel, timestampOf(reply.Thread), since)
	}
	if len(messages) == 0 && err == nil { // a reply to a deleted message lands in the channel
		messages, err = a.history(ctx, reply.Channel, since, since)
	}
	return messages, err
}

// Working implements [adapters.Streamer] with 👀 on the message, since an app can't show as typing.
func (a *Adapter) Working(ctx context.Context, channel, event string, done <-chan struct{}) {
	message := slack.NewRefToMessage(channel, timestampOf(event))
	if err := a.api.AddReactionContext(ctx, workingEmoji, message); err != nil && !refusedAs(err, "already_reacted") {
		return // people can manage without, and it is too late after a wait
	}
	<-done
	_ = a.do(ctx, func() error { return a.api.RemoveReactionContext(ctx, workingEmoji, message) })
}

// Download implements [adapters.Downloader]. The library gives the token to Slack's hosts only.
func (a *Adapter) Download(ctx context.Context, ref string) (io.ReadCloser, error) {
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(a.api.GetFileContext(ctx, ref, writer)) }()
	return reader, nil
}
