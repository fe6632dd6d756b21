package slackdouble

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// User is an account.
type User struct {
	Name, RealName string
	// Guest is a restricted account, and Foreign one of another organisation.
	Bot, Guest, Foreign, Deactivated bool
}

// Channel is a conversation. Its Kind is "channel", "group", "im" or "mpim".
type Channel struct {
	Kind    string
	Shared  bool
	Members []string
}

type channel struct {
	Channel
	messages []*Message
}

// Message is a message, as the Web API lists it.
type Message struct {
	TS          string          `json:"ts"`
	Thread      string          `json:"thread_ts,omitempty"`
	User        string          `json:"user"`
	BotID       string          `json:"bot_id,omitempty"`
	Subtype     string          `json:"subtype,omitempty"`
	Text        string          `json:"text"`
	Blocks      json.RawMessage `json:"blocks,omitempty"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	Attachments []object        `json:"attachments,omitempty"`
	Files       []File          `json:"files,omitempty"`
	Reactions   []Reaction      `json:"reactions,omitempty"`
	LatestReply string          `json:"latest_reply,omitempty"`
	// Edits counts the app's updates.
	Edits int `json:"-"`
}

// File is an attachment. A Size of zero is filled in.
type File struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	Size int    `json:"size,omitempty"`
	URL  string `json:"url_private_download,omitempty"`
	Data []byte `json:"-"`
	// Elsewhere is the address of an External one.
	External  bool   `json:"is_external,omitempty"`
	Elsewhere string `json:"url_private,omitempty"`
	// With the Access "check_file_info", a message has only the file's id.
	Access string `json:"file_access,omitempty"`
}

// Reaction is one emoji on a message.
type Reaction struct {
	Name  string   `json:"name"`
	Users []string `json:"users"`
}

// SetUser adds or changes an account.
func (s *Server) SetUser(id string, user User) {
	defer s.change()()
	s.users[id] = user
	s.emit("user_change", object{"type": "user_change", "user": s.userJSON(id)})
}

// AddChannel adds a conversation. Nobody is told of it.
func (s *Server) AddChannel(id string, added Channel) {
	defer s.change()()
	s.channels[id] = &channel{Channel: added}
}

// Join adds a member to a channel.
func (s *Server) Join(in, user string) {
	defer s.change()()
	s.channels[in].Members = append(s.channels[in].Members, user)
	s.emitIn(in, "member_joined_channel", object{"type": "member_joined_channel", "user": user, "event_ts": s.timestamp()})
}

// Leave takes a member out of a channel.
func (s *Server) Leave(in, user string) {
	defer s.change()()
	s.channels[in].Members = slices.DeleteFunc(s.channels[in].Members, func(member string) bool { return member == user })
	s.emitIn(in, "member_left_channel", object{"type": "member_left_channel", "user": user, "event_ts": s.timestamp()})
}

// Share opens a channel to another organisation.
func (s *Server) Share(in string) {
	defer s.change()()
	s.channels[in].Shared = true
	s.emitIn(in, "channel_shared", object{"type": "channel_shared", "connected_team_id": "TFOREIGN"})
}

// Publish turns a private channel into a public one.
func (s *Server) Publish(in string) {
	defer s.change()()
	s.channels[in].Kind = "channel"
	s.emitMessage(in, object{"subtype": "channel_convert_to_public", "ts": s.timestamp()})
}

// Post writes a message as a user, and returns its timestamp.
func (s *Server) Post(in string, message Message) string {
	defer s.change()()
	for i, file := range message.Files {
		message.Files[i], message.Subtype = s.store(file), "file_share"
	}
	return s.post(in, &message)
}

// Store keeps a file, and returns it as a message shows it.
func (s *Server) Store(file File) File {
	defer s.change()()
	return s.store(file)
}

func (s *Server) store(file File) File {
	file.ID = fmt.Sprint("F", len(s.files))
	if s.files[file.ID] = file.Data; !file.External {
		file.URL, file.Size = s.http.URL+"/files/"+file.ID, max(file.Size, len(file.Data))
	}
	shown := file
	if file.Access != "" {
		shown, file.Access = File{ID: file.ID, Access: file.Access}, ""
	}
	s.details[file.ID] = file
	return shown
}

// Status returns what the app's status line says in a thread.
func (s *Server) Status(in, thread string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.statuses[in+thread]
}

func (s *Server) post(in string, message *Message) string {
	c := s.channels[in]
	message.TS = s.timestamp()
	if s.users[message.User].Bot {
		message.BotID = "B" + message.User
	}
	if root := c.find(message.Thread); root != nil {
		root.Thread, root.LatestReply = root.TS, message.TS
	} else {
		message.Thread = ""
	}
	c.messages = append(c.messages, message)
	s.emitMessage(in, asObject(message))
	s.emitMention(in, asObject(message))
	return message.TS
}

// Age makes all messages older.
func (s *Server) Age(in string, by time.Duration) {
	defer s.change()()
	for _, message := range s.channels[in].messages {
		for _, timestamp := range []*string{&message.TS, &message.Thread, &message.LatestReply} {
			var seconds, micros int64
			if n, _ := fmt.Sscanf(*timestamp, "%d.%d", &seconds, &micros); n == 2 {
				*timestamp = stamp(seconds*1e6 + micros - by.Microseconds())
			}
		}
	}
}

// Edit changes a message's text, as its author or a link preview does.
func (s *Server) Edit(in, timestamp, text string) {
	defer s.change()()
	message := s.channels[in].find(timestamp)
	before := asObject(message)
	message.Text = text
	edited := asObject(message)
	edited["edited"] = object{"user": message.User, "ts": s.timestamp()}
	s.emitMessage(in, object{"subtype": "message_changed", "hidden": true, "ts": s.timestamp(), "message": edited, "previous_message": before})
	s.emitMention(in, edited)
}

// Delete removes a message. One with replies leaves a tombstone.
func (s *Server) Delete(in, timestamp string) {
	defer s.change()()
	c := s.channels[in]
	if message := c.find(timestamp); message.LatestReply != "" {
		message.Subtype, message.User, message.Text, message.Files = "tombstone", "USLACKBOT", "This message was deleted.", nil
		s.emitMessage(in, object{"subtype": "message_changed", "hidden": true, "ts": s.timestamp(), "message": asObject(message)})
		return
	}
	c.messages = slices.DeleteFunc(c.messages, func(m *Message) bool { return m.TS == timestamp })
	s.emitMessage(in, object{"subtype": "message_deleted", "hidden": true, "ts": s.timestamp(), "deleted_ts": timestamp})
}

// React adds a reaction or takes it back, and reports whether that changed anything.
func (s *Server) React(in, timestamp, user, name string, add bool) bool {
	defer s.change()()
	return s.react(in, s.channels[in].find(timestamp), user, name, add)
}

func (s *Server) react(in string, message *Message, user, name string, add bool) bool {
	i := slices.IndexFunc(message.Reactions, func(r Reaction) bool { return r.Name == name })
	if i < 0 {
		i, message.Reactions = len(message.Reactions), append(message.Reactions, Reaction{Name: name})
	}
	kind, users := "reaction_added", message.Reactions[i].Users
	changed := slices.Contains(users, user) != add
	if users = slices.DeleteFunc(slices.Clone(users), func(other string) bool { return other == user }); add {
		users = append(users, user)
	} else {
		kind = "reaction_removed"
	}
	message.Reactions[i].Users = users
	message.Reactions = slices.DeleteFunc(message.Reactions, func(r Reaction) bool { return len(r.Users) == 0 })
	if changed {
		s.emit(kind, object{
			"type": kind, "user": user, "reaction": name, "item_user": message.User, "event_ts": s.timestamp(),
			"item": object{"type": "message", "channel": in, "ts": message.TS},
		})
	}
	return changed
}

// Messages returns a channel's messages, in threads too, oldest first.
func (s *Server) Messages(in string) (messages []Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range s.channels[in].messages {
		copied := *message
		copied.Reactions = slices.Clone(message.Reactions)
		messages = append(messages, copied)
	}
	return messages
}

func (c *channel) find(timestamp string) *Message {
	if i := slices.IndexFunc(c.messages, func(m *Message) bool { return m.TS == timestamp }); i >= 0 {
		return c.messages[i]
	}
	return nil
}

// plural is how scopes and subscriptions name the channel's kind.
func (c *channel) plural() string {
	if c.Kind == "channel" || c.Kind == "group" {
		return c.Kind + "s"
	}
	return c.Kind
}

func (s *Server) emitMessage(in string, event object) {
	event["event_ts"] = event["ts"]
	event["type"], event["channel_type"] = "message", s.channels[in].Kind
	s.emitIn(in, "message."+s.channels[in].plural(), event)
}

// emitMention follows a message's own event, except in a direct chat.
func (s *Server) emitMention(in string, event object) {
	if text, _ := event["text"].(string); strings.Contains(text, "<@"+Bot+">") && s.channels[in].Kind != "im" {
		event["type"] = "app_mention"
		s.emitIn(in, "app_mention", event)
	}
}

func (s *Server) emitIn(in, subscription string, event object) {
	if event["channel"] = in; slices.Contains(s.channels[in].Members, Bot) {
		s.emit(subscription, event)
	}
}

func asObject(value any) (fields object) {
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &fields)
	return fields
}

// Has reports whether there is a channel with this id.
func (s *Server) Has(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.channels[id] != nil
}
