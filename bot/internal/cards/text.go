package cards

import (
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

// longestDiff keeps a card within one message on every platform.
const longestDiff = 8000

// Text is a card: what, why and the diff.
func Text(tx *storage.Tx, language wording.Language, proposal review.Proposal) string {
	diff, omitted := wording.Block("diff", access.WithNames(tx, proposal.Diff), longestDiff)
	more := ""
	if omitted > 0 {
		more = language.Say(wording.CardOmitted, omitted, proposal.ID)
	}
	return wording.Paragraphs(
		Title(language, proposal),
		language.Say(wording.CardAuthor, author(tx, language, proposal.Change.Author), wording.Text(wording.Clip(language.Word(proposal.Change.Reason), 600))),
		diff, more)
}

// Title is a card's first line.
func Title(language wording.Language, proposal review.Proposal) string {
	names := wording.Codes(proposal.Skills)
	what := language.Say(wording.CardUpdate, names)
	switch proposal.Kind {
	case review.Create:
		what = language.Say(wording.CardCreate, names)
	case review.Archive:
		what = language.Say(wording.CardArchive, names)
	case review.Activate:
		what = language.Say(wording.CardActivate, names)
	case review.Condense:
		what = language.Say(wording.CardCondense, names)
	case review.Merge:
		what = language.Say(wording.CardMerge, wording.Codes(proposal.Skills[1:]), wording.Code(proposal.Skills[0]))
	case review.Update:
	}
	return language.Say(wording.CardTitle, proposal.ID, what)
}

func author(tx *storage.Tx, language wording.Language, user access.UserID) string {
	switch user {
	case access.Dream:
		return language.Say(wording.CardDream)
	case access.Upkeep:
		return language.Say(wording.CardUpkeep)
	}
	return wording.Text(access.Name(tx, user))
}

func verdict(tx *storage.Tx, language wording.Language, proposal review.Proposal) string {
	decision := proposal.Decision
	if proposal.State == review.Withdrawn {
		return language.Say(wording.CardWithdrawn, proposal.ID, wording.Text(decision.Reason))
	}
	text := language.Say(wording.CardRejected, author(tx, language, decision.By), proposal.ID)
	if proposal.State == review.Approved {
		text = language.Say(wording.CardApproved, author(tx, language, decision.By), proposal.ID)
	}
	if decision.Reason != "" {
		text += language.Say(wording.CardReason, wording.Text(wording.Clip(decision.Reason, 600)))
	}
	return text
}
