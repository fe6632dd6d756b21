package learn

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
)

// placeOf names a passage's source, and its heading or page.
func placeOf(language wording.Language, passage sources.Passage) string {
	parts := []string{passage.Source.Name}
	if passage.Heading != "" {
		parts = append(parts, wording.Clip(passage.Heading, 150))
	}
	if passage.Page > 0 {
		parts = append(parts, language.Say(wording.OnPage, passage.Page))
	}
	return strings.Join(parts, ", ")
}

// Citation names a passage, with a link where there is one, and says who has corrected it.
func Citation(tx *storage.Tx, outbox *chat.Outbox, language wording.Language, passage sources.Passage) string {
	text, link := wording.Code(placeOf(language, passage)), passage.Source.Link
	if link != "" && passage.Page > 0 {
		link += fmt.Sprint("#page=", passage.Page)
	}
	if link = cmp.Or(link, outbox.Link(passage.Source.Attached)); link != "" {
		text = fmt.Sprintf("[%s](<%s>)", wording.Text(placeOf(language, passage)), link)
	}
	const mostNamed = 3 // `!why` has all
	for _, correction := range passage.Corrections[max(0, len(passage.Corrections)-mostNamed):] {
		text += "; " + correctedBy(tx, language, correction)
	}
	return text
}

func correctedBy(tx *storage.Tx, language wording.Language, correction sources.Correction) string {
	return language.Say(wording.CorrectedBy, wording.Text(access.Name(tx, correction.Note.Owner)), correction.At.Format(time.DateOnly), correction.Note.Ref())
}

// QuotePassage shows a passage to the letter, followed by its corrections.
func QuotePassage(tx *storage.Tx, language wording.Language, passage sources.Passage) string {
	const longest = 4000
	quoted, _ := wording.Block("", passage.Text, longest)
	parts := []string{wording.Code(placeOf(language, passage)), quoted}
	for _, correction := range passage.Corrections {
		parts = append(parts, "✏️ "+wording.Text(wording.Clip(correction.Note.Body, 500))+" ("+correctedBy(tx, language, correction)+")")
	}
	return wording.Paragraphs(parts...)
}
