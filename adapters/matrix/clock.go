package matrix

import (
	"net/http"
	"sync/atomic"
	"time"

	"maunium.net/go/mautrix/event"
)

// clockTolerance is how far two clocks may be apart and still count as one.
const clockTolerance = 5 * time.Second

// A clock turns the server's times into this machine's.
type clock struct {
	lead atomic.Int64
}

// observe is a response hook that reads the Date header. A slow response is no
// use, since some servers date it when the request comes in.
func (c *clock) observe(_ *http.Request, response *http.Response, _ error, took time.Duration) {
	if response == nil || took > clockTolerance/2 {
		return
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		c.lead.Store(int64(time.Since(date)))
	}
}

// ahead is how far this machine's clock is ahead of the server's.
func (c *clock) ahead() time.Duration { return time.Duration(c.lead.Load()) }

// sent returns when an event was sent. It goes by the age that the event had when it
// was received, and by the Date header where a server tells no ages, as Dendrite.
func (c *clock) sent(evt *event.Event, received time.Time) time.Time {
	stamped := time.UnixMilli(evt.Timestamp)
	sent := stamped.Add(c.ahead())
	if evt.Unsigned.Age != 0 && !received.IsZero() {
		sent = received.Add(-time.Duration(evt.Unsigned.Age) * time.Millisecond)
	}
	if sent.Sub(stamped).Abs() <= clockTolerance {
		return stamped // which keeps the order exact
	}
	return sent
}
