// Package slack connects the bot to a Slack workspace in Socket Mode, which
// needs no public address.
package slack

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/slack-go/slack"
	"golang.org/x/time/rate"

	"azubi/adapters"
	"azubi/adapters/internal/links"
)

// Platform is the adapter's name in ids.
const Platform = "slack"

//go:embed manifest.json
var manifest string

// Manifest is the JSON from which Slack makes an app with just the scopes and events that the adapter uses.
func Manifest() string { return manifest }

// Config says which app to run as.
type Config struct {
	BotToken, AppToken string
	// APIURL is the Web API's address, if it isn't Slack's usual one.
	APIURL string
	// TeamChannels count as public, and PrivateChannels keep to themselves. Both are ids.
	TeamChannels, PrivateChannels []string
	// CatchUp is how old a missed message may be. The default is a day.
	CatchUp time.Duration
	// Silence is how long Slack may go without a ping before the connection counts as dead. The default is 30 seconds.
	Silence time.Duration
	Log     *slog.Logger
}

// Adapter is an [adapters.Adapter] with all the optional abilities but that of a [adapters.Previewer].
type Adapter struct {
	config Config
	api    *slack.Client
	http   *http.Client
	clock  clock
	// scopes are those that the last response has named.
	scopes atomic.Pointer[[]string]
	// edits paces streaming. Of chat.update's 50 calls a minute, it leaves some for whole answers and cards.
	edits *rate.Limiter

	// ready closes once self and the directory are set.
	ready chan struct{}
	self  slack.AuthTestResponse
	*directory
	// searched has the latest reply of each thread that has been read for the present gap. So a catch-up that begins anew gets further.
	searched sync.Map

	// online says that replies can be sent, and connected that events arrive.
	online, connected atomic.Bool
	// fatal takes the error of any call that shows the token to be dead.
	fatal chan error
}

// New returns an adapter. It contacts nothing yet.
func New(config Config) *Adapter {
	config.CatchUp, config.Silence = cmp.Or(config.CatchUp, 24*time.Hour), cmp.Or(config.Silence, 30*time.Second)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second}
	config.APIURL = strings.TrimSuffix(cmp.Or(config.APIURL, slack.APIURL), "/") + "/"
	a := &Adapter{
		config: config, http: &http.Client{Transport: transport, Timeout: 2 * time.Minute},
		edits: rate.NewLimiter(rate.Every(2*time.Second), 5),
		ready: make(chan struct{}), directory: newDirectory(), fatal: make(chan error, 1),
	}
	a.api = slack.New(config.BotToken, slack.OptionAppLevelToken(config.AppToken), slack.OptionAPIURL(config.APIURL),
		slack.OptionHTTPClient(a.http), slack.OptionOnResponseHeaders(a.noteHeaders))
	return a
}

// Platform implements [adapters.Adapter].
func (*Adapter) Platform() string { return Platform }

// Run implements [adapters.Adapter]. It may be called once.
func (a *Adapter) Run(ctx context.Context, bot adapters.Link) error {
	err := a.logIn(ctx)
	close(a.ready)
	if err == nil {
		a.online.Store(true)
		bot.Online()
		err = a.listen(ctx, links.Completed(bot))
		a.online.Store(false)
	}
	select {
	case <-ctx.Done():
		return nil
	default:
		return err
	}
}

func (a *Adapter) logIn(ctx context.Context) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = 30 * time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		self, err := call(ctx, a, func() (*slack.AuthTestResponse, error) { return a.api.AuthTestContext(ctx) })
		if err == nil {
			a.self = *self
			err = a.loadPeople(ctx)
		}
		if refusal, ok := errors.AsType[slack.SlackErrorResponse](err); ok && refusal.Err == "missing_scope" {
			return struct{}{}, backoff.Permanent(fmt.Errorf("the app lacks the scope %s; %s", cmp.Or(refusal.Needed, "users:read"), howToGrant))
		}
		if deadToken(err) {
			return struct{}{}, backoff.Permanent(botTokenError(err))
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, pause time.Duration) {
		a.config.Log.Warn("slack: will try again", "in", pause.Round(time.Millisecond), "error", err)
	}))
	return err
}

// A message's id is its channel and its timestamp, since a timestamp alone is
// unique only in its channel. An event about a message adds further parts.
func idOf(channel, timestamp string, more ...string) string {
	if timestamp == "" {
		return ""
	}
	return strings.Join(append([]string{channel, timestamp}, more...), ":")
}

func timestampOf(id string) string {
	_, rest, _ := strings.Cut(id, ":")
	timestamp, _, _ := strings.Cut(rest, ":")
	return timestamp
}

func channelOf(id string) string {
	channel, _, _ := strings.Cut(id, ":")
	return channel
}
