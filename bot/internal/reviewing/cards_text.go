package reviewing

import (
	"cmp"
	"strings"
	"time"

	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

const (
	// longestDiff keeps a card within one message on every platform. The rest follows in others.
	longestDiff, longestRest = 6000, 100_000
	shownEvidence            = 3
)

// Text is a card: what, why, evidence, the diff and the trial. Rest is the diff's end, if it doesn't fit.
func (c *Cards) Text(tx *storage.Tx, language wording.Language, proposal review.Proposal) (card, rest string) {
	whole := access.WithNames(tx, proposal.Diff)
	diff, omitted := wording.Block("diff", whole, longestDiff)
	more := ""
	if omitted > 0 {
		lines := strings.SplitAfter(strings.TrimRight(whole, "\n"), "\n")
		block, beyond := wording.Block("diff", strings.Join(lines[len(lines)-omitted:], ""), longestRest)
		more, rest = language.Say(wording.CardContinues, omitted), wording.Paragraphs(language.Say(wording.CardRest, proposal.ID), block)
		if beyond > 0 {
			rest = wording.Paragraphs(rest, language.Say(wording.CardOmitted, beyond, proposal.ID))
		}
	}
	return wording.Paragraphs(
		CardTitle(language, proposal),
		language.Say(wording.CardAuthor, authorName(tx, language, proposal.Change.Author), wording.Text(wording.Clip(language.Word(proposal.Change.Reason), 600))),
		c.evidence(tx, language, proposal.Evidence, proposal.Change.Reason), diff, more, TrialText(language, proposal)), rest
}

// TicketText is the card of a ticket for which there is no change to show.
func (c *Cards) TicketText(tx *storage.Tx, language wording.Language, ticket review.Ticket) string {
	related := ""
	if len(ticket.Skills) > 0 {
		related = language.Say(wording.TicketSkills, wording.Codes(ticket.Skills))
	}
	return wording.Paragraphs(language.Say(wording.TicketTitle, ticket.ID, ticket.Type), wording.Text(ticket.Description), related,
		c.evidence(tx, language, ticket.Evidence, ticket.Description), language.Say(wording.TicketHowTo))
}

// evidence lists the latest, and doesn't repeat what the card has said already.
func (c *Cards) evidence(tx *storage.Tx, language wording.Language, all []review.Evidence, said string) string {
	var lines []string
	for _, evidence := range all[max(0, len(all)-shownEvidence):] {
		date := c.Library.Local(evidence.At).Format(time.DateOnly)
		if link := c.Outbox.Link(evidence.Source); link != "" {
			date = "[" + date + "](" + link + ")"
		}
		line := "- " + authorName(tx, language, evidence.Author) + ", " + date
		if evidence.Text != said && evidence.Text != "" {
			line += ": " + wording.Text(wording.Clip(language.Word(evidence.Text), 160))
		}
		lines = append(lines, line)
	}
	if len(all) > shownEvidence {
		lines = append(lines, "- "+language.Say(wording.CardMoreEvidence, len(all)-shownEvidence))
	}
	return strings.Join(lines, "\n")
}

// TrialText says how a proposal has fared in its trial. It may be empty.
func TrialText(language wording.Language, proposal review.Proposal) string {
	result := proposal.Trial
	switch first := proposal.Change.Edits[0]; {
	case result.Pending:
		return language.Say(wording.TrialPending)
	case result.Failure != "":
		return language.Say(wording.TrialFailed, language.Word(result.Failure))
	case first.Op == skills.Create && first.State == skills.Draft:
		return language.Say(wording.CardBecomesDraft)
	case proposal.Kind == review.Create:
		return language.Say(wording.CardWaivesGate)
	}
	var parts []string
	if result.Checks > 0 {
		parts = append(parts, language.Say(wording.TrialChecks, result.Passed, result.Checks))
	}
	if result.Requests > 0 {
		parts = append(parts, language.Say(wording.TrialRequests, result.Requests))
	}
	if result.Repaired {
		parts = append(parts, language.Say(wording.TrialRepaired))
	}
	if len(parts) == 0 {
		return ""
	}
	return language.Say(wording.TrialResult, strings.Join(parts, "; "))
}

var titles = map[review.Kind]string{
	review.Create: wording.CardCreate, review.Gap: wording.CardCreate, review.Archive: wording.CardArchive, review.Activate: wording.CardActivate,
	review.Condense: wording.CardCondense, review.Learn: wording.CardLearn, review.AntiPattern: wording.CardAntiPattern, review.Parent: wording.CardParent,
	review.Link: wording.CardLink, review.FillOut: wording.CardFillOut, review.Improve: wording.CardImprove, review.Notes: wording.CardNotes, review.ToolUse: wording.CardToolUse,
	review.Reword: wording.CardReword,
}

// CardTitle is a card's first line.
func CardTitle(language wording.Language, proposal review.Proposal) string {
	return language.Say(wording.CardTitle, proposal.ID, Aim(language, proposal))
}

// Aim says what a proposal sets out to do.
func Aim(language wording.Language, proposal review.Proposal) string {
	const mostNamed = 10
	names := proposal.Skills
	if len(names) > mostNamed {
		names = append(names[:mostNamed:mostNamed], "…")
	}
	what := language.Say(cmp.Or(titles[proposal.Kind], wording.CardUpdate), wording.Codes(names))
	switch {
	case proposal.Ticket != "":
		what = language.Say(wording.CardTicket, proposal.Ticket)
	case proposal.Kind == review.Policy:
		what = language.Say(wording.CardPolicy)
	case proposal.Kind == review.Merge:
		what = language.Say(wording.CardMerge, wording.Codes(names[1:]), wording.Code(names[0]))
	case proposal.Kind == review.Rehome:
		what = language.Say(wording.CardRehome, wording.Codes(names[1:]))
	}
	return what
}

func authorName(tx *storage.Tx, language wording.Language, user access.UserID) string {
	switch user {
	case access.Dream:
		return language.Say(wording.CardDream)
	case access.Upkeep:
		return language.Say(wording.CardUpkeep)
	default:
		return wording.Text(access.Name(tx, user))
	}
}

func (c *Cards) decision(tx *storage.Tx, id string, decision review.Decision, approved bool) string {
	text := c.Language.Say(wording.CardRejected, authorName(tx, c.Language, decision.By), id)
	if approved {
		text = c.Language.Say(wording.CardApproved, authorName(tx, c.Language, decision.By), id)
	}
	if decision.Reason != "" {
		text += c.Language.Say(wording.CardReason, wording.Text(wording.Clip(decision.Reason, 600)))
	}
	return text
}
