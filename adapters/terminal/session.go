package terminal

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"azubi/adapters"
)

// Session is one stream of events and replies.
type Session struct {
	In  io.Reader
	Out io.Writer
	// Partials adds lines of the type "partial", with an answer as it grows.
	Partials bool
	// Finish, if set, runs when the input has ended and its events are done.
	// Replies still reach the session meanwhile.
	Finish func(context.Context) error
}

type session struct {
	cancel   context.CancelCauseFunc
	partials chan adapters.Reply // nil unless they are wanted

	writing sync.Mutex
	out     *json.Encoder

	mu      sync.Mutex
	pending map[string]int // by event id
}

// Serve runs a session until its input ends and everything is answered. The
// adapter has to be running, or about to.
func (a *Adapter) Serve(ctx context.Context, streams Session) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if !await(ctx, a.started) {
		return context.Cause(ctx)
	}
	s := &session{cancel: cancel, out: json.NewEncoder(streams.Out), pending: map[string]int{}}
	s.out.SetEscapeHTML(false)
	if streams.Partials {
		s.partials = make(chan adapters.Reply, 1)
		go s.forwardPartials(ctx)
	}
	defer a.attach(s)()

	// The reader has a goroutine to itself, since a read can't be interrupted.
	ended := make(chan struct{})
	online := a.bot.Online()
	go func() {
		defer close(ended)
		if err := s.read(ctx, streams.In, a.bot); err != nil {
			cancel(err)
		}
	}()
	if await(ctx, online) && await(ctx, ended) && ctx.Err() == nil && streams.Finish != nil {
		if err := streams.Finish(ctx); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func await(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}

// read returns once every event of the input is done.
func (s *session) read(ctx context.Context, in io.Reader, bot adapters.Link) error {
	arrivals := intake{session: s, bot: bot, storing: map[string]bool{}}
	defer arrivals.handling.Wait()
	lines := bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), longestLine)
	for number := 1; ctx.Err() == nil; number++ {
		line, err := lines.ReadSlice('\n')
		var event adapters.Event
		var fault error
		if errors.Is(err, bufio.ErrBufferFull) {
			fault = fmt.Errorf("a line can have at most %d MiB", longestLine>>20)
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = lines.ReadSlice('\n')
			}
		} else if len(bytes.TrimSpace(line)) > 0 {
			event, fault = parseEvent(line)
		}

		if fault != nil {
			_ = s.write(output{Type: typeError, Line: number, Text: fault.Error()})
		} else if event.ID != "" {
			arrivals.take(ctx, event, number)
		}

		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// write ends the session if it fails.
func (s *session) write(line output) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.out.Encode(line)
	if err != nil {
		s.cancel(err)
	}
	return err
}

func (s *session) expect(event string, delta int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending[event] += delta; s.pending[event] == 0 {
		delete(s.pending, event)
	}
}

func (s *session) awaits(event string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pending[event] > 0
}

// preview drops a partial that the session has no time for. Each holds the whole text so far.
func (s *session) preview(partial adapters.Reply) {
	select {
	case s.partials <- partial:
	default:
	}
}

func (s *session) forwardPartials(ctx context.Context) {
	for {
		select {
		case partial := <-s.partials:
			_ = s.write(output{Type: typePartial, Event: &partial.Event, Text: partial.Text})
		case <-ctx.Done():
			return
		}
	}
}
