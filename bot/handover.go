package bot

import (
	"azubi/bot/internal/logins"
	"azubi/bot/internal/schedules"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/sources"
	"azubi/storage"
)

// Handover is what a leaving person has left to their heir.
type Handover struct {
	Skills    int `json:"skills"`
	Tickets   int `json:"tickets"`
	Sources   int `json:"sources"`
	Schedules int `json:"schedules"`
}

// HandOver gives a person's skills, drafts, sources and tickets to an heir, and ends
// their schedules and their logins to the console. What is in their direct chat stays theirs.
func (b *Bot) HandOver(actor access.Actor, user, heir access.UserID) (done Handover, err error) {
	err = b.db.Update(func(tx *storage.Tx) error {
		if err := access.Permit(actor, access.Administer, access.Target{Scope: access.Team}); err != nil {
			return err
		}
		access.Meet(tx, heir, "")
		logins.EndAll(tx, user)
		for skill := range b.library.Skills(tx, actor.Audience) {
			if _, personal := skill.Scope.Person(); skill.Owner != user || personal {
				continue
			}
			edit := skill.Edit(skills.HandOver)
			edit.Owner = heir
			if _, err := b.library.Apply(tx, actor, skills.Change{Edits: []skills.Edit{edit}, Reason: "Handed over", Scope: skill.Scope, Author: actor.ID}); err != nil {
				return err
			}
			done.Skills++
		}
		done.Tickets, done.Schedules = review.HandOver(tx, user, heir), schedules.CancelAll(tx, actor, user)
		done.Sources = sources.HandOver(tx, user, heir)
		return nil
	})
	return done, err
}
