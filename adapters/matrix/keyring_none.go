//go:build !goolm

package matrix

import "context"

// Without the tag goolm, the library's encryption needs cgo and libolm.
func openKeyring(context.Context, *session) (keyring, error) { return nil, nil }
