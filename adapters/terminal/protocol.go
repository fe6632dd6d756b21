package terminal

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"azubi/adapters"
)

const (
	longestLine    = 1 << 20
	longestID      = 200
	defaultChannel = "general"
)

// input is a line that a session reads.
type input struct {
	Type    adapters.EventType   `json:"type"`
	ID      string               `json:"id"`
	User    string               `json:"user"`
	Zone    string               `json:"zone,omitempty"`
	Channel string               `json:"channel,omitempty"`
	Kind    adapters.ChannelKind `json:"kind,omitempty"`
	Thread  string               `json:"thread,omitempty"`
	Text    string               `json:"text,omitempty"`
	File    file                 `json:"file,omitzero"`
	Target  string               `json:"target,omitempty"`
	Emoji   string               `json:"emoji,omitempty"`
	Removed bool                 `json:"removed,omitempty"`
}

type file struct {
	Name string `json:"name"`
	Text string `json:"text,omitempty"`
	Data []byte `json:"data,omitempty"`
}

// The types of output.
const (
	typeReply   = "reply"
	typeEdit    = "edit"
	typePartial = "partial"
	typeDone    = "done"
	typeError   = "error"
)

// output is a line that a session writes.
type output struct {
	Type string `json:"type"`
	ID   string `json:"id,omitempty"`
	// Event and Thread are pointers, since a reply has them even when they are empty.
	Event    *string            `json:"event,omitempty"`
	Kind     adapters.ReplyKind `json:"kind,omitempty"`
	Channel  string             `json:"channel,omitempty"`
	Thread   *string            `json:"thread,omitempty"`
	Line     int                `json:"line,omitempty"`
	Text     string             `json:"text,omitempty"`
	Skills   []string           `json:"skills,omitzero"`
	Sources  []string           `json:"sources,omitempty"`
	Broken   []string           `json:"broken,omitempty"`
	Files    []file             `json:"files,omitempty"`
	Remark   string             `json:"remark,omitempty"`
	Proposal string             `json:"proposal,omitempty"`
}

func outputOf(reply adapters.Reply) output {
	if reply.Replaces != "" {
		return output{Type: typeEdit, ID: reply.Replaces, Text: reply.Text}
	}
	var files []file
	for _, sent := range reply.Files {
		files = append(files, file{Name: sent.Name, Data: sent.Data})
	}
	return output{
		Files: files, Type: typeReply, ID: reply.ID, Event: &reply.Event, Kind: reply.Kind, Channel: reply.Channel, Thread: &reply.Thread,
		Text: reply.Text, Skills: append([]string{}, reply.Skills...), Sources: reply.Sources, Broken: reply.Broken, Remark: reply.Remark, Proposal: reply.Proposal,
	}
}

func parseEvent(line []byte) (adapters.Event, error) {
	var in input
	if err := json.Unmarshal(line, &in); err != nil {
		if _, ok := errors.AsType[base64.CorruptInputError](err); ok {
			return adapters.Event{}, errors.New(`a file's "data" has to be base64`)
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return adapters.Event{}, fmt.Errorf("%q has to be a %s", wrong.Field, strings.NewReplacer("struct", "JSON object", "bool", "boolean").Replace(wrong.Type.Kind().String()))
		}
		return adapters.Event{}, errors.New("each line has to be one JSON object")
	}
	if err := in.check(); err != nil {
		return adapters.Event{}, err
	}
	event := adapters.Event{Type: in.Type, ID: in.ID, Sender: adapters.Person{ID: in.User, Member: true, Zone: in.Zone}}
	if in.Type != adapters.Message {
		event.Target, event.Emoji, event.Removed = in.Target, in.Emoji, in.Removed
		return event, nil
	}
	event.Channel = adapters.Channel{ID: cmp.Or(in.Channel, defaultChannel), Kind: cmp.Or(in.Kind, adapters.Public), Settled: true}
	event.Thread, event.Text, event.Addressed = in.Thread, in.Text, true
	if in.File.Name != "" {
		event.Files = []adapters.File{{Name: in.File.Name, Data: append(in.File.Data, in.File.Text...)}}
	}
	return event, nil
}

func (in input) check() error {
	for _, id := range []string{in.ID, in.User, in.Channel, in.Thread, in.Target} {
		if len(id) > longestID || strings.ContainsFunc(id, unicode.IsControl) {
			return fmt.Errorf("an id, user or channel can have at most %d bytes, and no control characters", longestID)
		}
	}
	if _, err := time.LoadLocation(in.Zone); err != nil {
		return errors.New(`"zone" has to be one like "Europe/Berlin"`)
	}
	hasTargetAndEmoji := in.Target != "" && in.Emoji != ""
	switch {
	case in.Type != adapters.Message && in.Type != adapters.Reaction && in.Type != adapters.Deletion:
		return errors.New(`"type" has to be "message", "reaction" or "deletion"`)
	case in.ID == "" || in.User == "":
		return errors.New(`an event needs an "id" and a "user"`)
	case in.Type == adapters.Reaction && !hasTargetAndEmoji:
		return errors.New(`a reaction needs a "target" and an "emoji"`)
	case in.Type == adapters.Deletion && in.Target == "":
		return errors.New(`a deletion needs a "target"`)
	case in.File.Name == "" && len(in.File.Text)+len(in.File.Data) > 0:
		return errors.New(`a "file" needs a "name"`)
	case in.Kind != "" && in.Kind != adapters.Public && in.Kind != adapters.Private && in.Kind != adapters.Direct:
		return errors.New(`"kind" has to be "public", "private" or "direct"`)
	}
	return nil
}
