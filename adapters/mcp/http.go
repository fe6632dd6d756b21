package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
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
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		watched.last.Store(int32(unsent))
	} else if err == nil && response.StatusCode >= http.StatusBadRequest {
		watched.readRefusal(request, response)
	}
	return response, err
}

// A delivery follows a request over HTTP, since the SDK's errors don't tell whether the server has taken it on.
type delivery struct {
	// repeated is for several requests in a row, of which the last counts. Otherwise the first that was delivered does.
	repeated bool
	last     atomic.Int32
	// answer is a JSON-RPC error that has come with a failing status. The SDK drops some of those.
	answer atomic.Pointer[jsonrpc.Error]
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

var aboutSession = regexp.MustCompile(`(?i)session|not initialized`)

// readRefusal takes a response with a failing status. If that answers the request by its id, the tool may well have run.
func (d *delivery) readRefusal(request *http.Request, response *http.Response) {
	const longest = 64 << 10
	body, _ := io.ReadAll(io.LimitReader(response.Body, longest))
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	var answer struct {
		ID    json.Number
		Error *jsonrpc.Error
	}
	answered := json.Unmarshal(body, &answer) == nil && answer.ID != "" && answer.Error != nil
	if answered {
		d.answer.Store(answer.Error)
	}
	inSession, namesSession := request.Header.Get("Mcp-Session-Id") != "", aboutSession.Match(body)
	aboutLoss, became := namesSession || !answered, delivered
	switch status := response.StatusCode; {
	case status == http.StatusNotFound && inSession && aboutLoss:
		became = sessionLost
	case status == http.StatusUnauthorized:
		became = unauthorized
	case answered:
	case status == http.StatusBadRequest && inSession && namesSession: // as in the TypeScript SDK's examples
		became = sessionLost
	case status == http.StatusForbidden:
		became = forbidden
	case status == http.StatusTooManyRequests:
		became = throttled
	}
	d.last.Store(int32(became))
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
