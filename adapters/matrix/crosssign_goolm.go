//go:build goolm

package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cenkalti/backoff/v5"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"
)

// crossSign signs the bot's device with the account's identity, which it makes
// if there is none. It never replaces one, since colleagues' clients would raise an alarm.
func (k *olm) crossSign(ctx context.Context) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := k.tryCrossSigning(ctx)
		if !passing(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxTries(3))
	return err
}

// passing reports whether the server or the way to it has failed, which may be over soon.
func passing(err error) bool {
	failure, ok := errors.AsType[mautrix.HTTPError](err)
	if !ok {
		return false
	}
	return failure.Response == nil || failure.Response.StatusCode >= 500
}

// tryCrossSigning goes by what the server has. The library's store also has keys whose upload failed.
func (k *olm) tryCrossSigning(ctx context.Context) error {
	self, device := k.session.client.UserID, k.session.client.DeviceID
	published, err := k.session.client.QueryKeys(ctx, &mautrix.ReqQueryKeys{DeviceKeys: mautrix.DeviceKeysRequest{self: {}}})
	if err != nil {
		return err
	}
	signer := published.SelfSigningKeys[self]
	if published.DeviceKeys[self][device].Signatures[self][id.NewKeyID(id.KeyAlgorithmEd25519, signer.FirstKey().String())] != "" {
		return nil
	}
	path := filepath.Join(k.session.Folder, "recovery-key.txt")
	if len(published.MasterKeys[self].Keys) == 0 {
		err = k.makeIdentity(ctx, path)
	} else {
		err = k.useIdentity(ctx, path)
	}
	if err != nil {
		return err
	}
	_, err = k.machine.FetchKeys(ctx, []id.UserID{self}, true) // so that the store agrees with the server
	return err
}

func (k *olm) useIdentity(ctx context.Context, path string) error {
	saved, _ := os.ReadFile(path)
	recoveryKey := cmp.Or(k.session.RecoveryKey, strings.TrimSpace(string(saved)))
	if recoveryKey == "" {
		return errors.New("the account has an identity already; set matrix.recovery_key to its recovery key")
	}
	if _, err := k.machine.FetchKeys(ctx, []id.UserID{k.session.client.UserID}, true); err != nil {
		return err
	}
	return k.machine.VerifyWithRecoveryKey(ctx, recoveryKey)
}

// makeIdentity publishes an identity only once it can be recovered, so it may be cut off at any step.
func (k *olm) makeIdentity(ctx context.Context, path string) error {
	s, machine := k.session, k.machine
	identity, err := machine.GenerateCrossSigningKeys()
	if err != nil {
		return err
	}
	recovery, err := machine.SSSS.GenerateAndUploadKey(ctx, "")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(recovery.RecoveryKey()+"\n"), 0o600); err != nil {
		return err
	}
	if err := machine.UploadCrossSigningKeysToSSSS(ctx, recovery, identity); err != nil {
		return err
	}
	if err := machine.SSSS.SetDefaultKeyID(ctx, recovery.ID); err != nil {
		return err
	}
	if err := machine.PublishCrossSigningKeys(ctx, identity, func(challenge *mautrix.RespUserInteractive) any {
		auth := mautrix.BaseAuthData{Type: mautrix.AuthTypePassword, Session: challenge.Session}
		return &mautrix.ReqUIAuthLogin{BaseAuthData: auth, User: s.client.UserID.String(), Password: s.Password}
	}); err != nil {
		return fmt.Errorf("make an identity, for which this server may want matrix.password: %w", err)
	}
	s.Log.Info("matrix: made the account's identity; keep a copy of its recovery key", "file", path)
	return errors.Join(machine.SignOwnDevice(ctx, machine.OwnIdentity()), machine.SignOwnMasterKey(ctx))
}
