// Package origin says who speaks, where, and who can hear it.
package origin

import (
	"cmp"
	"time"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Place is a thread, a direct chat, or a channel outside its threads.
type Place struct {
	Platform string           `json:"platform"`
	Channel  adapters.Channel `json:"channel"`
	Thread   string           `json:"thread,omitempty"`
	// Person is who a direct chat is with.
	Person access.UserID `json:"person,omitempty"`
	// Closed says that the channel's members choose whether it counts as public.
	Closed bool `json:"closed,omitempty"`
	// WasPrivate marks a public channel that once was private.
	WasPrivate bool `json:"was_private,omitempty"`
}

// Key identifies the place's conversation and its queue. A direct chat is one
// running exchange, whatever threads it has.
func (p Place) Key() string {
	if p.Channel.Kind == adapters.Direct {
		return storage.Key(p.Platform, p.Channel.ID, string(p.Channel.Kind), string(p.Person))
	}
	return storage.Key(p.Platform, p.Channel.ID, "thread", p.Thread)
}

// Direct returns the direct chat with a user, whose channel the outbox will look
// up. It is false for a user who has none, such as the author of a git commit.
func Direct(user access.UserID) (Place, bool) {
	platform, _ := user.Split()
	chats := user != "" && platform != "azubi" && platform != "git"
	return Place{Platform: platform, Channel: adapters.Channel{Kind: adapters.Direct}, Person: user}, chats
}

// ChannelScope names the place's channel, whatever the scope of what is said there.
func (p Place) ChannelScope() access.Scope { return access.ChannelScope(p.Platform, p.Channel.ID) }

// ownScope is that of what stays in the channel. One that turns public starts a
// new scope, or a guest there could read what was said while it was private.
func (p Place) ownScope() access.Scope {
	if p.WasPrivate {
		return p.ChannelScope() + " public"
	}
	return p.ChannelScope()
}

// Origin is an event, as the parts of the bot need it. It is stored as JSON.
type Origin struct {
	Place `json:"place"`
	// Language is the one to respond in.
	wording.Language `json:"language"`
	Actor            access.Actor `json:"actor"`
	Event            string       `json:"event"`
	// Zone is the name of the sender's time zone, if that is known.
	Zone string `json:"zone,omitempty"`
	// Settings come from the config, so they aren't stored.
	Settings Settings `json:"-"`
}

// Settings are the config's for a channel.
type Settings struct {
	// Name and Instructions are the bot's persona.
	Name, Instructions string
	// DenyTools and OutsiderTools are patterns like files/read_*. Outsiders get no other tools.
	DenyTools, OutsiderTools []string
	// OutsiderKnowledge lets outsiders have the team's skills and notes.
	OutsiderKnowledge bool
}

// Of works out what the sender of an event may see and teach in a place.
func Of(place Place, event string, user access.UserID, role access.Role, settings Settings) Origin {
	actor := access.Actor{ID: user, Role: role, Scope: place.ownScope()}
	if place.Channel.Kind == adapters.Direct {
		actor.Scope = access.PersonScope(user)
	}
	scopes := []access.Scope{actor.Scope}
	switch insiders := role >= access.Member && !place.Channel.Outsiders; {
	case insiders && place.Channel.Kind == adapters.Public:
		// What is said here reaches the team, so nothing from when the channel was private may be read.
		actor.Scope, scopes = access.Team, []access.Scope{access.Team}
	case insiders || settings.OutsiderKnowledge:
		scopes = append(scopes, access.Team)
	}
	actor.Audience = access.Audience{Scopes: scopes, Asker: user}
	return Origin{Place: place, Actor: actor, Event: event, Settings: settings}
}

// WithOutsiders reports whether the sender is a guest, or one can read along.
func (o Origin) WithOutsiders() bool { return o.Actor.Role < access.Member || o.Channel.Outsiders }

// Exposed reports whether outsiders read along who may not have the team's knowledge.
func (o Origin) Exposed() bool {
	return o.Channel.Kind != adapters.Direct && !o.Actor.Audience.Sees(access.Team)
}

// Aside is where to tell the sender what outsiders shouldn't read. That is their
// direct chat if this place is exposed, and otherwise this place.
func (o Origin) Aside() Origin {
	if o.Exposed() {
		o.Place, _ = Direct(o.Actor.ID)
		if o.Actor.Role >= access.Member {
			o.Actor = o.Actor.Seeing(access.Team)
		}
	}
	return o
}

// Location is the sender's time zone, or the team's if theirs isn't known.
func (o Origin) Location(teams *time.Location) *time.Location {
	if own, err := time.LoadLocation(o.Zone); err == nil && o.Zone != "" {
		return own
	}
	return teams
}

// Account is that of a model call which the sender waits for.
func (o Origin) Account(purpose string) llm.Account {
	return llm.Account{Purpose: purpose, Author: string(o.Actor.ID), Scope: string(o.Actor.Scope), Channel: string(o.ChannelScope())}
}

// Background is the account of a model call that the bot makes by itself.
func Background(purpose string, scope access.Scope) llm.Account {
	return llm.Account{Purpose: purpose, Background: true, Author: string(access.Upkeep), Scope: string(scope)}
}

// OutagePause is how long such a call waits after the model has failed.
const OutagePause = 10 * time.Minute

// Spoken is the language in which each person last wrote to the bot.
const Spoken storage.Table[wording.Language] = "people.languages"

// LanguageOf is the language for a message to someone who hasn't just written.
func LanguageOf(tx *storage.Tx, user access.UserID, otherwise wording.Language) wording.Language {
	last, _ := Spoken.Get(tx, string(user))
	return cmp.Or(last, otherwise)
}

// Source is the event as records refer to it.
func (o Origin) Source() skills.Source {
	return skills.Source{Platform: o.Platform, Channel: o.Channel.ID, Thread: o.Thread, Message: o.Event}
}

// Change is a change in words that were said here.
func (o Origin) Change(reason string, edits ...skills.Edit) skills.Change {
	return skills.Change{Edits: edits, Reason: reason, Scope: o.Actor.Scope, Author: o.Actor.ID, Source: o.Source()}
}
