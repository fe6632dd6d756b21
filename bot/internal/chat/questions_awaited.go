package chat

import (
	"cmp"
	"slices"
	"time"

	"azubi/bot/internal/origin"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// This file knows whom a question waits for.

// awaited returns the people whom a question in a place is put to.
func (qs *Questions) awaited(q Question, in origin.Place, basis origin.Basis) []string {
	if !q.forReviewers() || in.Person != "" {
		return Notifying(in, cmp.Or(in.Person, q.For, q.Target.Owner, basis.Requester))
	}
	staff := qs.outbox.directory.Platforms[in.Platform]
	return slices.DeleteFunc(slices.Concat(staff.Reviewers, staff.Admins), func(id string) bool {
		return q.Needs == access.Countersign && access.User(in.Platform, id) == q.Target.Owner // who can't approve their own call
	})
}

func (q Question) forReviewers() bool { return q.Needs != access.Consent && q.Needs != access.Teach }

// Waiting is an open question, as the person whom it waits for may see it elsewhere.
type Waiting struct {
	// Text, Yes and No are empty if the question has to stay in its place.
	Text, Yes, No string
	Message, Link string
	// Card says that it is a proposal's or a ticket's.
	Card bool

	asked time.Time
}

// WaitingFor returns the questions and cards that were put to someone, the latest first.
func (qs *Questions) WaitingFor(tx *storage.Tx, person origin.Origin) (all []Waiting) {
	for _, q := range questions.Readable(tx, "") {
		if q.Closed || !tx.Now().Before(q.Expires) {
			continue
		}
		for _, shown := range q.Shown {
			if waiting, ok := qs.waiting(tx, person, q, shown); ok {
				all = append(all, waiting)
				break
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Waiting) int { return b.asked.Compare(a.asked) })
	return all
}

func (qs *Questions) waiting(tx *storage.Tx, person origin.Origin, q Question, shown showing) (_ Waiting, ok bool) {
	message, _ := messages.Get(tx, shown.Reply)
	post, sent := PostOf(tx, person.Platform, message)
	_, id := person.Actor.ID.Split()
	if !sent || !slices.Contains(qs.awaited(q, shown.Place, shown.Basis), id) {
		return Waiting{}, false
	}
	w := Waiting{Message: message, Card: q.forReviewers() && q.Needs != access.Countersign, asked: q.Asked}
	w.Link = qs.outbox.Link(skills.Source{Platform: person.Platform, Channel: post.Place.Channel.ID, Thread: post.Place.Thread, Message: message})
	hidden := slices.ContainsFunc(shown.Basis.OrAssumed(shown.Place).Scopes, func(scope access.Scope) bool { return !person.Actor.Audience.Sees(scope) })
	if hidden || q.admit(&person) != nil {
		return w, !q.forReviewers() // a reviewer needn't be in a private channel, and then mustn't hear of it
	}
	w.Text = q.Text
	w.Yes, w.No = buttonsOf(person.Language, w.Card)
	return w, true
}
