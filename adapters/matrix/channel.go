package matrix

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// channel is a room as the bot sees it. Its id stays the same through
// upgrades, so that what was learned and settled there does too.
func (s *session) channel(ctx context.Context, r *room) (adapters.Channel, error) {
	kinds, err := s.settledKinds(ctx)
	settled := kinds[r.first]
	return adapters.Channel{ID: r.first.String(), Kind: cmp.Or(settled, r.kind), Outsiders: r.outsiders, Settled: settled != ""}, err
}

// settledKinds works out the config's lists. The nearest entry wins: a room's
// own over its space's. Between equals, private wins.
func (s *session) settledKinds(ctx context.Context) (map[id.RoomID]adapters.ChannelKind, error) {
	s.mu.Lock()
	kinds, epoch := s.kinds, s.epoch
	s.mu.Unlock()
	if kinds != nil {
		return kinds, nil
	}
	type entry struct {
		name string
		kind adapters.ChannelKind
	}
	var queue []entry
	for _, name := range s.PrivateRooms {
		queue = append(queue, entry{name, adapters.Private})
	}
	for _, name := range s.TeamRooms {
		queue = append(queue, entry{name, adapters.Public})
	}
	joined, err := s.client.JoinedRooms(ctx)
	if err != nil {
		return nil, err
	}
	for kinds = map[id.RoomID]adapters.ChannelKind{}; len(queue) > 0; queue = queue[1:] {
		roomID, err := s.locate(ctx, queue[0].name)
		if refused(err) {
			if _, told := s.missing.LoadOrStore(queue[0].name, true); !told {
				s.Log.Warn("matrix: a configured room doesn't exist", "room", queue[0].name)
			}
			continue
		} else if err != nil {
			return nil, err
		}
		if !slices.Contains(joined.JoinedRooms, roomID) {
			continue
		}
		r, err := s.room(ctx, roomID)
		if err != nil {
			return nil, err
		}
		if kinds[r.first] == "" {
			kinds[r.first] = queue[0].kind
			for _, child := range r.children {
				queue = append(queue, entry{child.String(), queue[0].kind})
			}
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if epoch == s.epoch {
		s.kinds = kinds
	}
	return kinds, nil
}

// locate returns the room that an alias or a channel's id stands for now.
func (s *session) locate(ctx context.Context, name string) (id.RoomID, error) {
	if strings.HasPrefix(name, "#") {
		found, err := s.client.ResolveAlias(ctx, id.RoomAlias(name))
		if err != nil {
			return "", err
		}
		name = found.RoomID.String()
	}
	first, err := s.bot.Load("first " + name)
	if err != nil {
		return "", err
	}
	latest, err := s.bot.Load("latest " + cmp.Or(first, name))
	return id.RoomID(cmp.Or(latest, name)), err
}

// traceBack returns the first in a room's line of upgrades. Any room can name
// a predecessor, so that counts only if its tombstone agrees.
func (s *session) traceBack(ctx context.Context, roomID, predecessor id.RoomID) (id.RoomID, error) {
	first, err := s.bot.Load("first " + roomID.String())
	if err != nil || first != "" || predecessor == "" {
		return cmp.Or(id.RoomID(first), roomID), err
	}
	var tombstone event.TombstoneEventContent
	if err := s.client.StateEvent(ctx, predecessor, event.StateTombstone, "", &tombstone); err != nil && !refused(err) {
		return "", err
	}
	if tombstone.ReplacementRoom != roomID {
		return roomID, nil
	}
	if first, err = s.bot.Load("first " + predecessor.String()); err != nil {
		return "", err
	}
	first = cmp.Or(first, predecessor.String())
	if err := s.bot.Save("latest "+first, roomID.String()); err != nil {
		return "", err
	}
	return id.RoomID(first), s.bot.Save("first "+roomID.String(), first)
}
