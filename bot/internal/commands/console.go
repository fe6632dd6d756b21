package commands

import (
	"azubi/adapters"
	"azubi/bot/internal/logins"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
)

// console gives the link to its asker alone, wherever they ask.
func (c call) console() (string, error) {
	switch {
	case c.from.Actor.Role < access.Member:
		return c.from.Say(wording.ConsoleForMembers), nil
	case c.ConsoleURL == "":
		return c.from.Say(wording.ConsoleOff), nil
	case c.from.Channel.Kind == adapters.Direct:
		return c.consoleLink(c.from.Place), nil
	}
	direct, _ := origin.Direct(c.from.Actor.ID)
	c.Outbox.Tell(c.tx, direct, origin.About(access.PersonScope(direct.Person), "", c.from.Language), c.consoleLink(direct))
	return c.from.Say(wording.ConsoleLinkSent), nil
}

func (c call) consoleLink(direct origin.Place) string {
	return wording.Paragraphs(c.from.Say(wording.ConsoleLink), logins.NewLink(c.tx, c.ConsoleURL, direct))
}
