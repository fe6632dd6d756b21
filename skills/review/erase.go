package review

import (
	"cmp"
	"slices"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

// Erase takes a person's words out of the proposals and tickets, with all that
// rests on their runs or on destroyed documents. It returns the ids of those that it changed.
func Erase(tx *storage.Tx, user access.UserID, theirRuns map[runs.ID]bool, destroyed []skills.ID) (changed []string) {
	own := access.PersonScope(user)
	theirs := func(e Evidence) bool { return e.Author == user || theirRuns[e.Run] }
	for _, ticket := range tickets.Scan(tx, "") {
		if !slices.ContainsFunc(ticket.Evidence, theirs) && ticket.Decision.By != user {
			continue
		}
		changed, ticket.Decision.Reason = append(changed, ticket.ID), ""
		if ticket.Evidence = slices.DeleteFunc(ticket.Evidence, theirs); len(ticket.Evidence) == 0 || ticket.Scope == own {
			tickets.Delete(tx, ticket.ID)
			openTickets.Delete(tx, ticket.ID)
			continue
		}
		if ticket.Description, ticket.Proposal = ticket.Evidence[0].Text, ""; ticket.State == Approved {
			ticket.State = Open
		}
		ticket.store(tx)
	}
	for _, proposal := range proposals.Scan(tx, "") {
		derived := proposal.Change.Author == user || proposal.Change.Scope == own || slices.ContainsFunc(proposal.Evidence, theirs) ||
			slices.Contains(changed, proposal.Ticket) || slices.ContainsFunc(proposal.Change.Edits, func(edit skills.Edit) bool {
			return slices.Contains(destroyed, edit.ID) || slices.Contains(destroyed, edit.Into) || edit.Check.Asker == user
		})
		if !derived && proposal.Decision.By != user {
			continue
		}
		if proposal.Decision.Reason = ""; derived {
			proposal.Change = skills.Change{Edits: []skills.Edit{{}}, Scope: proposal.Change.Scope, Author: proposal.Change.Author}
			proposal.Diff, proposal.Evidence, proposal.Skills, proposal.Kind = "", nil, nil, Update
			if proposal.State == Open {
				proposal.State = Withdrawn
			}
		}
		changed = append(changed, proposal.ID)
		proposal.store(tx)
	}
	for key, decided := range decisions.Scan(tx, "") {
		if decided.Decision.By == user || slices.Contains(changed, decided.ID) {
			decided.Decision.Reason = ""
			decisions.Put(tx, key, decided)
		}
	}
	return changed
}

// HandOver lets an heir hear what comes of a person's undecided tickets of the team, and returns how many those are.
func HandOver(tx *storage.Tx, user, heir access.UserID) (count int) {
	for ticket := range Tickets(tx, access.Within(access.Team)) {
		before := count
		for i, report := range ticket.Evidence {
			if report.Reporter() == user && (ticket.State == Open || ticket.State == Approved) {
				ticket.Evidence[i].Heir, count = heir, before+1
				ticket.store(tx)
			}
		}
	}
	return count
}

// Reporter is who hears what comes of a report.
func (e Evidence) Reporter() access.UserID { return cmp.Or(e.Heir, e.Author) }
