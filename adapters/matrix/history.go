package matrix

import (
	"context"
	"slices"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

const mostEarlier = 100

// Earlier implements [adapters.Historian]. Messages from before the bot came
// into an encrypted room can't be read, which makes a thread incomplete.
func (a *Adapter) Earlier(ctx context.Context, message adapters.Event) (earlier []adapters.Event, whole bool, err error) {
	s, err := a.await(ctx)
	if err != nil {
		return nil, false, err
	}
	in, err := s.roomOf(ctx, message.Channel.ID)
	if err != nil {
		return nil, false, err
	}
	var events []*event.Event
	whole = true
	if message.Thread != "" {
		if events, whole, err = s.replies(ctx, in, id.EventID(message.Thread)); err != nil {
			return nil, false, err
		}
		after := slices.IndexFunc(events, func(evt *event.Event) bool { return evt.ID.String() == message.ID })
		events = slices.DeleteFunc(events[after+1:], func(evt *event.Event) bool { return evt.Sender == s.client.UserID })
		slices.Reverse(events)
	}
	for _, wanted := range []string{message.Target, message.Thread} {
		if wanted == "" || slices.ContainsFunc(events, func(evt *event.Event) bool { return evt.ID.String() == wanted }) {
			continue
		}
		if evt, err := s.client.GetEvent(ctx, in.id, id.EventID(wanted)); refused(err) {
			whole = false
		} else if err != nil {
			return nil, false, err
		} else {
			events = slices.Insert(events, 0, evt)
		}
	}

	team, received := s.staff(ctx), time.Now()
	for _, evt := range events {
		if evt.Unsigned.RedactedBecause != nil || len(evt.Content.Raw) == 0 {
			continue
		}
		plain, err := s.asEdited(ctx, in, evt)
		if err != nil {
			whole = false
		} else if said := s.translate(in, plain, s.clock.sent(evt, received)); said.Type == adapters.Message {
			said.Sender = team.person(in, evt.Sender)
			earlier = append(earlier, said)
		}
	}
	return earlier, whole, nil
}

// replies returns a thread's latest messages, the newest first. A short or empty page needn't be the last.
func (s *session) replies(ctx context.Context, in *room, thread id.EventID) (events []*event.Event, whole bool, _ error) {
	const mostPages = 10
	request := &mautrix.ReqGetRelations{RelationType: event.RelThread, Dir: mautrix.DirectionBackward}
	for page := 0; page < mostPages && len(events) < mostEarlier; page++ {
		request.Limit = mostEarlier - len(events)
		found, err := s.client.GetRelations(ctx, in.id, thread, request)
		if err != nil {
			return nil, false, err
		}
		events = append(events, found.Chunk...)
		if found.NextBatch == "" || found.NextBatch == request.From {
			return events, len(events) < mostEarlier, nil
		}
		request.From = found.NextBatch
	}
	return events, false, nil
}

// asEdited returns a message as people see it now, where the server tells of edits.
func (s *session) asEdited(ctx context.Context, in *room, evt *event.Event) (*event.Event, error) {
	plain, err := s.readable(ctx, in, evt)
	edit := evt.Unsigned.Relations.GetLatestEdit()
	if err != nil || edit == nil || edit.Sender != evt.Sender {
		return plain, err
	}
	if edit, err = s.readable(ctx, in, edit); err != nil {
		return nil, err
	}
	if edited := edit.Content.AsMessage().NewContent; edited != nil {
		plain.Content.Parsed = edited
	}
	return plain, nil
}
