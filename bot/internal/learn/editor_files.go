package learn

import (
	"cmp"
	"context"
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

// ReadFile is [CutFile] for a file's bytes.
func ReadFile(ctx context.Context, name, event string, data []byte) File {
	text, err := sources.Read(ctx, name, data)
	if err != nil {
		return RefusedFile(name, err)
	}
	return CutFile(name, event, text)
}

// Keep makes the file a source, in the scope where the actor speaks. It takes the place of the file's message.
func (f File) Keep(tx *storage.Tx, actor access.Actor, place skills.Source) (sources.Source, skills.Outcome, error) {
	if f.fault != nil {
		return sources.Source{}, "", f.fault
	}
	place.Message = f.event
	return sources.Keep(tx, actor, sources.Source{Name: f.name, Scope: actor.Scope, Owner: actor.ID, Attached: place, Digest: f.digest}, f.doc)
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
		kept, outcome, err := file.Keep(tx, from.Actor, from.Source())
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
