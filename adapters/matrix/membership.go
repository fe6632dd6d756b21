package matrix

import (
	"context"
	"errors"
	"slices"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// An invitation asks the bot into a room. It is stored as JSON.
type invitation struct {
	From      id.UserID `json:"from"`
	Encrypted bool      `json:"encrypted,omitempty"`
	Direct    bool      `json:"direct,omitempty"`
	// Upgrade says that it is only the tombstone of the room before.
	Upgrade bool `json:"upgrade,omitempty"`
}

func (s *session) invitationIn(state []*event.Event) *invitation {
	var invited invitation
	for _, evt := range state {
		invited.Encrypted = invited.Encrypted || evt.Type.Type == event.StateEncryption.Type
		if s.ownMembership(evt) == event.MembershipInvite {
			invited.From, invited.Direct = evt.Sender, evt.Content.Raw["is_direct"] == true
		}
	}
	return &invited
}

func (s *session) answerInvitation(ctx context.Context, roomID id.RoomID, invited invitation) error {
	allowed, err := s.mayInvite(ctx, invited.From)
	switch {
	case err != nil:
		return err
	case invited.Upgrade && !allowed:
		return nil
	case invited.Upgrade:
		_, err := s.client.JoinRoom(ctx, roomID.String(), &mautrix.ReqJoinRoom{Via: []string{invited.From.Homeserver()}})
		return err
	case !allowed:
		return s.decline(ctx, roomID, invited, "I'm not allowed to take invitations from you.")
	case invited.Encrypted && s.keys == nil:
		return s.decline(ctx, roomID, invited, "I was built without encryption. Please invite me to a room without it.")
	case invited.Direct:
		if err := s.store(directKey(roomID), "yes"); err != nil {
			return err
		}
	}
	if err := s.store(inviterKey(roomID), invited.From.String()); err != nil {
		return err
	}
	_, err = s.client.JoinRoomByID(ctx, roomID)
	return err
}

func inviterKey(roomID id.RoomID) string { return "inviter " + roomID.String() }

func (s *session) decline(ctx context.Context, roomID id.RoomID, invited invitation, reason string) error {
	s.Log.Warn("matrix: declined an invitation", "room", roomID, "from", invited.From, "reason", reason)
	_, err := s.client.LeaveRoom(ctx, roomID, &mautrix.ReqLeave{Reason: reason})
	return err
}

func (s *session) mayInvite(ctx context.Context, user id.UserID) (bool, error) {
	if len(s.Inviters) > 0 {
		return listed(s.Inviters, user), nil
	}
	if user.Homeserver() == s.client.UserID.Homeserver() {
		return true, nil
	}
	team := s.staff(ctx)
	if !team.has(user) && team.unsure {
		return false, errors.New("an invitation waits until matrix.member_room can be read")
	}
	return team.has(user), nil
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
