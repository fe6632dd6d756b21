package matrix

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix/event"
)

func TestAMessageIsTimedByItsAgeOnTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c clock
		now := time.Now()
		// howOld takes how long ago the timestamp is by this machine's clock, and what the server says.
		howOld := func(stamped, age time.Duration) time.Duration {
			return now.Sub(c.sent(&event.Event{Timestamp: now.Add(-stamped).UnixMilli(), Unsigned: event.Unsigned{Age: age.Milliseconds()}}, now))
		}
		require.Equal(t, time.Minute, howOld(time.Minute, time.Minute+2*time.Second), "the clocks agree")
		require.Equal(t, time.Minute, howOld(48*time.Hour, time.Minute))
		require.Equal(t, time.Minute, howOld(-time.Hour, time.Minute))

		dated := &http.Response{Header: http.Header{"Date": {now.Add(-time.Hour).UTC().Format(http.TimeFormat)}}}
		c.observe(nil, dated, nil, pollTime)
		require.Equal(t, 3*time.Hour, howOld(3*time.Hour, 0), "a slow response tells nothing")
		c.observe(nil, dated, nil, time.Millisecond)
		require.Equal(t, 2*time.Hour, howOld(3*time.Hour, 0))
	})
}
