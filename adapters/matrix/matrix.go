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
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
	"azubi/adapters/internal/links"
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

// Adapter is an [adapters.Adapter], with all of that package's extras but [adapters.Previewer].
type Adapter struct {
	config Config
	// online is nil until a session has had its first sync.
	online atomic.Pointer[session]
	// latest is the last session that was online.
	latest atomic.Pointer[session]
	// synced says that the last sync worked.
	synced atomic.Bool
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
	bot = links.Completed(bot)
	for {
		s := newSession(a.config, bot)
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
	if err := s.persist(ctx, func() error { return untilLoggedOut(s.logIn(ctx)) }); err != nil {
		return err
	}
	if s.keys != nil {
		defer s.keys.close()
	}
	if err := s.persist(ctx, s.loadProgress); err != nil {
		return err
	}
	defer s.end()
	s.background(s.keepProgress)
	for {
		if err := s.persist(ctx, func() error {
			err := s.sync(ctx, a.online.Load() != nil)
			a.synced.Store(err == nil)
			return untilLoggedOut(err)
		}); err != nil {
			return err
		}
		if a.latest.Store(s); a.online.Swap(s) == nil {
			s.Log.Info("matrix: connected", "user", s.client.UserID, "device", s.client.DeviceID, "encryption", s.keys != nil)
			s.bot.Online()
		}
		for _, roomID := range s.progress.claim() {
			s.background(func(ctx context.Context) { s.workOff(ctx, roomID) })
		}
	}
}

func listed(list []string, user id.UserID) bool {
	return slices.Contains(list, user.String()) || slices.Contains(list, user.Homeserver())
}

func loggedOut(err error) bool {
	return errors.Is(err, mautrix.MUnknownToken) || errors.Is(err, mautrix.MMissingToken)
}

// untilLoggedOut makes a refused token end [session.persist].
func untilLoggedOut(err error) error {
	if loggedOut(err) {
		return backoff.Permanent(err)
	}
	return err
}

// refused reports whether the server turned a request down for good.
func refused(err error) bool {
	failure, ok := errors.AsType[mautrix.HTTPError](err)
	return ok && failure.Response != nil && slices.Contains(
		[]int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusRequestEntityTooLarge},
		failure.Response.StatusCode)
}

// final marks a refusal as one that no later attempt can mend.
func final(err error) error {
	if refused(err) {
		return fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
	}
	return err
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
