package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/slack-go/slack"
	"golang.org/x/sync/errgroup"

	"azubi/adapters"
)

const (
	// Slack lists a reply only under its thread's first message, and a reaction only on its
	// message. So a catch-up looks further back for those: in a channel, and in a direct chat that is in use.
	channelDepth, directDepth = 14 * 24 * time.Hour, 24 * time.Hour
	// mostAskedThreads stays below a minute's calls of conversations.replies.
	mostAskedThreads = 20
	// channelsAtOnce lets a catch-up go on beside a channel that has to wait.
	channelsAtOnce = 4
)

// A search is the part of a catch-up for one channel.
type search struct {
	channel string
	// What was written after since is new. The history is read back to depth, if that is earlier.
	since, depth string
	// threads are the bot's own. Each takes a call, unless the history shows it.
	threads []string
}

// catchUp delivers what was written after the position. The bot knows what it has had already.
func (a *Adapter) catchUp(ctx context.Context, bot adapters.Link, position string) error {
	var searches []search
	err := persist(ctx, func() (err error) {
		searches, err = a.plan(ctx, bot, max(position, a.clock.ago(a.config.CatchUp)))
		return err
	})
	faults := make([]error, len(searches))
	var group errgroup.Group
	group.SetLimit(channelsAtOnce)
	for i, s := range searches {
		group.Go(func() error {
			faults[i] = persist(ctx, func() error { return a.catchUpIn(ctx, bot, s) })
			return nil
		})
	}
	return errors.Join(err, group.Wait(), errors.Join(faults...), a.loadPeople(ctx))
}

// persist tries a step a few times, since the whole catch-up would have to begin again without it.
func persist(ctx context.Context, step func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, step() }, backoff.WithMaxTries(4), backoff.WithMaxElapsedTime(time.Minute))
	return err
}

// plan puts the channels in which the bot has answered lately first, and the direct chats that lie idle last.
func (a *Adapter) plan(ctx context.Context, bot adapters.Link, since string) (searches []search, _ error) {
	recent, err := bot.Recent()
	if err != nil {
		return nil, err
	}
	channels, err := pages(ctx, a, func(cursor string) ([]slack.Channel, string, error) {
		return a.api.GetConversationsForUserContext(ctx, &slack.GetConversationsForUserParameters{
			Types: []string{"public_channel", "private_channel", "im", "mpim"}, ExcludeArchived: true, Cursor: cursor, Limit: 200,
		})
	})
	rank, threads := map[string]int{}, a.activeThreads(recent)
	for _, channel := range channels {
		s := search{channel: channel.ID, since: since, depth: a.clock.ago(channelDepth), threads: threads[channel.ID]}
		rank[s.channel] = slices.IndexFunc(recent, func(t adapters.Thread) bool { return t.Channel == s.channel })
		switch idle := rank[s.channel] < 0; {
		case idle && channel.IsIM:
			rank[s.channel], s.depth = len(recent)+1, since
		case idle:
			rank[s.channel] = len(recent)
		case channel.IsIM:
			s.depth = a.clock.ago(directDepth)
		}
		searches = append(searches, s)
	}
	slices.SortStableFunc(searches, func(a, b search) int { return cmp.Compare(rank[a.channel], rank[b.channel]) })
	return searches, err
}

// activeThreads returns, by channel, the bot's latest threads, and the latest of those that are too old for any history.
func (a *Adapter) activeThreads(recent []adapters.Thread) map[string][]string {
	threads, horizon := map[string][]string{}, a.clock.ago(channelDepth)
	young, old := 0, 0
	for _, thread := range recent {
		root, count := timestampOf(thread.ID), &young
		if root < horizon {
			count = &old
		}
		if root != "" && *count < mostAskedThreads {
			*count++
			threads[thread.Channel] = append(threads[thread.Channel], root)
		}
	}
	return threads
}

// catchUpIn gives up on a channel that Slack refuses for good, or it would hold the position back for all.
func (a *Adapter) catchUpIn(ctx context.Context, bot adapters.Link, s search) error {
	messages, err := a.missed(ctx, s)
	for i := 0; i < len(messages) && err == nil; i++ {
		if m := messages[i]; m.User == a.self.UserID {
			err = a.catchUpReactions(ctx, bot, s.channel, m)
		} else if m.TS > s.since {
			err = a.deliverMessage(ctx, bot, s.channel, m)
		}
	}
	if !final(err) {
		return err
	}
	if !absent(err) {
		a.config.Log.Warn("slack: a channel can't be caught up", "channel", s.channel, "error", err)
	}
	return nil
}

// missed returns the messages that a search finds, in order.
func (a *Adapter) missed(ctx context.Context, s search) ([]message, error) {
	messages, err := a.history(ctx, s.channel, s.since, s.depth)
	if err != nil {
		return nil, err
	}
	threads := slices.DeleteFunc(slices.Clone(s.threads), func(root string) bool {
		return slices.ContainsFunc(messages, func(m message) bool { return m.TS == root })
	})
	for _, root := range messages {
		if root.LatestReply > s.since {
			threads = append(threads, root.TS)
		}
	}
	for _, root := range threads {
		replies, err := a.replies(ctx, s.channel, root, "")
		if err != nil {
			return nil, err
		}
		messages = append(messages, replies...)
	}
	return inOrder(messages), nil
}

// standing takes the place of a reaction's time where that isn't known.
const standing = "standing"

// catchUpReactions can't tell which are new, and leaves that to the bot.
func (a *Adapter) catchUpReactions(ctx context.Context, bot adapters.Link, channel string, m message) error {
	for _, reaction := range m.Reactions {
		for _, user := range reaction.Users {
			found := reactionEvent(channel, m.TS, user, reaction.Name, standing)
			found.Standing, found.Sent = true, a.clock.local(m.TS) // at the earliest
			if err := a.deliver(ctx, bot, channel, user, found); err != nil {
				return err
			}
		}
	}
	return nil
}
