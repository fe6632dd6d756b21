package bot

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"azubi/adapters/llm"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/origin"
	"azubi/storage"
)

// A listening is the first try at a message's lessons, which runs beside its turn.
// The message stays in the inbox until that is over, so a restart tries again.
type listening struct {
	// result waits for the try. Its function, which may be nil, stores what has come of it.
	result func() (func(*storage.Tx), error)
	// none is set as soon as it is known that there is nothing to store.
	none atomic.Bool
	end  func()
}

func (b *Bot) listen(ctx context.Context, from origin.Origin, e entry) *listening {
	ctx, cancel := context.WithCancel(ctx)
	var beside sync.WaitGroup
	l := &listening{end: func() { cancel(); beside.Wait() }}
	typed := b.meaningOf(e) == request && !e.Scheduled && strings.TrimSpace(e.Event.Text) != ""
	if !typed || b.config.OnlyByCommand || !b.config.Model.Configured() {
		l.none.Store(true)
		l.result = func() (func(*storage.Tx), error) { return nil, nil }
		return l
	}
	l.result = sync.OnceValues(func() (keep func(*storage.Tx), err error) {
		if e.Turn.Stored != nil {
			err = e.Turn.Stored()
		}
		if err == nil {
			keep, err = b.listener.Hear(ctx, from, e.Turn.Run)
		}
		l.none.Store(keep == nil && err == nil)
		return keep, err
	})
	if b.config.Model.Parallel() > 1 { // or the answer would have to wait for it
		beside.Go(func() {
			defer func() { _ = recover() }() // result panics again for the entry's own goroutine, which parks the entry
			_, _ = l.result()
		})
	}
	return l
}

// keepLessons stores what an answered request teaches, and ends its entry.
func (b *Bot) keepLessons(ctx context.Context, key string, from origin.Origin, lessons *listening) error {
	keep, err := lessons.result()
	if errors.Is(context.Cause(ctx), agent.ErrStopped) {
		keep, err = nil, nil
	}
	if err != nil {
		return err
	}
	return b.db.Update(func(tx *storage.Tx) error {
		if keep != nil {
			keep(tx)
		}
		b.finish(tx, key, from)
		return nil
	})
}

// TryListening gives a model a few sample messages, and returns how many it has misjudged. For one that does, set [Config.Careful].
func TryListening(ctx context.Context, model *llm.Client) (wrong, tried int, err error) {
	return learn.TrySamples(ctx, model)
}
