package matrix

import (
	"cmp"
	"context"
	"strings"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// channel is a room as the bot sees it. Its id stays the same through
// upgrades, so that what was learned and settled there does too.
func (s *session) channel(ctx context.Context, r *room, team staff) adapters.Channel {
	settled := s.settledKind(ctx, r)
	channel := adapters.Channel{
		ID: r.first.String(), Kind: cmp.Or(settled, r.kind), Settled: settled != "",
		Outsiders: r.visibility.HistoryVisibility == event.HistoryVisibilityWorldReadable,
	}
	for user := range r.names {
		if user != s.client.UserID && !team.has(user) {
			channel.Outsiders = true
			break
		}
	}
	return channel
}

// settledKind is what the config's lists make a room, or empty. The nearest entry
// wins: a room's own over its space's. Between equals, private wins.
func (s *session) settledKind(ctx context.Context, r *room) adapters.ChannelKind {
	private, sure := s.covered(ctx, s.PrivateRooms)
	team, _ := s.covered(ctx, s.TeamRooms)
	privateDepth, isPrivate := private[r.first]
	teamDepth, isTeam := team[r.first]
	switch {
	case isTeam && isPrivate && privateDepth <= teamDepth:
		return adapters.Private
	case isTeam && teamDepth == 0:
		return adapters.Public
	case !sure && r.kind != adapters.Direct: // the entry that can't be looked up may stand for this room
		return adapters.Private
	case isTeam:
		return adapters.Public
	case isPrivate:
		return adapters.Private
	}
	return ""
}

// covered returns the channels that a list stands for, each with how many spaces
// lie between it and its entry. If the server leaves a question open, sure is false.
func (s *session) covered(ctx context.Context, list []string) (depths map[id.RoomID]int, sure bool) {
	depths, sure = map[id.RoomID]int{}, true
	for depth := 0; len(list) > 0; depth++ {
		var children []string
		for _, name := range list {
			r, known := s.configured(ctx, name)
			if sure = sure && known; r == nil {
				continue
			}
			if _, seen := depths[r.first]; !seen {
				depths[r.first], children = depth, append(children, r.children...)
			}
		}
		list = children
	}
	return depths, sure
}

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
