package slack

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"azubi/adapters"
)

const (
	// heartbeat is how often the position is saved, and a failed catch-up tried again.
	heartbeat = time.Minute
	// The position stays this far behind, since a connection is dead for a while before that shows.
	uncertainty = 3 * time.Minute
)

// A listener takes in a connection's events, and keeps the position: the time
// up to which the bot has heard everything.
type listener struct {
	*Adapter
	bot    adapters.Link
	socket *socketmode.Client

	// gaps counts the times at which something may have been missed, and filled is
	// the count at which the last catch-up that worked began.
	gaps, filled int
	// caughtUp is nil unless a catch-up is running. It then gets filled's new value.
	caughtUp   chan int
	background sync.WaitGroup
}

func (a *Adapter) listen(ctx context.Context, bot adapters.Link) error {
	l := &listener{Adapter: a, bot: bot, socket: socketmode.New(a.api, socketmode.OptionPingInterval(a.config.Silence))}
	defer l.background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if position, err := bot.Load(a.positionKey()); err != nil {
		return err
	} else if position == "" { // what came before the very first start is history
		if err := bot.Save(a.positionKey(), stamp(time.Now())); err != nil {
			return err
		}
	}

	ended := make(chan error, 1)
	l.background.Go(func() { ended <- l.socket.RunContext(ctx) })
	for ticks := time.Tick(heartbeat); ; {
		select {
		case err := <-ended:
			return appTokenError(err)
		case err := <-a.fatal:
			return err
		case event := <-l.socket.Events:
			if err := l.take(ctx, event); err != nil {
				return err
			}
		case filled := <-l.caughtUp:
			worked := filled > l.filled
			if l.filled, l.caughtUp = filled, nil; worked {
				l.advance(ctx)
			}
		case <-ticks:
			l.advance(ctx)
		}
	}
}

func appTokenError(err error) error {
	return fmt.Errorf("the app token was refused; slack.app_token needs one that starts with xapp- and has the scope connections:write: %w", err)
}

func (a *Adapter) positionKey() string { return "position " + a.self.TeamID }

func (l *listener) take(ctx context.Context, event socketmode.Event) error {
	switch data := event.Data.(type) {
	case *slack.ConnectingEvent:
		l.connected.Store(false)
	case *slack.ConnectionErrorEvent:
		if deadToken(data.ErrorObj) || refusedAs(data.ErrorObj, "missing_scope") {
			return appTokenError(data.ErrorObj)
		}
		l.config.Log.Warn("slack: will try again", "in", data.Backoff, "error", data.ErrorObj)
	case *socketmode.ErrorBadMessage: // the library doesn't know the event's type
		var request socketmode.Request
		if json.Unmarshal(data.Message, &request) == nil {
			event.Request = &request
		}
	}
	switch request := event.Request; {
	case request == nil:
	case request.Type == socketmode.RequestTypeHello:
		l.config.Log.Info("slack: connected", "workspace", l.self.Team, "user", l.self.UserID)
		if request.NumConnections > 1 {
			l.config.Log.Warn("slack: the app has another connection; if that is another program, each gets only some events")
		}
		l.connected.Store(true)
		l.gaps++
		l.forgetChannels()
		l.advance(ctx)
	case request.EnvelopeID != "":
		if err := l.handle(ctx, l.inOrder(ctx), request.Payload); err != nil {
			l.config.Log.Warn("slack: an event has to come again", "error", err)
			l.gaps++
			return nil
		}
		// The library's queue of acks fills up while it reconnects. Slack then sends the event again.
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = l.socket.AckCtx(ctx, request.EnvelopeID, nil)
	}
	return nil
}

// advance fills a gap if there is one, and otherwise moves the position on.
func (l *listener) advance(ctx context.Context) {
	if !l.connected.Load() || l.caughtUp != nil {
		return
	}
	position, err := l.bot.Load(l.positionKey())
	if now := stamp(time.Now().Add(-uncertainty)); err == nil && l.filled == l.gaps && now > position {
		err = l.bot.Save(l.positionKey(), now)
	}
	if err != nil {
		l.config.Log.Error("slack: the position is stuck", "error", err)
	}
	if err != nil || l.filled == l.gaps {
		return
	}
	result, gaps, filled := make(chan int, 1), l.gaps, l.filled
	l.caughtUp = result
	l.background.Go(func() {
		if err := l.catchUp(ctx, l.bot, position); err == nil {
			l.config.Log.Info("slack: caught up")
			filled = gaps
		} else if ctx.Err() == nil {
			l.config.Log.Warn("slack: couldn't catch up, and will try again", "error", err)
		}
		result <- filled
	})
}

// inOrder is the link for live events. While there is a gap, a direct chat is
// caught up first, since its messages build on each other.
func (l *listener) inOrder(ctx context.Context) adapters.Link {
	link := l.bot
	link.Receive = func(event adapters.Event) (<-chan struct{}, error) {
		if l.filled < l.gaps && event.Type == adapters.Message && event.Channel.Kind == adapters.Direct {
			position, err := l.bot.Load(l.positionKey())
			if err == nil {
				err = l.catchUpIn(ctx, l.bot, event.Channel.ID, position)
			}
			if err != nil {
				return nil, err
			}
		}
		return l.bot.Receive(event)
	}
	return link
}
