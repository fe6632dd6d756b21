package matrix

import (
	"context"
	"regexp"
	"strings"

	"maunium.net/go/mautrix/id"
)

// Link implements [adapters.Directory]. It can't ask where in a line of upgrades a message
// is, so it names the latest room, and [session.pinLinks] corrects that on the way out.
func (a *Adapter) Link(channel, message string) string {
	if !strings.HasPrefix(message, "$") {
		return ""
	}
	s := a.latest.Load()
	if s == nil {
		return id.RoomID(channel).EventURI(id.EventID(message)).MatrixToURL()
	}
	if latest, ok := s.upgraded.Load(channel); ok {
		return s.link(latest.(id.RoomID), id.EventID(message))
	}
	return s.link(id.RoomID(channel), id.EventID(message))
}

// link names the bot's server, through which a client that isn't in the room can find it.
func (s *session) link(roomID id.RoomID, message id.EventID) string {
	return roomID.EventURI(message, s.client.UserID.Homeserver()).MatrixToURL()
}

var messageLink = regexp.MustCompile(`https://matrix\.to/#/(?:!|%21)[^\s<>()\[\]]*[\w-]`)

// pinLinks points each link to a message of an upgraded room at the room that has the message.
func (s *session) pinLinks(ctx context.Context, text string) string {
	ctx, cancel := context.WithTimeout(ctx, lookupPatience)
	defer cancel()
	return messageLink.ReplaceAllStringFunc(text, func(link string) string {
		uri, err := id.ParseMatrixToURL(link)
		if err != nil || uri.EventID() == "" {
			return link
		}
		if home := s.homeOf(ctx, uri.RoomID(), uri.EventID()); home != "" {
			return s.link(home, uri.EventID())
		}
		return link
	})
}

// homeOf searches a room's line of upgrades for a message, from the latest room
// back. It returns nothing for a room that was never upgraded, or if it can't tell.
func (s *session) homeOf(ctx context.Context, named id.RoomID, message id.EventID) id.RoomID {
	first, err := s.bot.Load("first " + named.String())
	if err != nil {
		return ""
	}
	roomID, err := s.locate(ctx, named.String())
	if neverUpgraded := first == "" && roomID == named; err != nil || neverUpgraded {
		return ""
	}
	for {
		in, err := s.room(ctx, roomID)
		if err != nil {
			return ""
		}
		if in.id == in.first {
			return in.id
		}
		// Dendrite returns an event whichever room is asked for it.
		if found, err := s.client.GetEvent(ctx, in.id, message); err == nil && found.RoomID == in.id {
			return in.id
		} else if err != nil && !refused(err) {
			return ""
		}
		roomID = in.predecessor
	}
}
