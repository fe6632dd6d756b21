package matrix

import (
	"cmp"
	"context"
	"encoding/json"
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
	// idle gets a signal when no backlog is left.
	idle chan struct{}
	// nextBatch closes when the position moves.
	nextBatch chan struct{}
}

func (s *session) positionKey() string { return "since " + s.client.UserID.String() }
func (s *session) backlogKey() string  { return "backlog " + s.client.UserID.String() }

func (s *session) loadProgress() error {
	p := &progress{backlogs: map[id.RoomID]*backlog{}, idle: make(chan struct{}, 1), nextBatch: make(chan struct{})}
	saved, err := s.bot.Load(s.backlogKey())
	if err != nil {
		return err
	}
	if p.since, err = s.bot.Load(s.positionKey()); err != nil {
		return err
	}
	s.progress = p
	return json.Unmarshal([]byte(cmp.Or(saved, "{}")), &p.backlogs)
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

// keepProgress saves the progress until ctx ends. It gives the rooms a second
// to finish, since most talk isn't for the bot and shouldn't reach its disk.
func (s *session) keepProgress(ctx context.Context) {
	const grace = time.Second
	for ticks, failed := time.Tick(grace), false; ; {
		select {
		case <-ctx.Done():
			return
		case <-s.progress.idle:
		case <-ticks:
		}
		err := s.saveProgress(grace)
		if err != nil && !failed {
			s.Log.Warn("matrix: couldn't save the sync position; will try again", "error", err)
		}
		failed = err != nil
	}
}

// saveProgress writes the backlogs before the position, so a crash can repeat events but loses none.
func (s *session) saveProgress(grace time.Duration) error {
	p := s.progress
	p.mu.Lock()
	mayFinish := len(p.backlogs) > 0 && time.Since(p.unsaved) < grace
	if p.unsaved.IsZero() || mayFinish {
		p.mu.Unlock()
		return nil
	}
	since, unsaved := p.since, p.unsaved
	backlogs, err := json.Marshal(p.backlogs)
	p.unsaved = time.Time{}
	p.mu.Unlock()

	if err == nil {
		err = s.store(s.backlogKey(), string(backlogs))
	}
	if err == nil {
		err = s.store(s.positionKey(), since)
	}
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.unsaved = unsaved
	}
	return err
}

// store saves a value, unless it is there already.
func (s *session) store(key, value string) error {
	if saved, err := s.bot.Load(key); err != nil || saved == value {
		return err
	}
	return s.bot.Save(key, value)
}
