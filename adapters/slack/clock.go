package slack

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"azubi/adapters/internal/skew"
)

// A clock converts between this machine's time and Slack's timestamps.
type clock struct{ skew.Meter }

// stamp returns the timestamp that Slack gave out at a time of this machine.
func (c *clock) stamp(at time.Time) string { return stampOf(at.Add(-c.Ahead())) }

// ago is the timestamp of so long ago.
func (c *clock) ago(age time.Duration) string { return c.stamp(time.Now().Add(-age)) }

// local is the inverse of stamp.
func (c *clock) local(timestamp string) time.Time { return timeOf(timestamp).Add(c.Ahead()) }

// stampOf spells a time as a timestamp. Those compare as strings.
func stampOf(at time.Time) string {
	return fmt.Sprintf("%010d.%06d", max(at.Unix(), 0), at.Nanosecond()/1000)
}

// timeOf is the inverse of stampOf.
func timeOf(timestamp string) time.Time {
	microseconds, _ := strconv.ParseInt(strings.Replace(timestamp, ".", "", 1), 10, 64)
	return time.UnixMicro(microseconds)
}
