package bot

import (
	"cmp"

	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
)

// home gives a person the rights and the audience of their direct chat.
func (b *Bot) home(platform string, person adapters.Person) (adapters.Home, error) {
	user := access.User(platform, person.ID)
	direct, _ := origin.Direct(user)
	from := b.directory.Of(direct, "", person)
	from.Language = b.spokenBy(user)
	return storage.Read(b.db, func(tx *storage.Tx) adapters.Home { return b.commands.Home(tx, from) })
}

// spokenBy is the team's language if the person's isn't known, or can't be read.
func (b *Bot) spokenBy(user access.UserID) wording.Language {
	spoken, _ := storage.Read(b.db, func(tx *storage.Tx) wording.Language { return origin.LanguageOf(tx, user, "") })
	return cmp.Or(spoken, b.language)
}

func formsIn(l wording.Language) adapters.Forms {
	return adapters.Forms{
		Feedback: adapters.Form{
			Title: l.Word(wording.FeedbackTitle), Question: l.Word(wording.FeedbackQuestion), Hint: l.Word(wording.FeedbackHint),
			Submit: l.Word(wording.ButtonSend), Cancel: l.Word(wording.ButtonSkip),
		},
		Ask: adapters.Form{
			Title: l.Word(wording.AskTitle), Question: l.Word(wording.AskQuestion), Hint: l.Word(wording.AskHint),
			Submit: l.Word(wording.ButtonSend), Cancel: l.Word(wording.ButtonCancel),
		},
	}
}
