//go:build goolm

package e2e

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto/attachment"
	mx "maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// rooms is the platform on a real homeserver, as the asker's client sees it.
type rooms struct {
	t         *testing.T
	encrypted bool
	// suffix keeps the accounts and aliases of different tests apart.
	suffix string
	people map[string]*colleague
	// login and more are parts of the config.
	login, more string

	relay *relay
	// nio is the asker's second client, if they have one. It sends their messages.
	nio *nioClient

	since  string
	events map[id.RoomID][]*mx.Event // the bot's, decrypted
	typing map[id.RoomID][]id.UserID
	// invitation is the room to which the bot has invited the asker.
	invitation id.RoomID
}

func onMatrix(server *homeserver, encrypted bool) newPlatform {
	return func(t *testing.T, tm *team) platform {
		address := server.address(t)
		r := &rooms{
			t: t, encrypted: encrypted, suffix: strings.ToLower(rand.Text()[:6]), people: map[string]*colleague{},
			events: map[id.RoomID][]*mx.Event{}, typing: map[id.RoomID][]id.UserID{}, login: `token = { file = "token" }`,
		}
		for _, name := range []string{asker, member, reviewer, guest, robot, theBot} {
			r.people[name] = register(t, address, name+"-"+r.suffix, name)
		}
		r.people[asker].machine()
		tm.write(".config/azubi/token", r.people[theBot].AccessToken+"\n")
		tm.write(".config/azubi/password", r.people[theBot].password)
		r.relay = newRelay(t, address)
		return r
	}
}

func (r *rooms) user(name string) id.UserID { return r.people[name].UserID }
func (r *rooms) alias(name string) string   { return "#" + name + "-" + r.suffix + ":localhost" }

func (r *rooms) config() string {
	return fmt.Sprintf("[matrix]\nhomeserver = %q\n%s\nmembers = [%q, %q, %q]\nreviewers = [%q]\nreview_room = %q\nteam_rooms = [%q, %q]\n%s",
		r.relay.URL, r.login, r.user(asker), r.user(member), r.user(robot), r.user(reviewer), r.alias("review"), r.alias("general"), r.alias("space"), r.more)
}

func (*rooms) ready() string { return "matrix: connected" }

func (r *rooms) create(by string, room mautrix.ReqCreateRoom) string {
	if room.Name != "" {
		room.RoomAliasName = room.Name + "-" + r.suffix
	}
	if room.Preset = cmp.Or(room.Preset, "private_chat"); r.encrypted && room.CreationContent == nil {
		room.InitialState = []*mx.Event{{Type: mx.StateEncryption, Content: mx.Content{Parsed: mx.EncryptionEventContent{Algorithm: id.AlgorithmMegolmV1}}}}
	}
	created, err := r.people[by].CreateRoom(r.t.Context(), &room)
	require.NoError(r.t, err)
	return created.RoomID.String()
}

func (r *rooms) open(name string, with ...string) string {
	room := r.create(asker, mautrix.ReqCreateRoom{Name: name, IsDirect: name == ""})
	for _, user := range with {
		r.bring(room, user)
	}
	r.people[asker].invite(room, r.user(theBot))
	r.awaitMembership(asker, room, mx.MembershipJoin)
	return room
}

// awaitMembership waits until the bot has answered an invitation.
func (r *rooms) awaitMembership(observer, room string, want mx.Membership) {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	for since, state := "", (mx.MemberEventContent{}); state.Membership != want; {
		batch, err := r.people[observer].SyncRequest(ctx, 50, since, "", false, "")
		require.NoError(r.t, err)
		if since = batch.NextBatch; observer == asker {
			r.take(ctx, batch)
			since = r.since
		}
		_ = r.people[observer].StateEvent(ctx, id.RoomID(room), mx.StateMember, r.user(theBot).String(), &state)
	}
}

func (r *rooms) bring(room, user string) {
	r.people[asker].invite(room, r.user(user))
	r.people[user].enter(room)
}

func (r *rooms) leave(room, user string) {
	_, err := r.people[user].LeaveRoom(r.t.Context(), id.RoomID(room))
	require.NoError(r.t, err)
}

func (r *rooms) content(what post) *mx.MessageEventContent {
	content := &mx.MessageEventContent{MsgType: mx.MsgText, Body: what.text, Mentions: &mx.Mentions{}}
	if what.user == robot {
		content.MsgType = mx.MsgNotice
	}
	if what.to != "" {
		content.Body, content.Mentions.UserIDs = what.to+": "+what.text, []id.UserID{r.user(what.to)}
	}
	if what.thread != "" {
		content.GetRelatesTo().SetThread(id.EventID(what.thread), id.EventID(what.thread))
	}
	if what.quotes != "" {
		content.GetRelatesTo().SetReplyTo(id.EventID(what.quotes))
	}
	if file := what.file; file.name != "" {
		content.MsgType, content.FileName, content.Info = mx.MsgFile, file.name, &mx.FileInfo{Size: cmp.Or(file.claimed, len(file.data))}
		data := slices.Clone(file.data)
		if r.encrypted {
			content.File = &mx.EncryptedFileInfo{EncryptedFile: *attachment.NewEncryptedFile()}
			content.File.EncryptInPlace(data)
		}
		uploaded, err := r.people[what.user].UploadBytes(r.t.Context(), data, "application/octet-stream")
		require.NoError(r.t, err)
		if content.URL = uploaded.ContentURI.CUString(); r.encrypted {
			content.File.URL, content.URL = content.URL, ""
		}
	}
	return content
}

func (r *rooms) say(room string, what post) string { return r.post(room, what.user, r.content(what)) }

func (r *rooms) post(room, user string, content *mx.MessageEventContent) string {
	return r.send(room, user, mx.EventMessage, content)
}

func (r *rooms) send(room, user string, kind mx.Type, content any) string {
	switch sender := r.people[user]; {
	case user == asker && r.nio != nil:
		return r.nio.send(room, kind, content)
	case r.encrypted:
		return sender.send(id.RoomID(room), mx.EventEncrypted, sender.encrypted(id.RoomID(room), kind, content))
	default:
		return sender.send(id.RoomID(room), kind, content)
	}
}

func (r *rooms) edit(room, message, text string) {
	content := r.content(post{to: theBot, text: text})
	content.SetEdit(id.EventID(message))
	content.Mentions = content.NewContent.Mentions
	r.post(room, asker, content)
}

func (r *rooms) remove(room, message string) {
	_, err := r.people[asker].RedactEvent(r.t.Context(), id.RoomID(room), id.EventID(message))
	require.NoError(r.t, err)
}

// The asker is the room's moderator, and removes the reaction for its sender.
func (r *rooms) react(room, user, message, emoji string) func() {
	relation := new(mx.RelatesTo).SetAnnotation(id.EventID(message), emoji+"\ufe0f")
	reaction := r.people[user].send(id.RoomID(room), mx.EventReaction, mx.ReactionEventContent{RelatesTo: *relation})
	return func() { r.remove(room, reaction) }
}

func (r *rooms) wait(ctx context.Context) {
	batch, err := r.people[asker].SyncRequest(ctx, 10_000, r.since, `{"room":{"timeline":{"limit":1000}}}`, false, "")
	require.NoError(r.t, err)
	r.take(ctx, batch)
}

// take checks each event of the bot: it is encrypted if the room is, and as quiet as it should be.
func (r *rooms) take(ctx context.Context, batch *mautrix.RespSync) {
	keys := r.people[asker].machine()
	keys.ProcessSyncResponse(ctx, batch, r.since)
	r.since = batch.NextBatch
	for room, invited := range batch.Rooms.Invite {
		if slices.ContainsFunc(invited.State.Events, func(evt *mx.Event) bool { return evt.Sender == r.user(theBot) }) {
			r.invitation = room
		}
	}
	for room, joined := range batch.Rooms.Join {
		for _, evt := range joined.Ephemeral.Events {
			if evt.Content.ParseRaw(mx.EphemeralEventTyping) == nil && evt.Type.Type == mx.EphemeralEventTyping.Type {
				r.typing[room] = evt.Content.AsTyping().UserIDs
			}
		}
		for _, evt := range joined.Timeline.Events {
			known := slices.ContainsFunc(r.events[room], func(other *mx.Event) bool { return other.ID == evt.ID })
			if evt.Sender != r.user(theBot) || evt.StateKey != nil || known {
				continue
			}
			evt.RoomID = room
			require.NoError(r.t, evt.Content.ParseRaw(evt.Type))
			require.Equal(r.t, r.encrypted, evt.Type == mx.EventEncrypted, "an event of the type %s", evt.Type)
			r.events[room] = append(r.events[room], evt)
		}
	}
	for _, events := range r.events {
		for i, evt := range events {
			if evt.Type == mx.EventEncrypted { // its key may come in a later batch
				plain, _ := keys.DecryptMegolmEvent(ctx, evt)
				events[i] = cmp.Or(plain, evt)
			}
			if content, ok := events[i].Content.Parsed.(*mx.MessageEventContent); ok {
				r.requireQuietness(content, events[i].Content.Raw)
			}
		}
	}
}

const automated = "org.matrix.msc1767.automated"

// requireQuietness checks that notices and edits ping nobody, nothing pings a room, and all else says that it is a bot's.
func (r *rooms) requireQuietness(content *mx.MessageEventContent, raw map[string]any) {
	if content.NewContent != nil {
		require.Equal(r.t, mx.MsgNotice, content.MsgType)
		require.Equal(r.t, &mx.Mentions{}, content.NewContent.Mentions)
	}
	if content.MsgType == mx.MsgNotice {
		require.Equal(r.t, &mx.Mentions{}, content.Mentions)
		return
	}
	require.NotNil(r.t, content.Mentions)
	require.False(r.t, content.Mentions.Room)
	require.Equal(r.t, true, raw[automated])
}

// message returns one of the bot's messages as it was first sent.
func (r *rooms) message(room, message string) *mx.MessageEventContent {
	events := r.events[id.RoomID(room)]
	return events[slices.IndexFunc(events, func(evt *mx.Event) bool { return evt.ID.String() == message })].Content.AsMessage()
}

// reactions returns the bot's emoji on a message.
func (r *rooms) reactions(room, message string) (emoji []string) {
	for _, evt := range r.events[id.RoomID(room)] {
		if reaction, ok := evt.Content.Parsed.(*mx.ReactionEventContent); ok && reaction.RelatesTo.EventID.String() == message {
			emoji = append(emoji, reaction.RelatesTo.Key)
		}
	}
	return emoji
}

var (
	footerTag = regexp.MustCompile(`<p><sub>(.*)</sub></p>$`)
	anyTag    = regexp.MustCompile(`<[^>]*>`)
)

func (r *rooms) shown(room string) (all []shown) {
	words := func(markup string) string { return html.UnescapeString(anyTag.ReplaceAllString(markup, "")) }
	find := func(message id.EventID) *shown {
		return &all[slices.IndexFunc(all, func(s shown) bool { return s.id == message.String() })]
	}
	for _, evt := range r.events[id.RoomID(room)] {
		var s *shown
		switch content := evt.Content.AsMessage(); {
		case evt.Type == mx.EventEncrypted:
			return all
		case evt.Type == mx.EventReaction:
			if reaction := evt.Content.AsReaction().RelatesTo; strings.HasPrefix(reaction.Key, "❌") {
				find(reaction.EventID).choices = true
			}
			continue
		case content.NewContent != nil:
			s = find(content.RelatesTo.GetReplaceID())
			s.markup, s.edits = content.NewContent.FormattedBody, s.edits+1
		default:
			all = append(all, shown{id: evt.ID.String(), thread: content.RelatesTo.GetThreadParent().String(), markup: content.FormattedBody, file: r.download(content)})
			s = &all[len(all)-1]
		}
		s.text, s.footer = words(footerTag.ReplaceAllString(s.markup, "")), words(footerTag.FindString(s.markup))
	}
	return all
}

// download returns a message's file, which has to be encrypted if the room is.
func (r *rooms) download(content *mx.MessageEventContent) attached {
	if !content.MsgType.IsMedia() {
		return attached{}
	}
	require.Equal(r.t, r.encrypted, content.File != nil)
	address := content.URL
	if r.encrypted {
		address = content.File.URL
	}
	data, err := r.people[asker].DownloadBytes(r.t.Context(), address.ParseOrIgnore())
	require.NoError(r.t, err)
	if r.encrypted {
		require.NoError(r.t, content.File.DecryptInPlace(data))
	}
	return attached{name: content.GetFileName(), data: data}
}

// upgrade returns the room that replaces one.
func (r *rooms) upgrade(room string) string {
	var upgraded struct {
		Room string `json:"replacement_room"`
	}
	client := r.people[asker]
	_, err := client.MakeRequest(r.t.Context(), http.MethodPost, client.BuildClientURL("v3", "rooms", room, "upgrade"), map[string]string{"new_version": "10"}, &upgraded)
	require.NoError(r.t, err)
	return upgraded.Room
}

func (r *rooms) working(room string) bool {
	return slices.Contains(r.typing[id.RoomID(room)], r.user(theBot))
}

func (r *rooms) throttle()     { r.relay.throttled.Store(true) }
func (r *rooms) loseResponse() { r.relay.muted.Store(true) }
func (r *rooms) disconnect()   { r.relay.CloseClientConnections() }

func (r *rooms) revoke() {
	_, err := r.people[theBot].LogoutAll(r.t.Context())
	require.NoError(r.t, err)
	r.disconnect() // Dendrite lets a waiting sync run out
}
