package matrix

import (
	"context"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// A session is one login.
type session struct {
	Config
	bot    adapters.Link
	client *mautrix.Client
	// keys is nil in a build without encryption.
	keys     keyring
	clock    clock
	progress *progress
	// edits paces streaming. Synapse lets an account send ten events at once, and then one in five seconds.
	edits *rate.Limiter

	aliases *lookups[id.RoomAlias, id.RoomID]
	// glances has the rooms that the config names, directly or through a space.
	glances *lookups[id.RoomID, *room]
	// upgraded has the latest room of each channel that is known to have several.
	upgraded sync.Map
	// warned has the warnings about the config that have been logged.
	warned sync.Map

	// life ends with the session, and stops its workers.
	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex
	rooms   map[id.RoomID]*room
	changes map[id.RoomID]int // how often a room's state has changed
	zones   map[id.UserID]zone
	busy    map[id.RoomID]int // how many turns are running
}

func newSession(config Config, bot adapters.Link) *session {
	s := &session{
		Config: config, bot: bot, edits: rate.NewLimiter(rate.Every(5*time.Second), 5),
		rooms: map[id.RoomID]*room{}, changes: map[id.RoomID]int{}, zones: map[id.UserID]zone{}, busy: map[id.RoomID]int{},
	}
	s.life, s.stop = context.WithCancel(context.Background())
	s.aliases, s.glances = newLookups(s, s.resolve), newLookups(s, s.glance)
	return s
}

// background runs work beside the sync loop, until it is cancelled or the session ends.
func (s *session) background(work func(context.Context)) context.CancelFunc {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithCancel(s.life)
	if ctx.Err() == nil {
		s.workers.Go(func() {
			defer cancel()
			work(ctx)
		})
	}
	return cancel
}

// end stops the workers, and saves how far they have come.
func (s *session) end() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.workers.Wait()
	if err := s.saveProgress(0); err != nil {
		s.Log.Warn("matrix: couldn't save the sync position, so the last events will come again", "error", err)
	}
}

// persist tries step until it works, fails for good or ctx ends. The attributes go into the log.
func (s *session) persist(ctx context.Context, step func() error, attributes ...any) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = 30 * time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		return struct{}{}, step()
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, pause time.Duration) {
		s.Log.With(attributes...).Warn("matrix: will try again", "in", pause.Round(time.Millisecond), "error", err)
	}))
	return err
}
