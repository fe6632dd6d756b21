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

	"maunium.net/go/mautrix/id"
)

// crossSign signs the bot's device with the account's identity, which it makes
// if there is none. It never replaces one, since colleagues' clients would raise an alarm.
func (k *olm) crossSign(ctx context.Context) error {
	s, machine := k.session, k.machine
	if _, err := machine.FetchKeys(ctx, []id.UserID{s.client.UserID}, true); err != nil {
		return err
	}
	hasIdentity, signed, err := machine.GetOwnVerificationStatus(ctx)
	if err != nil || signed {
		return err
	}
	path := filepath.Join(s.Folder, "recovery-key.txt")
	if hasIdentity {
		saved, _ := os.ReadFile(path)
		recoveryKey := cmp.Or(s.RecoveryKey, strings.TrimSpace(string(saved)))
		if recoveryKey == "" {
			return errors.New("the account has an identity already; set matrix.recovery_key to its recovery key")
		}
		return machine.VerifyWithRecoveryKey(ctx, recoveryKey)
	}

	// The key is kept even after a failure, which may have come after the server took the identity.
	recoveryKey, _, err := machine.GenerateAndUploadCrossSigningKeysWithPassword(ctx, s.Password, "")
	if recoveryKey != "" {
		err = errors.Join(err, os.WriteFile(path, []byte(recoveryKey+"\n"), 0o600))
	}
	if err != nil {
		return fmt.Errorf("make an identity, for which this server may want matrix.password: %w", err)
	}
	s.Log.Info("matrix: made the account's identity; keep a copy of its recovery key", "file", path)
	return errors.Join(machine.SignOwnDevice(ctx, machine.OwnIdentity()), machine.SignOwnMasterKey(ctx))
}
