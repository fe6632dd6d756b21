package slack

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

// Upload implements [adapters.Uploader]. Slack tells no message's id.
func (a *Adapter) Upload(ctx context.Context, reply adapters.Reply) (string, error) {
	if !a.online.Load() {
		return "", adapters.ErrOffline
	}
	if a.lacks(uploadScope) {
		return "", fmt.Errorf("%w: the app lacks the scope %s", adapters.ErrUndeliverable, uploadScope)
	}
	if reply.Again {
		if shared, err := a.hasShared(ctx, reply); shared || err != nil {
			return "", forOutbox(err, reply.Channel)
		}
	}
	file := reply.Files[0]
	_, err := call(ctx, a, func() (*slack.FileSummary, error) {
		return a.api.UploadFileContext(ctx, slack.UploadFileParameters{
			Filename: file.Name, Title: file.Name, FileSize: len(file.Data), Reader: bytes.NewReader(file.Data),
			Channel: reply.Channel, ThreadTimestamp: timestampOf(reply.Thread),
		})
	})
	return "", forOutbox(err, reply.Channel)
}

// hasShared looks for an earlier attempt that got through. A file has no metadata, so its name and size have to tell.
func (a *Adapter) hasShared(ctx context.Context, reply adapters.Reply) (bool, error) {
	since := a.clock.stamp(reply.Stored)
	messages, err := a.near(ctx, reply, since)
	same := func(f file) bool { return f.Name == reply.Files[0].Name && f.Size == len(reply.Files[0].Data) }
	return slices.ContainsFunc(messages, func(m message) bool {
		return m.User == a.self.UserID && m.TS >= since && slices.ContainsFunc(m.Files, same)
	}), err
}

// Download implements [adapters.Downloader]. The library gives the token to Slack's hosts only.
func (a *Adapter) Download(ctx context.Context, ref string) (io.ReadCloser, error) {
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(a.api.GetFileContext(ctx, ref, writer)) }()
	return reader, nil
}
