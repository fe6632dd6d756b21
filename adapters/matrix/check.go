package matrix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// Connected implements [adapters.Checker].
func (a *Adapter) Connected() bool { return a.online.Load() != nil && a.synced.Load() }

// Check implements [adapters.Checker]. A password gets a session of its own, which leaves the bot's keys alone.
func (a *Adapter) Check(ctx context.Context, reviewRoom string) []adapters.Finding {
	client, err := mautrix.NewClient(a.config.Homeserver, "", a.config.Token)
	if err == nil {
		_, err = client.Versions(ctx)
	}
	if err != nil && !loggedOut(err) {
		return []adapters.Finding{{What: "homeserver", Fault: fmt.Errorf("is matrix.homeserver the address of the client API? %w", err)}}
	}
	if a.config.Token != "" {
		_, err = client.Whoami(ctx)
	} else if _, err = client.Login(ctx, &mautrix.ReqLogin{
		Type: mautrix.AuthTypePassword, Identifier: mautrix.UserIdentifier{Type: mautrix.IdentifierTypeUser, User: a.config.User},
		Password: a.config.Password, InitialDeviceDisplayName: "Azubi's check", StoreCredentials: true,
	}); err == nil {
		defer func() { _, _ = client.Logout(ctx) }()
	}
	if err != nil {
		return []adapters.Finding{{What: "login", Fault: fmt.Errorf("check matrix.token, or matrix.user and matrix.password: %w", err)}}
	}
	findings := []adapters.Finding{{What: "login"}, {What: "encryption", Fault: checkKeys(ctx, a.config.Folder)}}
	for _, room := range [][2]string{{"review room", reviewRoom}, {"member room", a.config.MemberRoom}} {
		if room[1] != "" {
			findings = append(findings, adapters.Finding{What: room[0], Fault: checkRoom(ctx, client, room[1])})
		}
	}
	return findings
}

func checkRoom(ctx context.Context, client *mautrix.Client, name string) error {
	roomID := id.RoomID(name)
	if strings.HasPrefix(name, "#") {
		found, err := client.ResolveAlias(ctx, id.RoomAlias(name))
		if err != nil {
			return fmt.Errorf("no room has the address %s; add it in the room's settings: %w", name, err)
		}
		roomID = found.RoomID
	}
	joined, err := client.JoinedRooms(ctx)
	if err == nil && !slices.Contains(joined.JoinedRooms, roomID) {
		return fmt.Errorf("the bot isn't in %s; invite it while `azubi serve` runs", name)
	}
	return err
}
