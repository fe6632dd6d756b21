//go:build goolm

package e2e

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto"
	mx "maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// A colleague is a Matrix user with a client.
type colleague struct {
	*mautrix.Client
	t        *testing.T
	password string
	// keys is nil until the colleague needs encryption.
	keys *crypto.OlmMachine
	// readers is who has the colleague's current key, by room.
	readers map[id.RoomID][]id.UserID
}

func register(t *testing.T, homeserver, account, name string) *colleague {
	client, err := mautrix.NewClient(homeserver, "", "")
	require.NoError(t, err)
	c := &colleague{Client: client, t: t, password: rand.Text(), readers: map[id.RoomID][]id.UserID{}}
	registered, err := client.RegisterDummy(t.Context(), &mautrix.ReqRegister[any]{Username: account, Password: c.password})
	require.NoError(t, err)
	client.UserID, client.DeviceID, client.AccessToken = registered.UserID, registered.DeviceID, registered.AccessToken
	require.NoError(t, client.SetDisplayName(t.Context(), name))
	return c
}

func (c *colleague) machine() *crypto.OlmMachine {
	if c.keys == nil {
		c.keys = crypto.NewOlmMachine(c.Client, nil, crypto.NewMemoryStore(nil), mautrix.NewMemoryStateStore().(crypto.StateStore))
		require.NoError(c.t, c.keys.Load(c.t.Context()))
		require.NoError(c.t, c.keys.ShareKeys(c.t.Context(), 0))
		c.t.Cleanup(c.keys.Destroy)
	}
	return c.keys
}

// rekey gives a new key to those in the room now.
func (c *colleague) rekey(ctx context.Context, room id.RoomID, always bool) {
	joined, err := c.JoinedMembers(ctx, room)
	require.NoError(c.t, err)
	if readers := slices.Sorted(maps.Keys(joined.Joined)); always || !slices.Equal(readers, c.readers[room]) {
		c.readers[room] = readers
		_, err := c.machine().FetchKeys(ctx, readers, true)
		require.NoError(c.t, err)
		require.NoError(c.t, c.machine().CryptoStore.RemoveOutboundGroupSession(ctx, room))
		require.NoError(c.t, c.machine().ShareGroupSession(ctx, room, readers))
	}
}

func (c *colleague) encrypted(room id.RoomID, kind mx.Type, content any) *mx.EncryptedEventContent {
	c.rekey(c.t.Context(), room, false)
	encrypted, err := c.machine().EncryptMegolmEvent(c.t.Context(), room, kind, content)
	require.NoError(c.t, err)
	return encrypted
}

func (c *colleague) send(room id.RoomID, kind mx.Type, content any) string {
	sent, err := c.SendMessageEvent(c.t.Context(), room, kind, content)
	require.NoError(c.t, err)
	return sent.EventID.String()
}

func (c *colleague) invite(room string, user id.UserID) {
	_, err := c.InviteUser(c.t.Context(), id.RoomID(room), &mautrix.ReqInviteUser{UserID: user})
	require.NoError(c.t, err)
}

func (c *colleague) enter(room string) {
	_, err := c.JoinRoomByID(c.t.Context(), id.RoomID(room))
	require.NoError(c.t, err)
}
