package matrix

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// mostMissed is how many events of one room the bot catches up on.
const mostMissed = 10_000

// A backlog is what sync has brought for one room, and the bot hasn't been given
// yet. It is stored as JSON. Its slices are replaced or appended to, but never
// changed in place, so a copy can be read without the lock.
type backlog struct {
	Invitation *invitation `json:"invitation,omitempty"`
	// Events are next in line, and were received at that time.
	Events   []*event.Event `json:"events"`
	Received time.Time      `json:"received,omitzero"`
	// Waiting is when the first of them was found to lack its key.
	Waiting time.Time `json:"waiting,omitzero"`
	// Later has the batches behind the Events.
	Later []timeline `json:"later,omitempty"`

	// busy says that a goroutine is working the backlog off.
	busy bool
}

func (b *backlog) empty() bool { return b.Invitation == nil && len(b.Events)+len(b.Later) == 0 }

// add queues a batch. It reports whether the oldest had to make room.
func (b *backlog) add(batch timeline) (overflowed bool) {
	b.Later = append(b.Later, batch)
	size := 0
	for i, later := range slices.Backward(b.Later) {
		if size += len(later.Events); size > mostMissed && i > 1 {
			b.Later = slices.Concat(b.Later[:1], b.Later[i:]) // the first may be under way
			return true
		}
	}
	return false
}

// progress is how far the bot has come: it has all up to the sync position, except what is in the backlogs.
type progress struct {
	mu       sync.Mutex
	since    string
	backlogs map[id.RoomID]*backlog
	// unsaved is when the first change since the last save was made.
	unsaved time.Time
	// held has the backlogs as they are stored, by key. Only the goroutine that saves uses it.
	held map[string]string
	// idle gets a signal when no backlog is left.
	idle chan struct{}
	// nextBatch closes when the position moves.
	nextBatch chan struct{}
}

// position returns where the next sync starts, and a channel that closes once that has changed.
func (p *progress) position() (since string, moved <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.since, p.nextBatch
}

// advance moves the position. Call it once all of the batch is in the backlogs.
func (p *progress) advance(since string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if since != p.since {
		close(p.nextBatch)
		p.since, p.nextBatch = since, make(chan struct{})
		p.changed()
	}
}

// change edits a room's backlog.
func (p *progress) change(roomID id.RoomID, edit func(*backlog)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.backlogs[roomID] = cmp.Or(p.backlogs[roomID], &backlog{})
	edit(p.backlogs[roomID])
	p.changed()
}

func (p *progress) changed() {
	p.unsaved = cmp.Or(p.unsaved, time.Now())
	if len(p.backlogs) == 0 {
		select {
		case p.idle <- struct{}{}:
		default:
		}
	}
}

// claim returns the rooms whose backlog nobody works on. The caller has to see to them.
func (p *progress) claim() (rooms []id.RoomID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for roomID, b := range p.backlogs {
		if !b.busy {
			b.busy, rooms = true, append(rooms, roomID)
		}
	}
	return rooms
}

// peek returns a copy of a claimed backlog.
func (p *progress) peek(roomID id.RoomID) backlog {
	p.mu.Lock()
	defer p.mu.Unlock()
	return *p.backlogs[roomID]
}

// release ends the claim on a backlog if that is empty, and reports whether it was.
func (p *progress) release(roomID id.RoomID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.backlogs[roomID].empty() {
		return false
	}
	delete(p.backlogs, roomID)
	p.changed()
	return true
}
