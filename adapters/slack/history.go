package slack

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"azubi/adapters"
)

const (
	mostEarlier = 100
	// mostListed is how many messages of a channel are looked through for threads and reactions.
	mostListed = 1000
)

// listMessages returns one page of conversations.history or conversations.replies.
func (a *Adapter) listMessages(ctx context.Context, method string, args url.Values, cursor string) (_ []message, next string, _ error) {
	args.Set("limit", "200")
	args.Set("include_all_metadata", "true")
	if cursor != "" {
		args.Set("cursor", cursor)
	}
	var page struct {
		Messages []message
		Metadata struct {
			Next string `json:"next_cursor"`
		} `json:"response_metadata"`
	}
	err := a.get(ctx, method, args, &page)
	return page.Messages, page.Metadata.Next, err
}

// replies returns a thread's first message and those after oldest, in order. For the timestamp of a reply, it returns that reply.
func (a *Adapter) replies(ctx context.Context, channel, thread, oldest string) ([]message, error) {
	args := url.Values{"channel": {channel}, "ts": {thread}, "oldest": {cmp.Or(oldest, "0")}}
	all, err := pages(ctx, a, func(cursor string) ([]message, string, error) {
		return a.listMessages(ctx, "conversations.replies", args, cursor)
	})
	if refusedAs(err, "thread_not_found") {
		return nil, nil
	}
	return inOrder(all), err
}

// history returns a channel's messages after needed, and up to mostListed after wanted, in order.
func (a *Adapter) history(ctx context.Context, channel, needed, wanted string) ([]message, error) {
	// Without a latest, Slack would begin with the oldest page.
	args, count := url.Values{"channel": {channel}, "oldest": {min(needed, wanted)}, "latest": {a.clock.ago(-24 * time.Hour)}}, 0
	all, err := pages(ctx, a, func(cursor string) ([]message, string, error) {
		page, next, err := a.listMessages(ctx, "conversations.history", args, cursor)
		if count += len(page); count >= mostListed && len(page) > 0 && page[len(page)-1].TS <= needed {
			next = ""
		}
		return page, next, err
	})
	return inOrder(all), err
}

// Earlier implements [adapters.Historian]. A forwarded message comes with its text, and takes no call.
func (a *Adapter) Earlier(ctx context.Context, event adapters.Event) (earlier []adapters.Event, whole bool, err error) {
	select {
	case <-a.ready:
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
	messages, whole, err := a.threadBefore(ctx, event)
	if err != nil {
		return nil, false, err
	}
	for _, id := range event.Linked {
		found, err := a.replies(ctx, event.Channel.ID, timestampOf(id), "")
		if err != nil {
			return nil, false, err
		}
		found = slices.DeleteFunc(found, func(m message) bool { return m.TS != timestampOf(id) || m.isTombstone() })
		messages, whole = append(messages, found...), whole && len(found) > 0
	}
	for _, m := range inOrder(messages) {
		said, err := a.read(ctx, event.Channel.ID, m)
		if err != nil {
			return nil, false, err
		}
		said.Sender = a.authorOf(ctx, m)
		earlier = append(earlier, said)
	}
	return earlier, whole, nil
}

func (a *Adapter) threadBefore(ctx context.Context, event adapters.Event) (_ []message, whole bool, _ error) {
	thread := timestampOf(event.Thread)
	if thread == "" {
		return nil, true, nil
	}
	replies, err := a.replies(ctx, event.Channel.ID, thread, "")
	replies = slices.DeleteFunc(replies, func(reply message) bool {
		ownReply := reply.User == a.self.UserID && reply.TS != thread
		return reply.TS >= timestampOf(event.ID) || reply.isTombstone() || ownReply
	})
	if whole = len(replies) <= mostEarlier; !whole {
		replies = slices.Delete(replies, 1, len(replies)-mostEarlier+1)
	}
	return replies, whole, err
}

// authorOf goes by the message alone where the author can't be looked up.
func (a *Adapter) authorOf(ctx context.Context, m message) adapters.Person {
	if m.User != "" {
		if author, err := a.person(ctx, m.User); err == nil {
			return author.Person
		}
	}
	return adapters.Person{Name: cmp.Or(m.Username, m.BotProfile.Name, m.User, "a bot")}
}
