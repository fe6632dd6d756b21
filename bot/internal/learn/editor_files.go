package learn

import (
	"cmp"
	"slices"

	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
)

// File is an attachment that is ready to be kept as a source, unless it has a fault.
type File struct {
	name, event, digest string
	doc                 *sources.Document
	fault               error
}

// CutFile takes the text of a file that came with a message. It needs no transaction, and is slow for a long file.
func CutFile(name, event, text string) File {
	if !sources.IsDocument(name) {
		return RefusedFile(name, sources.ErrNoDocument)
	}
	doc, err := sources.Cut(name, skills.Redact(text))
	return File{name: name, event: event, digest: sources.Digest([]byte(text)), doc: doc, fault: err}
}

// replaces reports whether keeping the file would overwrite another version.
func (f File) replaces(tx *storage.Tx, scope access.Scope) bool {
	old, exists := sources.Named(tx, scope, f.name)
	return exists && old.Digest != f.digest
}

// RefusedFile is one that couldn't be read.
func RefusedFile(name string, cause error) File { return File{name: name, fault: cause} }

// attachments are the files that one message has brought into a conversation.
type attachments struct {
	Conversation uint64 `json:"conversation"`
	Event        string `json:"event"`
	// cut spares the write lock the work, unless a question came in between.
	cut []File
	// guessed says that nobody has asked in so many words to keep them.
	guessed bool
}

func (a attachments) files(tx *storage.Tx) []conversation.File {
	return slices.DeleteFunc(conversation.Load(tx, a.Conversation).Files, func(file conversation.File) bool { return file.Event != a.Event })
}

func (a attachments) cutAll(tx *storage.Tx) (cut []File) {
	if a.cut != nil {
		return a.cut
	}
	for _, file := range a.files(tx) {
		text, _ := file.Text(tx)
		cut = append(cut, CutFile(file.Name, file.Event, text))
	}
	return cut
}

// LastFiles returns those of the last message in a conversation that had any.
func LastFiles(tx *storage.Tx, from origin.Origin) []File {
	last := attachments{}
	if here, ok := conversation.In(tx, from.Place); ok && slices.Equal(here.Audience, from.Actor.Audience.Scopes) {
		for _, file := range here.Files {
			if file.Event != "" { // which a tool's long result has none of
				last = attachments{Conversation: here.ID, Event: file.Event}
			}
		}
	}
	return last.cutAll(tx)
}

// KeepFiles makes sources of files, in the scope of the place, and returns what to say of each.
func (*Editor) KeepFiles(tx *storage.Tx, from origin.Origin, files []File) string {
	if len(files) == 0 {
		return from.Say(wording.NoFileToKeep)
	}
	if from.Exposed() {
		return from.Say(wording.NoSourcesAmongOutsiders)
	}
	var said, added []string
	first, whom := "", from.Word(whoSees(from.Actor.Scope))
	for _, file := range files {
		message := from.Source()
		message.Message = file.event
		kept, outcome, err := sources.Source{}, skills.Outcome(""), file.fault
		if err == nil {
			wanted := sources.Source{Name: file.name, Scope: from.Actor.Scope, Owner: from.Actor.ID, Attached: message, Digest: file.digest}
			kept, outcome, err = sources.Keep(tx, from.Actor, wanted, file.doc)
		}
		name := wording.Code(file.name)
		switch {
		case err != nil:
			said = append(said, from.Say(wording.SourceRefused, name, wording.Text(from.Cause(err))))
		case outcome == skills.Unchanged:
			said = append(said, from.Say(wording.SourceKnown, name))
		case outcome == skills.Updated:
			said = append(said, from.Say(wording.SourceReplaced, name, kept.Passages))
		default:
			added, first = append(added, file.name), cmp.Or(first, from.Say(wording.SourceKept, name, whom, kept.Passages, wording.Code("!forget "+file.name)))
		}
	}
	if len(added) > 1 {
		first = from.Say(wording.SourcesKept, wording.Codes(added), whom)
	}
	return wording.Paragraphs(append([]string{first}, said...)...)
}

func whoSees(scope access.Scope) string {
	if _, personal := scope.Person(); personal {
		return wording.ForYouAlone
	}
	if scope == access.Team {
		return wording.ForTheTeam
	}
	return wording.ForThisChannel
}
