// Package matrix connects the bot to Matrix. Encrypted rooms need the build tag goolm.
package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// Platform is the adapter's name in ids.
const Platform = "matrix"

// Config says whom to log in as, and whom to trust.
type Config struct {
	Homeserver string
	// Token logs in. Without one, User and Password do.
	Token, User, Password string
	// Folder keeps the encryption keys.
	Folder string
	// RecoveryKey lets the bot sign its device with an identity that the account has already.
	RecoveryKey string

	// Members and Inviters are user ids, and names of servers that stand for all
	// their users. Without Inviters, the members and the bot's own server may invite it.
	Members, Inviters []string
	// MemberRoom is the id or alias of a room whose joined users are members too.
	MemberRoom string
	// Bots are never answered, even if they don't send notices as bots should.
	Bots []string
	// TeamRooms count as public, and PrivateRooms keep to themselves. Both are
	// ids or aliases of rooms, or of spaces that the bot is in.
	TeamRooms, PrivateRooms []string
	// CatchUp is how old a missed message may be. The default is a day.
	CatchUp time.Duration
	Log     *slog.Logger
}

// Adapter is an [adapters.Adapter], [adapters.Streamer], [adapters.Historian] and [adapters.Downloader].
type Adapter struct {
	config Config
	// online is nil until a session has had its first sync.
	online atomic.Pointer[session]
	// synced says that the last sync worked.
	synced atomic.Bool
}

// A session is one login.
type session struct {
	Config
	bot    adapters.Link
	client *mautrix.Client
	// keys is nil in a build without encryption.
	keys keyring
	// edits paces streaming. Synapse lets an account send ten events at once, and then one in five seconds.
	edits *rate.Limiter
	// missing has the configured rooms whose absence has been logged.
	missing sync.Map

	mu        sync.Mutex
	rooms     map[id.RoomID]*room
	kinds     map[id.RoomID]adapters.ChannelKind // as the config settles them
	epoch     int                                // rises when a room's state changes
	staff     map[id.UserID]bool                 // those in the MemberRoom, which is staffRoom
	staffRoom id.RoomID
	busy      map[id.RoomID]int // how many turns are running
}

// New returns an adapter. It contacts nothing yet.
func New(config Config) *Adapter {
	config.CatchUp = cmp.Or(config.CatchUp, 24*time.Hour)
	return &Adapter{config: config}
}

// Platform implements [adapters.Adapter].
func (*Adapter) Platform() string { return Platform }

// Run implements [adapters.Adapter].
func (a *Adapter) Run(ctx context.Context, bot adapters.Link) error {
	for {
		s := &session{Config: a.config, bot: bot, edits: rate.NewLimiter(rate.Every(5*time.Second), 5), rooms: map[id.RoomID]*room{}, busy: map[id.RoomID]int{}}
		err := a.serve(ctx, s)
		wasOnline := a.online.Swap(nil) != nil
		select {
		case <-ctx.Done():
			return nil
		default:
		}
		if !loggedOut(err) {
			return err
		}
		if a.config.Token != "" || !wasOnline {
			return fmt.Errorf("the homeserver refused the access token; get a new one for matrix.token: %w", err)
		}
		s.Log.Warn("matrix: the session has ended; logging in again")
	}
}

func (a *Adapter) serve(ctx context.Context, s *session) error {
	err := s.persist(ctx, func() error { return s.logIn(ctx) })
	if s.keys != nil {
		defer s.keys.close()
	}
	for err == nil {
		err = s.persist(ctx, func() error {
			err := s.sync(ctx, a.online.Load() != nil, func() {
				if a.synced.Store(true); a.online.Swap(s) == nil {
					s.Log.Info("matrix: connected", "user", s.client.UserID, "device", s.client.DeviceID, "encryption", s.keys != nil)
					s.bot.Online()
				}
			})
			a.synced.Store(err == nil)
			return err
		})
	}
	return err
}

// persist tries step until it works, or its fault is one that waiting won't mend.
func (s *session) persist(ctx context.Context, step func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = 30 * time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := step()
		if loggedOut(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, pause time.Duration) {
		s.Log.Warn("matrix: will try again", "in", pause.Round(time.Millisecond), "error", err)
	}))
	return err
}

func listed(list []string, user id.UserID) bool {
	return slices.Contains(list, user.String()) || slices.Contains(list, user.Homeserver())
}

func loggedOut(err error) bool {
	return errors.Is(err, mautrix.MUnknownToken) || errors.Is(err, mautrix.MMissingToken)
}

// refused reports whether the server turned a request down for good.
func refused(err error) bool {
	failure, ok := errors.AsType[mautrix.HTTPError](err)
	return ok && failure.Response != nil && slices.Contains(
		[]int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusRequestEntityTooLarge},
		failure.Response.StatusCode)
}

// await returns the session once there is one. After a restart, turns resume before that.
func (a *Adapter) await(ctx context.Context) (*session, error) {
	return backoff.Retry(ctx, func() (*session, error) {
		if s := a.online.Load(); s != nil {
			return s, nil
		}
		return nil, adapters.ErrOffline
	}, backoff.WithBackOff(backoff.NewConstantBackOff(100*time.Millisecond)))
}
