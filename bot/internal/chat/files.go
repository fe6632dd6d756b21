package chat

import (
	"unicode/utf8"

	"azubi/adapters"
	"azubi/bot/internal/wording"
	"azubi/storage"
)

const (
	// mostUploads is how often a file is tried. That takes a minute, in which its channel waits.
	mostUploads = 7
	// longestInline is how much of a text file can stand in for it, in bytes.
	longestInline = 6000
)

// addFiles stores each file as a reply of its own.
func (o *Outbox) addFiles(tx *storage.Tx, post Post, files []adapters.File) {
	for _, file := range files {
		o.add(tx, outgoing{Post: post, Reply: adapters.Reply{Kind: adapters.Answer, Files: []adapters.File{file}}})
	}
}

func (o *Outbox) isUpload(e outgoing) bool {
	_, uploads := o.adapters[e.Post.Place.Platform].(adapters.Uploader)
	return uploads && len(e.Reply.Files) > 0
}

// giveUpFile says that a file can't be sent, and shows it if it is a short text.
func (o *Outbox) giveUpFile(tx *storage.Tx, e outgoing) {
	file, language := e.Reply.Files[0], e.Post.Basis.Language
	text := language.Say(wording.FileUnsent, wording.Code(file.Name))
	if len(file.Data) <= longestInline && utf8.Valid(file.Data) {
		block, _ := wording.Block("", string(file.Data), 2*longestInline)
		text = wording.Paragraphs(text+" "+language.Say(wording.FileInline), block)
	}
	o.Add(tx, e.Post, adapters.Reply{Kind: adapters.Notice, Text: text})
}
