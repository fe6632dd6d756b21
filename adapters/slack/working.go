package slack

import (
	"context"
	"strings"
	"time"

	"github.com/kyokomi/emoji/v2"
	"github.com/slack-go/slack"

	"azubi/adapters"
)

const (
	workingEmoji = "eyes"
	// statusRenewal is short, since Slack drops a status at each message of the bot, and not only after two minutes.
	statusRenewal = 15 * time.Second
)

// ShowStatus implements [adapters.StatusLiner]. A status needs a thread. Without one, or if Slack refuses it, there is 👀.
func (a *Adapter) ShowStatus(ctx context.Context, status adapters.Reply, done <-chan struct{}) {
	set := func(text string) error {
		return a.api.SetAssistantThreadsStatusContext(ctx, slack.AssistantThreadsSetStatusParameters{
			ChannelID: status.Channel, ThreadTS: timestampOf(status.Thread), Status: text,
		})
	}
	if status.Thread == "" || set(status.Text) != nil {
		a.Working(ctx, status.Channel, status.Event, done)
		return
	}
	for ticks := time.Tick(statusRenewal); ; {
		select {
		case <-ticks:
			_ = set(status.Text)
		case <-done:
			_ = a.do(ctx, func() error { return set("") })
			return
		}
	}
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

// React implements [adapters.Reactor].
func (a *Adapter) React(ctx context.Context, reply adapters.Reply) error {
	if !a.online.Load() {
		return adapters.ErrOffline
	}
	names := emoji.RevCodeMap()[reply.Text]
	if len(names) == 0 {
		return adapters.ErrUndeliverable
	}
	err := a.api.AddReactionContext(ctx, strings.Trim(names[0], ":"), slack.NewRefToMessage(reply.Channel, timestampOf(reply.Event)))
	if refusedAs(err, "already_reacted") {
		return nil
	}
	return forOutbox(err, reply.Channel)
}
