package conversation

import "azubi/storage"

// ImageSize is what an image counts in a prompt, as bytes of text.
const ImageSize = 4000

// File is an attachment. Its text or image is stored apart, so that loading a
// conversation doesn't read it.
type File struct {
	Name  string `json:"name"`
	Event string `json:"event"`
	Image bool   `json:"image,omitempty"`
	Key   string `json:"key"`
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

// DropImages puts the stand-in in the place of each image.
func (c *Conversation) DropImages(tx *storage.Tx, standIn string) {
	for i := range c.Entries {
		if entry := &c.Entries[i]; entry.File.Image {
			erase(tx, c.entryKey(c.First+i), entry, standIn)
		}
	}
}
