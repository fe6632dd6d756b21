package review

import (
	"iter"

	"azubi/skills/access"
	"azubi/storage"
)

// Decided is an entry of the log of decisions, to which nothing but an erase makes a change.
type Decided struct {
	// ID is the proposal's or the ticket's.
	ID       string       `json:"id"`
	State    State        `json:"state"`
	Scope    access.Scope `json:"scope"`
	Decision Decision     `json:"decision"`
}

const decisions storage.Table[Decided] = "decisions"

func (d Decided) log(tx *storage.Tx) {
	if d.Decision.By != "" {
		decisions.Put(tx, storage.Ordinal(decisions.NextID(tx)), d)
	}
}

// Decisions yields what people have approved, rejected and undone, oldest first, as far as the audience may see it.
func Decisions(tx *storage.Tx, audience access.Audience) iter.Seq[Decided] {
	return func(yield func(Decided) bool) {
		for _, decided := range decisions.Scan(tx, "") {
			if audience.Sees(decided.Scope) && !yield(decided) {
				return
			}
		}
	}
}
