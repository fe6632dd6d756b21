package slack

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

const (
	metadataType = "azubi_reply"
	// searchMargin is how much older than its reply a message is looked for, in case this machine's clock was set meanwhile.
	searchMargin = 10 * time.Minute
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
		_, err := a.write(ctx, reply, slices.Concat(richBlocks(reply.Text), trailer(reply)))
		return reply.Replaces, err
	}

	var timestamp string
	var err error
	if reply.Again && reply.Replaces == "" {
		timestamp, err = a.find(ctx, reply)
	}
	if final(err) { // there is no telling, and a second message is better than none
		err = nil
	}
	if timestamp == "" && err == nil {
		timestamp, err = a.writeSomehow(ctx, reply)
	}
	return idOf(reply.Channel, timestamp), forOutbox(err, reply.Channel)
}

// writeSomehow tries plainer forms of a reply for as long as Slack refuses its blocks.
func (a *Adapter) writeSomehow(ctx context.Context, reply adapters.Reply) (timestamp string, err error) {
	rich := slices.Concat(richBlocks(reply.Text), trailer(reply))
	forms := [][]slack.Block{rich, slices.Concat(plainBlocks(reply.Text), trailer(reply))}
	if thumbs := feedback(reply); thumbs != nil { // which not every workspace may have
		forms = slices.Insert(forms, 0, slices.Concat(rich, thumbs))
	}
	for _, blocks := range forms {
		timestamp, err = call(ctx, a, func() (string, error) { return a.write(ctx, reply, blocks) })
		if !refusedAs(err, "invalid_blocks", "invalid_blocks_format", "block_mismatch", "msg_blocks_too_long", "msg_too_long") {
			break
		}
		a.config.Log.Warn("slack: a reply's blocks were refused", "reply", reply.ID, "error", err)
	}
	return timestamp, err
}

// write makes one call, and returns the message's timestamp.
func (a *Adapter) write(ctx context.Context, reply adapters.Reply, blocks []slack.Block) (timestamp string, err error) {
	options := []slack.MsgOption{
		slack.MsgOptionBlocks(blocks...),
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
	messages, err := a.near(ctx, reply, a.clock.stamp(reply.Stored.Add(-searchMargin)))
	for _, m := range messages {
		if m.User == a.self.UserID && m.Metadata.Type == metadataType && m.Metadata.Payload.ID == reply.ID {
			return m.TS, nil
		}
	}
	return "", err
}

// near returns the messages since a timestamp where a reply would have landed.
func (a *Adapter) near(ctx context.Context, reply adapters.Reply, since string) (messages []message, err error) {
	if reply.Thread != "" {
		messages, err = a.replies(ctx, reply.Channel, timestampOf(reply.Thread), since)
	}
	if len(messages) == 0 && err == nil { // a reply to a deleted message lands in the channel
		messages, err = a.history(ctx, reply.Channel, since, since)
	}
	return messages, err
}
