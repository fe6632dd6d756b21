package matrix

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"maunium.net/go/mautrix/crypto/attachment"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"azubi/adapters"
)

// A fileRef is an [adapters.File]'s Ref, as JSON.
type fileRef struct {
	URL id.ContentURIString       `json:"url"`
	Key *attachment.EncryptedFile `json:"key,omitempty"`
}

// fileOf gives a file without an address only its name.
func fileOf(content *event.MessageEventContent) adapters.File {
	ref := fileRef{URL: content.URL}
	if content.File != nil {
		ref = fileRef{URL: content.File.URL, Key: &content.File.EncryptedFile}
	}
	if ref.URL == "" {
		return adapters.File{Name: content.GetFileName()}
	}
	encoded, _ := json.Marshal(ref)
	return adapters.File{Name: content.GetFileName(), Size: content.GetInfo().Size, Ref: string(encoded)}
}

// Download implements [adapters.Downloader]. Closing an encrypted file checks that it is genuine.
func (a *Adapter) Download(ctx context.Context, encoded string) (io.ReadCloser, error) {
	var ref fileRef
	if err := json.Unmarshal([]byte(encoded), &ref); err != nil {
		return nil, err
	}
	uri, err := ref.URL.Parse()
	if err == nil && ref.Key != nil {
		err = ref.Key.PrepareForDecryption()
	}
	s, offline := a.await(ctx)
	if err = errors.Join(err, offline); err != nil {
		return nil, err
	}
	response, err := s.client.Download(ctx, uri)
	if err != nil {
		return nil, err
	}
	if ref.Key != nil {
		return ref.Key.DecryptStream(response.Body), nil
	}
	return response.Body, nil
}

// Upload implements [adapters.Uploader].
func (a *Adapter) Upload(ctx context.Context, reply adapters.Reply) (string, error) {
	return a.Send(ctx, reply)
}

// textTypes are those that content doesn't tell apart.
var textTypes = map[string]string{".md": "text/markdown", ".csv": "text/csv"}

// upload returns a message with a file, which is encrypted if the room is. The caption may be empty.
func (s *session) upload(ctx context.Context, to *room, file adapters.File, caption string) (*event.MessageEventContent, error) {
	detected, _, _ := strings.Cut(http.DetectContentType(file.Data), ";")
	data, mime := slices.Clone(file.Data), cmp.Or(textTypes[path.Ext(file.Name)], detected)
	content := &event.MessageEventContent{MsgType: event.MsgFile, Body: cmp.Or(caption, file.Name), FileName: file.Name, Info: &event.FileInfo{MimeType: mime, Size: len(data)}}
	if strings.HasPrefix(mime, "image/") {
		content.MsgType = event.MsgImage
	}
	if to.encryption != nil {
		content.File, mime = &event.EncryptedFileInfo{EncryptedFile: *attachment.NewEncryptedFile()}, "application/octet-stream"
		content.File.EncryptInPlace(data)
	}
	uploaded, err := s.client.UploadBytes(ctx, data, mime)
	if err != nil {
		return nil, err
	}
	if content.File != nil {
		content.File.URL = uploaded.ContentURI.CUString()
	} else {
		content.URL = uploaded.ContentURI.CUString()
	}
	return content, nil
}
