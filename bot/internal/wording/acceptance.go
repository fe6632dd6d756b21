package wording

import "regexp"

var acceptance = regexp.MustCompile(`(?i)^\PL*((yes|ja|ok|thanks|danke)\PL+)?(that['’]s |that is |das |alles )?` +
	`(confirm(ed)?|correct|right|accepted|approved|looks good|lgtm|bestätig(t|en)|stimmt( so)?|passt( so)?|korrekt|richtig)(\PL+(thanks|danke))?\PL*$`)

// Accepts reports whether a message only says that a result is right.
func Accepts(message string) bool { return len(message) <= 60 && acceptance.MatchString(message) }
