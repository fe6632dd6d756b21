package matrix

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"maunium.net/go/mautrix/id"
)

func (s *session) positionKey() string { return "since " + s.client.UserID.String() }

// backlogKey begins the key of each room's backlog.
func (s *session) backlogKey() string { return "backlog " + s.client.UserID.String() }

func (s *session) loadProgress() (err error) {
	p := &progress{backlogs: map[id.RoomID]*backlog{}, idle: make(chan struct{}, 1), nextBatch: make(chan struct{})}
	if p.since, err = s.bot.Load(s.positionKey()); err != nil {
		return err
	}
	prefix := s.backlogKey() + " "
	if p.held, err = s.bot.Held(prefix); err != nil {
		return err
	}
	for key, saved := range p.held {
		b := &backlog{}
		if err := json.Unmarshal([]byte(saved), b); err != nil {
			return err
		}
		p.backlogs[id.RoomID(strings.TrimPrefix(key, prefix))] = b
	}
	s.progress = p
	return s.adoptEarlierBacklogs()
}

// adoptEarlierBacklogs holds those that an earlier release has saved as one value, and then drops that.
func (s *session) adoptEarlierBacklogs() error {
	earlier, err := s.bot.Load(s.backlogKey())
	if err != nil || earlier == "" {
		return err
	}
	if err := json.Unmarshal([]byte(earlier), &s.progress.backlogs); err != nil {
		return err
	}
	backlogs, err := s.encodeBacklogs()
	if err != nil {
		return err
	}
	if err := s.holdBacklogs(backlogs); err != nil {
		return err
	}
	return s.bot.Save(s.backlogKey(), "")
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
	backlogs, err := s.encodeBacklogs()
	p.unsaved = time.Time{}
	p.mu.Unlock()

	if err == nil {
		err = s.holdBacklogs(backlogs)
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

// encodeBacklogs needs the lock once the session runs. A backlog that is stored and has been worked off is empty in the result.
func (s *session) encodeBacklogs() (byKey map[string]string, _ error) {
	byKey = map[string]string{}
	for key := range s.progress.held {
		byKey[key] = ""
	}
	for roomID, b := range s.progress.backlogs {
		encoded, err := json.Marshal(b)
		if err != nil {
			return nil, err
		}
		byKey[s.backlogKey()+" "+roomID.String()] = string(encoded)
	}
	return byKey, nil
}

func (s *session) holdBacklogs(byKey map[string]string) error {
	held := s.progress.held
	for key, encoded := range byKey {
		if held[key] == encoded {
			continue
		}
		if err := s.bot.Hold(key, encoded); err != nil {
			return err
		}
		if held[key] = encoded; encoded == "" {
			delete(held, key)
		}
	}
	return nil
}

// store saves a value, unless it is there already.
func (s *session) store(key, value string) error {
	if saved, err := s.bot.Load(key); err != nil || saved == value {
		return err
	}
	return s.bot.Save(key, value)
}
