package matrix

import (
	"cmp"
	"context"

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
