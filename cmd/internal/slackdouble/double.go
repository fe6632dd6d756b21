// Package slackdouble stands in for Slack in tests. It speaks Socket Mode and
// the Web API over real sockets on loopback, grants what an app's manifest asks
// for, and enforces Slack's limits. It shares no code with the client library.
package slackdouble

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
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

	http           *httptest.Server
	scopes, events []string

	mu       sync.Mutex
	changed  chan struct{}
	users    map[string]User
	channels map[string]*channel
	files    map[string][]byte
	uploads  map[string]File // those that aren't shared yet
	clock    int64           // the last timestamp, in microseconds
	limiters map[string]*rate.Limiter
	trouble  Trouble
	report   Report

	socket    *socket
	unacked   map[string]*envelope
	envelopes int
}

// Trouble is how the server departs from its normal ways.
type Trouble struct {
	// Throttle answers so many calls of a method with 429.
	Throttle map[string]int
	// Lose carries out so many calls of a method, and then hangs up without a response.
	Lose map[string]int
	// Refuse answers the next call of a method with this error.
	Refuse map[string]string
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
	// Calls counts the calls by method, and Limited those that went past a real rate limit.
	Calls, Limited map[string]int
	// Faults are the calls that Slack would have refused as malformed or not allowed.
	Faults []string
	// Pings are the mentions that would have notified someone.
	Pings []string
	// Unacked is how many envelopes wait for their acknowledgement.
	Unacked     int
	Connections int
}

// Start returns a workspace in which the app of this manifest is installed.
func Start(manifest string) (*Server, error) {
	var app struct {
		OAuth    struct{ Scopes struct{ Bot []string } } `json:"oauth_config"`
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
		report: Report{Calls: map[string]int{}, Limited: map[string]int{}},
	}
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
	clear(s.limiters)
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

func (s *Server) timestamp() string {
	s.clock = max(s.clock+1, time.Now().UnixMicro())
	return stamp(s.clock)
}

func stamp(micros int64) string { return fmt.Sprintf("%d.%06d", micros/1e6, micros%1e6) }
