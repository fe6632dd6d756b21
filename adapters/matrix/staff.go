package matrix

import (
	"context"

	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// staff says who is a member of the team.
type staff struct {
	listed []string
	// joined has those in the MemberRoom.
	joined map[id.UserID]bool
	// unsure says that the server didn't tell who they are.
	unsure bool
}

// staff looks into the MemberRoom. While the bot isn't in that room or can't read it, it makes nobody a member.
func (s *session) staff(ctx context.Context) staff {
	team := staff{listed: s.Members}
	if s.MemberRoom == "" {
		return team
	}
	r, sure := s.configured(ctx, s.MemberRoom)
	if r != nil {
		team.joined = r.joined
	} else if sure {
		s.warnOnce("matrix: the bot isn't in matrix.member_room, so that makes nobody a member", s.MemberRoom)
	}
	team.unsure = !sure
	return team
}

func (t staff) has(user id.UserID) bool { return t.joined[user] || listed(t.listed, user) }

func (t staff) person(in *room, user id.UserID) adapters.Person {
	return adapters.Person{ID: user.String(), Name: in.nameOf(user), Member: t.has(user)}
}
