package formats

import "strings"

// A repeater gives the value of a merged cell to the rows below it, so that each row can be read by itself.
type repeater struct {
	// room is how many more bytes the copies may take in this file. Without that bound, a small file could swell.
	room int
}

func newRepeater(limit int) *repeater { return &repeater{room: limit / 4} }

// repeat returns the start of a long value, and nothing once the room is used up.
// The padding is how many empty cells a row needs to reach the value.
func (r *repeater) repeat(value string, padding int) string {
	const longestRepeated = 100
	if value == "" {
		return ""
	}
	if len(value) > longestRepeated {
		value = strings.ToValidUTF8(value[:longestRepeated], "") + "…"
	}
	if r.room -= len(value) + padding; r.room < 0 {
		return ""
	}
	return value
}
