//go:build goolm

package matrix

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.mau.fi/util/dbutil"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
	_ "modernc.org/sqlite" // the driver
)

// The library wants a key for its store. One kept beside the store would
// protect nothing, so the folder's permissions do.
const pickleKey = "azubi"

// olm is the keyring. It is also the library's view of the rooms.
type olm struct {
	session *session
	db      *dbutil.Database
	machine *crypto.OlmMachine

	// asked has the keys whose unknown sender has been looked up.
	asked sync.Map
	// nextTopUp belongs to the sync loop.
	nextTopUp time.Time

	mu sync.Mutex
	// roomKeys is empty at the start, so a key never outlasts changes that happened while the bot was down.
	roomKeys map[id.RoomID]*roomKey
}

func openKeyring(ctx context.Context, s *session) (keyring, error) {
	db, err := openStore(s.Folder)
	if err != nil {
		return nil, backoff.Permanent(fmt.Errorf("open the encryption keys: %w", err))
	}
	k := &olm{session: s, db: db, roomKeys: map[id.RoomID]*roomKey{}}
	store := crypto.NewSQLCryptoStore(db, dbutil.NoopLogger, s.client.UserID.String()+"/"+s.client.DeviceID.String(), s.client.DeviceID, []byte(pickleKey))
	k.machine = crypto.NewOlmMachine(s.client, nil, store, k)
	k.machine.DisableDecryptKeyFetching = true       // it would do so in the sync loop
	k.machine.IgnorePostDecryptionParseErrors = true // as in a plain room, one odd field doesn't cost the message
	if err = store.DB.Upgrade(ctx); err == nil {
		err = k.machine.Load(ctx)
	}
	if err != nil {
		err = backoff.Permanent(fmt.Errorf("read the encryption keys in %s: %w", s.Folder, err))
	} else {
		err = k.publish(ctx)
	}
	if err != nil {
		k.close()
		return nil, err
	}
	if err := k.crossSign(ctx); err != nil {
		s.Log.Warn("matrix: the bot's device isn't cross-signed, so some clients will withhold their keys", "error", err)
	}
	return k, nil
}

func openStore(folder string) (*dbutil.Database, error) {
	path := filepath.Join(folder, keyFile)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	// SQLite would make the file readable for everyone.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	_ = file.Close()
	const options = "?_pragma=foreign_keys(1)&_pragma=journal_mode(WAL)&_pragma=busy_timeout(30000)&_txlock=immediate"
	raw, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+options)
	if err != nil {
		return nil, err
	}
	return dbutil.NewWithDB(raw, "sqlite3")
}

// publish sees to it that the server has this device's public keys, and no others.
func (k *olm) publish(ctx context.Context) error {
	client := k.session.client
	known, err := client.QueryKeys(ctx, &mautrix.ReqQueryKeys{DeviceKeys: mautrix.DeviceKeysRequest{client.UserID: {client.DeviceID}}})
	if err != nil {
		return err
	}
	switch published := known.DeviceKeys[client.UserID][client.DeviceID].Keys.GetEd25519(client.DeviceID); published {
	case k.machine.OwnIdentity().SigningKey:
		return nil
	case "":
		k.machine.GetAccount().Shared = false
		return k.machine.ShareKeys(ctx, -1)
	}
	return errKeysLost
}

func (k *olm) close() {
	k.machine.Destroy()
	_ = k.db.Close()
}

func (k *olm) update(ctx context.Context, batch *mautrix.RespSync, since string) {
	k.noteReaders(batch)
	// Devices are looked up when a room needs them. The library would do it now, and not again if that failed.
	rest := *batch
	rest.DeviceLists, rest.DeviceOTKCount = mautrix.DeviceLists{}, mautrix.OTKCount{SignedCurve25519: math.MaxInt}
	// The library keeps its faults to itself, so a key that it was stopped from storing would be lost.
	k.machine.ProcessSyncResponse(context.WithoutCancel(ctx), &rest, since)
	k.topUp(ctx, batch.DeviceOTKCount)
}

// topUp uploads one-time keys if few are left. That changes the account, and so belongs in the
// sync loop. All rooms wait meanwhile, so a server that hangs isn't asked again for a while.
func (k *olm) topUp(ctx context.Context, left mautrix.OTKCount) {
	if time.Now().Before(k.nextTopUp) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lookupPatience)
	defer cancel()
	if k.machine.HandleOTKCounts(ctx, &left); ctx.Err() != nil {
		k.nextTopUp = time.Now().Add(5 * time.Minute)
	}
}

func (k *olm) decrypt(ctx context.Context, evt *event.Event) (*event.Event, error) {
	plain, err := k.machine.DecryptMegolmEvent(ctx, evt)
	if err == nil && plain.Mautrix.TrustState == id.TrustStateUnknownDevice {
		if _, asked := k.asked.LoadOrStore(evt.Content.AsEncrypted().SessionID, true); !asked {
			k.machine.LoadDevices(ctx, evt.Sender)
			plain, err = k.machine.DecryptMegolmEvent(ctx, evt)
		}
	}
	switch {
	case errors.Is(err, crypto.ErrNoSessionFound):
		return nil, errNoKeyYet
	case err == nil && plain.Mautrix.TrustState == id.TrustStateDeviceKeyMismatch:
		return nil, crypto.ErrDeviceKeyMismatch
	}
	return plain, err
}

func (k *olm) request(ctx context.Context, evt *event.Event) {
	content := evt.Content.AsEncrypted()
	_ = k.machine.SendRoomKeyRequest(ctx, evt.RoomID, content.SenderKey, content.SessionID, "", map[id.UserID][]id.DeviceID{evt.Sender: {"*"}})
}
