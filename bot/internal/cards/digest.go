package cards

import (
	"context"
	"slices"
	"strings"
	"time"

	"azubi/bot/internal/questions"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
)

const remindAfter = lifetime / 2

// A digestMark is where the last digest ended.
type digestMark struct {
	Date   string `json:"date"`
	Change uint64 `json:"change"`
}

const digests storage.Table[digestMark] = "cards.digest"

// ReviewHour posts the cards that have waited and, once a day if there is news, the digest.
func (b *Board) ReviewHour(context.Context, string) error {
	return b.DB.Update(func(tx *storage.Tx) error {
		cards := b.post(tx, true)
		mark, _ := digests.Get(tx, "last")
		today := b.Library.Local(tx.Now()).Format(time.DateOnly)
		if mark.Date == today {
			return nil
		}
		learned, last := b.learned(tx, mark.Change)
		digests.Put(tx, "last", digestMark{Date: today, Change: last})
		news := wording.Paragraphs(b.section(wording.DigestLearned, learned), b.section(wording.DigestApplied, b.applied(tx, mark.Change)), b.section(wording.DigestWaiting, b.remind(tx)))
		if cards > 0 {
			news = wording.Paragraphs(news, b.Language.Say(wording.DigestCards, cards))
		}
		if news != "" {
			b.Announce(tx, func(l wording.Language) string { return wording.Paragraphs(l.Say(wording.DigestTitle, today), news) })
		}
		return nil
	})
}

func (b *Board) section(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return b.Language.Word(title) + "\n" + strings.Join(lines, "\n")
}

// learned lists the rules that the team's skills have gained without review, and still have.
func (b *Board) learned(tx *storage.Tx, after uint64) (lines []string, last uint64) {
	team := access.Within(access.Team)
	last = after
	for applied := range b.Library.Changes(tx, team, after) {
		last = applied.ID
		if len(applied.Learned) == 0 || len(applied.Written) == 0 || applied.Actor != applied.Author {
			continue
		}
		doc, _ := b.Library.Find(tx, team, applied.Written[0].Name)
		for _, learning := range doc.Learnings {
			if slices.Contains(applied.Learned, learning.ID) {
				lines = append(lines, b.Language.Say(wording.DigestLearning, wording.Code(doc.Name), wording.Code(learning.Rule), author(tx, b.Language, learning.Author), learning.ID))
			}
		}
	}
	return lines, last
}

func (b *Board) applied(tx *storage.Tx, after uint64) (lines []string) {
	for proposal := range review.All(tx, access.Within(access.Team)) {
		if proposal.State == review.Approved && proposal.Decision.By == access.Auto && proposal.Decision.Applied > after {
			lines = append(lines, "- "+Title(b.Language, proposal)+" (`!undo "+proposal.ID+"`)")
		}
	}
	return lines
}

// remind names each card once, half-way to its expiry. It returns the team's, and tells private places itself.
func (b *Board) remind(tx *storage.Tx) (lines []string) {
	for _, it := range b.items(tx) {
		admitted, ok := admissions.Get(tx, it.id)
		card, _ := questions.Get(tx, it.id)
		if !ok || admitted.Reminded || card.Closed || tx.Now().Sub(admitted.At) < remindAfter {
			continue
		}
		admitted.Reminded = true
		admissions.Put(tx, it.id, admitted)
		title, _, _ := strings.Cut(card.Text, "\n")
		line := b.Language.Say(wording.DigestExpires, title, b.Library.Local(card.Expires).Format(time.DateOnly))
		if it.scope == access.Team {
			lines = append(lines, "- "+line)
			continue
		}
		_, _, places := b.card(tx, it.id)
		for _, place := range places {
			b.Outbox.Tell(tx, place, line)
		}
	}
	return lines
}
