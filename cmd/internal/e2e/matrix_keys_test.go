//go:build goolm

package e2e

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	mx "maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// keyOf returns the session with which the bot has encrypted a message.
func (r *rooms) keyOf(room string, message shown) id.SessionID {
	evt, err := r.people[asker].GetEvent(r.t.Context(), id.RoomID(room), id.EventID(message.id))
	require.NoError(r.t, err)
	require.NoError(r.t, evt.Content.ParseRaw(mx.EventEncrypted))
	return evt.Content.AsEncrypted().SessionID
}

func failedCrossSigning(t *testing.T, server *homeserver) {
	var identity *meddling
	o, r := newMatrixOffice(t, server, inSecret, func(r *rooms) {
		identity = r.relay.fail("/keys/device_signing/upload")
		r.login = `token = { file = "token" }` + "\n" + `password = { file = "password" }`
	})
	o.awaitLog("isn't cross-signed")
	r.relay.mend(identity)
	signature := r.relay.fail("/keys/signatures/upload")
	o.reconfigure()
	o.awaitLog("isn't cross-signed")
	r.relay.mend(signature)
	o.reconfigure()

	colleague, bot := r.people[asker].machine(), r.people[theBot]
	for range 2 { // the library checks a device's signature only against keys that it has already
		_, err := colleague.FetchKeys(t.Context(), []id.UserID{bot.UserID}, true)
		require.NoError(t, err)
	}
	device, err := colleague.GetOrFetchDevice(t.Context(), bot.UserID, bot.DeviceID)
	require.NoError(t, err)
	trust, err := colleague.ResolveTrustContext(t.Context(), device)
	require.NoError(t, err)
	require.Equal(t, id.TrustStateCrossSignedTOFU, trust)
	o.ask("Hello")
}

func shortVisit(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inSecret)
	o.ask("Hello")
	before := r.keyOf(o.general, o.ask("Hello"))
	require.Equal(t, before, r.keyOf(o.general, o.ask("Hello")), "without a change, a key lasts")
	o.bring(o.general, reviewer)
	_, err := r.people[reviewer].LeaveRoom(t.Context(), id.RoomID(o.general))
	require.NoError(t, err)
	require.NotEqual(t, before, r.keyOf(o.general, o.ask("Hello")))
}

func removedDevice(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inSecret, func(r *rooms) { r.people[member].machine() })
	phone := r.people[member]
	var keysForPhone atomic.Int32
	r.relay.meddle("/sendToDevice/m.room.encrypted", func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if bytes.Contains(body, []byte(`"`+phone.DeviceID+`"`)) {
			keysForPhone.Add(1)
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		r.relay.homeserver.ServeHTTP(w, request)
	})
	o.reconfigure()
	before := r.keyOf(o.general, o.ask("Hello"))
	require.Positive(t, keysForPhone.Swap(0))

	// The bot hears of the removal, and its next look at the devices fails.
	told := make(chan struct{})
	var once sync.Once
	r.relay.rewrite("/sync", func(_ http.Header, body string) string {
		if strings.Contains(gjson.Get(body, "device_lists.changed").Raw, phone.UserID.String()) {
			once.Do(func() { close(told) })
		}
		return body
	})
	o.ask("!help") // ends the sync that was under way
	query := r.relay.fail("/keys/query")
	_, err := phone.Logout(t.Context())
	require.NoError(t, err)
	select {
	case <-told:
	case <-time.After(patience / 2):
		t.Fatal("the server told of no change")
	}
	thread := o.mention(o.general, asker, "Hello")
	r.relay.await(query)
	r.relay.mend(query)
	require.NotEqual(t, before, r.keyOf(o.general, o.next(o.general, thread)))
	require.Zero(t, keysForPhone.Load())
}

func hangingKeyUpload(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inSecret)
	upload, release := r.relay.hang("/keys/upload")
	defer release()
	r.relay.rewrite("/sync", func(_ http.Header, body string) string {
		return regexp.MustCompile(`"signed_curve25519":\s*\d+`).ReplaceAllString(body, `"signed_curve25519":40`)
	})
	o.ask("Hello") // which ends the sync that is under way
	r.relay.await(upload)
	o.ask("Again")
	o.requireQuiet(2)
}
