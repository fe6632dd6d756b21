package slackdouble

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"
)

const (
	triggerLifetime = 3 * time.Second
	largestView     = 250_000
)

// View is a form or a Home tab, as the app has sent it.
type View struct {
	Type     string
	Title    Block
	Blocks   []Block
	Callback string `json:"callback_id"`
	Metadata string `json:"private_metadata"`
	Notify   bool   `json:"notify_on_close"`

	fields object
}

// Words is the text that a view shows.
func (v View) Words() (words string) {
	for _, block := range v.Blocks {
		words += block.Words() + "\n"
	}
	return words
}

// A trigger lets the app open one form for a user.
type trigger struct {
	user string
	made time.Time
}

func (s *Server) readView(args url.Values, kind string) (view View, refusal string) {
	raw := []byte(args.Get("view"))
	if json.Unmarshal(raw, &view) != nil || json.Unmarshal(raw, &view.fields) != nil || view.Type != kind {
		return view, s.fault("invalid_arguments", string(raw))
	}
	if len(raw) > largestView {
		return view, s.fault("view_too_large", "")
	}
	if err := s.check(kind, view.fields); err != nil {
		return view, s.fault("invalid_arguments", err.Error())
	}
	view.fields["id"] = fmt.Sprint("V", s.timestamp())
	return view, ""
}

func (s *Server) openView(args url.Values, _ *channel) (object, string) {
	used, ok := s.triggers[args.Get("trigger_id")]
	if delete(s.triggers, args.Get("trigger_id")); !ok || time.Since(used.made) > triggerLifetime {
		return nil, "expired_trigger_id"
	}
	view, refusal := s.readView(args, "modal")
	if refusal == "" {
		s.forms[used.user] = view
	}
	return object{"view": view.fields}, refusal
}

func (s *Server) publishView(args url.Values, _ *channel) (object, string) {
	if !s.homeTab {
		return nil, s.fault("not_enabled", "the app has no Home tab")
	}
	view, refusal := s.readView(args, "home")
	if refusal == "" {
		s.homes[args.Get("user_id")] = view
	}
	return object{"view": view.fields}, refusal
}

func (s *Server) interact(user string, payload object) {
	payload["user"] = object{"id": user, "team_id": team}
	if payload["type"] == "block_actions" || payload["type"] == "message_action" {
		id := "trigger-" + s.timestamp()
		payload["trigger_id"], s.triggers[id] = id, trigger{user, time.Now()}
	}
	s.send("interactive", payload)
}

// Press presses a message's button with this action id or value, whether or not it still has one.
func (s *Server) Press(in, timestamp, user, action string) {
	defer s.change()()
	message := s.channels[in].find(timestamp)
	var blocks []Block
	_ = json.Unmarshal(message.Blocks, &blocks)
	pressed := object{"type": "button", "block_id": "b", "action_id": action, "action_ts": s.timestamp()}
	for _, button := range buttonsIn(blocks) {
		if button.Value == action {
			pressed["type"], pressed["action_id"], pressed["value"] = button.Type, button.ActionID, button.Value
		}
	}
	s.interact(user, object{
		"type": "block_actions", "channel": object{"id": in}, "message": asObject(message), "actions": []object{pressed},
		"container": object{"type": "message", "message_ts": timestamp, "channel_id": in},
	})
}

// Shortcut uses one of the manifest's shortcuts on a message, in any channel. It reports whether the app has that.
func (s *Server) Shortcut(in, timestamp, user, callback string) bool {
	defer s.change()()
	if !slices.Contains(s.shortcuts, callback) || !slices.Contains(s.scopes, "commands") {
		return false
	}
	s.interact(user, object{
		"type": "message_action", "callback_id": callback, "action_ts": s.timestamp(), "message_ts": timestamp,
		"channel": object{"id": in}, "message": asObject(s.channels[in].find(timestamp)),
	})
	return true
}

// Form returns the form that is open for a user.
func (s *Server) Form(user string) (_ View, open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	view, open := s.forms[user]
	return view, open
}

// Submit writes a text into each input of a user's form, and submits that.
func (s *Server) Submit(user, text string) {
	defer s.change()()
	view, values := s.forms[user], object{}
	delete(s.forms, user)
	for _, block := range view.Blocks {
		if block.Element != nil {
			typed := object{"type": block.Element.Type, "value": text}
			if text == "" {
				typed["value"] = nil
			}
			values[block.ID] = object{block.Element.ActionID: typed}
		}
	}
	fields := maps.Clone(view.fields)
	fields["state"] = object{"values": values}
	s.interact(user, object{"type": "view_submission", "view": fields})
}

// Dismiss closes a user's form.
func (s *Server) Dismiss(user string) {
	defer s.change()()
	view := s.forms[user]
	if delete(s.forms, user); view.Notify {
		s.interact(user, object{"type": "view_closed", "view": view.fields})
	}
}

// OpenHome visits the Home tab. That is empty until the app has published it anew.
func (s *Server) OpenHome(user string) {
	defer s.change()()
	delete(s.homes, user)
	s.emit("app_home_opened", object{"type": "app_home_opened", "user": user, "channel": "D" + user[1:], "tab": "home", "event_ts": s.timestamp()})
}

// Home returns a user's Home tab.
func (s *Server) Home(user string) (_ View, published bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	view, published := s.homes[user]
	return view, published
}

// PressAtHome presses the first button with a label, and reports whether there is one.
func (s *Server) PressAtHome(user, label string) bool {
	defer s.change()()
	view := s.homes[user]
	buttons := buttonsIn(view.Blocks)
	i := slices.IndexFunc(buttons, func(button Block) bool { return button.Words() == label })
	if i >= 0 {
		delete(s.homes, user)
		s.interact(user, object{
			"type": "block_actions", "view": view.fields, "container": object{"type": "view", "view_id": view.fields["id"]},
			"actions": []object{{"type": "button", "block_id": "b", "action_id": buttons[i].ActionID, "value": buttons[i].Value, "action_ts": s.timestamp()}},
		})
	}
	return i >= 0
}

func buttonsIn(blocks []Block) (buttons []Block) {
	for _, block := range blocks {
		for _, element := range block.Elements {
			switch element.Type {
			case "button":
				buttons = append(buttons, element)
			case "feedback_buttons":
				for _, thumb := range []*Block{element.Positive, element.Negative} {
					buttons = append(buttons, Block{Type: element.Type, ActionID: element.ActionID, Text: thumb.Text, Value: thumb.Value})
				}
			}
		}
	}
	return buttons
}
