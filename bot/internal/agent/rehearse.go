package agent

import (
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/skills"
	"azubi/skills/sources"
	"azubi/storage"
)

// Rehearsal is what recall brings for a request that starts a conversation.
type Rehearsal struct {
	// Skills has the near misses too.
	Skills []skills.Hit
	// Notes come along in this order, as far as the prompt has room.
	Notes    []skills.Header
	Passages []sources.Passage
}

// Rehearse recalls as a turn does, and stores nothing. It doesn't ask the model for a pick.
func (a *Agent) Rehearse(tx *storage.Tx, from origin.Origin, query skills.Query) Rehearsal {
	const mostSkills = 6
	found, audience := a.searchAndPresent(tx, from, &conversation.Conversation{}, query, nil, Found{}), from.Actor.Audience
	rehearsal := Rehearsal{Notes: a.Library.WithCorrections(tx, audience, a.recallNotes(tx, from, found.notes)), Passages: a.searchPassages(tx, from, query)}
	query.Limit = mostSkills
	rehearsal.Skills = a.Library.Search(tx, audience, query)
	return rehearsal
}
