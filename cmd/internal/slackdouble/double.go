// Package slackdouble stands in for Slack in tests. It speaks Socket Mode and
// the Web API over real sockets on loopback, grants what an app's manifest asks
// for, and enforces Slack's limits. It shares no code with the client library.
package slackdouble

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// The app's tokens and user.
const (
	BotToken = "xoxb-double"
	AppToken = "xapp-double"
	Bot      = "UAZUBI"
	team     = "THOME"
)

type object = map[string]any

// Server is a workspace with one app.
type Server struct {
	// APIURL is the Web API's address.
	APIURL string

	http                      *httptest.Server
	scopes, events, shortcuts []string
	homeTab                   bool

	mu           sync.Mutex
	changed      chan struct{}
	users        map[string]User
	channels     map[string]*channel
	files        map[string][]byte
	uploads      map[string]File   // those that aren't shared yet
	details      map[string]File   // those that only files.info tells of
	statuses     map[string]string // by channel and thread
	triggers     map[string]trigger
	forms, homes map[string]View // by user
	behind       time.Duration
	dice         *rand.Rand
	sent         []Call
	clock        int64 // the last timestamp, in microseconds
	limiters     map[string]*rate.Limiter
	trouble      Trouble
	report       Report

	socket    *socket
	muted     bool
	unacked   map[string]*envelope
	envelopes int
}

// Trouble is how the server departs from its normal ways.
type Trouble struct {
	// Throttle answers so many calls of a method with 429.
	Throttle map[string]int
	// Lose carries out so many calls of a method, and then hangs up without a response.
	Lose map[string]int
	// Refuse answers the next calls of a method with these errors, which have spaces between them.
	Refuse map[string]string
	// Always answers each call of "METHOD CHANNEL" with this error. The error "ratelimited" is a 429.
	Always map[string]string
	// Chance is that of a 429, of an internal error, and of a lost response, for any call.
	Chance float64
	// Unreachable is a user whose direct chat can't be opened for now.
	Unreachable string
	// Redeliver sends each event twice.
	Redeliver bool
	// Revoked refuses the bot token.
	Revoked bool
	// Speed multiplies the rate limits, for a test that isn't about them.
	Speed int
}

// Report is what the app has done so far.
type Report struct {
	// Calls counts the calls by method, and Limited those that got a 429.
	Calls, Limited map[string]int
	// Faults are the calls that Slack would have refused as malformed or not allowed.
	Faults []string
	// Pings are the mentions that would have notified someone.
	Pings []string
	// Unacked is how many envelopes wait for their acknowledgement.
	Unacked int
	// Acked counts the others, and SlowestAck is the longest wait for one on a live connection.
	Acked       int
	SlowestAck  time.Duration
	Connections int
}

// Call is a call of the Web API.
type Call struct {
	Method string
	Args   url.Values
}

// Start returns a workspace in which the app of this manifest is installed.
func Start(manifest string) (*Server, error) {
	var app struct {
		OAuth    struct{ Scopes struct{ Bot []string } } `json:"oauth_config"`
		Features struct {
			Home struct {
				Enabled bool `json:"home_tab_enabled"`
			} `json:"app_home"`
			Shortcuts []struct {
				ID string `json:"callback_id"`
			}
		}
		Settings struct {
			Subscriptions struct {
				Events []string `json:"bot_events"`
			} `json:"event_subscriptions"`
		}
	}
	if err := json.Unmarshal([]byte(manifest), &app); err != nil {
		return nil, err
	}
	s := &Server{
		scopes: app.OAuth.Scopes.Bot, events: app.Settings.Subscriptions.Events, changed: make(chan struct{}),
		users: map[string]User{Bot: {Name: "Azubi", Bot: true}}, channels: map[string]*channel{}, files: map[string][]byte{},
		uploads: map[string]File{}, limiters: map[string]*rate.Limiter{}, unacked: map[string]*envelope{},
		report:  Report{Calls: map[string]int{}, Limited: map[string]int{}},
		details: map[string]File{}, statuses: map[string]string{}, triggers: map[string]trigger{}, forms: map[string]View{}, homes: map[string]View{},
		homeTab: app.Features.Home.Enabled, dice: rand.New(rand.NewPCG(1, 2)),
	}
	for _, shortcut := range app.Features.Shortcuts {
		s.shortcuts = append(s.shortcuts, shortcut.ID)
	}
	s.Make(Trouble{})
	routes := http.NewServeMux()
	routes.HandleFunc("/api/{method}", s.serveAPI)
	routes.HandleFunc("/socket", s.serveSocket)
	routes.HandleFunc("/files/{id}", s.serveFile)
	routes.HandleFunc("POST /upload/{id}", s.serveUpload)
	s.http = httptest.NewServer(routes)
	s.APIURL = s.http.URL + "/api/"
	return s, nil
}

// Close stops the server.
func (s *Server) Close() {
	s.Drop()
	s.http.Close()
}

// Make replaces the trouble.
func (s *Server) Make(trouble Trouble) {
	defer s.change()()
	s.trouble = trouble
	s.trouble.Throttle, s.trouble.Lose = counts(trouble.Throttle), counts(trouble.Lose)
	clear(s.limiters)
}

func counts(given map[string]int) map[string]int {
	own := map[string]int{}
	maps.Copy(own, given)
	return own
}

// SetBehind puts Slack's clock behind the machine's, or ahead of it. Call it before anything is posted.
func (s *Server) SetBehind(by time.Duration) {
	defer s.change()()
	s.behind, s.clock = by, 0
}

// Sent returns the app's calls, in order.
func (s *Server) Sent() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sent)
}

// Report returns a copy.
func (s *Server) Report() (report Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report.Unacked = len(s.unacked)
	encoded, _ := json.Marshal(s.report)
	_ = json.Unmarshal(encoded, &report)
	return report
}

// Changed returns a channel that closes when anything next happens.
func (s *Server) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// change takes the lock, and returns what releases it and tells the watchers.
func (s *Server) change() (done func()) {
	s.mu.Lock()
	return func() {
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
	}
}

func (s *Server) now() time.Time { return time.Now().Add(-s.behind) }

func (s *Server) timestamp() string {
	s.clock = max(s.clock+1, s.now().UnixMicro())
	return stamp(s.clock)
}

func stamp(micros int64) string { return fmt.Sprintf("%d.%06d", micros/1e6, micros%1e6) }
