// Package origin says who did something, and where the response belongs.
package origin

import (
	"azubi/adapters"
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
}

// Key identifies the place's conversation and its queue. A direct chat is one
// running exchange, whatever threads it has.
func (p Place) Key() string {
	if p.Channel.Kind == adapters.Direct {
		return storage.Key(p.Platform, p.Channel.ID, string(p.Channel.Kind), string(p.Person))
	}
	return storage.Key(p.Platform, p.Channel.ID, "thread", p.Thread)
}

// Origin is an event, as the parts of the bot need it.
type Origin struct {
	Place
	// Language is the one to respond in.
	wording.Language
	Actor access.Actor
	Event string
}

// Of works out what the sender of an event may see and teach in a place.
func Of(place Place, event string, user access.UserID, role access.Role) Origin {
	actor := access.Actor{ID: user, Role: role, Scope: access.ChannelScope(place.Platform, place.Channel.ID)}
	if place.Channel.Kind == adapters.Direct {
		actor.Scope = access.PersonScope(user)
	}
	scopes := []access.Scope{actor.Scope}
	switch insiders := role >= access.Member && !place.Channel.Outsiders; {
	case insiders && place.Channel.Kind == adapters.Public:
		// What is said here reaches the team, so nothing from when the channel was private may be read.
		actor.Scope, scopes = access.Team, []access.Scope{access.Team}
	case insiders:
		scopes = append(scopes, access.Team)
	}
	actor.Audience = access.Audience{Scopes: scopes, Asker: user}
	return Origin{Place: place, Actor: actor, Event: event}
}

// Source is the event as records refer to it.
func (o Origin) Source() skills.Source {
	return skills.Source{Platform: o.Platform, Channel: o.Channel.ID, Thread: o.Thread, Message: o.Event}
}

// Change is a change in words that were said here.
func (o Origin) Change(reason string, edits ...skills.Edit) skills.Change {
	return skills.Change{Edits: edits, Reason: reason, Scope: o.Actor.Scope, Author: o.Actor.ID, Source: o.Source()}
}
