package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/lanes"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/runs"
	"azubi/storage"
)

// Post is what a message of the bot stands for.
type Post struct {
	Place origin.Place `json:"place"`
	Basis origin.Basis `json:"basis,omitzero"`
	// Run and Conversation are set for an answer, Question for a question or card.
	Run          runs.ID `json:"run,omitempty"`
	Conversation uint64  `json:"conversation,omitempty"`
	Question     string  `json:"question,omitempty"`
	// Result is the run whose reply a notice has filed as a note.
	Result runs.ID `json:"result,omitempty"`
	// Changes are those that the message tells of, and that its Undo button takes back.
	Changes []uint64 `json:"changes,omitempty"`
	// Opening is the reply's id, if the message began as an unfinished answer or has Changes. Both get edited.
	Opening string `json:"opening,omitempty"`
	// Sent is when it went out.
	Sent time.Time `json:"sent,omitzero"`
}

// PostFor is the post of a response to an event.
func PostFor(from origin.Origin) Post { return Post{Place: from.Place, Basis: from.Basis()} }

// TakesVotes reports whether the post is an answer, or the notice that one was filed.
func (p Post) TakesVotes() bool { return p.Run != 0 || p.Result != 0 }

// An outgoing is a stored reply that hasn't been sent yet.
type outgoing struct {
	Post  Post           `json:"post"`
	Reply adapters.Reply `json:"reply"`
	// Edits is the id of the reply that this one replaces.
	Edits string `json:"edits,omitempty"`
	// Obsolete replies were edited before they went out, and are dropped.
	Obsolete bool `json:"obsolete,omitempty"`
	// Diverted replies no longer fit their place, and go to the requester instead.
	Diverted bool `json:"diverted,omitempty"`
	// Reaction says that the reply's text is an emoji for the message of its event.
	Reaction bool `json:"reaction,omitempty"`
	// Excuse marks the fixed words that stand in for a reply that didn't fit. They fit anywhere.
	Excuse bool `json:"excuse,omitempty"`

	Attempts  int       `json:"attempts,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`
	Failure   string    `json:"failure,omitempty"`
	// Unreadable has the bytes of a parked record that was no reply.
	Unreadable string `json:"unreadable,omitempty"`
}

const (
	queued   storage.Table[outgoing] = "outbox" // by lane and number
	parked   storage.Table[outgoing] = "outbox.parked"
	posts    storage.Table[Post]     = "outbox.posts"    // by platform and message
	messages storage.Table[string]   = "outbox.messages" // by reply id
)

// Outbox stores replies, and sends them in order per channel once it is started.
// It alone holds the adapters for sending, so all that the bot says passes [Outbox.speak].
type Outbox struct {
	db        *storage.DB
	log       *slog.Logger
	adapters  map[string]adapters.Adapter
	directory *origin.Directory
	lanes     *lanes.Group
	// started tells the replies that an earlier process may have sent.
	started time.Time

	mu      sync.Mutex
	streams map[string][]*Stream // by lane
	// unstored has the attempts whose results couldn't be written, by lane.
	unstored map[string]func(*storage.Tx) error
}

// NewOutbox returns an outbox for the adapters, by platform. Replies for any other platform stay stored.
func NewOutbox(db *storage.DB, log *slog.Logger, byPlatform map[string]adapters.Adapter, directory *origin.Directory) *Outbox {
	o := &Outbox{
		db: db, log: log, adapters: byPlatform, directory: directory, started: db.Now(),
		streams: map[string][]*Stream{}, unstored: map[string]func(*storage.Tx) error{},
	}
	o.lanes = lanes.New(o.send, log.With("loop", "outbox"))
	return o
}

// Start begins sending. End ctx before calling wait.
func (o *Outbox) Start(ctx context.Context) (wait func()) { return o.lanes.Start(ctx) }

// Add stores a reply for the post's place, and returns the id that it gave it.
// An answer takes the place of its stream's message. What is too long for the
// platform becomes several messages, unless it has to be edited later.
func (o *Outbox) Add(tx *storage.Tx, post Post, reply adapters.Reply) (id string) {
	parts, edits := []string{reply.Text}, ""
	if streamer, ok := o.adapters[post.Place.Platform].(adapters.Streamer); ok && post.Question == "" {
		parts = split(reply.Text, streamer.LongestText())
	}
	if reply.Kind == adapters.Answer {
		edits = takeOpening(tx, post.Place, reply.Event)
	}
	if o.isUpload(outgoing{Post: post, Reply: reply}) {
		defer o.addFiles(tx, post, reply.Files)
		reply.Files = nil
	}
	for i, text := range parts {
		part := reply
		if part.Text = text; i < len(parts)-1 {
			part.Skills, part.Broken, part.Files, part.Notify, part.Remark = nil, nil, nil, nil, ""
		} else {
			part = withButtons(part, post)
		}
		id, edits = o.add(tx, outgoing{Post: post, Reply: part, Edits: edits}), ""
	}
	return id
}

// withButtons labels the buttons that a post calls for.
func withButtons(reply adapters.Reply, post Post) adapters.Reply {
	language := post.Basis.Language
	if post.TakesVotes() {
		reply.Up, reply.Down = language.Word(wording.ButtonUp), language.Word(wording.ButtonDown)
	}
	if len(post.Changes) > 0 {
		reply.Undo = language.Word(wording.ButtonUndo)
	}
	return reply
}

// React stores an emoji for an event's message.
func (o *Outbox) React(tx *storage.Tx, to origin.Origin, emoji string) {
	o.add(tx, outgoing{Post: PostFor(to), Reply: adapters.Reply{Kind: adapters.Notice, Event: to.Event, Text: emoji}, Reaction: true})
}

// Notify stores a notice in response to an event.
func (o *Outbox) Notify(tx *storage.Tx, to origin.Origin, text string) {
	o.Add(tx, PostFor(to), adapters.Reply{Kind: adapters.Notice, Event: to.Event, Text: text})
}

// Tell stores a notice that no event has asked for. In a direct chat, it notifies the person.
func (o *Outbox) Tell(tx *storage.Tx, place origin.Place, basis origin.Basis, text string) {
	o.Alert(tx, place, basis, place.Person, text)
}

// Link returns the web address of a message, or nothing.
func (o *Outbox) Link(source skills.Source) string {
	switch adapter := o.adapters[source.Platform].(type) {
	case adapters.ThreadLinker:
		return adapter.LinkInThread(source.Channel, source.Thread, source.Message)
	case adapters.Directory:
		return adapter.Link(source.Channel, source.Message)
	}
	return ""
}

// edit replaces the text of a question or card. One that hasn't gone out yet never does.
func (o *Outbox) edit(tx *storage.Tx, shown showing, text string, changes []uint64) {
	for key, waiting := range queued.Readable(tx, laneOf(shown.Place)) {
		if waiting.Reply.ID == shown.Reply {
			waiting.Obsolete = true
			queued.Put(tx, key, waiting)
		}
	}
	o.Rewrite(tx, Post{Place: shown.Place, Basis: shown.Basis, Changes: changes}, shown.Reply, text)
}

// Rewrite puts a notice in the place of an earlier reply.
func (o *Outbox) Rewrite(tx *storage.Tx, post Post, reply, text string) {
	o.add(tx, outgoing{Post: post, Reply: withButtons(adapters.Reply{Kind: adapters.Notice, Text: text}, post), Edits: reply})
}

// IsChatService reports whether a platform shows an edit in the place of its message, as a terminal can't.
func (o *Outbox) IsChatService(platform string) bool {
	_, ok := o.adapters[platform].(adapters.Streamer)
	return ok
}

func (o *Outbox) add(tx *storage.Tx, e outgoing) string {
	e.Reply.ID, e.Reply.Stored = newID(), tx.Now()
	o.queue(tx, e)
	return e.Reply.ID
}

// queue puts a reply at the end of its place's lane.
func (o *Outbox) queue(tx *storage.Tx, e outgoing) {
	e.Reply.Channel, e.Reply.Thread = e.Post.Place.Channel.ID, e.Post.Place.Thread
	lane := laneOf(e.Post.Place)
	queued.Put(tx, lane+storage.Ordinal(queued.NextID(tx)), e)
	tx.OnCommit(func() { o.lanes.Wake(lane) })
}

// Flush returns once the platform's stored replies have been tried.
func (o *Outbox) Flush(ctx context.Context, platform string) error {
	waiting, err := storage.Read(o.db, func(tx *storage.Tx) (waiting []string) {
		for key := range queued.Keys(tx, storage.Key(platform)) {
			waiting = append(waiting, storage.Key(storage.Parts(key)[:2]...))
		}
		return slices.Compact(waiting)
	})
	if err != nil {
		return err
	}
	return o.lanes.Flush(ctx, waiting)
}

// FlushChannels is Flush for some channels. A direct chat that the bot has begun goes by its person.
func (o *Outbox) FlushChannels(ctx context.Context, platform string, channels ...string) error {
	var keys []string
	for _, channel := range channels {
		keys = append(keys, storage.Key(platform, channel))
	}
	return o.lanes.Flush(ctx, keys)
}

// PostOf returns what a message stands for, if the bot sent it.
func PostOf(tx *storage.Tx, platform, message string) (Post, bool) {
	return posts.Get(tx, storage.Key(platform, message))
}

// Asking reports whether the reply that is going out to a channel is a question
// or card outside the threads, so that it can head one.
func Asking(tx *storage.Tx, platform, channel string) bool {
	for _, next := range queued.Readable(tx, storage.Key(platform, channel)) {
		return next.Post.Question != "" && next.Reply.Thread == ""
	}
	return false
}

// Deleted notes that a message is gone, so that an answer isn't written into it.
func Deleted(tx *storage.Tx, platform, message string) {
	if post, _ := PostOf(tx, platform, message); post.Opening != "" {
		messages.Delete(tx, post.Opening)
	}
}

// laneOf is a channel's or, while their direct chat isn't known, a person's.
func laneOf(place origin.Place) string {
	return storage.Key(place.Platform, cmp.Or(place.Channel.ID, string(place.Person)))
}

// newID is random. A counter would repeat with a new database, and Matrix would take the reply for a repeat.
func newID() string { return "r-" + strings.ToLower(rand.Text()[:14]) }
