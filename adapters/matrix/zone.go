package matrix

import (
	"cmp"
	"context"
	"time"

	"maunium.net/go/mautrix/id"
)

const (
	// No event tells of a changed zone, so a profile is read again after this time.
	zoneLife = 15 * time.Minute
	// A profile can be on another server, and an answer is worth more than the zone.
	profilePatience = 3 * time.Second
)

type zone struct {
	name string
	read time.Time
}

// zoneOf returns the time zone in a user's profile, or nothing.
func (s *session) zoneOf(ctx context.Context, user id.UserID) string {
	s.mu.Lock()
	known := s.zones[user]
	s.mu.Unlock()
	if user == "" || time.Since(known.read) < zoneLife {
		return known.name
	}
	ctx, cancel := context.WithTimeout(ctx, profilePatience)
	defer cancel()
	// The library's GetProfileField reads the bot's own profile on older servers.
	if profile, err := s.client.GetProfile(ctx, user); err == nil && profile != nil {
		stable, _ := profile.Extra["m.tz"].(string)
		unstable, _ := profile.Extra["us.cloke.msc4175.tz"].(string)
		known.name = cmp.Or(stable, unstable)
	}
	if _, err := time.LoadLocation(known.name); err != nil {
		known.name = ""
	}
	known.read = time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.zones[user] = known
	return known.name
}
