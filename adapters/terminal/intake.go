package terminal

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"azubi/adapters"
)

// mostStoring is how many events may be on their way to the disk.
const mostStoring = 32

// An intake hands a session's events to the bot. Plain messages of different
// conversations are stored side by side, and so share the wait for the disk. All else keeps its order.
type intake struct {
	*session
	bot adapters.Link

	storing          map[string]bool // by conversation
	stored, handling sync.WaitGroup
}

func (in *intake) take(ctx context.Context, event adapters.Event, line int) {
	conversation := cmp.Or(event.Thread, event.ID)
	alone := event.Type != adapters.Message || event.Channel.Kind == adapters.Direct || strings.HasPrefix(strings.TrimSpace(event.Text), "!")
	if alone || in.storing[conversation] || len(in.storing) == mostStoring {
		in.stored.Wait()
		clear(in.storing)
	}
	in.storing[conversation] = true
	in.expect(event.ID, +1)
	in.stored.Add(1)
	in.handling.Go(func() {
		done, err := in.bot.Receive(event)
		if in.stored.Done(); err != nil {
			in.cancel(fmt.Errorf("store the event on line %d: %w", line, err))
		} else if await(ctx, done) {
			in.expect(event.ID, -1)
			_ = in.write(output{Type: typeDone, Event: &event.ID})
		}
	})
	if alone {
		in.stored.Wait()
	}
}
