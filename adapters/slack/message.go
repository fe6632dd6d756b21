package slack

import (
	"slices"
	"strings"
)

// A message has the fields that the adapter reads. Its blocks stay plain JSON, so that no new kind can fail it.
type message struct {
	Subtype     string    `json:"subtype,omitempty"`
	TS          string    `json:"ts"`
	Thread      string    `json:"thread_ts,omitempty"`
	LatestReply string    `json:"latest_reply,omitempty"`
	Edited      *struct{} `json:"edited,omitempty"`

	User string `json:"user,omitempty"`
	// BotID is set on an app's message, and on one that a person has posted through an app.
	BotID      string                `json:"bot_id,omitempty"`
	Username   string                `json:"username,omitempty"`
	BotProfile struct{ Name string } `json:"bot_profile,omitzero"`

	Text        string       `json:"text"`
	Blocks      []any        `json:"blocks,omitempty"`
	Attachments []attachment `json:"attachments,omitempty"`
	Files       []file       `json:"files,omitempty"`

	Reactions []struct {
		Name  string
		Users []string
	} `json:"reactions,omitempty"`
	Metadata struct {
		Type    string              `json:"event_type"`
		Payload struct{ ID string } `json:"event_payload"`
	} `json:"metadata,omitzero"`
}

// An attachment is a forwarded message, a link's preview, cells pasted from a sheet, or part of an app's message.
type attachment struct {
	// Shared says that the message was forwarded, and not just linked to.
	Shared    bool   `json:"is_share,omitempty"`
	FromURL   string `json:"from_url,omitempty"`
	UnfurlURL string `json:"app_unfurl_url,omitempty"`

	AuthorID   string                          `json:"author_id,omitempty"`
	AuthorName string                          `json:"author_name,omitempty"`
	Pretext    string                          `json:"pretext,omitempty"`
	Title      string                          `json:"title,omitempty"`
	TitleLink  string                          `json:"title_link,omitempty"`
	Text       string                          `json:"text,omitempty"`
	Fields     []struct{ Title, Value string } `json:"fields,omitempty"`
	ImageURL   string                          `json:"image_url,omitempty"`
	Footer     string                          `json:"footer,omitempty"`
	Fallback   string                          `json:"fallback,omitempty"`
	Blocks     []any                           `json:"blocks,omitempty"`

	// These are a forwarded message's.
	MessageBlocks []struct {
		Message struct{ Blocks []any }
	} `json:"message_blocks,omitempty"`
	Attachments []attachment `json:"attachments,omitempty"`
	Files       []file       `json:"files,omitempty"`
}

// isPasted reports whether the attachment has nothing but blocks, as cells from a sheet have.
func (at attachment) isPasted() bool {
	return !at.Shared && len(at.Blocks) > 0 && at.AuthorName+at.Title+at.Text == ""
}

type file struct {
	ID       string `json:"id"`
	Name     string `json:"name,omitempty"`
	Title    string `json:"title,omitempty"`
	Size     int    `json:"size,omitempty"`
	URL      string `json:"url_private,omitempty"`
	Download string `json:"url_private_download,omitempty"`
	// Access says "check_file_info" in Slack Connect, where an event has only the file's id.
	Access      string `json:"file_access,omitempty"`
	External    bool   `json:"is_external,omitempty"`
	ExternalURL string `json:"external_url,omitempty"`
	// Transcription is shown below a clip.
	Transcription struct {
		Preview struct{ Content string }
	} `json:"transcription,omitzero"`
}

// isWritten reports whether someone has written the message. Joins, edits and previews have subtypes of their own.
func (m message) isWritten() bool {
	return slices.Contains([]string{"", "file_share", "thread_broadcast", "me_message"}, m.Subtype)
}

// isTombstone reports whether this is what is left of a deleted message that has replies.
func (m message) isTombstone() bool { return m.Subtype == "tombstone" }

func inOrder(messages []message) []message {
	slices.SortFunc(messages, func(a, b message) int { return strings.Compare(a.TS, b.TS) })
	return slices.CompactFunc(messages, func(a, b message) bool { return a.TS == b.TS })
}
