package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// keyPatience is how long a room's events wait for a key.
const keyPatience = 15 * time.Second

// workOff empties a room's backlog in order. Each room has a goroutine for that, and retries by itself.
func (s *session) workOff(ctx context.Context, roomID id.RoomID) {
	for ctx.Err() == nil && !s.progress.release(roomID) {
		if err := s.persist(ctx, func() error { return s.step(ctx, roomID) }, "room", roomID); err != nil {
			return // the session is ending, and the next one goes on
		}
	}
}

// step does the next thing in a room's backlog. What the server refuses for good is dropped.
func (s *session) step(ctx context.Context, roomID id.RoomID) (err error) {
	var done func(*backlog)
	switch pending := s.progress.peek(roomID); {
	case pending.Invitation != nil:
		err = s.answerInvitation(ctx, roomID, *pending.Invitation)
		done = func(b *backlog) {
			if b.Invitation == pending.Invitation { // or a newer one has come meanwhile
				b.Invitation = nil
			}
		}
	case len(pending.Events) > 0:
		err = s.deliver(ctx, roomID, *pending.Events[0], pending.Received)
		done = func(b *backlog) { b.Events = b.Events[1:] }
		if refused(err) || errors.Is(err, errNoEncryption) {
			done = func(b *backlog) { b.Events = nil }
		}
	default:
		var news []*event.Event
		news, err = s.news(ctx, roomID, pending.Later[0])
		done = func(b *backlog) { b.Events, b.Received, b.Later = news, b.Later[0].Received, b.Later[1:] }
	}
	if refused(err) || errors.Is(err, errNoEncryption) {
		s.Log.Warn("matrix: skipped a room", "room", roomID, "error", err)
	} else if err != nil {
		return err
	}
	s.progress.change(roomID, done)
	return nil
}

// deliver gives an event to the bot, if that has a use for it. It takes a copy, since reading changes an event.
func (s *session) deliver(ctx context.Context, roomID id.RoomID, evt event.Event, received time.Time) error {
	if s.ignores(&evt) {
		return nil // and needs nothing from the server for that
	}
	in, err := s.room(ctx, roomID)
	if err != nil {
		return err
	}
	if in.encryption != nil && s.keys == nil {
		return errNoEncryption
	}
	translated, err := s.incoming(ctx, in, &evt, s.clock.sent(&evt, received))
	if err != nil || translated.Type == "" {
		return err
	}
	sender := evt.Sender
	if translated.Type == adapters.Joined { // what the bot asks on arriving is for whoever has brought it in
		inviter, err := s.bot.Load(inviterKey(roomID))
		if err != nil {
			return err
		}
		sender = cmp.Or(id.UserID(inviter), sender)
	}
	zone := s.zoneOf(ctx, sender)
	// Who reads along may have changed during the wait for a key or a profile.
	if in, err = s.room(ctx, roomID); err != nil {
		return err
	}
	team := s.staff(ctx)
	translated.Channel, translated.Sender = s.channel(ctx, in, team), team.person(in, sender)
	translated.Sender.Zone = zone
	if _, present := in.names[sender]; !present && translated.Channel.Kind == adapters.Direct {
		translated.Channel.Kind, translated.Channel.Settled = adapters.Private, true // someone else reads the reply
	}
	if err := ctx.Err(); err != nil {
		return err // what was looked up may be incomplete
	}
	_, err = s.bot.Receive(translated)
	return err
}

// ignores reports whether an event is of no use in any room.
func (s *session) ignores(evt *event.Event) bool {
	if s.arrives(evt) {
		return false
	}
	fromOtherBot := listed(s.Bots, evt.Sender) && evt.Type.Type != event.EventRedaction.Type
	return fromOtherBot || evt.Sender == s.client.UserID || evt.StateKey != nil || evt.Unsigned.RedactedBecause != nil
}

func (s *session) arrives(evt *event.Event) bool {
	return s.ownMembership(evt) == event.MembershipJoin && !wasJoined(evt)
}

// incoming translates an event. The result has no sender or channel yet, and is zero if the bot has no use for it.
func (s *session) incoming(ctx context.Context, in *room, evt *event.Event, sent time.Time) (adapters.Event, error) {
	if s.arrives(evt) {
		// Sync can show the bot's own room half made, and a greeting would get there before the encryption.
		if in.space || in.own || in.first != in.id {
			return adapters.Event{}, nil
		}
		return adapters.Event{Type: adapters.Joined, ID: evt.ID.String()}, nil
	}
	plain, err := s.awaitKey(ctx, in, evt)
	if ctx.Err() != nil {
		return adapters.Event{}, ctx.Err()
	}
	if err != nil {
		s.Log.Warn("matrix: couldn't decrypt an event", "room", in.id, "event", evt.ID, "error", err)
		return s.undecryptable(in, evt.Content.AsEncrypted(), sent), nil
	}
	translated := s.translate(in, plain, sent)
	switch {
	case translated.Type != adapters.Message:
	case !isRequest(plain):
		return adapters.Event{}, nil
	case s.tooOld(sent):
		s.Log.Info("matrix: skipped a message that is older than catch_up", "room", in.id, "event", evt.ID, "sent", sent)
		return adapters.Event{}, nil
	}
	return translated, nil
}

// awaitKey is [session.readable], but waits for a late key, so that the order
// stays. The events of one backlog share their patience.
func (s *session) awaitKey(ctx context.Context, in *room, evt *event.Event) (*event.Event, error) {
	for {
		_, nextBatch := s.progress.position()
		plain, err := s.readable(ctx, in, evt)
		if !errors.Is(err, errNoKeyYet) {
			return plain, err
		}
		waiting := s.progress.peek(in.id).Waiting
		if waiting.IsZero() {
			waiting = time.Now()
			s.progress.change(in.id, func(b *backlog) { b.Waiting = waiting })
			s.keys.request(ctx, evt)
		}
		left := keyPatience - time.Since(waiting).Abs() // a stored time can be from a clock that ran ahead
		if left <= 0 {
			return nil, err
		}
		select {
		case <-nextBatch:
		case <-time.After(left):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *session) undecryptable(in *room, content *event.EncryptedEventContent, sent time.Time) adapters.Event {
	if content.RelatesTo.GetAnnotationID() != "" || content.RelatesTo.GetReplaceID() != "" || s.tooOld(sent) {
		return adapters.Event{}
	}
	// Messages with one key share an id, so the bot says so once.
	return adapters.Event{Type: adapters.Undecryptable, ID: fmt.Sprintf("key %s %.64q", in.id, content.SessionID), Thread: threadOf(content.RelatesTo)}
}
