package learn

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/bot/internal/origin"
	"azubi/skills"
	"azubi/skills/runs"
)

func TestTodayIsTheSendersDayOrElseTheTeams(t *testing.T) {
	l := Listener{Library: &skills.Library{Zone: time.UTC}}
	run := runs.Run{Started: time.Date(2030, 1, 7, 20, 0, 0, 0, time.UTC)}
	for zone, want := range map[string]string{"Asia/Tokyo": "Tuesday, 2030-01-08", "": "Monday, 2030-01-07", "Nowhere": "Monday, 2030-01-07"} {
		require.Contains(t, today(l.localTime(exchange{from: origin.Origin{Zone: zone}, run: run})), want)
	}
}
