package slackdouble

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
)

func (s *Server) userJSON(id string) object {
	user := s.users[id]
	fields := object{"id": id, "team_id": team, "name": strings.ToLower(id[1:]), "real_name": user.RealName, "is_bot": user.Bot, "deleted": user.Deactivated, "is_restricted": user.Guest, "profile": object{"display_name": user.Name}}
	if user.Foreign {
		fields["team_id"] = "TFOREIGN"
	}
	return fields
}

func (s *Server) listUsers(args url.Values, _ *channel) (object, string) {
	var users []object
	for _, id := range slices.Sorted(maps.Keys(s.users)) {
		if !s.users[id].Foreign {
			users = append(users, s.userJSON(id))
		}
	}
	return paged("members", users, args), ""
}

func (s *Server) userInfo(args url.Values, _ *channel) (object, string) {
	if _, ok := s.users[args.Get("user")]; !ok {
		return nil, "user_not_found"
	}
	return object{"user": s.userJSON(args.Get("user"))}, ""
}

func (s *Server) channelJSON(id string) object {
	c := s.channels[id]
	fields := object{"id": id, "is_private": c.Kind != "channel", "is_im": c.Kind == "im", "is_mpim": c.Kind == "mpim", "is_ext_shared": c.Shared}
	if c.Kind == "im" {
		fields["user"] = c.Members[0]
	} else {
		fields["name"] = strings.ToLower(id[1:])
	}
	return fields
}

func (s *Server) listChannels(args url.Values, _ *channel) (object, string) {
	var channels []object
	for _, id := range slices.Sorted(maps.Keys(s.channels)) {
		if slices.Contains(s.channels[id].Members, Bot) {
			channels = append(channels, s.channelJSON(id))
		}
	}
	return paged("channels", channels, args), ""
}

func (s *Server) channelInfo(args url.Values, _ *channel) (object, string) {
	return object{"channel": s.channelJSON(args.Get("channel"))}, ""
}

func (*Server) history(args url.Values, in *channel) (object, string) {
	messages := listed(in, args, func(m *Message) bool { return cmp.Or(m.Thread, m.TS) == m.TS && within(m, args) })
	slices.Reverse(messages)
	return paged("messages", messages, args), ""
}

func (*Server) replies(args url.Values, in *channel) (object, string) {
	thread := args.Get("ts")
	if in.find(thread) == nil {
		return nil, "thread_not_found"
	}
	return paged("messages", listed(in, args, func(m *Message) bool { return m.TS == thread || m.Thread == thread && within(m, args) }), args), ""
}

func within(m *Message, args url.Values) bool {
	return m.TS > args.Get("oldest") && (args.Get("latest") == "" || m.TS < args.Get("latest"))
}

func listed(in *channel, args url.Values, wanted func(*Message) bool) (messages []Message) {
	for _, message := range in.messages {
		if copied := *message; wanted(message) {
			if all := args.Get("include_all_metadata"); all != "1" && all != "true" {
				copied.Metadata = nil
			}
			messages = append(messages, copied)
		}
	}
	return messages
}

func (s *Server) postMessage(args url.Values, _ *channel) (object, string) {
	if refusal := s.checkMessage(args, nil); refusal != "" {
		return nil, refusal
	}
	timestamp := s.post(args.Get("channel"), &Message{
		User: Bot, Thread: args.Get("thread_ts"), Text: args.Get("text"),
		Blocks: json.RawMessage(args.Get("blocks")), Metadata: json.RawMessage(args.Get("metadata")),
	})
	delete(s.statuses, args.Get("channel")+args.Get("thread_ts"))
	return object{"channel": args.Get("channel"), "ts": timestamp}, ""
}

func (s *Server) update(args url.Values, in *channel) (object, string) {
	message := in.find(args.Get("ts"))
	if message == nil {
		return nil, "message_not_found"
	}
	if message.User != Bot {
		return nil, s.fault("cant_update_message", message.TS)
	}
	if refusal := s.checkMessage(args, message); refusal != "" {
		return nil, refusal
	}
	message.Text, message.Blocks, message.Edits = args.Get("text"), json.RawMessage(args.Get("blocks")), message.Edits+1
	s.emitMessage(args.Get("channel"), object{"subtype": "message_changed", "hidden": true, "ts": s.timestamp(), "message": asObject(message)})
	return object{"channel": args.Get("channel"), "ts": message.TS}, ""
}

func reactionMethod(add bool, unchanged string) func(*Server, url.Values, *channel) (object, string) {
	return func(s *Server, args url.Values, in *channel) (object, string) {
		message := in.find(args.Get("timestamp"))
		if message == nil {
			return nil, "message_not_found"
		}
		if !s.react(args.Get("channel"), message, Bot, args.Get("name"), add) {
			return nil, unchanged
		}
		return nil, ""
	}
}

func (s *Server) openDirect(args url.Values, _ *channel) (object, string) {
	user := args.Get("users")
	if _, ok := s.users[user]; !ok {
		return nil, "user_not_found"
	}
	if user == s.trouble.Unreachable {
		return nil, "internal_error"
	}
	id := "D" + user[1:]
	if s.channels[id] == nil {
		s.channels[id] = &channel{Channel: Channel{Kind: "im", Members: []string{user, Bot}}}
	}
	return object{"channel": object{"id": id}}, ""
}

func (s *Server) setStatus(args url.Values, in *channel) (object, string) {
	if in.find(args.Get("thread_ts")) == nil {
		return nil, "invalid_thread_ts"
	}
	s.statuses[args.Get("channel_id")+args.Get("thread_ts")] = args.Get("status")
	return nil, ""
}

func (s *Server) fileInfo(args url.Values, _ *channel) (object, string) {
	if file, ok := s.details[args.Get("file")]; ok {
		return object{"file": file}, ""
	}
	return nil, "file_not_found"
}
