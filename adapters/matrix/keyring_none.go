//go:build !goolm

package matrix

import (
	"context"
	"errors"
)

// Without the tag goolm, the library's encryption needs cgo and libolm.
func openKeyring(context.Context, *session) (keyring, error) { return nil, nil }

func checkKeys(context.Context, string) error {
	return errors.New("this binary can't encrypt; build it with `make build`, or with -tags goolm")
}

// CopyKeys copies nothing, since this build has no keys.
func CopyKeys(context.Context, string, string) error { return nil }
