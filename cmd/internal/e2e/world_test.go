package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/bot"
	"azubi/dream"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// A world is a chat platform in memory. Unlike a server, it knows exactly who could read each message as it appeared.
type world struct {
	mu       sync.Mutex
	channels map[string]adapters.Channel
	offline  bool
	// looked has the channels that were asked about and not yet written to, as they were then.
	looked map[string]adapters.Channel
	// rosters has who is in each shared channel. Gone are those who have left the team, and demoted those who have become guests.
	rosters       map[string][]string
	gone, demoted map[string]bool
	said          []saying
	links         chan adapters.Link
}

// lostChannel takes no message.
const lostChannel = "lost"

// A saying is a message or an edit of the bot, with its channel as that was at the moment.
type saying struct {
	adapters.Reply
	to adapters.Channel
}

func newWorld() *world {
	return &world{
		channels: map[string]adapters.Channel{}, looked: map[string]adapters.Channel{}, links: make(chan adapters.Link),
		rosters: map[string][]string{}, gone: map[string]bool{}, demoted: map[string]bool{},
	}
}

func personCalled(name string) adapters.Person {
	return adapters.Person{ID: name, Name: name, Member: name != guest}
}

func chatWith(name string) adapters.Channel {
	return adapters.Channel{ID: "dm-" + name, Kind: adapters.Direct, Outsiders: name == guest}
}

func (*world) Platform() string           { return "world" }
func (*world) Link(string, string) string { return "" }

func (w *world) Run(ctx context.Context, link adapters.Link) error {
	w.links <- link
	<-ctx.Done()
	return nil
}

func (*world) DirectChannel(_ context.Context, person string) (string, error) {
	return chatWith(person).ID, nil
}

func (w *world) Look(_ context.Context, channel, person string) (adapters.Channel, adapters.Person, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.looked[channel] = w.channels[channel]
	who := personCalled(person)
	who.Member = who.Member && !w.demoted[person]
	return w.channels[channel], who, nil
}

func (w *world) Attends(_ context.Context, channel, person string) (name string, present bool, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.offline {
		return "", false, adapters.ErrOffline
	}
	inChannel := channel == chatWith(person).ID || slices.Contains(w.rosters[channel], person)
	return "#" + channel, inChannel && !w.gone[person], nil
}

func (w *world) setRoster(channel string, people ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.rosters[channel] = people
}

func (w *world) setGuest(person string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.demoted[person] = true
}

func (w *world) setGone(person string, gone bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.gone[person] = gone
}

func (w *world) Send(_ context.Context, reply adapters.Reply) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := w.channels[reply.Channel]
	then, looked := w.looked[reply.Channel]
	delete(w.looked, reply.Channel)
	// No bot could know of a change between its look and its message.
	if overtaken := looked && then != now; overtaken || w.offline {
		return "", adapters.ErrOffline
	}
	if reply.Channel == lostChannel {
		return "", adapters.ErrUndeliverable
	}
	w.said = append(w.said, saying{reply, now})
	return cmp.Or(reply.Replaces, reply.ID), nil
}

// Download stands for any fault that makes an event panic.
func (*world) Download(context.Context, string) (io.ReadCloser, error) { panic("a poisoned file") }

func (w *world) channel(id string) adapters.Channel {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.channels[id]
}

func (w *world) setChannel(channel adapters.Channel) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.channels[channel.ID] = channel
}

func (w *world) setOffline(offline bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.offline = offline
}

func (w *world) sayings() []saying {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.said)
}

// A resident is the bot in this process, on a team's database and in a world. Its jobs run only in [resident.settle].
type resident struct {
	*team
	*world
	tools *toolServer

	ctx   context.Context
	stop  func()
	link  adapters.Link
	db    *storage.DB
	bot   *bot.Bot
	jobs  *jobs.Runner
	dream *dream.Dream
	// events is how many it has got.
	events int
	// ahead is how far its clock is from the real one.
	ahead atomic.Int64
}

func newResident(t *testing.T) *resident {
	r := &resident{team: newTeamWithSkills(t), world: newWorld(), tools: newToolServer(t)}
	r.start()
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *resident) now() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }

func (r *resident) wait(d time.Duration) { r.ahead.Add(int64(d)) }

func (r *resident) start() {
	syscall.ForkLock.RLock() // a child that another test forks would hold the file's lock for a moment
	db, err := storage.Open(filepath.Join(r.data, "azubi.db"), storage.Options{Now: r.now})
	syscall.ForkLock.RUnlock()
	require.NoError(r.t, err)
	library, log := &skills.Library{}, slog.New(slog.DiscardHandler)
	client := llm.New(llm.Config{Main: llm.Service{BaseURL: r.model.url}})
	servers := mcp.New([]mcp.Server{{Name: "tools", URL: r.tools.url}}, log)
	r.jobs, r.dream = jobs.NewRunner(db, log), dream.New(dream.Config{DB: db, Library: library, Model: client})
	r.bot = bot.New(bot.Config{
		DB: db, Library: library, Model: client, Jobs: r.jobs, Log: log, Servers: servers, TurnsPerHour: 10_000, CardsPerDay: 100, OpenCards: 100,
		ToolRules: map[string]bot.ToolRules{"tools": {ReadOnly: []string{"status"}}},
		Platforms: []bot.Platform{{Adapter: r.world, ReviewChannel: "review", Reviewers: []string{reviewer}, Admins: []string{admin}}},
		Console: bot.Console{URL: residentConsole, Folders: func(*storage.Tx) []bot.SyncedFolder {
			return []bot.SyncedFolder{{Name: "handbook", Scope: access.Team, Job: "sync"}}
		}},
	})
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	var running sync.WaitGroup
	running.Go(func() { servers.Run(ctx) })
	running.Go(func() { err = r.bot.Run(ctx) })
	r.ctx, r.db, r.link = ctx, db, <-r.links
	r.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		require.NoError(r.t, errors.Join(err, db.Close()))
	})
	r.link.Online()
}

// receive hands the bot an event without waiting for its effects, and returns its id.
func (r *resident) receive(user, channel string, event adapters.Event) string {
	r.events++
	event.ID, event.Sender, event.Channel = fmt.Sprint("e", r.events), personCalled(user), r.channel(channel)
	_, err := r.link.Receive(event)
	require.NoError(r.t, err)
	return event.ID
}

// settle returns once the bot has done and said all that is due.
func (r *resident) settle() {
	r.setOffline(false)
	require.NoError(r.t, r.bot.Drain(r.ctx, r.Platform()))
	require.NoError(r.t, r.jobs.Drain(r.ctx, jobs.Beginning))
	require.NoError(r.t, r.bot.Drain(r.ctx, r.Platform()))
}
