package chat

import (
	"cmp"
	"slices"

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

// awaited returns the people whom a question in a place is put to.
func (qs *Questions) awaited(q Question, kind adapters.ReplyKind, in origin.Place, basis origin.Basis) []string {
	forReviewers := kind == adapters.Card || q.Needs == access.Countersign
	if !forReviewers || in.Person != "" {
		return Notifying(in, cmp.Or(in.Person, q.For, q.Target.Owner, basis.Requester))
	}
	staff := qs.outbox.directory.Platforms[in.Platform]
	return slices.DeleteFunc(slices.Concat(staff.Reviewers, staff.Admins), func(id string) bool {
		return q.Needs == access.Countersign && access.User(in.Platform, id) == q.Target.Owner // who can't approve their own call
	})
}
