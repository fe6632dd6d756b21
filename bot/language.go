package bot

import (
	"cmp"

	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
)

// languageOf is the language to respond in: the message's own or, where that
// doesn't tell, as with a reaction or !help, the sender's last or the team's.
func (b *Bot) languageOf(tx *storage.Tx, e entry) wording.Language {
	meant := b.meaningOf(e)
	if meant == arrival {
		return b.language
	}
	user := string(access.User(e.Place.Platform, e.Event.Sender.ID))
	last, _ := origin.Spoken.Get(tx, user)
	if detected, told := wording.Detect(e.Event.Text); told && detected != last && meant != yes && meant != no {
		origin.Spoken.Put(tx, user, detected)
		return detected
	}
	return cmp.Or(last, b.language)
}
