//go:build goolm

package matrix

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// A roomKey says who has the key with which the bot writes in a room.
type roomKey struct {
	// using keeps the key from changing between sharing and use.
	using sync.Mutex
	// readers got the key. They are the room's users, less those whose devices the server didn't tell at that time.
	readers []id.UserID
	made    time.Time

	// These are guarded by the keyring's lock. The users are nil once the key has to be replaced.
	users []id.UserID
	room  *room
}

func (k *olm) encrypt(ctx context.Context, in *room, kind event.Type, content any) (*event.EncryptedEventContent, error) {
	key := k.keyOf(in.id)
	key.using.Lock()
	defer key.using.Unlock()

	users := slices.Sorted(maps.Keys(in.names))
	k.mu.Lock()
	outdated := !slices.Equal(users, key.users)
	key.users, key.room = users, in // so a change from now on outdates the new key too
	k.mu.Unlock()
	leftSomeOut := len(key.readers) < len(users) && time.Since(key.made) > time.Minute
	if outdated || leftSomeOut {
		if err := k.replace(ctx, in.id, key, users); err != nil {
			k.outdate(func(roomID id.RoomID, _ []id.UserID) bool { return roomID == in.id })
			return nil, err
		}
	}
	if err := k.machine.ShareGroupSession(ctx, in.id, key.readers); err != nil { // does nothing while the key is good
		return nil, err
	}
	return k.machine.EncryptMegolmEvent(ctx, in.id, kind, content)
}

func (k *olm) keyOf(roomID id.RoomID) *roomKey {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.roomKeys[roomID] == nil {
		k.roomKeys[roomID] = &roomKey{}
	}
	return k.roomKeys[roomID]
}

// replace drops a room's key. The next goes only to devices that the server names now, since a stored one may have been removed.
func (k *olm) replace(ctx context.Context, roomID id.RoomID, key *roomKey, users []id.UserID) error {
	devices, err := k.machine.FetchKeys(ctx, users, true)
	if err != nil {
		return err
	}
	key.readers = slices.DeleteFunc(slices.Clone(users), func(user id.UserID) bool { return devices[user] == nil })
	key.made = time.Now()
	return k.machine.CryptoStore.RemoveOutboundGroupSession(ctx, roomID)
}

// noteReaders outdates the key of each room whose users or their devices have
// changed, even if they have changed back, or whose history has other readers now.
func (k *olm) noteReaders(batch *mautrix.RespSync) {
	changesReaders := func(evt *event.Event) bool {
		renames := wasJoined(evt) && evt.Content.Raw["membership"] == string(event.MembershipJoin)
		movesUser := evt.Type.Type == event.StateMember.Type && !renames
		return movesUser || evt.Type.Type == event.StateHistoryVisibility.Type
	}
	hasOtherDevices := func(user id.UserID) bool { return slices.Contains(batch.DeviceLists.Changed, user) }
	k.outdate(func(roomID id.RoomID, users []id.UserID) bool {
		if joined := batch.Rooms.Join[roomID]; joined != nil {
			if joined.Timeline.Limited || slices.ContainsFunc(changesOf(joined), changesReaders) {
				return true
			}
		}
		return batch.Rooms.Leave[roomID] != nil || slices.ContainsFunc(users, hasOtherDevices)
	})
}

func (k *olm) outdate(affected func(id.RoomID, []id.UserID) bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for roomID, key := range k.roomKeys {
		if affected(roomID, key.users) {
			key.users = nil
		}
	}
}

// The library asks the next four about rooms. It does so within the sync loop too, so none of them asks the server.

func (k *olm) IsEncrypted(ctx context.Context, roomID id.RoomID) (bool, error) {
	settings, err := k.GetEncryptionEvent(ctx, roomID)
	return settings != nil, err
}

func (k *olm) GetEncryptionEvent(_ context.Context, roomID id.RoomID) (*event.EncryptionEventContent, error) {
	return k.lastSeen(roomID).encryption, nil
}

func (k *olm) GetHistoryVisibility(_ context.Context, roomID id.RoomID) (*event.HistoryVisibilityEventContent, error) {
	return k.lastSeen(roomID).visibility, nil
}

// FindSharedRooms names none, as [olm.noteReaders] sees to new keys.
func (*olm) FindSharedRooms(context.Context, id.UserID) ([]id.RoomID, error) { return nil, nil }

// lastSeen returns a room as it was when the bot last wrote there, or else one without settings.
func (k *olm) lastSeen(roomID id.RoomID) *room {
	k.mu.Lock()
	defer k.mu.Unlock()
	if key := k.roomKeys[roomID]; key != nil && key.room != nil {
		return key.room
	}
	return &room{visibility: &event.HistoryVisibilityEventContent{}}
}
