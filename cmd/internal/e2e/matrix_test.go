//go:build goolm

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix"
	mx "maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

func TestMatrixOnDendrite(t *testing.T) { runMatrixSuite(t, dendrite) }
func TestInteropOnSynapse(t *testing.T) { runMatrixSuite(t, synapse) }

func runMatrixSuite(t *testing.T, server *homeserver) {
	t.Parallel()
	server.program(t)
	t.Run("plain", func(t *testing.T) { runContract(t, onMatrix(server, false)) })
	t.Run("encrypted", func(t *testing.T) { runContract(t, onMatrix(server, true)) })
	for name, test := range map[string]func(*testing.T, *office, *rooms){
		"after a join without an invitation, nothing is plaintext": joinWithoutInvitation,
		"a room that turns encryption on gets no more plaintext":   encryptionTurnedOn,
		"a late key keeps the order, and a lost one is told":       missingKeys,
		"who has left can't read on":                               newKeyAfterLeaving,
		"a password gives one cross-signed device":                 passwordLogin,
		"an oversize reply comes as an encrypted file":             replyAsFile,
		"an upgraded room keeps its setting":                       roomUpgrade,
		"a space settles its rooms":                                spaces,
		"a room says who is a member":                              memberRoom,
		"the bot opens a direct chat, and keys survive a restore":  directChatAndRestore,
		"only inviters can invite":                                 invitations,
		"a build without encryption stays out":                     buildWithoutEncryption,
		"a revoked token leaves Slack running":                     bothPlatforms,
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t, onMatrix(server, true))
			test(t, o, o.platform.(*rooms))
		})
	}
	for name, test := range map[string]func(*testing.T, *homeserver){
		"what waits for a person notifies":                 whatWaitsNotifies,
		"a reminder and a reaction go out once":            remindersAndReactions,
		"a command runs after any client's pill":           commandsAfterPills,
		"a thread's last speaker isn't addressed":          lastSpeakerInAThread,
		"all that people see reaches the model":            allThatPeopleSee,
		"namesakes are told apart":                         namesakes,
		"a profile gives the time zone":                    zoneFromProfile,
		"a named room can be a direct chat":                namedDirectChat,
		"a citation opens its message after an upgrade":    linksAfterAnUpgrade,
		"the doctor names a missing power level":           missingPowerLevel,
		"a join that fails holds up no other room":         failingJoin,
		"a room that fails or hangs holds up no other":     failingRoom,
		"an alias that fails keeps its meaning":            failingAlias,
		"an unknown private alias keeps all rooms private": unknownPrivateAlias,
		"an empty page doesn't end a gap":                  emptyPage,
		"a stored backlog is worked off":                   storedBacklog,
		"a clock that is ahead loses no message":           clockAhead,
		"cross-signing recovers from a failed upload":      failedCrossSigning,
		"an upload of keys that hangs holds up no room":    hangingKeyUpload,
		"a short visit costs the room its key":             shortVisit,
		"a removed device gets no more keys":               removedDevice,
	} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

// Whether an office's rooms are encrypted.
const (
	inPlaintext = false
	inSecret    = true
)

// newMatrixOffice prepares the platform before the bot starts. On Synapse, the asker writes with matrix-nio.
func newMatrixOffice(t *testing.T, server *homeserver, encrypted bool, prepare ...func(*rooms)) (*office, *rooms) {
	o := newOffice(t, func(t *testing.T, tm *team) platform {
		r := onMatrix(server, encrypted)(t, tm).(*rooms)
		if server == synapse {
			r.nio = startNio(t, r.people[asker])
		}
		for _, step := range prepare {
			step(r)
		}
		return r
	})
	return o, o.platform.(*rooms)
}

func (o *office) reconfigure() {
	o.stop()
	o.configure(o.config())
	o.start()
}

// The platform itself fails a test at the first plaintext event.
func joinWithoutInvitation(t *testing.T, o *office, r *rooms) {
	o.addDuplicate()
	o.run("dream") // so a card is waiting for the room before the bot knows anything of it
	review := r.create(asker, mautrix.ReqCreateRoom{Name: "review", Preset: "public_chat"})
	o.say(review, post{user: asker, to: theBot, text: "Before its time"})
	r.people[theBot].enter(review)
	o.await(review, func(s shown) bool { return s.choices })
	o.next(review, o.mention(review, asker, "Hello"))
	require.Len(t, o.shown(review), 3, "the introduction, the card and one answer")
}

func encryptionTurnedOn(t *testing.T, o *office, r *rooms) {
	r.encrypted = false
	room := o.join("review")
	more := o.model.dictate("")
	thread := o.mention(room, asker, "Hello")
	o.until(func() bool { return o.working(room) })
	_, err := r.people[asker].SendStateEvent(t.Context(), id.RoomID(room), mx.StateEncryption, "", mx.EncryptionEventContent{Algorithm: id.AlgorithmMegolmV1})
	require.NoError(t, err)
	r.encrypted = true
	more <- "Secret."
	close(more)
	require.Equal(t, "Secret.", o.next(room, thread).text)
}

// A postponer keeps to-device messages back.
type postponer struct{ held []*http.Request }

func (p *postponer) RoundTrip(request *http.Request) (*http.Response, error) {
	if !strings.Contains(request.URL.Path, "/sendToDevice/") {
		return http.DefaultTransport.RoundTrip(request)
	}
	body, err := io.ReadAll(request.Body)
	held := request.Clone(context.WithoutCancel(request.Context()))
	held.Body = io.NopCloser(bytes.NewReader(body))
	p.held = append(p.held, held)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}")), Request: request}, err
}

func missingKeys(t *testing.T, o *office, r *rooms) {
	answer := o.ask("Hello")
	other, keys := o.join("review"), &postponer{}
	r.people[member].Client.Client = &http.Client{Transport: keys}
	o.say(o.general, post{user: member, thread: answer.thread, text: "First"})
	o.say(o.general, post{user: asker, thread: answer.thread, text: "Second"})
	o.next(other, o.mention(other, asker, "!help")) // by now the bot has seen both
	o.reconfigure()
	for _, held := range keys.held {
		response, err := http.DefaultTransport.RoundTrip(held)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	}
	o.next(o.general, answer.thread)
	o.next(o.general, answer.thread)
	require.Regexp(t, `(?s)First.*Second`, o.model.prompt().text())

	for range 2 {
		garbled := r.people[asker].encrypted(id.RoomID(o.general), mx.EventMessage, r.content(post{thread: answer.thread, text: "Lost"}))
		copy(garbled.MegolmCiphertext[20:], "AAAAAAAA")
		r.people[asker].send(id.RoomID(o.general), mx.EventEncrypted, garbled)
	}
	require.Contains(t, o.next(o.general, answer.thread).text, "I can't decrypt")
	o.requireQuiet(3)
}

func newKeyAfterLeaving(t *testing.T, o *office, r *rooms) {
	before := r.keyOf(o.general, o.ask("Hello"))
	_, err := r.people[member].LeaveRoom(t.Context(), id.RoomID(o.general))
	require.NoError(t, err)
	require.NotEqual(t, before, r.keyOf(o.general, o.ask("Hello")))
}

func passwordLogin(t *testing.T, o *office, r *rooms) {
	bot, keys := r.user(theBot), filepath.Join(o.data, "matrix", "keys.db")
	o.stop()
	require.NoError(t, os.Remove(keys))
	require.Contains(t, o.try("", "serve").stderr, "encryption keys aren't in the data folder")

	r.login = fmt.Sprintf("user = %q\npassword = { file = 'token' }", bot.Localpart())
	o.configure(o.config())
	require.Contains(t, o.try("", "serve").stderr, "check matrix.user and matrix.password")

	r.login = fmt.Sprintf("user = %q\npassword = { file = 'password' }", bot.Localpart())
	o.configure(o.config())
	signedDevice := func() id.DeviceID {
		_, device, _ := strings.Cut(o.awaitLog(o.ready()), "device=")
		device, _, _ = strings.Cut(device, " ")
		colleague := r.people[asker]
		colleague.rekey(t.Context(), id.RoomID(o.general), true)
		known, err := colleague.machine().GetOrFetchDevice(t.Context(), bot, id.DeviceID(device))
		require.NoError(t, err)
		trust, err := colleague.machine().ResolveTrustContext(t.Context(), known)
		require.NoError(t, err)
		require.Equal(t, id.TrustStateCrossSignedTOFU, trust)
		require.Equal(t, "Here you are.", o.ask("Hello").text)
		return known.DeviceID
	}
	o.server = o.serve()
	first := signedDevice()
	o.stop()
	o.server = o.serve()
	require.Equal(t, first, signedDevice())
	o.revoke()
	require.NotEqual(t, first, signedDevice())

	info, err := os.Stat(keys)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

func replyAsFile(t *testing.T, o *office, r *rooms) {
	long := strings.Repeat("&<", 6000)
	o.model.on(turn, says(long))
	o.ask("Hello")
	events := r.events[id.RoomID(o.general)]
	file := events[len(events)-1].Content.AsMessage().File
	data, err := r.people[asker].DownloadBytes(t.Context(), file.URL.ParseOrIgnore())
	require.NoError(t, err)
	require.NoError(t, file.DecryptInPlace(data))
	require.Equal(t, long, string(data))
}

func roomUpgrade(t *testing.T, o *office, r *rooms) {
	closed := o.join("project")
	o.next(closed, o.mention(closed, asker, "!scope team"))
	closed = r.upgrade(closed)
	_, _ = r.people[asker].InviteUser(t.Context(), id.RoomID(closed), &mautrix.ReqInviteUser{UserID: r.user(theBot)}) // unless the server has
	r.awaitMembership(asker, closed, mx.MembershipJoin)
	require.Contains(t, o.next(closed, o.mention(closed, asker, "!scope")).text, "is for the whole team")
	require.Len(t, o.shown(closed), 1, "it needs no second introduction")

	open := r.create(asker, mautrix.ReqCreateRoom{Name: "open", Preset: "public_chat"})
	r.people[asker].invite(open, r.user(theBot))
	o.next(open, "")
	open = r.upgrade(open)
	r.awaitMembership(asker, open, mx.MembershipJoin)
	o.next(open, o.mention(open, asker, "Hello"))
}

func spaces(t *testing.T, o *office, r *rooms) {
	r.more = fmt.Sprintf("private_rooms = [%q]", r.alias("salaries"))
	o.reconfigure()
	space := r.create(asker, mautrix.ReqCreateRoom{Name: "space", CreationContent: map[string]any{"type": "m.space"}})
	r.people[asker].invite(space, r.user(theBot))
	r.awaitMembership(asker, space, mx.MembershipJoin)
	for name, want := range map[string]string{"sales": "What I learn here is for the whole team.", "salaries": "What I learn here stays here."} {
		room := r.create(asker, mautrix.ReqCreateRoom{Name: name})
		_, err := r.people[asker].SendStateEvent(t.Context(), id.RoomID(space), mx.StateSpaceChild, room, mx.SpaceChildEventContent{Via: []string{"localhost"}})
		require.NoError(t, err)
		r.people[asker].invite(room, r.user(theBot))
		o.next(room, "")
		require.Equal(t, want, o.next(room, o.mention(room, asker, "!scope")).text)
		require.Len(t, o.shown(room), 2, "it didn't ask")
	}
	require.Empty(t, o.shown(space))
}

func invitations(_ *testing.T, o *office, r *rooms) {
	invite := func(want mx.Membership) {
		room := r.create(guest, mautrix.ReqCreateRoom{})
		r.people[guest].invite(room, r.user(theBot))
		r.awaitMembership(guest, room, want)
	}
	invite(mx.MembershipJoin) // the guest is on the bot's own server
	r.more = fmt.Sprintf("inviters = [%q]", r.user(asker))
	o.reconfigure()
	invite(mx.MembershipLeave)
}

func buildWithoutEncryption(t *testing.T, o *office, r *rooms) {
	o.stop()
	o.binary = filepath.Join(t.TempDir(), "azubi")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-tags", "", "-o", o.binary, "azubi/cmd/azubi").CombinedOutput()
	require.NoError(t, err, string(output))
	o.start()
	o.mention(o.general, asker, "Hello")
	o.awaitLog("built without the tag goolm")
	room := r.create(asker, mautrix.ReqCreateRoom{})
	r.people[asker].invite(room, r.user(theBot))
	r.awaitMembership(asker, room, mx.MembershipLeave)
	require.Len(t, o.shown(o.general), 1)
}

func bothPlatforms(t *testing.T, o *office, _ *rooms) {
	o.stop()
	other := &office{platform: onSlack(t, o.team), read: map[string]bool{}}
	o.configure(o.config() + other.config())
	o.start()
	o.awaitLog(other.ready())
	other.server = o.server
	other.general = other.join("general")

	o.ask("!learn release-post: " + rule)
	o.revoke()
	require.Contains(t, o.awaitLog("the other platforms go on"), "matrix.token")
	other.ask(releaseRequest)
	require.Contains(t, o.model.prompt().text(), rule)
}

func memberRoom(t *testing.T, o *office, r *rooms) {
	staff := o.join("staff")
	r.more = fmt.Sprintf("member_room = %q", r.alias("staff"))
	o.reconfigure()
	o.bring(o.general, guest)
	require.Empty(t, o.ask(releaseRequest).footer)
	o.bring(staff, guest)
	o.next(staff, o.mention(staff, asker, "!help"))
	require.Contains(t, o.next(o.general, o.mention(o.general, guest, releaseRequest)).footer, releasePost)
	require.Equal(t, []string{"warning model: tools", "warning model: context", "warning model: listening", "failed matrix: review room"}, o.diagnoses())
}

func directChatAndRestore(t *testing.T, o *office, r *rooms) {
	o.run("backup", "saved.tgz")
	o.ask("Hello")
	o.stop()
	require.NoError(t, os.RemoveAll(o.data))
	o.run("restore", "saved.tgz")
	o.start()
	o.requireQuiet(1)

	o.bring(o.general, guest)
	o.ask("!notes")
	o.until(func() bool { return r.invitation != "" })
	direct := r.invitation.String()
	r.people[asker].enter(direct)
	require.Contains(t, o.next(direct, "").text, "no such notes")
	o.say(direct, post{user: asker, text: "!tickets"})
	o.next(direct, "")
	require.Len(t, o.shown(direct), 2, "a room of its own gets no greeting")
}
