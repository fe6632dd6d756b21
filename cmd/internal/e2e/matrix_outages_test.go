//go:build goolm

package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix"
	mx "maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

const (
	teachesTeam  = "What I learn here is for the whole team."
	keepsPrivate = "What I learn here stays here."
)

func (o *office) scopeOf(room string) string {
	o.t.Helper()
	return o.next(room, o.mention(room, asker, "!scope")).text
}

func failingJoin(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inPlaintext)
	room := r.create(asker, mautrix.ReqCreateRoom{Name: "far"})
	join := r.relay.fail(room + "/join")
	r.people[asker].invite(room, r.user(theBot))
	r.relay.await(join)
	o.ask("Hello")
	o.reconfigure()
	o.ask("Hello")

	r.relay.mend(join)
	require.Contains(t, o.next(room, "").text, "Azubi")
}

// bury sends so many events that a sync leaves out what came before.
func (r *rooms) bury(room string) {
	for i := range 51 {
		r.people[asker].send(id.RoomID(room), mx.Type{Type: "org.example.filler"}, fields{"number": i})
	}
}

func failingRoom(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inSecret)
	room := o.join("project", member)
	o.await(room, func(s shown) bool { return s.choices })
	state, release := r.relay.hang(room + "/state")
	// An event that the bot has no use for doesn't wait for the room's state, nor make others wait.
	_, err := r.people[asker].SendStateEvent(t.Context(), id.RoomID(room), mx.StateTopic, "", fields{"topic": "Plans"})
	require.NoError(t, err)
	o.ask("Hello")
	o.stop()
	thread := o.mention(room, asker, "First")
	r.bury(room)
	gap := r.relay.fail(room + "/messages")
	o.start()
	r.relay.await(gap)
	o.say(room, post{user: asker, thread: thread, text: "Second"})
	o.ask("Hello")

	r.relay.mend(gap)
	r.relay.await(state)
	o.ask("Hello")
	o.kill()
	o.start()
	o.ask("Hello")

	release()
	o.next(room, thread)
	o.next(room, thread)
	require.Regexp(t, `(?s)First.*Second`, o.model.prompt().text())
	o.requireQuiet(6)
}

func failingAlias(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inPlaintext)
	o.bring(o.general, guest)
	r.more = fmt.Sprintf("member_room = %q", r.alias("general"))
	r.relay.fail(r.alias("general"))
	o.reconfigure()
	require.Equal(t, teachesTeam, o.scopeOf(o.general))
	require.Contains(t, o.next(o.general, o.mention(o.general, guest, releaseRequest)).footer, releasePost)
}

func unknownPrivateAlias(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inPlaintext)
	open := func(name string) string {
		room := r.create(asker, mautrix.ReqCreateRoom{Name: name, Preset: "public_chat"})
		r.people[asker].invite(room, r.user(theBot))
		o.next(room, "")
		return room
	}
	salaries, lobby := open("salaries"), open("lobby")
	_, release := r.relay.hang(r.alias("salaries"))
	r.more = fmt.Sprintf("private_rooms = [%q]", r.alias("salaries"))
	o.reconfigure()
	require.Equal(t, keepsPrivate, o.scopeOf(salaries))
	require.Equal(t, keepsPrivate, o.scopeOf(lobby))
	require.Equal(t, teachesTeam, o.scopeOf(o.general))

	release()
	o.until(func() bool { return o.scopeOf(lobby) == teachesTeam })
	require.Equal(t, keepsPrivate, o.scopeOf(salaries))
}

func emptyPage(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inPlaintext)
	o.stop()
	thread := o.say(o.general, post{user: member, text: "Disk full"})
	o.say(o.general, post{user: member, thread: thread, text: "It is quince"})
	o.say(o.general, post{user: asker, thread: thread, to: theBot, text: "Sum this up"})
	r.bury(o.general)
	// Each listing starts with an empty page, which leads to the real one.
	for part, next := range map[string]string{"/messages": "end", "/relations/": "next_batch"} {
		var begun atomic.Bool
		r.relay.meddle(part, func(w http.ResponseWriter, request *http.Request) {
			query := request.URL.Query()
			if !begun.Swap(true) {
				_, _ = fmt.Fprintf(w, `{"chunk":[],%q:%q}`, next, "then-"+query.Get("from"))
				return
			}
			if query.Set("from", strings.TrimPrefix(query.Get("from"), "then-")); query.Get("from") == "" {
				query.Del("from")
			}
			request.URL.RawQuery = query.Encode()
			r.relay.homeserver.ServeHTTP(w, request)
		})
	}
	o.start()
	o.next(o.general, thread)
	require.Contains(t, o.model.prompt().text(), "It is quince")
}

// The backlog has the form in which earlier releases stored one.
func storedBacklog(t *testing.T, server *homeserver) {
	o, r := newMatrixOffice(t, server, inPlaintext)
	now, err := r.people[theBot].SyncRequest(t.Context(), 0, "", "", false, "")
	require.NoError(t, err)
	o.say(o.general, post{user: asker, text: "Second"})
	bot := r.user(theBot).String()
	adapter := o.runAdapter(r, map[string]string{
		"since " + bot: now.NextBatch,
		"backlog " + bot: fmt.Sprintf(`{%q:{"events":[{"type":"m.room.message","event_id":"$1","sender":%q,"origin_server_ts":%d,`+
			`"unsigned":{"age":5},"content":{"msgtype":"m.text","body":"First"}}],"waiting":"2020-01-01T00:00:00Z"}}`, o.general, r.user(asker), time.Now().UnixMilli()),
	})
	require.Equal(t, "First", (<-adapter.events).Text)
	require.Equal(t, "Second", (<-adapter.events).Text)
}

// shifted moves the milliseconds in all fields of a name.
func shifted(body, name string, by time.Duration) string {
	field := regexp.MustCompile(`"` + name + `":\s*(\d+)`)
	return field.ReplaceAllStringFunc(body, func(found string) string {
		at, _ := strconv.ParseInt(field.FindStringSubmatch(found)[1], 10, 64)
		return fmt.Sprintf("%q:%d", name, at+by.Milliseconds())
	})
}

func clockAhead(t *testing.T, server *homeserver) {
	const lead = 48 * time.Hour
	var downtime atomic.Int64
	o, _ := newMatrixOffice(t, server, inSecret, func(r *rooms) {
		r.relay.rewrite("/", func(header http.Header, body string) string {
			passed := time.Duration(downtime.Load())
			header.Set("Date", time.Now().Add(passed-lead).UTC().Format(http.TimeFormat))
			return shifted(shifted(body, "origin_server_ts", -lead), "age", passed)
		})
	})
	o.ask("Hello")
	require.Contains(t, o.diagnoses(), "warning matrix: clock")
	require.Contains(t, o.try("", "doctor", "--quick").stdout, "48h0m0s ahead of the homeserver's")

	// What is old on the server is skipped, and the log says so.
	o.stop()
	o.mention(o.general, asker, "Too late")
	downtime.Store(int64(25 * time.Hour))
	o.start()
	o.awaitLog("older than catch_up")
}
