package matrix

import (
	"context"
	"slices"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

const pageSize = 100

// A timeline is a room's events in one batch. It is stored as JSON.
type timeline struct {
	Events   []*event.Event `json:"events"`
	Received time.Time      `json:"received"`
	// GapEnd and GapStart are the positions between which the server has left events out, if it has.
	GapEnd   string `json:"gap_end,omitempty"`
	GapStart string `json:"gap_start,omitempty"`
}

func timelineOf(synced mautrix.SyncTimeline, since string, received time.Time) timeline {
	batch := timeline{Events: synced.Events, Received: received}
	if synced.Limited {
		batch.GapStart, batch.GapEnd = since, synced.PrevBatch
	}
	return batch
}

// news returns a timeline's events, with any gap filled, and without what was
// said before the bot was asked in. Its joining comes first.
func (s *session) news(ctx context.Context, roomID id.RoomID, batch timeline) ([]*event.Event, error) {
	events, err := s.fillGap(ctx, roomID, batch)
	if refused(err) {
		s.Log.Warn("matrix: the server withholds missed events", "room", roomID, "error", err)
	} else if err != nil {
		return nil, err
	}
	asked, joined := s.arrival(events)
	if joined < 0 {
		return events[asked+1:], nil
	}
	return slices.Concat(events[joined:joined+1], events[min(asked+1, joined):joined], events[joined+1:]), nil
}

// fillGap reads back from the gap's end. After an error it returns what it has so far.
func (s *session) fillGap(ctx context.Context, roomID id.RoomID, batch timeline) ([]*event.Event, error) {
	events := batch.Events
	for page, from := 0, batch.GapEnd; from != ""; page++ {
		farEnough := len(events) > 0 && s.tooOld(s.clock.sent(events[0], batch.Received))
		if asked, _ := s.arrival(events); asked >= 0 || farEnough {
			break
		}
		if page == mostMissed/pageSize {
			s.Log.Warn("matrix: too much was missed; skipping the oldest events", "room", roomID)
			break
		}
		older, err := s.client.Messages(ctx, roomID, from, batch.GapStart, mautrix.DirectionBackward, nil, pageSize)
		if err != nil {
			return events, err
		}
		for _, evt := range older.Chunk {
			if evt.Unsigned.Age != 0 { // all ages count from the moment of the batch
				evt.Unsigned.Age -= time.Since(batch.Received).Milliseconds()
			}
		}
		slices.Reverse(older.Chunk)
		events = append(older.Chunk, events...)
		// A page is empty if the bot may see none of its events. Only a position that ends or stands still is the end.
		if older.End == from {
			break
		}
		from = older.End
	}
	return events, nil
}

func (s *session) tooOld(sent time.Time) bool { return time.Since(sent) > s.CatchUp }
