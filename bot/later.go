package bot

import (
	"azubi/adapters"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/origin"
	"azubi/skills/access"
	"azubi/storage"
)

// resume queues the turn of a call that has been approved. That turn belongs to the
// request's audience, even if the channel has another by now. Whoever waits for the
// approval's event waits for the turn too.
func (b *Bot) resume(tx *storage.Tx, answerer origin.Origin, approved agent.Pending) {
	from := approved.From
	_, user := from.Actor.ID.Split()
	e := entry{
		Event: adapters.Event{Type: adapters.Message, ID: from.Event + " approved " + approved.Call.ID, Sender: adapters.Person{ID: user, Member: from.Actor.Role >= access.Member, Zone: from.Zone}},
		Place: from.Place, Language: from.Language, Approved: &approved,
	}
	answer, _ := receipts.Get(tx, storage.Key(answerer.Platform, answerer.Event))
	key := b.enqueue(tx, queueOf(e.Place, ordinary), e)
	b.live.handOn(answer.Entry, key)
}
