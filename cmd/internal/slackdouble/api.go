package slackdouble

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/time/rate"
)

// pageSize is small, since Slack may return fewer items than were asked for.
const pageSize = 40

// A method has a scope, in which * stands for the channel's kind, and a rate limit.
type method struct {
	scope     string
	perMinute int
	// takes names its arguments. Those with a ! are needed.
	takes string
	run   func(s *Server, args url.Values, in *channel) (result object, refusal string)
}

func methods() map[string]method {
	const (
		paging  = " cursor limit"
		listing = paging + " oldest latest inclusive include_all_metadata"
		content = " text blocks attachments parse link_names metadata"
	)
	return map[string]method{
		"auth.test": {"", 600, "", func(*Server, url.Values, *channel) (object, string) {
			return object{"team": "Home", "team_id": team, "user_id": Bot, "bot_id": "B" + Bot}, ""
		}},
		"apps.connections.open": {"", 50, "", func(s *Server, _ url.Values, _ *channel) (object, string) {
			return object{"url": "ws" + strings.TrimPrefix(s.http.URL, "http") + "/socket"}, ""
		}},
		"users.list":          {"users:read", 20, "include_locale team_id" + paging, (*Server).listUsers},
		"users.info":          {"users:read", 100, "!user include_locale", (*Server).userInfo},
		"users.conversations": {"channels:read", 50, "types exclude_archived" + paging, (*Server).listChannels},
		"conversations.info":  {"*:read", 50, "!channel include_locale include_num_members", (*Server).channelInfo},
		"conversations.members": {"*:read", 100, "!channel" + paging, func(_ *Server, args url.Values, in *channel) (object, string) {
			return paged("members", in.Members, args), ""
		}},
		"conversations.open":    {"im:write", 50, "!users return_im", (*Server).openDirect},
		"conversations.history": {"*:history", 50, "!channel" + listing, (*Server).history},
		"conversations.replies": {"*:history", 50, "!channel !ts" + listing, (*Server).replies},
		"chat.postMessage":      {"chat:write", 60, "!channel thread_ts mrkdwn unfurl_links unfurl_media" + content, (*Server).postMessage},
		"chat.update":           {"chat:write", 50, "!channel !ts" + content, (*Server).update},
		"reactions.add":         {"reactions:write", 50, "!channel !timestamp !name", reactionMethod(true, "already_reacted")},
		"reactions.remove":      {"reactions:write", 20, "!channel !timestamp !name", reactionMethod(false, "no_reaction")},
		"views.open":            {"", 100, "!trigger_id !view", (*Server).openView},
		"views.publish":         {"", 100, "!user_id !view hash", (*Server).publishView},

		"assistant.threads.setStatus":  {"chat:write", 600, "!channel_id !thread_ts status", (*Server).setStatus},
		"files.info":                   {"files:read", 100, "!file", (*Server).fileInfo},
		"files.getUploadURLExternal":   {"files:write", 100, "!filename !length", (*Server).beginUpload},
		"files.completeUploadExternal": {"files:write", 100, "!files channel_id thread_ts", (*Server).completeUpload},
	}
}

// wrongArgument returns one that the method doesn't take, or one that it lacks.
func (m method) wrongArgument(args url.Values) string {
	takes := strings.Fields(m.takes)
	for name := range args {
		if name != "token" && args.Get(name) != "" && !slices.Contains(takes, name) && !slices.Contains(takes, "!"+name) {
			return name
		}
	}
	for _, name := range takes {
		if name, needed := strings.CutPrefix(name, "!"); needed && args.Get(name) == "" {
			return name
		}
	}
	return ""
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	name, args := r.PathValue("method"), arguments(r)
	defer s.change()()
	s.report.Calls[name]++
	s.sent = append(s.sent, Call{name, args})
	w.Header().Set("Date", s.now().UTC().Format(http.TimeFormat))
	if wait := s.throttle(name, channelIn(args)); wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(wait))
		http.Error(w, `{"ok":false,"error":"ratelimited"}`, http.StatusTooManyRequests)
		return
	}
	result, refusal := s.run(name, args, cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), args.Get("token")))
	if s.trouble.Lose[name] > 0 || s.byChance(name) {
		s.trouble.Lose[name]--
		panic(http.ErrAbortHandler)
	}
	response := object{"ok": refusal == ""}
	if maps.Copy(response, result); refusal != "" {
		response["error"] = refusal
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
	_ = json.NewEncoder(w).Encode(response)
}

// arguments come as a form or as JSON.
func arguments(r *http.Request) url.Values {
	_ = r.ParseForm()
	var fields map[string]json.RawMessage
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") && json.NewDecoder(r.Body).Decode(&fields) == nil {
		for key, raw := range fields {
			value := string(raw)
			_ = json.Unmarshal(raw, &value)
			r.Form.Set(key, value)
		}
	}
	return r.Form
}

func channelIn(args url.Values) string { return cmp.Or(args.Get("channel"), args.Get("channel_id")) }

// byChance reports whether a call meets with one kind of random trouble. Logging in never does.
func (s *Server) byChance(name string) bool {
	return !strings.HasPrefix(name, "auth.") && s.dice.Float64() < s.trouble.Chance
}

// throttle returns how many seconds to wait. Posts are limited per channel, with a short burst.
func (s *Server) throttle(name, channel string) int {
	if s.trouble.Throttle[name] > 0 || s.trouble.Always[name+" "+channel] == "ratelimited" || s.byChance(name) {
		s.trouble.Throttle[name]--
		s.report.Limited[name]++
		return 1
	}
	key, perMinute := name, max(methods()[name].perMinute, 1)*max(s.trouble.Speed, 1)
	burst := perMinute
	if name == "chat.postMessage" {
		key, burst = name+channel, perMinute/10
	}
	limiter := cmp.Or(s.limiters[key], rate.NewLimiter(rate.Limit(perMinute)/60, burst))
	if s.limiters[key] = limiter; limiter.Allow() {
		return 0
	}
	s.report.Limited[name]++
	return int(math.Ceil(1 / float64(limiter.Limit())))
}

func (s *Server) run(name string, args url.Values, token string) (object, string) {
	m, known := methods()[name]
	channel := channelIn(args)
	in := s.channels[channel]
	outside := in != nil && !slices.Contains(in.Members, Bot)
	if in != nil {
		m.scope = strings.Replace(m.scope, "*", in.plural(), 1)
	}
	switch socketCall := name == "apps.connections.open"; {
	case !known:
		return nil, s.fault("unknown_method", name)
	case token != BotToken && token != AppToken:
		return nil, "invalid_auth"
	case socketCall != (token == AppToken):
		return nil, "not_allowed_token_type"
	case s.trouble.Revoked && !socketCall:
		return nil, "token_revoked"
	case m.wrongArgument(args) != "":
		return nil, s.fault("invalid_arguments", name+" "+m.wrongArgument(args))
	case channel != "" && in == nil, outside && in.Kind != "channel":
		return nil, "channel_not_found"
	case outside && !strings.HasSuffix(m.scope, ":read"):
		return nil, "not_in_channel"
	case m.scope != "" && !slices.Contains(s.scopes, m.scope):
		return object{"needed": m.scope}, s.fault("missing_scope", m.scope)
	case s.trouble.Always[name+" "+channel] != "":
		return nil, s.trouble.Always[name+" "+channel]
	case s.byChance(name):
		return nil, "internal_error"
	case s.trouble.Refuse[name] != "":
		next, later, _ := strings.Cut(s.trouble.Refuse[name], " ")
		s.trouble.Refuse[name] = later
		return nil, next
	}
	return m.run(s, args, in)
}

func (s *Server) fault(refusal, detail string) string {
	s.report.Faults = append(s.report.Faults, fmt.Sprintf("%s: %.300s", refusal, detail))
	return refusal
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	done := s.change()
	s.report.Calls["download"]++
	data, allowed := s.files[r.PathValue("id")], r.Header.Get("Authorization") == "Bearer "+BotToken && slices.Contains(s.scopes, "files:read")
	done()
	if !allowed {
		http.Error(w, "sign in", http.StatusForbidden)
		return
	}
	_, _ = w.Write(data)
}

func paged[T any](key string, items []T, args url.Values) object {
	start, _ := strconv.Atoi(args.Get("cursor"))
	end, next := min(start+pageSize, len(items)), ""
	if end < len(items) {
		next = strconv.Itoa(end)
	}
	return object{key: append([]T{}, items[min(start, end):end]...), "has_more": next != "", "response_metadata": object{"next_cursor": next}}
}

// Methods names the Web API's methods that the double knows.
func Methods() []string { return slices.Sorted(maps.Keys(methods())) }
