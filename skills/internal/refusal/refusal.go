// Package refusal makes errors that keep their format and arguments, so that
// the bot can word them in another language.
package refusal

import (
	"errors"
	"fmt"
)

type refusal struct {
	error
	format string
	args   []any
	kind   error
}

// New is [fmt.Errorf].
func New(format string, args ...any) error { return Of(nil, format, args...) }

// Of is New for an error that also matches kind.
func Of(kind error, format string, args ...any) error {
	return &refusal{error: fmt.Errorf(format, args...), format: format, args: args, kind: kind}
}

func (r *refusal) Is(target error) bool { return target == r.kind || errors.Is(r.error, target) }

// Wording returns what the error was made from.
func (r *refusal) Wording() (format string, args []any) { return r.format, r.args }
