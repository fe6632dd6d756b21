package matrix

import (
	"cmp"
	"context"
	"slices"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
)

const (
	pollTime = 30 * time.Second
	// filter leaves out what the bot has no use for.
	filter = `{"presence":{"not_types":["*"]},"account_data":{"not_types":["*"]},"room":{"ephemeral":{"not_types":["*"]},"timeline":{"limit":50}}}`
)

// sync sorts one batch into the rooms' backlogs. It asks the server nothing about
// any one room, so no room can hold up another. The library's own loop is no
// use here: it saves its position before the events are handled, and can lose them.
func (s *session) sync(ctx context.Context, poll bool) error {
	since, _ := s.progress.position()
	request := mautrix.ReqSync{Since: since, FilterID: filter}
	if poll {
		request.Timeout = int(pollTime.Milliseconds())
	}
	batch, err := s.client.FullSyncRequest(ctx, request)
	if err != nil {
		return err
	}
	received := time.Now()
	s.noteChanges(batch.Rooms)
	if s.keys != nil {
		s.keys.update(ctx, batch, since)
	}

	for roomID := range batch.Rooms.Leave {
		s.progress.change(roomID, func(b *backlog) { b.Invitation = nil }) // it was withdrawn
	}
	for roomID, joined := range batch.Rooms.Join {
		if since == "" {
			break // the very first batch is history
		}
		if successor, invited := upgradeIn(changesOf(joined)); invited != nil {
			s.progress.change(successor, func(b *backlog) { b.Invitation = cmp.Or(b.Invitation, invited) })
		}
		if len(joined.Timeline.Events) > 0 || joined.Timeline.Limited {
			s.progress.change(roomID, func(b *backlog) {
				b.Invitation = nil // the bot is in
				if b.add(timelineOf(joined.Timeline, since, received)) {
					s.Log.Warn("matrix: too much is waiting; skipping the oldest events", "room", roomID)
				}
			})
		}
	}
	for roomID, invited := range batch.Rooms.Invite {
		s.progress.change(roomID, func(b *backlog) { b.Invitation = s.invitationIn(invited.State.Events) })
	}
	s.progress.advance(batch.NextBatch)
	return nil
}

// changesOf returns a room's state events in a batch.
func changesOf(joined *mautrix.SyncJoinedRoom) []*event.Event {
	return slices.DeleteFunc(slices.Concat(joined.State.Events, joined.Timeline.Events), func(evt *event.Event) bool { return evt.StateKey == nil })
}

func (s *session) noteChanges(rooms mautrix.RespSyncRooms) {
	// No event says that an alias has moved, but colleagues who come and go don't move one.
	mayMoveAlias := func(evt *event.Event) bool {
		return evt.Type.Type != event.StateMember.Type || s.ownMembership(evt) != ""
	}
	for roomID := range rooms.Leave {
		s.forget(roomID)
	}
	for roomID, joined := range rooms.Join {
		changes := changesOf(joined)
		if slices.ContainsFunc(changes, mayMoveAlias) {
			s.aliases.expireAll()
		}
		if joined.Timeline.Limited || len(changes) > 0 {
			s.forget(roomID)
		}
	}
}
