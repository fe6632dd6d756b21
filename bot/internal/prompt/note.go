package prompt

import (
	"fmt"
	"strings"
	"time"

	"azubi/bot/internal/wording"
	"azubi/skills"
)

// longestNote is how many characters of a note come unasked.
const longestNote = 1200

// Note presents a note with its date. Person is the name of whose it is, if it is a taste.
func Note(doc skills.Document, date time.Time, person string) string {
	text, about := wording.Clip(doc.Body, longestNote), ""
	if len(doc.Subjects) > 0 {
		about = " on " + strings.Join(doc.Subjects, ", ")
	}
	switch day := date.Format(time.DateOnly); {
	case doc.Unconfirmed:
		return fmt.Sprintf("<earlier from=\"unconfirmed note %s%s, %s\">\nNobody has checked this, so say that if you use it: %s</earlier>", doc.Ref(), inert(about), day, inert(text))
	case doc.Topic == skills.AntiPattern:
		return note("A constraint, from mistakes that the team had to correct again and again: %s", text)
	case person != "":
		return note("What %s likes, for answers to them only: %s", wording.Clip(person, 60), text)
	case doc.Corrects != 0:
		corrected := skills.Header{Kind: skills.Note, ID: doc.Corrects}.Ref()
		return note("The team's note %s%s (%s, %s). It corrects note %s, and holds where they differ: %s", doc.Ref(), about, doc.Topic, day, corrected, text)
	default:
		return note("The team's note %s%s (%s, %s). Go by it: %s", doc.Ref(), about, doc.Topic, day, text)
	}
}
