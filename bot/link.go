package bot

import (
	"context"
	"slices"
	"time"

	"azubi/adapters"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

const adapterState storage.Table[string] = "adapters.state" // by platform and key

func (b *Bot) link(ctx context.Context, platform string) adapters.Link {
	return adapters.Link{
		Receive: func(event adapters.Event) (<-chan struct{}, error) {
			handled, err := b.receive(ctx, platform, event)
			if err != nil {
				return nil, err
			}
			return b.flushAfter(ctx, platform, handled), nil
		},
		Online: func() <-chan struct{} { return b.flushAfter(ctx, platform, nil) },
		Load: func(key string) (string, error) {
			return storage.Read(b.db, func(tx *storage.Tx) string {
				value, _ := adapterState.Get(tx, storage.Key(platform, key))
				return value
			})
		},
		Save: func(key, value string) error {
			return b.db.Update(func(tx *storage.Tx) error {
				adapterState.Put(tx, storage.Key(platform, key), value)
				return nil
			})
		},
		Hold: func(key, value string) error { return b.hold(storage.Key(platform, key), value) },
		Held: func(prefix string) (map[string]string, error) { return b.heldFor(platform, prefix) },
		Recent: func() ([]adapters.Thread, error) {
			return storage.Read(b.db, func(tx *storage.Tx) []adapters.Thread { return recentThreads(tx, platform) })
		},
		Home:  func(person adapters.Person) (adapters.Home, error) { return b.home(platform, person) },
		Forms: func(person string) adapters.Forms { return formsIn(b.spokenBy(access.User(platform, person))) },
	}
}

// recentThreads goes by the latest runs.
func recentThreads(tx *storage.Tx, platform string) (threads []adapters.Thread) {
	const mostRuns = 2000
	count := 0
	for run := range runs.Recent(tx, access.Audience{Operator: true}, time.Time{}) {
		if thread := (adapters.Thread{Channel: run.Source.Channel, ID: run.Source.Thread}); run.Source.Platform == platform && !slices.Contains(threads, thread) {
			threads = append(threads, thread)
		}
		if count++; count == mostRuns {
			break
		}
	}
	return threads
}

// flushAfter returns a channel that closes once first has, unless that is nil,
// and the platform's replies have been tried. It stays open if the bot stops.
func (b *Bot) flushAfter(ctx context.Context, platform string, first <-chan struct{}) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		if first != nil {
			select {
			case <-first:
			case <-ctx.Done():
				return
			}
		}
		err := b.flush(ctx, platform)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			b.log.Error("replies are stuck", "error", err)
		}
		close(done)
	}()
	return done
}
