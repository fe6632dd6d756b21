package matrix

import (
	"context"
	"strings"

	"maunium.net/go/mautrix/id"
)

// configured returns the room that a name in the config or in a space stands for, or
// nil if the bot isn't in it. An alias that the server can't look up keeps its last meaning.
func (s *session) configured(ctx context.Context, name string) (r *room, sure bool) {
	if strings.HasPrefix(name, "#") {
		roomID, ok := s.aliases.get(ctx, id.RoomAlias(name))
		if !ok {
			last, _ := s.bot.Load("alias " + name)
			roomID = id.RoomID(last)
		}
		if roomID == "" {
			return nil, ok
		}
		name = roomID.String()
	}
	roomID, err := s.locate(ctx, name)
	if err != nil {
		return nil, false
	}
	return s.glances.get(ctx, roomID)
}

// resolve returns the room that a configured alias stands for, or nothing.
func (s *session) resolve(ctx context.Context, alias id.RoomAlias) (id.RoomID, error) {
	found, err := s.client.ResolveAlias(ctx, alias)
	if refused(err) {
		s.warnOnce("matrix: a configured room doesn't exist", alias.String())
		return "", s.store("alias "+alias.String(), "")
	} else if err != nil {
		return "", err
	}
	return found.RoomID, s.store("alias "+alias.String(), found.RoomID.String())
}

// glance is [session.room], but returns nil for a room that the bot isn't in.
func (s *session) glance(ctx context.Context, roomID id.RoomID) (*room, error) {
	r, err := s.room(ctx, roomID)
	if err == nil && r.joined[s.client.UserID] {
		return r, nil
	}
	if refused(err) {
		err = nil
	}
	return nil, err
}

func (s *session) warnOnce(message, room string) {
	if _, told := s.warned.LoadOrStore(message+room, true); !told {
		s.Log.Warn(message, "room", room)
	}
}
