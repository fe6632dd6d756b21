package matrix

import (
	"context"
	"slices"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

func (s *session) answerInvitation(ctx context.Context, roomID id.RoomID, state []*event.Event) error {
	var inviter id.UserID
	encrypted := false
	for _, evt := range state {
		encrypted = encrypted || evt.Type.Type == event.StateEncryption.Type
		if s.ownMembership(evt) == event.MembershipInvite {
			inviter = evt.Sender
		}
	}
	if err := s.loadStaff(ctx); err != nil {
		return err
	}
	var refusal string
	switch {
	case !s.mayInvite(inviter):
		refusal = "I'm not allowed to take invitations from you."
	case encrypted && s.keys == nil:
		refusal = "I was built without encryption. Please invite me to a room without it."
	default:
		_, err := s.client.JoinRoomByID(ctx, roomID)
		return err
	}
	s.Log.Warn("matrix: declined an invitation", "room", roomID, "from", inviter, "reason", refusal)
	_, err := s.client.LeaveRoom(ctx, roomID, &mautrix.ReqLeave{Reason: refusal})
	return err
}

func (s *session) mayInvite(user id.UserID) bool {
	if len(s.Inviters) > 0 {
		return listed(s.Inviters, user)
	}
	return s.isMember(user) || user.Homeserver() == s.client.UserID.Homeserver()
}

// followUpgrade takes a tombstone as an invitation to the new room. If that is
// closed, the server refuses, and a real invitation has to follow.
func (s *session) followUpgrade(ctx context.Context, events []*event.Event) error {
	for _, evt := range events {
		successor, _ := evt.Content.Raw["replacement_room"].(string)
		if evt.Type.Type == event.StateTombstone.Type && evt.StateKey != nil && successor != "" && s.mayInvite(evt.Sender) {
			s.forget(id.RoomID(successor))
			_, err := s.client.JoinRoom(ctx, successor, &mautrix.ReqJoinRoom{Via: []string{evt.Sender.Homeserver()}})
			return err
		}
	}
	return nil
}

// arrival finds the bot's last joining, and where what concerns it begins: after
// its invitation, if there was one. Both are -1 if the events have neither.
func (s *session) arrival(events []*event.Event) (asked, joined int) {
	joined = -1
	for i, evt := range slices.Backward(events) {
		switch membership := s.ownMembership(evt); {
		case membership == event.MembershipInvite:
			return i, joined
		case membership == event.MembershipJoin && joined < 0 && !wasJoined(evt):
			joined = i
		case membership == event.MembershipLeave && joined >= 0:
			return joined, joined
		}
	}
	return joined, joined
}

func (s *session) ownMembership(evt *event.Event) event.Membership {
	if evt.Type.Type != event.StateMember.Type || evt.GetStateKey() != s.client.UserID.String() {
		return ""
	}
	membership, _ := evt.Content.Raw["membership"].(string)
	return event.Membership(membership)
}

// wasJoined tells a change of name or avatar from joining.
func wasJoined(evt *event.Event) bool {
	before := evt.Unsigned.PrevContent
	return before != nil && before.Raw["membership"] == string(event.MembershipJoin)
}
