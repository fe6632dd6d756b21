package slack

import (
	"cmp"
	"context"
	"strings"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

// A notification has the fields of every event that the adapter reads, but for the user of a user_change.
type notification struct {
	message
	Type      string `json:"type"`
	EventTS   string `json:"event_ts"`
	Channel   string `json:"channel"`
	ChannelID string `json:"channel_id"`

	Reaction string                       `json:"reaction"`
	Item     struct{ Channel, TS string } `json:"item"`
	ItemUser string                       `json:"item_user"`

	Changed   message `json:"message"`
	Previous  message `json:"previous_message"`
	DeletedTS string  `json:"deleted_ts"`

	Inviter string `json:"inviter"`
	Tab     string `json:"tab"`
}

func (n notification) channel() string { return cmp.Or(n.Channel, n.ChannelID, n.Item.Channel) }

// changesChannel reports whether other people may be able to read a channel now.
func (n notification) changesChannel() bool {
	switch n.Type {
	case "member_joined_channel", "member_left_channel", "channel_shared", "channel_unshared":
		return true
	}
	return strings.HasPrefix(n.Subtype, "channel_") || strings.HasPrefix(n.Subtype, "group_")
}

// updateDirectory takes no call. So it needn't wait in a lane, and no reply goes out meanwhile to readers who have changed.
func (a *Adapter) updateDirectory(e envelope) {
	var changed struct{ Event struct{ User slack.User } }
	if e.Event.Type == "user_change" && decode(e.raw, &changed) == nil {
		a.remember(changed.Event.User)
	}
	if e.Event.changesChannel() {
		a.forgetChannel(e.Event.channel())
	}
}

func (a *Adapter) notice(ctx context.Context, bot adapters.Link, n notification) error {
	switch n.Type {
	case "app_mention":
		if n.Edited == nil { // an edit raises the mention again
			return a.deliverMessage(ctx, bot, n.Channel, n.message)
		}
	case "message":
		return a.noticeMessage(ctx, bot, n)
	case "reaction_added", "reaction_removed":
		if n.Item.TS != "" && cmp.Or(n.ItemUser, a.self.UserID) == a.self.UserID {
			reaction := reactionEvent(n.Item.Channel, n.Item.TS, n.User, n.Reaction, n.EventTS)
			reaction.Removed = n.Type == "reaction_removed"
			return a.deliver(ctx, bot, n.Item.Channel, n.User, reaction)
		}
	case "member_joined_channel":
		if n.User == a.self.UserID {
			return a.deliver(ctx, bot, n.Channel, cmp.Or(n.Inviter, n.User), adapters.Event{Type: adapters.Joined, ID: idOf(n.Channel, cmp.Or(n.EventTS, "0"), "joined")})
		}
	case "app_home_opened":
		if n.Tab == "home" {
			a.publishHome(ctx, bot, n.User)
		}
	case "app_uninstalled", "tokens_revoked":
		_, _ = call(ctx, a, func() (*slack.AuthTestResponse, error) { return a.api.AuthTestContext(ctx) }) // ends the run, if it was our token
	}
	return nil
}

func (a *Adapter) noticeMessage(ctx context.Context, bot adapters.Link, n notification) error {
	deleted := n.DeletedTS
	if n.Changed.isTombstone() {
		deleted = n.Changed.TS
	}
	if deleted != "" {
		dropHeld(bot, func(_, message string) bool { return message == idOf(n.Channel, deleted) })
		// Slack doesn't say who deleted it.
		_, err := bot.Receive(adapters.Event{
			Type: adapters.Deletion, ID: idOf(n.Channel, deleted, "deleted"), Target: idOf(n.Channel, deleted),
			Sender: adapters.Person{ID: a.self.UserID},
		})
		return err
	}
	// A catch-up mustn't take an edit for a request. Any other change, such as a link's preview, can overtake the message itself.
	if n.Changed.Edited != nil && !a.isMentioned(n.Previous) {
		edit := adapters.Event{Type: adapters.Edited, ID: idOf(n.Channel, n.Changed.TS), Addressed: a.isMentioned(n.Changed)}
		return a.deliver(ctx, bot, n.Channel, n.Changed.User, edit)
	}
	return a.deliverMessage(ctx, bot, n.Channel, n.message)
}

func (a *Adapter) isMentioned(in message) bool {
	var found adapters.Event
	a.spellOut(shown(in.Text, in.Blocks, in.BotID != ""), &found)
	return found.Addressed
}

// deliverMessage passes on what a person wrote. What an app posts in their name is for the bot only if it says so.
func (a *Adapter) deliverMessage(ctx context.Context, bot adapters.Link, channel string, m message) error {
	if automatic := m.BotID != "" && !a.isMentioned(m); automatic || !m.isWritten() {
		return nil
	}
	event, err := a.read(ctx, channel, m)
	if err != nil {
		return err
	}
	return a.deliver(ctx, bot, channel, m.User, event)
}

func reactionEvent(channel, timestamp, user, name, when string) adapters.Event {
	return adapters.Event{Type: adapters.Reaction, ID: idOf(channel, timestamp, user, name, when), Target: idOf(channel, timestamp), Emoji: name}
}

// deliver adds sender and channel to an event, and drops it if it is a bot's.
func (a *Adapter) deliver(ctx context.Context, bot adapters.Link, channel, user string, event adapters.Event) error {
	if user == "" || event.ID == "" {
		return nil
	}
	sender, err := a.person(ctx, user)
	if fromBot := sender.bot && event.Type != adapters.Joined; err != nil || fromBot {
		return err
	}
	event.Sender = sender.Person
	if event.Channel, err = a.channel(ctx, channel); absent(err) {
		return nil // the bot has been removed since
	} else if err != nil {
		return err
	}
	_, err = bot.Receive(event)
	return err
}
