package matrix

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// room is what the adapter needs of a room's state.
type room struct {
	id   id.RoomID
	name string
	// first is the room that upgrades have turned into this one, or else this one.
	first id.RoomID
	// predecessor and successor are as the room claims them.
	predecessor, successor id.RoomID
	// kind is what the room's own state makes it.
	kind adapters.ChannelKind
	// own says that the bot made the room.
	own bool
	// names has the display name of everyone who is in the room or invited.
	names map[id.UserID]string
	// bearers counts how many have a name, in lower case.
	bearers map[string]int
	joined  map[id.UserID]bool
	// encryption is nil in a plain room.
	encryption *event.EncryptionEventContent
	visibility *event.HistoryVisibilityEventContent
	power      *event.PowerLevelsEventContent

	space    bool
	children []string
}

// room asks the server, and remembers the answer until the room's state changes.
func (s *session) room(ctx context.Context, roomID id.RoomID) (*room, error) {
	s.mu.Lock()
	known, changes := s.rooms[roomID], s.changes[roomID]
	s.mu.Unlock()
	if known != nil {
		return known, nil
	}

	state, err := s.client.State(ctx, roomID)
	if err != nil {
		return nil, err
	}
	r := roomFrom(roomID, state, s.client.UserID)
	if r.first, err = s.traceBack(ctx, roomID, r.predecessor); err != nil {
		return nil, err
	}
	if r.kind == adapters.Private && len(r.names) == 2 {
		if direct, err := s.isDirect(r, state); err != nil {
			return nil, err
		} else if direct {
			r.kind = adapters.Direct
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if changes == s.changes[roomID] {
		s.rooms[roomID] = r
	}
	return r, nil
}

func (s *session) forget(roomID id.RoomID) {
	s.mu.Lock()
	delete(s.rooms, roomID)
	s.changes[roomID]++
	s.mu.Unlock()
	s.glances.expire(roomID)
}

func contentOf(state mautrix.RoomStateMap, kind event.Type) *event.Content {
	if evt := state[kind][""]; evt != nil {
		return &evt.Content
	}
	return &event.Content{}
}

// roomFrom reads a room's state. It knows nothing of upgrades or direct chats.
func roomFrom(roomID id.RoomID, state mautrix.RoomStateMap, self id.UserID) *room {
	creation := contentOf(state, event.StateCreate).AsCreate()
	r := &room{
		id: roomID, name: contentOf(state, event.StateRoomName).AsRoomName().Name, first: roomID, kind: adapters.Private, space: creation.Type == event.RoomTypeSpace,
		predecessor: creation.GetPredecessor().RoomID, successor: contentOf(state, event.StateTombstone).AsTombstone().ReplacementRoom,
		visibility: contentOf(state, event.StateHistoryVisibility).AsHistoryVisibility(), power: contentOf(state, event.StatePowerLevels).AsPowerLevels(),
		names: map[id.UserID]string{}, bearers: map[string]int{}, joined: map[id.UserID]bool{},
	}
	if contentOf(state, event.StateJoinRules).AsJoinRules().JoinRule == event.JoinRulePublic {
		r.kind = adapters.Public
	}
	if made := state[event.StateCreate][""]; made != nil {
		r.own = made.Sender == self
	}
	if state[event.StateEncryption][""] != nil {
		r.encryption = contentOf(state, event.StateEncryption).AsEncryption()
	}
	for child, evt := range state[event.StateSpaceChild] {
		if strings.HasPrefix(child, "!") && len(evt.Content.AsSpaceChild().Via) > 0 {
			r.children = append(r.children, child)
		}
	}
	for key, evt := range state[event.StateMember] {
		if member, user := evt.Content.AsMember(), id.UserID(key); member.Membership.IsInviteOrJoin() {
			r.names[user], r.joined[user] = member.Displayname, member.Membership == event.MembershipJoin
			r.bearers[strings.ToLower(member.Displayname)]++
		}
	}
	return r
}

// isDirect reports whether a closed room for two is a direct chat: it has no name, or was opened as one.
func (s *session) isDirect(r *room, state mautrix.RoomStateMap) (bool, error) {
	if r.own || r.name == "" {
		return true, nil
	}
	// The state tells of the invitation only until the bot's name or avatar changes.
	if own := state[event.StateMember][s.client.UserID.String()]; own != nil && own.Unsigned.PrevContent != nil {
		if own.Unsigned.PrevContent.Raw["is_direct"] == true {
			return true, s.store(directKey(r.first), "yes")
		}
	}
	saved, err := s.bot.Load(directKey(r.first))
	return saved != "", err
}

func directKey(roomID id.RoomID) string { return "direct " + roomID.String() }

// nameOf adds the id to a name that two have, as clients do.
func (r *room) nameOf(user id.UserID) string {
	name := r.names[user]
	if name != "" && r.bearers[strings.ToLower(name)] > 1 {
		return fmt.Sprintf("%s (%s)", name, user)
	}
	return cmp.Or(name, user.String())
}

// checkPower returns an error if the bot may not send an event of that type.
func (r *room) checkPower(self id.UserID, kind event.Type) error {
	if r.encryption != nil {
		kind = event.EventEncrypted
	}
	if has, needs := r.power.GetUserLevel(self), r.power.GetEventLevel(kind); has < needs {
		return fmt.Errorf("sending %s takes power level %d there, and the bot has %d; raise its level in the room's settings", kind.Type, needs, has)
	}
	return nil
}
