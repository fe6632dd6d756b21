// Package skew measures how far this machine's clock is from a server's.
package skew

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"azubi/adapters"
)

// Tolerance is how far two clocks may be apart and still count as one. A response's date has whole seconds, and was under way.
const Tolerance = 5 * time.Second

// Meter goes by the dates of a server's responses. Until it has seen one, the clocks agree.
type Meter struct{ ahead atomic.Int64 }

// Observe takes the headers of a response.
func (m *Meter) Observe(headers http.Header) {
	if date, err := http.ParseTime(headers.Get("Date")); err == nil {
		m.ahead.Store(int64(time.Since(date)))
	}
}

// Ahead is how far this machine's clock is ahead of the server's. It is zero within the tolerance.
func (m *Meter) Ahead() time.Duration {
	if ahead := time.Duration(m.ahead.Load()); ahead.Abs() >= Tolerance {
		return ahead
	}
	return 0
}

// Check warns of a minute or more. It names the server, as in "Slack".
func (m *Meter) Check(server string) adapters.Finding {
	ahead, direction := m.Ahead(), "ahead of"
	if ahead.Abs() < time.Minute {
		return adapters.Finding{What: "clock"}
	}
	if ahead < 0 {
		direction = "behind"
	}
	return adapters.Finding{What: "clock", Minor: true, Fault: fmt.Errorf(
		"this machine's clock is %s %s %s's; set the wrong one, or reminders may come at the wrong time", ahead.Abs().Round(time.Minute), direction, server)}
}
