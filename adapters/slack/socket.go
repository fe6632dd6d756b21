package slack

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"azubi/adapters"
)

const (
	// heartbeat is how often the position is saved.
	heartbeat = time.Minute
	// The position stays this far behind the latest event, since Slack sends them in no strict order.
	uncertainty = 3 * time.Minute
	// orderPatience is how long a direct message waits for those that were missed before it.
	orderPatience = 5 * time.Second
)

// A listener takes in a connection's events, and keeps the position: the
// timestamp up to which the bot has heard everything.
type listener struct {
	*Adapter
	bot    adapters.Link
	socket *socketmode.Client
	intake *intake

	// latest is the timestamp of the latest event.
	latest string
	// gap says that something after the position may have been missed.
	gap atomic.Bool
	// caughtUp is nil unless a catch-up is running. It closes when that ends.
	caughtUp    chan struct{}
	stopCatchUp context.CancelFunc
	background  sync.WaitGroup
}

func (a *Adapter) listen(ctx context.Context, bot adapters.Link) error {
	l := &listener{Adapter: a, bot: bot, socket: socketmode.New(a.api, socketmode.OptionPingInterval(a.config.Silence)), stopCatchUp: func() {}}
	l.intake = &intake{
		bot: bot, handle: l.handle, log: a.config.Log, work: &l.background,
		prefix: "waiting " + a.self.TeamID + " ", patience: max(a.config.CatchUp, time.Hour), lanes: map[string][]envelope{},
	}
	defer l.background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	l.gap.Store(true)
	if err := errors.Join(l.settlePosition(), l.intake.resume(ctx)); err != nil {
		return err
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
		case <-l.caughtUp:
			l.endCatchUp(ctx)
		case <-ticks:
			l.advance(ctx)
			dropHeld(bot, func(opened, _ string) bool { return opened < a.clock.ago(formLifetime) })
		}
	}
}

func (a *Adapter) positionKey() string { return "position " + a.self.TeamID }

// settlePosition sets the position at the very first start, before which all is history. It also mends one that a wrong clock has stored.
func (l *listener) settlePosition() error {
	switch position, err := l.bot.Load(l.positionKey()); {
	case err != nil:
		return err
	case position == "":
		return l.bot.Save(l.positionKey(), l.clock.ago(0))
	case position > l.clock.ago(-time.Minute):
		return l.bot.Save(l.positionKey(), l.clock.ago(l.config.CatchUp))
	}
	return nil
}

func (l *listener) take(ctx context.Context, event socketmode.Event) error {
	switch data := event.Data.(type) {
	case *slack.ConnectingEvent:
		l.connected.Store(false)
	case *slack.ConnectionErrorEvent:
		if deadToken(data.ErrorObj) || refusedAs(data.ErrorObj, "missing_scope") {
			return appTokenError(data.ErrorObj)
		}
		l.config.Log.Warn("slack: will try again", "in", data.Backoff, "error", data.ErrorObj)
	case *socketmode.ErrorBadMessage: // the library doesn't know the event's type, or a block's
		var request socketmode.Request
		if json.Unmarshal(data.Message, &request) == nil {
			event.Request = &request
		}
	}
	switch request := event.Request; {
	case request == nil:
	case request.Type == socketmode.RequestTypeHello:
		l.greet(ctx, request.NumConnections)
	case request.EnvelopeID != "":
		e := l.intake.open(request.Payload)
		l.latest = max(l.latest, e.Event.EventTS, e.Event.TS)
		l.updateDirectory(e)
		if e.opened = l.formFor(ctx, l.bot, e.interaction); e.opened != nil {
			l.background.Go(func() { e.opened() })
		}
		l.intake.accept(ctx, e, func() {
			// The library's queue of acks fills up while it reconnects. Slack then sends the event again.
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			_ = l.socket.AckCtx(ctx, request.EnvelopeID, nil)
		})
	}
	return nil
}

// greet begins the catch-up anew, so that the busy channels needn't wait for the rest of an earlier one.
func (l *listener) greet(ctx context.Context, connections int) {
	l.config.Log.Info("slack: connected", "workspace", l.self.Team, "user", l.self.UserID)
	if connections > 1 {
		l.config.Log.Warn("slack: the app has another connection; if that is another program, each gets only some events")
	}
	l.connected.Store(true)
	l.gap.Store(true)
	l.forgetChannels()
	l.stopCatchUp()
	l.caughtUp = nil
	l.advance(ctx)
}

func (l *listener) endCatchUp(ctx context.Context) {
	l.stopCatchUp()
	if l.caughtUp = nil; ctx.Err() == nil {
		l.gap.Store(false)
		l.searched.Clear()
		l.advance(ctx)
		l.config.Log.Info("slack: caught up")
	}
}

// advance fills a gap if there is one, and otherwise moves the position on.
func (l *listener) advance(ctx context.Context) {
	if !l.connected.Load() || l.caughtUp != nil {
		return
	}
	position, err := l.bot.Load(l.positionKey())
	switch heard := stampOf(timeOf(l.latest).Add(-uncertainty)); {
	case err != nil:
	case l.gap.Load():
		ended := make(chan struct{})
		ctx, l.stopCatchUp = context.WithCancel(ctx)
		l.caughtUp = ended
		l.background.Go(func() {
			defer close(ended)
			l.catchUp(ctx, l.bot, position)
		})
	case heard > position:
		err = l.bot.Save(l.positionKey(), heard)
	}
	if err != nil {
		l.config.Log.Error("slack: the position is stuck", "error", err)
	}
}

// handle gives an envelope to the bot.
func (l *listener) handle(ctx context.Context, e envelope) error {
	if e.Event.Type == "" {
		return l.interact(ctx, l.bot, e.interaction)
	}
	return l.notice(ctx, l.inOrder(ctx), e.Event)
}

// inOrder is the link for live events. While there is a gap, a direct chat is caught up first, since
// its messages build on each other. If that takes long, a wrong order is better than a long wait.
func (l *listener) inOrder(ctx context.Context) adapters.Link {
	link := l.bot
	link.Receive = func(event adapters.Event) (<-chan struct{}, error) {
		if l.gap.Load() && event.Type == adapters.Edited && !event.Addressed {
			return nil, nil // the message itself may have been missed, and has to count when it is found
		}
		if l.gap.Load() && event.Type == adapters.Message && event.Channel.Kind == adapters.Direct {
			position, err := l.bot.Load(l.positionKey())
			if err != nil {
				return nil, err
			}
			ctx, cancel := context.WithTimeout(ctx, orderPatience)
			defer cancel()
			since := max(position, l.clock.ago(l.config.CatchUp))
			_ = l.catchUpIn(ctx, l.bot, search{channel: event.Channel.ID, direct: true, since: since, depth: since}, func() {}) // the whole catch-up comes here too
		}
		return l.bot.Receive(event)
	}
	return link
}
