package slack

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"azubi/adapters"
)

// A clock converts between this machine's time and Slack's timestamps.
type clock struct {
	// ahead is by how much this machine is ahead, in nanoseconds.
	ahead atomic.Int64
}

// set takes the date of a response. That has whole seconds and was under way, so a small difference counts as none.
func (c *clock) set(slacks time.Time) {
	ahead := time.Since(slacks)
	if ahead.Abs() < 5*time.Second {
		ahead = 0
	}
	c.ahead.Store(int64(ahead))
}

func (c *clock) offset() time.Duration { return time.Duration(c.ahead.Load()) }

// stamp returns the timestamp that Slack gave out at a time of this machine.
func (c *clock) stamp(at time.Time) string { return stampOf(at.Add(-c.offset())) }

// ago is the timestamp of so long ago.
func (c *clock) ago(age time.Duration) string { return c.stamp(time.Now().Add(-age)) }

// local is the inverse of stamp.
func (c *clock) local(timestamp string) time.Time { return timeOf(timestamp).Add(c.offset()) }

func (c *clock) check() adapters.Finding {
	finding := adapters.Finding{What: "clock"}
	if off := c.offset().Abs().Round(time.Second); off > time.Minute {
		finding.Minor, finding.Fault = true, fmt.Errorf("this machine's clock differs from Slack's by %s, and so would reminders; turn on its time synchronisation", off)
	}
	return finding
}

// stampOf spells a time as a timestamp. Those compare as strings.
func stampOf(at time.Time) string {
	return fmt.Sprintf("%010d.%06d", max(at.Unix(), 0), at.Nanosecond()/1000)
}

// timeOf is the inverse of stampOf.
func timeOf(timestamp string) time.Time {
	microseconds, _ := strconv.ParseInt(strings.Replace(timestamp, ".", "", 1), 10, 64)
	return time.UnixMicro(microseconds)
}
