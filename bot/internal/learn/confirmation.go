package learn

import (
	"cmp"
	"slices"
	"strings"

	"azubi/adapters"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// longestBrief is how many characters of a lesson a line about several shows.
const longestBrief = 100

// A confirmation says what has come of a lesson. One that `!undo` takes back also has a brief form, for a line about several.
type confirmation struct{ whole, brief string }

func plainly(text string, err error) (confirmation, error) { return confirmation{whole: text}, err }

func (c *confirmation) add(sentence string) {
	c.whole, c.brief = c.whole+" "+sentence, c.brief+" "+sentence
}

// oneLine puts all confirmations into one line. Only one that has paragraphs of its own comes below it.
func oneLine(to origin.Origin, all []confirmation) string {
	all = slices.DeleteFunc(all, func(c confirmation) bool { return c.whole == "" })
	if len(all) == 1 {
		return all[0].whole
	}
	var parts, below []string
	for _, c := range all {
		if text := cmp.Or(c.brief, c.whole); strings.Contains(text, "\n") {
			below = append(below, text)
		} else {
			parts = append(parts, text)
		}
	}
	line := strings.Join(parts, " · ")
	if slices.ContainsFunc(all, func(c confirmation) bool { return c.brief != "" }) {
		line += " " + to.Word(wording.UndoEach)
	}
	return wording.Paragraphs(append([]string{line}, below...)...)
}

// A toldLine is a confirmation whose notes may yet turn out to replace older ones. The line then says that too.
type toldLine struct {
	Reply   string        `json:"reply"`
	Text    string        `json:"text"`
	To      access.UserID `json:"to"`
	Changes []uint64      `json:"changes"`
	// Notes wait for their [SupersedeJob].
	Notes []skills.ID `json:"notes"`
}

const toldLines storage.Table[toldLine] = "learning.lines" // by place

// Tell stores a notice in response to an event, with a button that takes back the changes that it tells of.
func (e *Editor) Tell(tx *storage.Tx, to origin.Origin, notice adapters.Reply, changes []uint64) {
	post := chat.PostFor(to)
	post.Changes, notice.Kind, notice.Event = changes, adapters.Notice, to.Event
	line := toldLine{Reply: e.outbox.Add(tx, post, notice), Text: notice.Text, To: to.Actor.ID, Changes: changes}
	for _, change := range changes {
		for _, written := range e.applied(tx, change).Written {
			if fresh.Has(tx, written.ID.String()) && !slices.Contains(line.Notes, written.ID) {
				line.Notes = append(line.Notes, written.ID)
			}
		}
	}
	if len(line.Notes) > 0 {
		toldLines.Put(tx, to.Key(), line)
	}
}

// amend adds the sentence about a further change to the line that has told of a note. It reports whether there is one.
func (e *Editor) amend(tx *storage.Tx, from origin.Origin, note skills.ID, sentence string, change uint64) bool {
	line, _ := toldLines.Get(tx, from.Key())
	if !slices.Contains(line.Notes, note) {
		return false
	}
	line.Text, line.Changes = line.Text+" · "+sentence, append(line.Changes, change)
	toldLines.Put(tx, from.Key(), line)
	post := chat.PostFor(from)
	post.Changes = line.Changes
	e.outbox.Rewrite(tx, post, line.Reply, line.Text)
	return true
}

// releaseLine notes that a note has been compared, and drops its line once that waits for no other.
func releaseLine(tx *storage.Tx, place origin.Place, note skills.ID) {
	line, _ := toldLines.Get(tx, place.Key())
	switch i := slices.Index(line.Notes, note); {
	case i < 0:
	case len(line.Notes) == 1:
		toldLines.Delete(tx, place.Key())
	default:
		line.Notes = slices.Delete(line.Notes, i, i+1)
		toldLines.Put(tx, place.Key(), line)
	}
}

func (e *Editor) applied(tx *storage.Tx, change uint64) skills.Applied {
	for applied := range e.library.Changes(tx, access.Audience{Operator: true}, change-1) {
		return applied
	}
	return skills.Applied{}
}
