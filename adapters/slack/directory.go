package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

// Events keep the directory current. These times cover the events that were missed.
const (
	channelLifetime = 10 * time.Minute
	peopleLifetime  = time.Hour
)

// A directory remembers who is who, and who is where.
type directory struct {
	mu       sync.Mutex
	people   map[string]person
	named    map[string][]string // the ids, by lower-case name
	loaded   time.Time
	channels map[string]conversation
	epoch    int // rises when a channel changes
}

type conversation struct {
	info    *slack.Channel
	members []string
	loaded  time.Time
}

func newDirectory() *directory {
	return &directory{people: map[string]person{}, named: map[string][]string{}, channels: map[string]conversation{}}
}

func (a *Adapter) channel(ctx context.Context, id string) (adapters.Channel, error) {
	c, err := a.conversation(ctx, id)
	if err != nil {
		return adapters.Channel{}, err
	}
	channel := adapters.Channel{ID: id, Kind: adapters.Public, Outsiders: c.info.IsExtShared || c.info.IsPendingExtShared}
	switch {
	case c.info.IsIM:
		channel.Kind = adapters.Direct
	case c.info.IsMpIM || slices.Contains(a.config.PrivateChannels, id):
		channel.Kind, channel.Settled = adapters.Private, true
	case c.info.IsPrivate && !slices.Contains(a.config.TeamChannels, id):
		channel.Kind = adapters.Private
	}
	for i := 0; i < len(c.members) && !channel.Outsiders; i++ {
		member, err := a.person(ctx, c.members[i])
		if err != nil {
			return channel, err
		}
		channel.Outsiders = !member.Member && !member.harmless
	}
	return channel, nil
}

func (a *Adapter) conversation(ctx context.Context, id string) (c conversation, err error) {
	a.mu.Lock()
	known, epoch := a.channels[id], a.epoch
	a.mu.Unlock()
	if time.Since(known.loaded) < channelLifetime {
		return known, nil
	}
	c.loaded = time.Now()
	c.info, err = call(ctx, a, func() (*slack.Channel, error) {
		return a.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
	})
	if err != nil {
		return c, err
	}
	if c.info.IsIM {
		c.members = []string{c.info.User}
	} else if c.members, err = pages(ctx, a, func(cursor string) ([]string, string, error) {
		return a.api.GetUsersInConversationContext(ctx, &slack.GetUsersInConversationParameters{ChannelID: id, Cursor: cursor, Limit: 1000})
	}); err != nil {
		return c, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if epoch == a.epoch {
		a.channels[id] = c
	}
	return c, nil
}

// isIn reports whether the bot is a member of a channel.
func (a *Adapter) isIn(ctx context.Context, id string) (bool, error) {
	c, err := a.conversation(ctx, id)
	if absent(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return c.info.IsIM || slices.Contains(c.members, a.self.UserID), nil
}

func (d *directory) forgetChannel(id string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.channels, id)
	d.epoch++
}

func (d *directory) forgetChannels() {
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.channels)
	d.epoch++
}

// DirectChannel implements [adapters.Directory].
func (a *Adapter) DirectChannel(ctx context.Context, person string) (string, error) {
	if !a.online.Load() {
		return "", adapters.ErrOffline
	}
	opened, err := call(ctx, a, func() (*slack.Channel, error) {
		opened, _, _, err := a.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{person}})
		return opened, err
	})
	if err != nil {
		return "", forOutbox(err, person)
	}
	return opened.ID, nil
}

// Look implements [adapters.Directory].
func (a *Adapter) Look(ctx context.Context, channel, person string) (adapters.Channel, adapters.Person, error) {
	if !a.online.Load() {
		return adapters.Channel{}, adapters.Person{}, adapters.ErrOffline
	}
	where, err := a.channel(ctx, channel)
	if err != nil || person == "" {
		return where, adapters.Person{}, forOutbox(err, channel)
	}
	who, err := a.person(ctx, person)
	return where, who.Person, forOutbox(err, channel)
}

// Attends implements [adapters.Roster]. Slack still lists a deactivated person in their channels.
func (a *Adapter) Attends(ctx context.Context, channel, person string) (name string, present bool, _ error) {
	if !a.online.Load() {
		return "", false, adapters.ErrOffline
	}
	c, err := a.conversation(ctx, channel)
	if err != nil || !slices.Contains(c.members, person) {
		return "", false, err
	}
	if c.info.Name != "" && !c.info.IsMpIM {
		name = "#" + c.info.Name
	}
	who, err := a.person(ctx, person)
	return name, err == nil && !who.deactivated, err
}

// Link implements [adapters.Directory].
func (a *Adapter) Link(channel, message string) string { return a.LinkInThread(channel, "", message) }

// LinkInThread implements [adapters.ThreadLinker]. Without its thread, a client looks for a reply in the channel.
func (*Adapter) LinkInThread(channel, thread, message string) string {
	root, own := timestampOf(thread), timestampOf(message)
	if own == "" {
		return ""
	}
	channel = cmp.Or(channelOf(message), channel) // a shortcut brings a message into another channel
	link := "https://slack.com/archives/" + channel + "/p" + strings.Replace(own, ".", "", 1)
	if root != "" && root != own {
		link += "?thread_ts=" + root + "&cid=" + channel
	}
	return link
}
