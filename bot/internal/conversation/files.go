package conversation

import (
	"slices"

	"azubi/storage"
)

// ImageSize is what an image counts in a prompt, as bytes of text.
const ImageSize = 4000

// File is an attachment, or comes from a tool. Its text or image is stored apart, so that loading a
// conversation doesn't read it.
type File struct {
	Name  string `json:"name"`
	Event string `json:"event"`
	Image bool   `json:"image,omitempty"`
	// Outgoing files go to the chat with the answer of their entry's run.
	Outgoing bool   `json:"outgoing,omitempty"`
	Key      string `json:"key"`
	// Content is set only on the way into [Conversation.Append].
	Content []byte `json:"-"`
}

const contents storage.Blobs = "conversations.files" // by the key of the file's entry

func (c *Conversation) keep(tx *storage.Tx, file *File) {
	file.Key = c.entryKey(c.Next)
	contents.Put(tx, file.Key, file.Content)
	if file.Content = nil; !file.Image {
		c.Files = append(c.Files, *file)
	}
}

// Text returns a file's whole text, and false if its message was deleted.
func (f File) Text(tx *storage.Tx) (string, bool) {
	data := contents.Get(tx, f.Key)
	return string(data), data != nil
}

// keepAll stores the files of the entry that comes next.
func (c *Conversation) keepAll(tx *storage.Tx, files []File) {
	for i := range files {
		files[i].Key = c.entryKey(c.Next) + storage.Ordinal(i)
		contents.Put(tx, files[i].Key, files[i].Content)
		files[i].Content = nil
	}
}

// Data returns a file's content, or nil if its message was deleted.
func (f File) Data(tx *storage.Tx) []byte { return slices.Clone(contents.Get(tx, f.Key)) }

// ToolFiles returns those that tools have returned or the model has written, oldest first.
func (c *Conversation) ToolFiles() (files []File) {
	for _, entry := range c.Entries {
		files = append(files, entry.Files...)
	}
	return files
}

func (e Entry) images() []File {
	return slices.DeleteFunc(append([]File{e.File}, e.Files...), func(file File) bool { return !file.Image })
}

func (e Entry) destroyFiles(tx *storage.Tx) {
	for _, file := range append([]File{e.File}, e.Files...) {
		if file.Key != "" {
			contents.Delete(tx, file.Key)
		}
	}
}

// DropImages puts the stand-in in the place of each image. One from a tool stays as a file, which the model can still send.
func (c *Conversation) DropImages(tx *storage.Tx, standIn string) {
	for i := range c.Entries {
		entry := &c.Entries[i]
		if entry.File.Image {
			erase(tx, c.entryKey(c.First+i), entry, standIn)
		} else if len(entry.images()) > 0 {
			for j := range entry.Files {
				entry.Files[j].Image = false
			}
			entry.Message.Text += "\n" + standIn
			entries.Put(tx, c.entryKey(c.First+i), *entry)
		}
	}
}
