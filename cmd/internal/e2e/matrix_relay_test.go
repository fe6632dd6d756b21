//go:build goolm

package e2e

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A relay stands between the bot and its homeserver, and makes trouble on request.
type relay struct {
	*httptest.Server
	t                *testing.T
	homeserver       http.Handler
	throttled, muted atomic.Bool

	mu        sync.Mutex
	meddlings []*meddling
}

// A meddling takes the requests whose path has a certain part.
type meddling struct {
	part   string
	handle http.HandlerFunc
	// met closes at the first of them.
	met  chan struct{}
	meet sync.Once
}

func newRelay(t *testing.T, address string) *relay {
	target, _ := url.Parse(address)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	r := &relay{t: t, homeserver: proxy}
	r.Server = httptest.NewServer(r)
	t.Cleanup(r.Close)
	return r
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	request = request.WithContext(r.t.Context()) // a cancelled query, even of a sync, can leave Dendrite's database locked
	switch sending, m := strings.Contains(request.URL.Path, "/send/"), r.meddlingWith(request); {
	case m != nil:
		m.meet.Do(func() { close(m.met) })
		m.handle(w, request)
	case sending && r.throttled.Swap(false):
		http.Error(w, `{"errcode":"M_LIMIT_EXCEEDED","retry_after_ms":200}`, http.StatusTooManyRequests)
	case sending && r.muted.Swap(false):
		r.homeserver.ServeHTTP(httptest.NewRecorder(), request)
		panic(http.ErrAbortHandler)
	default:
		r.homeserver.ServeHTTP(w, request)
	}
}

func (r *relay) meddlingWith(request *http.Request) *meddling {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.meddlings {
		if strings.Contains(request.URL.Path, m.part) {
			return m
		}
	}
	return nil
}

func (r *relay) meddle(part string, handle http.HandlerFunc) *meddling {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := &meddling{part: part, handle: handle, met: make(chan struct{})}
	r.meddlings = append(r.meddlings, m)
	return m
}

func (r *relay) mend(m *meddling) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.meddlings = slices.DeleteFunc(r.meddlings, func(other *meddling) bool { return other == m })
}

// await returns once the bot has run into a meddling.
func (r *relay) await(m *meddling) {
	r.t.Helper()
	select {
	case <-m.met:
	case <-time.After(patience / 2):
		r.t.Fatalf("the bot has made no request for %s", m.part)
	}
}

func (r *relay) fail(part string) *meddling {
	return r.meddle(part, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Bad Gateway", http.StatusBadGateway) })
}

// hang answers nothing until it is released, and then passes the requests on.
func (r *relay) hang(part string) (m *meddling, release func()) {
	released := make(chan struct{})
	return r.meddle(part, func(w http.ResponseWriter, request *http.Request) {
		select {
		case <-released:
			r.homeserver.ServeHTTP(w, request)
		case <-request.Context().Done():
		}
	}), func() { close(released) }
}

// rewrite changes the homeserver's responses.
func (r *relay) rewrite(part string, change func(header http.Header, body string) string) {
	r.meddle(part, func(w http.ResponseWriter, request *http.Request) {
		response := httptest.NewRecorder()
		request.Header.Del("Accept-Encoding")
		r.homeserver.ServeHTTP(response, request)
		maps.Copy(w.Header(), response.Header())
		w.Header().Del("Content-Length")
		body := change(w.Header(), response.Body.String())
		w.WriteHeader(response.Code)
		_, _ = io.WriteString(w, body)
	})
}
