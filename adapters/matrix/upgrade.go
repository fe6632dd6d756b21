package matrix

import (
	"cmp"
	"context"
	"strings"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// upgradeIn takes a tombstone as an invitation to the new room. If that is
// closed, the server refuses, and a real invitation has to follow.
func upgradeIn(changes []*event.Event) (id.RoomID, *invitation) {
	for _, evt := range changes {
		successor, _ := evt.Content.Raw["replacement_room"].(string)
		if evt.Type.Type == event.StateTombstone.Type && successor != "" {
			return id.RoomID(successor), &invitation{From: evt.Sender, Upgrade: true}
		}
	}
	return "", nil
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
	if latest != "" {
		s.upgraded.Store(name, id.RoomID(latest))
	}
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
