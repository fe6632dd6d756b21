package slack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

// uploadScope is one that an older installation lacks. All else works without it.
const uploadScope = "files:write"

// Upload implements [adapters.Uploader]. Slack tells no message's id.
func (a *Adapter) Upload(ctx context.Context, reply adapters.Reply) (string, error) {
	if !a.online.Load() {
		return "", adapters.ErrOffline
	}
	if reply.Again {
		if shared, err := a.hasShared(ctx, reply); shared || err != nil {
			return "", err
		}
	}
	file := reply.Files[0]
	_, err := call(ctx, a, func() (*slack.FileSummary, error) {
		return a.api.UploadFileContext(ctx, slack.UploadFileParameters{
			Filename: file.Name, Title: file.Name, FileSize: len(file.Data), Reader: bytes.NewReader(file.Data),
			Channel: reply.Channel, ThreadTimestamp: timestampOf(reply.Thread),
		})
	})
	_, refused := errors.AsType[slack.SlackErrorResponse](err)
	switch {
	case deadToken(err):
		return "", adapters.ErrOffline
	case refused && !refusedAs(err, "internal_error", "fatal_error", "service_unavailable", "request_timeout"):
		return "", fmt.Errorf("%w: %w", adapters.ErrUndeliverable, err)
	}
	return "", err
}

// hasShared looks for an earlier attempt that got through. A file has no metadata, so its name and size have to tell.
func (a *Adapter) hasShared(ctx context.Context, reply adapters.Reply) (bool, error) {
	since := stamp(reply.Stored)
	messages, err := a.near(ctx, reply, since)
	same := func(file slack.File) bool {
		return file.Name == reply.Files[0].Name && file.Size == len(reply.Files[0].Data)
	}
	return slices.ContainsFunc(messages, func(message slack.Message) bool {
		return message.User == a.self.UserID && message.Timestamp >= since && slices.ContainsFunc(message.Files, same)
	}), err
}
