package slack

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/slack-go/slack"

	"azubi/adapters"
)

const (
	// Slack lists a reply only under its thread's first message, and a reaction only on its
	// message. So a catch-up looks further back for those: in a channel, and in a direct chat.
	channelDepth, directDepth = 14 * 24 * time.Hour, 24 * time.Hour
	// mostAskedThreads stays below a minute's calls of conversations.replies.
	mostAskedThreads = 20
	// So many channels' histories are read at once. One that takes longer than turnPatience goes on beside them.
	channelsAtOnce, turnPatience = 4, 5 * time.Second
)

// A search is the part of a catch-up for one channel.
type search struct {
	channel string
	direct  bool
	// What was written after since is new. The history is read back to depth, if that is earlier.
	since, depth string
	// threads are the bot's own. Each takes a call, unless the history shows it.
	threads []string
}

// catchUp delivers what was written after the position. The bot knows what it has had already. It returns once that is done, or ctx has ended.
func (a *Adapter) catchUp(ctx context.Context, bot adapters.Link, position string) {
	var searches []search
	a.persist(ctx, "", func() (err error) {
		searches, err = a.plan(ctx, bot, max(position, a.clock.ago(a.config.CatchUp)))
		return err
	})
	var running sync.WaitGroup
	turns := make(chan struct{}, channelsAtOnce)
	for _, s := range searches {
		turns <- struct{}{}
		running.Go(func() {
			giveWay := sync.OnceFunc(func() { <-turns })
			defer giveWay()
			defer time.AfterFunc(turnPatience, giveWay).Stop()
			a.persist(ctx, s.channel, func() error { return a.catchUpIn(ctx, bot, s, giveWay) })
		})
	}
	running.Wait()
	_ = a.loadPeople(ctx) // the next connection tries again
}

// persist tries a step of a catch-up until it works, or ctx ends.
func (a *Adapter) persist(ctx context.Context, channel string, step func() error) {
	var warned sync.Once
	_, _ = backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, step() },
		backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
			warned.Do(func() {
				a.config.Log.Warn("slack: couldn't catch up, and will try again", "channel", channel, "error", err)
			})
		}))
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
		s := search{channel: channel.ID, direct: channel.IsIM, since: since, depth: a.clock.ago(channelDepth), threads: threads[channel.ID]}
		rank[s.channel] = slices.IndexFunc(recent, func(t adapters.Thread) bool { return t.Channel == s.channel })
		if channel.IsIM {
			s.depth = a.clock.ago(directDepth)
		}
		switch idle := rank[s.channel] < 0; {
		case idle && channel.IsIM:
			rank[s.channel] = len(recent) + 1
		case idle:
			rank[s.channel] = len(recent)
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
// It calls listed before it reads the threads, which have a rate limit of their own.
func (a *Adapter) catchUpIn(ctx context.Context, bot adapters.Link, s search, listed func()) error {
	history, err := a.history(ctx, s.channel, s.since, s.depth)
	if err == nil {
		listed()
		err = a.catchUpFrom(ctx, bot, s, history)
	}
	if !final(err) {
		return err
	}
	if !absent(err) {
		a.config.Log.Warn("slack: a channel can't be caught up", "channel", s.channel, "error", err)
	}
	return nil
}

// catchUpFrom delivers the history, and then one thread after the other. A direct chat is one conversation, and goes in its order.
func (a *Adapter) catchUpFrom(ctx context.Context, bot adapters.Link, s search, history []message) error {
	threads, undelivered := a.threadsOf(s, history), history
	for _, root := range threads {
		if !s.direct {
			if err := a.deliverMissed(ctx, bot, s, undelivered); err != nil {
				return err
			}
			undelivered = nil
		}
		replies, err := a.replies(ctx, s.channel, root, "")
		if err != nil {
			return err
		}
		undelivered = append(undelivered, replies...)
	}
	return a.deliverMissed(ctx, bot, s, undelivered)
}

// threadsOf returns those that may have news, the latest first.
func (a *Adapter) threadsOf(s search, history []message) []string {
	threads := slices.DeleteFunc(slices.Clone(s.threads), func(root string) bool {
		return slices.ContainsFunc(history, func(m message) bool { return m.TS == root })
	})
	for _, root := range slices.Backward(history) {
		if done, _ := a.searched.Load(idOf(s.channel, root.TS)); root.LatestReply > s.since && root.LatestReply != done {
			threads = append(threads, root.TS)
		}
	}
	return threads
}

func (a *Adapter) deliverMissed(ctx context.Context, bot adapters.Link, s search, messages []message) (err error) {
	for _, m := range inOrder(messages) {
		if m.User == a.self.UserID {
			err = a.catchUpReactions(ctx, bot, s.channel, m)
		} else if m.TS > s.since {
			err = a.deliverMessage(ctx, bot, s.channel, m)
		}
		if err != nil {
			return err
		}
		if m.Thread != "" && m.Thread != m.TS && m.Subtype != "thread_broadcast" { // which the history lists too
			a.searched.Store(idOf(s.channel, m.Thread), m.TS)
		}
	}
	return nil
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
