package learn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
	"azubi/storage/jobs"
)

// SupersedeJob is queued, with a note's id as its key, when a member's note may
// replace an older one. Its handler calls [Editor.Supersede].
const SupersedeJob = "learning.supersede"

// longestShownNote is how many characters of a note a question shows.
const longestShownNote = 1000

// fresh has who noted or confirmed each note that waits for its [SupersedeJob].
const fresh storage.Table[origin.Origin] = "learning.fresh"

// A pendingNote is a fact or a taste that is yet to be filed.
type pendingNote struct {
	Text  string       `json:"text"`
	About skills.About `json:"about"`
	// Corrects is a passage that says otherwise, or zero.
	Corrects sources.PassageID `json:"corrects,omitempty"`
}

func isTaste(about skills.About) bool {
	return about.Topic == skills.Style || about.Topic == skills.Preference && len(about.Subjects) == 0
}

// place returns where a note is filed, and with which subjects. A taste goes to its person.
func (e *Editor) place(tx *storage.Tx, from origin.Origin, note pendingNote) (origin.Origin, skills.About) {
	if own := access.PersonScope(from.Actor.ID); isTaste(note.About) {
		from.Actor = from.Actor.Seeing(own)
		from.Actor.Scope = own
	} else {
		note.About.Subjects = e.subjects(tx, from, note.Text, note.About.Subjects)
	}
	return from, note.About
}

// knownAs returns the id of the note that says the same to the letter, or nothing.
func (e *Editor) knownAs(tx *storage.Tx, from origin.Origin, note pendingNote) string {
	from, about := e.place(tx, from, note)
	for _, other := range e.Rivals(tx, skills.Document{Header: skills.Header{Scope: from.Actor.Scope, About: about}, Body: note.Text}) {
		if !other.Unconfirmed && slices.Equal(other.Subjects, about.Subjects) && strings.EqualFold(strings.TrimSpace(other.Body), strings.TrimSpace(note.Text)) {
			return other.Ref()
		}
	}
	return ""
}

func (e *Editor) planNote(tx *storage.Tx, from origin.Origin, note pendingNote) (plan, error) {
	home, about := e.place(tx, from, note)
	_, _, err := e.library.Preview(tx, home.Actor, home.Change(wording.ReasonSaid, skills.NewNote(note.Text, about)))
	words := wording.Code(wording.Clip(note.Text, longestShownNote))
	p := plan{pending: pending{Text: note.Text, Note: &note}, question: from.Say(wording.AskNote, words), item: from.Say(wording.ItemNote, words)}
	if isTaste(about) {
		p.question, p.item = from.Say(wording.AskTaste, words), from.Say(wording.ItemTaste, words)
	}
	if passage, ok := sources.GetPassage(tx, from.Actor.Audience, note.Corrects); ok {
		p.question = wording.Paragraphs(p.question, from.Say(wording.WouldCorrectPassage, wording.Code(placeOf(from.Language, passage))))
	}
	return p, err
}

// Remember files a member's words as a note where they were said, or a taste
// with its person, and returns the confirmation.
func (e *Editor) Remember(tx *storage.Tx, from origin.Origin, text string, about skills.About) (string, error) {
	note := pendingNote{Text: text, About: about}
	if !isTaste(about) {
		note.Corrects = remembered(tx, from, text, about.Subjects)
	}
	kept, err := e.keepNote(tx, from, note)
	return kept.whole, err
}

func (e *Editor) keepNote(tx *storage.Tx, from origin.Origin, said pendingNote) (confirmation, error) {
	if known := e.knownAs(tx, from, said); known != "" {
		return plainly(from.Say(wording.NotedAlready, known), nil)
	}
	from, about := e.place(tx, from, said)
	text := said.Text
	applied, err := e.apply(tx, from, from.Change(from.Say(wording.ReasonSaid), skills.NewNote(text, about)))
	if err != nil {
		return confirmation{}, err
	}
	note, format, briefFormat := applied.Written[0], wording.Noted, wording.NotedBriefly
	if about.Topic == skills.Style {
		format, briefFormat = wording.NotedStyle, wording.NotedForYouBriefly
	} else if isTaste(about) {
		format, briefFormat = wording.NotedTaste, wording.NotedForYouBriefly
	}
	e.queueSupersede(tx, from, note)
	label := noteLabel(from.Language, note)
	kept := confirmation{
		whole: from.Say(format, label, wording.Code(wording.Clip(text, 200)), note.Ref()),
		brief: from.Say(briefFormat, label, wording.Code(wording.Clip(text, longestBrief))),
	}
	if about.Corrects != 0 {
		kept.add(from.Say(wording.CorrectsNote, skills.Header{Kind: skills.Note, ID: about.Corrects}.Ref()))
	}
	if passage, ok := sources.GetPassage(tx, from.Actor.Audience, said.Corrects); ok {
		kept.add(e.correctPassage(tx, from, passage, note, text))
	}
	return kept, nil
}

// subjects adds those that a text names or, if there are none, the channel's.
func (e *Editor) subjects(tx *storage.Tx, from origin.Origin, text string, given []string) []string {
	all := e.library.Named(tx, from.Actor.Audience, strings.Join(given, "\n")+"\n"+text)
	for _, subject := range given {
		if len(e.library.Named(tx, from.Actor.Audience, subject)) == 0 {
			all = slices.Insert(all, 0, subject)
		}
	}
	if bound := origin.Subject(tx, from); len(all) == 0 && bound != "" {
		all = []string{bound}
	}
	return all[:min(len(all), 4)]
}

func noteLabel(language wording.Language, note skills.Header) string {
	if len(note.Subjects) == 0 {
		return note.Ref()
	}
	return language.Say(wording.NoteOn, note.Ref(), wording.Text(strings.Join(note.Subjects, ", ")))
}

// Rivals returns the older notes of a note's scope that it might replace, the most alike first.
func (e *Editor) Rivals(tx *storage.Tx, note skills.Document) (rivals []skills.Document) {
	const most, leastAlike = 6, 0.2
	audience, gist := access.Within(note.Scope), skills.GistOf(note.Body)
	alike := map[skills.ID]float64{}
	for _, hit := range e.library.SearchNotes(tx, audience, skills.Query{Text: strings.Join(note.Subjects, " ") + " " + note.Body, Limit: 20}) {
		other, _ := e.library.Get(tx, audience, hit.ID)
		shared := slices.ContainsFunc(note.Subjects, func(subject string) bool { return slices.Contains(other.Subjects, subject) })
		alike[other.ID] = gist.Like(skills.GistOf(other.Body))
		older := note.ID == 0 || other.ID < note.ID
		sameSort := other.Topic != skills.AntiPattern && (other.Topic == skills.Result) == (note.Topic == skills.Result)
		related := shared || len(note.Subjects) == 0 || len(other.Subjects) == 0
		if older && sameSort && related && alike[other.ID] >= leastAlike {
			rivals = append(rivals, other)
		}
	}
	slices.SortStableFunc(rivals, func(a, b skills.Document) int { return cmp.Compare(alike[b.ID], alike[a.ID]) })
	return rivals[:min(len(rivals), most)]
}

func (e *Editor) queueSupersede(tx *storage.Tx, from origin.Origin, note skills.Header) {
	// Minutes don't replace earlier minutes, however alike they are.
	if doc, _ := e.library.Get(tx, from.Actor.Audience, note.ID); note.Topic != skills.Result && len(e.Rivals(tx, doc)) > 0 {
		fresh.Put(tx, note.ID.String(), from)
		jobs.Enqueue(tx, SupersedeJob, note.ID.String())
	}
}

// Supersede lets a fresh note take the place of an older one, if that isn't zero, and says so.
func (e *Editor) Supersede(tx *storage.Tx, newer skills.ID, older skills.Document) {
	from, ok := fresh.Get(tx, newer.String())
	fresh.Delete(tx, newer.String())
	if ok && older.ID != 0 {
		e.replace(tx, from, newer, older)
	}
	releaseLine(tx, from.Place, newer)
}

func (e *Editor) replace(tx *storage.Tx, from origin.Origin, newer skills.ID, older skills.Document) {
	edit := older.Edit(skills.Supersede)
	edit.Into = newer
	ref := skills.Header{Kind: skills.Note, ID: newer}.Ref()
	applied, err := e.apply(tx, from, from.Change(from.Say(wording.ReasonSuperseded, ref), edit))
	if err != nil {
		return // one of the two has gone meanwhile
	}
	brief := from.Say(wording.SupersededBriefly, ref, older.Ref(), wording.Code(wording.Clip(older.Body, longestBrief)))
	_, personal := older.Scope.Person()
	heardByOthers := personal && from.Channel.Kind != adapters.Direct
	if !heardByOthers && e.outbox.IsChatService(from.Platform) && e.amend(tx, from, newer, brief, applied.ID) {
		return
	}
	place, ok := origin.Reach(tx, older.Scope, from.Source(), from.Actor.ID)
	if ok {
		e.outbox.Tell(tx, place, origin.About(older.Scope, from.Actor.ID, from.Language), from.Say(wording.Superseded, ref, older.Ref(), wording.Code(wording.Clip(older.Body, 200))))
	}
}

// NoteLine is a note or policy as an item of a list.
func NoteLine(library *skills.Library, to origin.Origin, note skills.Document) string {
	details := append(slices.Clone(note.Subjects), library.Local(note.Created).Format(time.DateOnly))
	if note.Unconfirmed {
		details = append(details, to.Word(wording.Unconfirmed))
	}
	return fmt.Sprintf("- %s (%s): %s", wording.Code(note.Ref()), wording.Text(strings.Join(details, ", ")), wording.Text(wording.Clip(note.Body, 300)))
}
