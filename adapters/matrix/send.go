package matrix

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// largestContent still fits into the 65,536 bytes of an event once it is encrypted.
const largestContent = 44_000

// LongestText implements [adapters.Streamer]. An event has the text twice, once as HTML.
func (*Adapter) LongestText() int { return 14_000 }

var errPaced = errors.New("too many edits")

// Send implements [adapters.Adapter]. The reply's id is the transaction id, so
// the server shows a repeated reply once.
func (a *Adapter) Send(ctx context.Context, reply adapters.Reply) (string, error) {
	s := a.online.Load()
	if s == nil {
		return "", adapters.ErrOffline
	}
	dispensable := reply.Partial && reply.Replaces != ""
	if dispensable && !s.edits.Allow() {
		return "", errPaced
	}
	to, err := s.destination(ctx, reply.Channel)
	if err != nil {
		return "", err
	}
	if !dispensable {
		reply.Text = s.pinLinks(ctx, reply.Text)
	}

	content := render(reply)
	switch encoded, _ := json.Marshal(content); {
	case len(reply.Files) > 0:
		content, err = s.upload(ctx, to, reply.Files[0], "")
	case len(encoded) <= largestContent:
	case dispensable:
		return "", errPaced
	default:
		content, err = s.upload(ctx, to, adapters.File{Name: "reply.md", Data: []byte(reply.Text)}, reply.Footer())
	}
	if err != nil {
		return "", final(err)
	}
	sent, err := s.post(ctx, to, event.EventMessage, s.placed(to, *content, reply), reply.ID, !dispensable)
	if refused(err) && reply.Thread != "" && reply.Replaces == "" {
		reply.Thread = "" // its first message can't have a thread, or is in the room from before an upgrade
		sent, err = s.post(ctx, to, event.EventMessage, s.placed(to, *content, reply), reply.ID+"-inline", true)
	}
	if err != nil {
		return "", final(err)
	}
	if asks(reply) && reply.Replaces == "" {
		s.offerChoices(ctx, to, sent, reply.ID)
	}
	return sent.String(), nil
}

func (s *session) roomOf(ctx context.Context, channel string) (*room, error) {
	roomID, err := s.locate(ctx, channel)
	if err != nil {
		return nil, err
	}
	return s.room(ctx, roomID)
}

// destination returns the room that a reply goes to.
func (s *session) destination(ctx context.Context, channel string) (*room, error) {
	to, err := s.freshRoomOf(ctx, channel)
	if err != nil { // a refusal here isn't final: the bot may simply not have been invited yet
		return nil, fmt.Errorf("look into the room %s; is the bot in it? %w", channel, err)
	}
	if to.encryption != nil && s.keys == nil {
		return nil, fmt.Errorf("%w: %w", adapters.ErrUndeliverable, errNoEncryption)
	}
	return to, nil
}

// freshRoomOf asks afresh whether a plain room still is, since sync may lag.
// Without a clear no, nothing is sent.
func (s *session) freshRoomOf(ctx context.Context, channel string) (*room, error) {
	to, err := s.roomOf(ctx, channel)
	if err != nil || to.encryption != nil {
		return to, err
	}
	var settings event.EncryptionEventContent
	if err := s.client.StateEvent(ctx, to.id, event.StateEncryption, "", &settings); errors.Is(err, mautrix.MNotFound) {
		return to, nil
	} else if err != nil {
		return nil, err
	}
	s.forget(to.id)
	if to, err = s.room(ctx, to.id); err == nil && to.encryption == nil {
		err = errors.New("it has only just been encrypted")
	}
	return to, err
}

// post is the only way in which an event gets into a room. If it is patient, it waits out a rate limit.
func (s *session) post(ctx context.Context, to *room, kind event.Type, content any, transaction string, patient bool) (id.EventID, error) {
	if to.encryption != nil {
		encrypted, err := s.keys.encrypt(ctx, to, kind, content)
		if err != nil {
			return "", fmt.Errorf("encrypt: %v", err) //nolint:errorlint // The server's refusal of a key isn't one of the reply.
		}
		kind, content = event.EventEncrypted, encrypted
	}
	return backoff.Retry(ctx, func() (id.EventID, error) {
		sent, err := s.client.SendMessageEvent(ctx, to.id, kind, content, mautrix.ReqSendEvent{TransactionID: transaction})
		if err == nil {
			return sent.EventID, nil
		}
		if failure, _ := errors.AsType[mautrix.HTTPError](err); patient && errors.Is(err, mautrix.MLimitExceeded) && failure.RespError != nil {
			if wait, ok := failure.RespError.ExtraData["retry_after_ms"].(float64); ok {
				return "", errors.Join(err, &backoff.RetryAfterError{Duration: time.Duration(wait+1) * time.Millisecond})
			}
		}
		if lack := to.checkPower(s.client.UserID, kind); lack != nil && refused(err) {
			err = fmt.Errorf("%w: %w", lack, err)
		}
		return "", backoff.Permanent(err)
	}, backoff.WithMaxTries(5), backoff.WithMaxElapsedTime(time.Minute))
}
