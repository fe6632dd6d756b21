package matrix

import (
	"context"
	"errors"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
)

// A keyring does the end-to-end encryption of one device.
type keyring interface {
	// update takes the keys and device changes out of a batch.
	update(ctx context.Context, batch *mautrix.RespSync, since string)
	encrypt(ctx context.Context, in *room, kind event.Type, content any) (*event.EncryptedEventContent, error)
	// decrypt returns errNoKeyYet for an event that may be readable later.
	decrypt(ctx context.Context, evt *event.Event) (*event.Event, error)
	// request asks an event's sender for its key.
	request(ctx context.Context, evt *event.Event)
	close()
}

var (
	errNoKeyYet     = errors.New("the key hasn't arrived")
	errNoEncryption = errors.New("the room is encrypted, and this Azubi was built without the tag goolm")
)

// readable returns an event as it is, or decrypted, with its content parsed.
func (s *session) readable(ctx context.Context, in *room, evt *event.Event) (*event.Event, error) {
	evt.RoomID, evt.Type.Class = in.id, event.MessageEventType
	_ = evt.Content.ParseRaw(evt.Type) // content that doesn't parse is of no known type, and so is ignored
	switch {
	case evt.Type != event.EventEncrypted:
		return evt, nil
	case s.keys == nil:
		return nil, errNoEncryption
	}
	return s.keys.decrypt(ctx, evt)
}
