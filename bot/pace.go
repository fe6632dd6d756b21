package bot

import (
	"sync"
	"time"

	"golang.org/x/time/rate"

	"azubi/skills/access"
)

// pace is each person's rate limit. A restart forgives.
type pace struct {
	perHour int

	mu     sync.Mutex
	people map[access.UserID]*rate.Limiter
}

func newPace(perHour int) *pace {
	return &pace{perHour: perHour, people: map[access.UserID]*rate.Limiter{}}
}

func (p *pace) allow(user access.UserID, now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.people[user] == nil {
		p.people[user] = rate.NewLimiter(rate.Every(time.Hour/time.Duration(p.perHour)), p.perHour)
	}
	return p.people[user].AllowN(now, 1)
}
