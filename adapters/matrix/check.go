package matrix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// Connected implements [adapters.Checker].
func (a *Adapter) Connected() bool { return a.online.Load() != nil && a.synced.Load() }

// Check implements [adapters.Checker]. A password gets a session of its own, which leaves the bot's keys alone.
func (a *Adapter) Check(ctx context.Context, reviewRoom string) []adapters.Finding {
	var server clock
	client, err := mautrix.NewClient(a.config.Homeserver, "", a.config.Token)
	if err == nil {
		client.ResponseHook = server.observe
		_, err = client.Versions(ctx)
	}
	if err != nil && !loggedOut(err) {
		return []adapters.Finding{{What: "homeserver", Fault: fmt.Errorf("is matrix.homeserver the address of the client API? %w", err)}}
	}
	if a.config.Token != "" {
		var who *mautrix.RespWhoami
		if who, err = client.Whoami(ctx); err == nil {
			client.UserID = who.UserID
		}
	} else if _, err = client.Login(ctx, &mautrix.ReqLogin{
		Type: mautrix.AuthTypePassword, Identifier: mautrix.UserIdentifier{Type: mautrix.IdentifierTypeUser, User: a.config.User},
		Password: a.config.Password, InitialDeviceDisplayName: "Azubi's check", StoreCredentials: true,
	}); err == nil {
		defer func() { _, _ = client.Logout(ctx) }()
	}
	if err != nil {
		return []adapters.Finding{{What: "login", Fault: fmt.Errorf("check matrix.token, or matrix.user and matrix.password: %w", err)}}
	}
	findings := []adapters.Finding{{What: "login"}, {What: "encryption", Fault: checkKeys(ctx, a.config.Folder)}, server.Check("the homeserver")}
	if reviewRoom != "" {
		findings = append(findings, checkReviewRoom(ctx, client, reviewRoom))
	}
	if a.config.MemberRoom != "" {
		_, err := inspect(ctx, client, a.config.MemberRoom)
		findings = append(findings, adapters.Finding{What: "member room", Fault: err})
	}
	// The lists may name spaces, and rooms that the bot hasn't been invited to yet.
	for _, name := range slices.Concat(a.config.TeamRooms, a.config.PrivateRooms) {
		if r, err := inspect(ctx, client, name); err == nil && !r.space && name != reviewRoom {
			if err := r.checkPower(client.UserID, event.EventMessage); err != nil {
				findings = append(findings, adapters.Finding{What: name, Fault: err, Minor: true})
			}
		}
	}
	return findings
}

func checkReviewRoom(ctx context.Context, client *mautrix.Client, name string) adapters.Finding {
	finding := adapters.Finding{What: "review room"}
	r, err := inspect(ctx, client, name)
	if err == nil {
		err = r.checkPower(client.UserID, event.EventMessage)
	}
	if err == nil {
		err = r.checkPower(client.UserID, event.EventReaction)
		finding.Minor = err != nil // cards come without ✅ and ❌
	}
	finding.Fault = err
	return finding
}

// inspect returns a configured room, or the last one that the bot has followed it to.
func inspect(ctx context.Context, client *mautrix.Client, name string) (*room, error) {
	roomID := id.RoomID(name)
	if strings.HasPrefix(name, "#") {
		found, err := client.ResolveAlias(ctx, id.RoomAlias(name))
		if refused(err) {
			return nil, fmt.Errorf("no room has the address %s; add it in the room's settings: %w", name, err)
		} else if err != nil {
			return nil, fmt.Errorf("the homeserver can't look up %s now: %w", name, err)
		}
		roomID = found.RoomID
	}
	joined, err := client.JoinedRooms(ctx)
	if err != nil {
		return nil, err
	}
	for unseen := joined.JoinedRooms; slices.Contains(unseen, roomID); {
		state, err := client.State(ctx, roomID)
		if err != nil {
			return nil, err
		}
		r := roomFrom(roomID, state, client.UserID)
		if r.successor == "" {
			return r, nil
		}
		unseen = slices.DeleteFunc(unseen, func(other id.RoomID) bool { return other == r.id })
		if roomID = r.successor; !slices.Contains(unseen, roomID) {
			return nil, fmt.Errorf("%s was upgraded, and the bot isn't in the new room; invite it while `azubi serve` runs", name)
		}
	}
	return nil, fmt.Errorf("the bot isn't in %s; invite it while `azubi serve` runs", name)
}
