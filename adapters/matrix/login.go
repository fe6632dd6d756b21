package matrix

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
	"maunium.net/go/mautrix"
)

// errKeysLost means that the server knows the device by keys that the bot doesn't have.
var errKeysLost = errors.New("the access token belongs to a device whose encryption keys aren't in the data folder; " +
	"log in afresh for a token that no other client has used, or set matrix.user and matrix.password")

func (s *session) logIn(ctx context.Context) (err error) {
	if s.client, err = mautrix.NewClient(s.Homeserver, "", s.Token); err != nil {
		return backoff.Permanent(err)
	}
	// A connection that has died silently ends in one of these two time-outs.
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: pollTime + 10*time.Second}
	s.client.Client = &http.Client{Transport: transport, Timeout: 3 * pollTime}
	s.client.ResponseHook = s.clock.observe

	if s.Token == "" {
		err = s.logInByPassword(ctx)
	} else {
		err = s.resume(ctx)
	}
	if errors.Is(err, errKeysLost) {
		return backoff.Permanent(err)
	}
	return err
}

// logInByPassword keeps the token that it gets. A new one would be a new
// device, and would let a repeated reply through.
func (s *session) logInByPassword(ctx context.Context) (err error) {
	tokenKey := "token " + s.User + " " + s.Homeserver
	if s.client.AccessToken, err = s.bot.Load(tokenKey); err != nil {
		return err
	}
	if s.client.AccessToken != "" {
		if err = s.resume(ctx); errors.Is(err, errKeysLost) {
			_, _ = s.client.Logout(ctx) // or colleagues would go on sending keys to that device
		} else if !loggedOut(err) {
			return err
		}
	}
	s.client.AccessToken = ""
	login, err := s.client.Login(ctx, &mautrix.ReqLogin{
		Type: mautrix.AuthTypePassword, Identifier: mautrix.UserIdentifier{Type: mautrix.IdentifierTypeUser, User: s.User},
		Password: s.Password, InitialDeviceDisplayName: "Azubi",
	})
	if refused(err) {
		return backoff.Permanent(fmt.Errorf("the homeserver refused the login; check matrix.user and matrix.password: %w", err))
	} else if err != nil {
		return err
	}
	if err := s.bot.Save(tokenKey, login.AccessToken); err != nil {
		return err
	}
	s.client.AccessToken = login.AccessToken
	return s.resume(ctx)
}

// resume finds out whose token the client has, and opens that device's keys.
func (s *session) resume(ctx context.Context) error {
	who, err := s.client.Whoami(ctx)
	if failure, ok := errors.AsType[mautrix.HTTPError](err); ok && failure.IsStatus(http.StatusNotFound) {
		return fmt.Errorf("is matrix.homeserver the address of the client API? %w", err)
	} else if err != nil {
		return err
	}
	s.client.UserID, s.client.DeviceID = who.UserID, who.DeviceID
	s.keys, err = openKeyring(ctx, s)
	return err
}
