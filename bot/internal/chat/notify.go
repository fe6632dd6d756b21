package chat

import (
	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/skills/access"
	"azubi/storage"
)

// Alert stores a notice that waits for a person, as a reminder does.
func (o *Outbox) Alert(tx *storage.Tx, place origin.Place, basis origin.Basis, user access.UserID, text string) {
	o.Add(tx, Post{Place: place, Basis: basis}, adapters.Reply{Kind: adapters.Notice, Text: text, Notify: Notifying(place, user)})
}

// Notifying is the [adapters.Reply.Notify] for one user. It is empty if they are on another platform.
func Notifying(in origin.Place, user access.UserID) []string {
	if platform, id := user.Split(); platform == in.Platform {
		return []string{id}
	}
	return nil
}
