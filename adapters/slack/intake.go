package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"azubi/adapters"
)

const (
	// ackPatience is how long an envelope may take before it is stored as it came. Slack sends it again after three seconds.
	ackPatience = 200 * time.Millisecond
	// mostRefusals is how often an envelope is tried while Slack refuses a call that it needs.
	mostRefusals = 4
)

// An envelope holds an event, or else an interaction.
type envelope struct {
	Event notification `json:"event"`
	interaction

	raw json.RawMessage
	// key is where it is stored if it has to wait, and handled closes once the bot has it.
	key     string
	handled chan struct{}
}

// lane keeps a channel's events in order, with the presses on its messages. What concerns no channel goes by its person.
func (e envelope) lane() string {
	if e.Event.Type == "app_home_opened" {
		return e.Event.User
	}
	return cmp.Or(e.Event.channel(), e.channel(), e.User.ID)
}

// An intake handles the envelopes of each lane in order, and the lanes side by side. An
// envelope is acknowledged as soon as it is handled or, if that takes a moment, stored.
type intake struct {
	bot    adapters.Link
	handle func(context.Context, envelope) error
	log    *slog.Logger
	// prefix begins the keys of the stored envelopes, and patience is how long one is tried.
	prefix   string
	patience time.Duration
	work     *sync.WaitGroup

	// number is the last envelope's. Only the listener's own goroutine uses it.
	number uint64
	mu     sync.Mutex
	lanes  map[string][]envelope
}

// resume takes up the envelopes that an earlier process has left.
func (in *intake) resume(ctx context.Context) error {
	stored, err := in.bot.Held(in.prefix)
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		in.number, _ = strconv.ParseUint(strings.TrimPrefix(key, in.prefix), 16, 64)
		e := in.read(key, []byte(stored[key]))
		in.enqueue(ctx, e)
		in.work.Go(func() { in.release(ctx, e) })
	}
	return err
}

// open reads an envelope that has just come.
func (in *intake) open(payload json.RawMessage) envelope {
	in.number++
	return in.read(fmt.Sprintf("%s%016x", in.prefix, in.number), payload)
}

func (in *intake) read(key string, payload json.RawMessage) envelope {
	e := envelope{raw: payload, key: key, handled: make(chan struct{})}
	if err := decode(payload, &e); err != nil {
		in.log.Warn("slack: an envelope can't be read", "error", err)
	}
	return e
}

// accept doesn't block. It calls acknowledge once the envelope can no longer be lost.
func (in *intake) accept(ctx context.Context, e envelope, acknowledge func()) {
	in.enqueue(ctx, e)
	in.work.Go(func() {
		select {
		case <-ctx.Done():
		case <-e.handled:
			acknowledge()
		case <-time.After(ackPatience):
			if err := in.bot.Hold(e.key, string(e.raw)); err != nil {
				in.log.Warn("slack: an event has to come again", "error", err)
				return
			}
			acknowledge()
			in.release(ctx, e)
		}
	})
}

// release removes a stored envelope once it is handled. If that fails, it is handled again at the next start, to no effect.
func (in *intake) release(ctx context.Context, e envelope) {
	select {
	case <-e.handled:
		_ = in.bot.Hold(e.key, "")
	case <-ctx.Done():
	}
}

func (in *intake) enqueue(ctx context.Context, e envelope) {
	in.mu.Lock()
	defer in.mu.Unlock()
	lane := e.lane()
	if in.lanes[lane] = append(in.lanes[lane], e); len(in.lanes[lane]) == 1 {
		in.work.Go(func() { in.workOff(ctx, e) })
	}
}

func (in *intake) workOff(ctx context.Context, e envelope) {
	for more := true; more; e, more = in.after(e) {
		err := in.try(ctx, e)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			in.log.Error("slack: an event is dropped", "lane", e.lane(), "error", err)
		}
		close(e.handled)
	}
}

// after takes an envelope out of its lane, and returns the next.
func (in *intake) after(e envelope) (next envelope, ok bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	lane := e.lane()
	if in.lanes[lane] = slices.Delete(in.lanes[lane], 0, 1); len(in.lanes[lane]) == 0 {
		delete(in.lanes, lane)
		return next, false
	}
	return in.lanes[lane][0], true
}

func (in *intake) try(ctx context.Context, e envelope) error {
	pauses, failures := backoff.NewExponentialBackOff(), 0
	pauses.MaxInterval = 30 * time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := in.handle(ctx, e)
		if failures++; err != nil && failures == 1 && ctx.Err() == nil {
			in.log.Warn("slack: an event has to wait", "lane", e.lane(), "error", err)
		}
		if final(err) && failures >= mostRefusals {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(in.patience))
	return err
}
