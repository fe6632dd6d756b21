package matrix

import (
	"context"
	"errors"
	"fmt"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

var errDuplicateReaction = mautrix.RespError{ErrCode: "M_DUPLICATE_ANNOTATION"}

// React implements [adapters.Reactor].
func (a *Adapter) React(ctx context.Context, reply adapters.Reply) error {
	s := a.online.Load()
	if s == nil {
		return adapters.ErrOffline
	}
	to, err := s.destination(ctx, reply.Channel)
	if err != nil {
		return err
	}
	return final(s.react(ctx, to, id.EventID(reply.Event), reply.Text, reply.ID))
}

func (s *session) react(ctx context.Context, to *room, message id.EventID, emoji, transaction string) error {
	reaction := &event.ReactionEventContent{RelatesTo: *new(event.RelatesTo).SetAnnotation(message, emoji)}
	_, err := s.post(ctx, to, event.EventReaction, reaction, transaction, true)
	if errors.Is(err, errDuplicateReaction) {
		return nil
	}
	return err
}

// offerChoices leaves ✅ and ❌ ready to click. People can manage without.
func (s *session) offerChoices(ctx context.Context, to *room, message id.EventID, replyID string) {
	for i, emoji := range []string{"✅", "❌"} {
		if err := s.react(ctx, to, message, emoji, fmt.Sprintf("%s-%d", replyID, i)); err != nil {
			s.Log.Warn("matrix: couldn't add a reaction", "room", to.id, "error", err)
		}
	}
}
