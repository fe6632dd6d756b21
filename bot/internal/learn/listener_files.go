package learn

import (
	"slices"
	"strings"

	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
)

// A fileUse is what a message's files are for.
type fileUse string

const (
	unsaid  fileUse = "none"
	keepAll fileUse = "keep"
	useOnce fileUse = "once"
)

const filesRemark = `(The new message comes with files, which you don't get. Add "files": "keep" if they are handed over to keep, or "once".)`

// handedOver returns the message's files, ready to be kept, if that is what they are for. Where
// the model hasn't said, a lasting fact such as "this is the new price list" says so.
func (l *Listener) handedOver(x exchange, heard reading) (_ *attachments, err error) {
	lastingFact := slices.ContainsFunc(heard.Lessons, func(l lesson) bool { return l.Kind == fact && l.Lasting != passing })
	wanted := heard.Files == keepAll || heard.Files != useOnce && lastingFact
	if x.run.Files == 0 || !wanted || x.from.Actor.Role < access.Member || x.from.Exposed() {
		return nil, nil
	}
	files := attachments{Conversation: x.run.Conversation, Event: x.run.Source.Message, guessed: heard.Files != keepAll}
	if files.cut, err = storage.Read(l.DB, files.cutAll); len(files.cut) == 0 {
		return nil, err
	}
	return &files, err
}

// settleFiles keeps the files that were handed over, asks about them, or says that it hasn't kept them.
func (l *Listener) settleFiles(tx *storage.Tx, x exchange, files *attachments, lessons []prepared, out *outcome) {
	from := x.from
	replaces := func(file File) bool { return file.replaces(tx, from.Actor.Scope) }
	switch {
	case files == nil:
		if x.run.Files > 0 && slices.ContainsFunc(lessons, func(heard prepared) bool { return heard.Kind == fact || heard.Kind == procedure }) {
			out.say(from.Say(wording.FileNotKept))
		}
	case l.Careful || len(out.ask) > 0 || files.guessed && slices.ContainsFunc(files.cut, replaces):
		var names []string
		for _, file := range files.cut {
			names = append(names, file.name)
		}
		out.ask = append(out.ask, plan{
			pending:  pending{Text: strings.Join(names, ", "), Files: files},
			question: from.Say(wording.AskKeepFiles, wording.Codes(names)), item: from.Say(wording.ItemFiles, wording.Codes(names)),
		})
	default:
		out.say(l.Editor.KeepFiles(tx, from, files.cut))
	}
}
