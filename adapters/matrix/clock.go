package matrix

import (
	"net/http"
	"time"

	"azubi/adapters/internal/skew"

	"maunium.net/go/mautrix/event"
)

// A clock turns the server's times into this machine's.
type clock struct{ skew.Meter }

// observe is a response hook that reads the Date header. A slow response is no
// use, since some servers date it when the request comes in.
func (c *clock) observe(_ *http.Request, response *http.Response, _ error, took time.Duration) {
	if response != nil && took <= skew.Tolerance/2 {
		c.Observe(response.Header)
	}
}

// sent returns when an event was sent. It goes by the age that the event had when it
// was received, and by the Date header where a server tells no ages, as Dendrite.
func (c *clock) sent(evt *event.Event, received time.Time) time.Time {
	stamped := time.UnixMilli(evt.Timestamp)
	sent := stamped.Add(c.Ahead())
	if evt.Unsigned.Age != 0 && !received.IsZero() {
		sent = received.Add(-time.Duration(evt.Unsigned.Age) * time.Millisecond)
	}
	if sent.Sub(stamped).Abs() <= skew.Tolerance {
		return stamped // which keeps the order exact
	}
	return sent
}
