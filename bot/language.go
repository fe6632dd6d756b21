package bot

import (
	"cmp"

	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
)

// spoken is the language in which each person last wrote to the bot.
const spoken storage.Table[wording.Language] = "people.languages"

// languageOf is the language to respond in: the message's own or, where that
// doesn't tell, as with a reaction or !help, the sender's last or the team's.
func (b *Bot) languageOf(tx *storage.Tx, e entry) wording.Language {
	meant := b.meaningOf(e)
	if meant == arrival {
		return b.language
	}
	user := string(access.User(e.Place.Platform, e.Event.Sender.ID))
	last, _ := spoken.Get(tx, user)
	if detected, told := wording.Detect(e.Event.Text); told && detected != last && meant != yes && meant != no {
		spoken.Put(tx, user, detected)
		return detected
	}
	return cmp.Or(last, b.language)
}
