package matrix

import (
	"context"
	"time"
)

const typingTime = 30 * time.Second

// Working implements [adapters.Streamer] by showing the bot as typing. If that fails, people can manage without.
func (a *Adapter) Working(ctx context.Context, channel, _ string, done <-chan struct{}) {
	s := a.online.Load()
	if s == nil {
		return
	}
	roomID, err := s.locate(ctx, channel)
	if err != nil {
		return
	}
	count := func(delta int) int {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.busy[roomID] += delta
		return s.busy[roomID]
	}
	first := count(+1) == 1
	for ticks := time.Tick(typingTime / 2); ; first = true {
		if first {
			_, _ = s.client.UserTyping(ctx, roomID, true, typingTime)
		}
		select {
		case <-ticks:
		case <-done:
			if count(-1) == 0 {
				_, _ = s.client.UserTyping(ctx, roomID, false, 0)
			}
			return
		}
	}
}
