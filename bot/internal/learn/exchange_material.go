package learn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/storage"
)

const (
	// listenBudget is the most bytes of a listen request beside the message and the reply.
	listenBudget = 6000
	// envelope is a generous size for the request's schema, its other fields and the material's headings.
	envelope = 1680
	// longestReply is in characters. A longer one loses its middle, since people point at how it begins and ends.
	longestReply = 4000

	mostKnown, mostOffered = 12, 6
	// mostLines is how many lines of a skill's own text are shown.
	mostLines = 2
)

// A room is what is left of a budget, in bytes on the wire.
type room int

// take reports whether a text fits, and then counts it.
func (r *room) take(text string) bool {
	cost := room(prompt.Cost(text))
	if cost > *r {
		return false
	}
	*r -= cost
	return true
}

// material is what the model reads. It notes in the exchange which question and statements it has shown.
// It has only what may be seen where the message was said, and no file or tool result.
func (l *Listener) material(tx *storage.Tx, x *exchange) string {
	left := room(listenBudget - envelope - prompt.Cost(listenPrompt))
	question := x.showQuestion(tx, &left)
	// A small model takes any message for an answer, and then misses what it teaches.
	if opening, _ := wording.ReadAnswer(x.run.Request); l.Careful && !bearsOut(opening, agrees) && !bearsOut(opening, declines) {
		question = ""
	}
	x.mayAnswer = question != ""
	var before string
	if request := "The earlier request: " + wording.Clip(x.task.Request, 200); x.task.Request != "" && left.take(request) {
		before = request
	}
	if x.corrected.Reply != "" {
		before += "\nThe assistant's reply:\n" + wording.WithoutMiddle(x.corrected.Reply, longestReply)
	}
	if x.afterOutage {
		before += "\n(An outage has spoiled the last reply.)"
	}
	var remark string
	if x.run.Files > 0 {
		remark = filesRemark
	} else if pastesBack(x.run.Request, x.corrected.Reply) {
		remark = "(The new message seems to be that reply, pasted back with edits.)"
	}
	return wording.Paragraphs(
		today(l.localTime(*x)), l.showSkills(tx, *x, &left), l.showKnown(tx, x, &left), before, question, remark, newMessage(x.run.Request))
}

func today(now time.Time) string { return now.Format("Today is Monday, 2006-01-02.") }

func newMessage(text string) string { return "The new message:\n" + text }

// localTime is when the message was written, on its sender's clock.
func (l *Listener) localTime(x exchange) time.Time {
	if zone, err := time.LoadLocation(x.from.Zone); x.from.Zone != "" && err == nil {
		return x.run.Started.In(zone)
	}
	return l.Library.Local(x.run.Started)
}

// showQuestion shows all of an open question's lessons or none, since an answer is for all of them.
func (x *exchange) showQuestion(tx *storage.Tx, left *room) string {
	question, ok := chat.LastQuestionOf(tx, x.from.Place, x.from.Actor.ID, lessonsQuestion)
	var asked undecided
	if !ok || question.Asked.After(x.run.Started) || json.Unmarshal(question.Action, &asked) != nil {
		return ""
	}
	if !question.Basis.Fits(x.from) || !x.from.Actor.Audience.Sees(asked.From.Actor.Scope) { // as when it was asked aside
		return ""
	}
	lines := []string{"The open question is whether to keep this:"}
	for _, waiting := range asked.Lessons {
		lines = append(lines, "- "+waiting.Text)
	}
	shown := strings.Join(lines, "\n")
	if !left.take(shown) {
		return ""
	}
	x.open, x.undecided = question, asked
	return shown
}

// showSkills offers the most used skills where none is in play. Recall can't match a message in another language.
func (l *Listener) showSkills(tx *storage.Tx, x exchange, left *room) string {
	var offered []skills.Header
	for _, doc := range x.inPlay {
		offered = append(offered, doc.Header)
	}
	if len(offered) == 0 {
		for _, entry := range l.Library.MostUseful(tx, x.from.Actor.Audience, mostOffered) {
			offered = append(offered, entry.Header)
		}
	}
	var lines []string
	for _, skill := range offered {
		if line := fmt.Sprintf("- %s: %s\n", skill.Name, wording.Clip(skill.Description, 100)); !skill.Builtin && left.take(line) {
			lines = append(lines, line)
		}
	}
	return headed("Skills:\n", lines)
}

func (l *Listener) showKnown(tx *storage.Tx, x *exchange, left *room) string {
	var lines []string
	for _, known := range l.statements(tx, *x) {
		line := fmt.Sprintf("%d. (%s) %s\n", len(lines)+1, cmp.Or(known.in.Name, "note"), wording.Clip(known.text, 200))
		if len(lines) < mostKnown && left.take(line) {
			lines, x.known = append(lines, line), append(x.known, known)
		}
	}
	return headed("Known already:\n", lines)
}

func headed(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return heading + strings.Join(lines, "")
}

// statements returns what the message might repeat or contradict: what shares the most words with it first, then the newest.
func (l *Listener) statements(tx *storage.Tx, x exchange) (all []statement) {
	house, _ := l.Library.Get(tx, x.from.Actor.Audience, skills.Shipped(tx, skills.HouseRules).ID)
	for _, skill := range append(slices.Clip(x.inPlay), house) {
		all = append(all, rulesOf(skill)...)
	}
	all = append(all, l.notesInPlay(tx, x)...)
	if x.corrected.ID != 0 && len(x.inPlay) > 0 {
		all = append(all, closestLines(x.inPlay[0], x.run.Request)...)
	}
	if len(all) < 2 {
		return all
	}
	return mostAlike(skills.GistOf(x.run.Request), all)
}

// closestLines returns the lines of a skill's own text that have the most of a message's figures and longer words.
// It takes words as they are written, since stemming a whole skill would cost a tenth of each turn.
func closestLines(skill skills.Document, message string) []statement {
	const shortestWord = 4
	wanted := map[string]bool{}
	for _, word := range wordsOf(message) {
		wanted[word] = len(word) >= shortestWord || figure.MatchString(word)
	}
	shared := map[string]int{}
	lines := slices.DeleteFunc(linesOf(skill), func(line statement) bool {
		shared[line.text] = len(slices.DeleteFunc(wordsOf(line.text), func(word string) bool { return !wanted[word] }))
		return shared[line.text] == 0
	})
	slices.SortStableFunc(lines, func(a, b statement) int { return cmp.Compare(shared[b.text], shared[a.text]) })
	return lines[:min(len(lines), mostLines)]
}

// notesInPlay are the confirmed ones that recall has found for the message, or for the reply before it.
func (l *Listener) notesInPlay(tx *storage.Tx, x exchange) (notes []statement) {
	for _, use := range slices.Concat(x.run.Notes, x.corrected.Notes) {
		if slices.ContainsFunc(notes, func(other statement) bool { return other.in.ID == use.ID }) {
			continue
		}
		note, ok := l.Library.Get(tx, x.from.Actor.Audience, use.ID)
		if ok && note.Kind == skills.Note && note.State == skills.Live && !note.Unconfirmed && note.Topic != skills.AntiPattern {
			notes = append(notes, statement{note.Body, note.Header})
		}
	}
	return notes
}

// rulesOf returns a skill's learned rules, the newest first.
func rulesOf(skill skills.Document) (rules []statement) {
	for _, text := range slices.Backward(skill.Rules()) {
		rules = append(rules, statement{text, skill.Header})
	}
	return rules
}

// linesOf returns the lines that a skill's authors wrote, without their list marks.
func linesOf(skill skills.Document) (lines []statement) {
	for line := range strings.Lines(skill.Procedure()) {
		if text := strings.TrimSpace(listMark.ReplaceAllString(line, "")); text != "" && !strings.HasPrefix(text, "#") {
			lines = append(lines, statement{text, skill.Header})
		}
	}
	return lines
}

func mostAlike(gist skills.Gist, all []statement) []statement {
	skills.SortByLikeness(all, gist, func(known statement) string { return known.text })
	return all
}
