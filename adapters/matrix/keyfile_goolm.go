//go:build goolm

package matrix

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const keyFile = "keys.db"

func hasKeys(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, keyFile))
	return !errors.Is(err, fs.ErrNotExist)
}

func checkKeys(ctx context.Context, folder string) error {
	if !hasKeys(folder) {
		return nil
	}
	db, err := openStore(folder)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	var verdict string
	if err := db.QueryRow(ctx, "PRAGMA quick_check").Scan(&verdict); err != nil || verdict != "ok" {
		return fmt.Errorf("the keys in %s are damaged; restore a backup, or remove the folder and log in by password", folder)
	}
	return nil
}

// CopyKeys copies the encryption keys, which may be in use, into an empty folder.
// The copy has no room sessions for sending, since going back to one would use its keys twice.
func CopyKeys(ctx context.Context, folder, into string) error {
	if !hasKeys(folder) {
		return nil
	}
	if err := os.MkdirAll(into, 0o700); err != nil {
		return err
	}
	for _, step := range []struct {
		folder, statement string
		args              []any
	}{
		{folder, "VACUUM INTO $1", []any{filepath.Join(into, keyFile)}},
		{into, "DELETE FROM crypto_megolm_outbound_session", nil},
	} {
		db, err := openStore(step.folder)
		if err != nil {
			return err
		}
		_, err = db.Exec(ctx, step.statement, step.args...)
		if err := errors.Join(err, db.Close()); err != nil {
			return fmt.Errorf("copy the encryption keys: %w", err)
		}
	}
	return nil
}
