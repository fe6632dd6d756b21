package mcp

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
)

func (s Server) httpClient() *http.Client {
	return &http.Client{
		Transport: headers(s.Headers),
		// A redirect would take the headers, and with them a key, elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type headers map[string]string

func (h headers) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h {
		request.Header.Set(name, value)
	}
	watched, _ := request.Context().Value(deliveryKey{}).(*delivery)
	if watched == nil || request.Method != http.MethodPost || watched.settled() {
		return http.DefaultTransport.RoundTrip(request)
	}
	watched.last.Store(int32(delivered)) // unless it turns out otherwise
	response, err := http.DefaultTransport.RoundTrip(request)
	watched.last.Store(int32(outcomeOf(request, response, err)))
	return response, err
}

// A delivery follows a request over HTTP, since the SDK's errors don't tell whether the server has taken it on.
type delivery struct {
	// repeated is for several requests in a row, of which the last counts. Otherwise the first that was delivered does.
	repeated bool
	last     atomic.Int32
}

type deliveryKey struct{}

func (d *delivery) watch(ctx context.Context) context.Context {
	return context.WithValue(ctx, deliveryKey{}, d)
}

func (d *delivery) outcome() outcome { return outcome(d.last.Load()) }

func (d *delivery) settled() bool { return !d.repeated && d.outcome() == delivered }

// An outcome is what became of a request. Only one that was delivered can have had an effect.
type outcome int32

const (
	unsent outcome = iota
	delivered
	sessionLost
	unauthorized
	forbidden
	throttled
)

func outcomeOf(request *http.Request, response *http.Response, err error) outcome {
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		return unsent
	} else if err != nil {
		return delivered
	}
	switch response.StatusCode {
	case http.StatusNotFound, http.StatusBadRequest: // the spec asks for the first, and the TypeScript SDK's examples send the second
		if request.Header.Get("Mcp-Session-Id") != "" {
			return sessionLost
		}
	case http.StatusUnauthorized:
		return unauthorized
	case http.StatusForbidden:
		return forbidden
	case http.StatusTooManyRequests:
		return throttled
	}
	return delivered
}

// shortestSecret is in bytes. A shorter header is a setting, and may well be part of a result.
const shortestSecret = 16

// withoutSecrets removes the keys that a server was sent from what it says.
func (l *link) withoutSecrets(text string) string {
	secrets := l.storedLogin().secrets()
	for _, value := range l.Headers {
		secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
	}
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}
