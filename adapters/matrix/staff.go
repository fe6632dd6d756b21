package matrix

import (
	"context"

	"maunium.net/go/mautrix/id"
)

func (s *session) isMember(user id.UserID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return listed(s.Members, user) || s.staff[user]
}

// loadStaff reads who is in the MemberRoom, unless that is known. Until the bot
// is in that room, it makes nobody a member.
func (s *session) loadStaff(ctx context.Context) error {
	s.mu.Lock()
	known, epoch := s.MemberRoom == "" || s.staff != nil, s.epoch
	s.mu.Unlock()
	if known {
		return nil
	}
	staff := map[id.UserID]bool{}
	roomID, err := s.locate(ctx, s.MemberRoom)
	if err == nil {
		joined, fault := s.client.JoinedMembers(ctx, roomID)
		if err = fault; err == nil {
			for user := range joined.Joined {
				staff[user] = true
			}
		}
	}
	if refused(err) {
		s.Log.Warn("matrix: the bot isn't in matrix.member_room, so that makes nobody a member")
		roomID = ""
	} else if err != nil {
		return err
	}
	s.mu.Lock()
	changed := epoch != s.epoch
	if !changed {
		s.staff, s.staffRoom = staff, roomID
	}
	s.mu.Unlock()
	if changed {
		return s.loadStaff(ctx)
	}
	return nil
}
