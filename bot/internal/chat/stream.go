package chat

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/storage"
)

// streamPause is the least time between two looks at a growing answer. One
// that is done sooner is a single message.
const streamPause = time.Second

// openings has, by platform and event, the id of the reply that an unfinished
// answer streams into. That reply is stored like any other, so that a turn
// which resumes after a crash finishes the same message.
const openings storage.Table[string] = "outbox.openings"

// Stream shows an answer as it is written.
type Stream struct {
	outbox *Outbox
	post   Post
	event  string
	end    func()
	// previewer is nil unless the platform has one, and the answer fits its place.
	previewer adapters.Previewer

	// The outbox's mutex guards these. Due is what the lane is to show next.
	opening, latest, due, shown string
}

// Working shows that the bot is busy with an event, until done is called or ctx ends.
func (o *Outbox) Working(ctx context.Context, on origin.Origin) (done func()) {
	finished := make(chan struct{})
	switch adapter := o.adapters[on.Platform].(type) {
	case adapters.StatusLiner:
		go adapter.ShowStatus(ctx, adapters.Reply{Channel: on.Channel.ID, Thread: on.Thread, Event: on.Event, Text: on.Word(wording.IsWorking)}, finished)
	case adapters.Streamer:
		go adapter.Working(ctx, on.Channel.ID, on.Event, finished)
	}
	if previewer, ok := o.adapters[on.Platform].(adapters.Previewer); ok {
		previewer.Preview(ctx, adapters.Reply{Kind: adapters.Answer, Channel: on.Channel.ID, Thread: on.Thread, Event: on.Event})
	}
	return func() { close(finished) }
}

// Stream begins the answer to an event. End it before storing the whole answer.
func (o *Outbox) Stream(post Post, event string) *Stream {
	s := &Stream{outbox: o, post: post, event: event, end: func() {}, previewer: o.previewerFor(post)}
	streamer, ok := o.adapters[post.Place.Platform].(adapters.Streamer)
	if !ok {
		return s
	}
	ended := make(chan struct{})
	var pacing sync.WaitGroup
	pacing.Go(func() {
		for ticks := time.Tick(streamPause); ; {
			select {
			case <-ended:
				return
			case <-ticks:
				s.advance(streamer.LongestText())
			}
		}
	})
	lane := laneOf(post.Place)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.streams[lane] = append(o.streams[lane], s)
	s.end = sync.OnceFunc(func() {
		close(ended)
		pacing.Wait()
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.streams[lane] = slices.DeleteFunc(o.streams[lane], func(other *Stream) bool { return other == s }); len(o.streams[lane]) == 0 {
			delete(o.streams, lane)
		}
	})
	return s
}

// HiddenStream shows nothing, for an answer that may never be posted.
func (o *Outbox) HiddenStream() *Stream { return &Stream{outbox: o, end: func() {}} }

// previewerFor goes by the place as it was last seen, since a preview must not wait for a platform.
func (o *Outbox) previewerFor(post Post) adapters.Previewer {
	previewer, ok := o.adapters[post.Place.Platform].(adapters.Previewer)
	if !ok {
		return nil
	}
	place, err := storage.Read(o.db, func(tx *storage.Tx) origin.Place { return origin.Refresh(tx, post.Place) })
	if err != nil || place.Channel != post.Place.Channel {
		return nil
	}
	return previewer
}

// Show takes the whole text so far, and doesn't block.
func (s *Stream) Show(ctx context.Context, text string) {
	if s.previewer != nil {
		s.previewer.Preview(ctx, s.reply(text))
	}
	s.outbox.mu.Lock()
	defer s.outbox.mu.Unlock()
	s.latest = text
}

// End stops the edits. It may be called twice.
func (s *Stream) End() { s.end() }

func (s *Stream) reply(text string) adapters.Reply {
	place := s.post.Place
	return adapters.Reply{Kind: adapters.Answer, Channel: place.Channel.ID, Thread: place.Thread, Event: s.event, Text: text, Partial: true}
}

func (s *Stream) advance(longest int) {
	o := s.outbox
	o.mu.Lock()
	text, opening := s.latest, s.opening
	o.mu.Unlock()
	if text == "" {
		return
	}
	text = strings.TrimSpace(split(text, longest)[0]) + " …"
	shown := ""
	if opening == "" {
		opening, shown = s.open(text)
	}
	o.mu.Lock()
	if s.opening == "" {
		s.opening, s.shown = opening, shown
	}
	s.due = text
	o.mu.Unlock()
	o.lanes.Wake(laneOf(s.post.Place))
}

// open returns the id of the stream's message, and the text if it stored the
// message just now. While other replies wait in the channel, it leaves it at that.
func (s *Stream) open(text string) (id, shown string) {
	err := s.outbox.db.Update(func(tx *storage.Tx) error {
		key := storage.Key(s.post.Place.Platform, s.event)
		if id, _ = openings.Get(tx, key); id != "" {
			return nil
		}
		for range queued.Keys(tx, laneOf(s.post.Place)) {
			return nil
		}
		id, shown = s.outbox.add(tx, outgoing{Post: s.post, Reply: s.reply(text)}), text
		openings.Put(tx, key, id)
		return nil
	})
	if err != nil {
		return "", ""
	}
	return id, shown
}

// showStreams edits a channel's growing answers. It runs in the channel's lane
// once that is empty, so no edit can overtake the whole answer.
func (o *Outbox) showStreams(ctx context.Context, lane string) {
	o.mu.Lock()
	streams := slices.Clone(o.streams[lane])
	o.mu.Unlock()
	for _, s := range streams {
		o.mu.Lock()
		edit, opening, behind := s.reply(s.due), s.opening, s.due != s.shown
		o.mu.Unlock()
		edit.ID = newID()
		edit.Replaces, _ = storage.Read(o.db, func(tx *storage.Tx) string {
			message, _ := messages.Get(tx, opening)
			return message
		})
		if !behind || edit.Replaces == "" {
			continue
		}
		if _, err := o.speak(ctx, &outgoing{Post: s.post, Reply: edit}); err == nil { // otherwise the next edit makes up for it
			o.mu.Lock()
			s.shown = edit.Text
			o.mu.Unlock()
		}
	}
}

// AbandonStream closes the streamed message of an event that got no answer, if there is one.
func (o *Outbox) AbandonStream(tx *storage.Tx, of origin.Origin) {
	if opening := takeOpening(tx, of.Place, of.Event); opening != "" {
		o.add(tx, outgoing{Post: PostFor(of), Reply: adapters.Reply{Kind: adapters.Notice, Text: of.Say(wording.Unfinished)}, Edits: opening})
	}
}

func takeOpening(tx *storage.Tx, place origin.Place, event string) string {
	key := storage.Key(place.Platform, event)
	id, ok := openings.Get(tx, key)
	if ok {
		openings.Delete(tx, key)
	}
	return id
}
