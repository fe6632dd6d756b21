// Package terminal connects the bot to a terminal. The adapter speaks JSON
// lines to any number of sessions, and [Console] is such a session for a person.
package terminal

import (
	"context"
	"slices"
	"sync"

	"azubi/adapters"
)

// Names that scripts rely on.
const (
	Platform = "terminal"
	// Admin is the user who is admin and reviewer. All others are members.
	Admin         = "admin"
	ReviewChannel = "review"
)

// Adapter is an [adapters.Adapter] and an [adapters.Previewer].
type Adapter struct {
	started chan struct{}
	bot     adapters.Link

	mu       sync.Mutex
	sessions []*session
}

// New returns an adapter without sessions.
func New() *Adapter { return &Adapter{started: make(chan struct{})} }

// Platform implements [adapters.Adapter].
func (*Adapter) Platform() string { return Platform }

// Run implements [adapters.Adapter]. Events come in through [Adapter.Serve].
func (a *Adapter) Run(ctx context.Context, bot adapters.Link) error {
	a.bot = bot
	close(a.started)
	<-ctx.Done()
	return nil
}

// Send implements [adapters.Adapter].
func (a *Adapter) Send(_ context.Context, reply adapters.Reply) (string, error) {
	err := adapters.ErrOffline
	for _, s := range a.readers(reply) {
		if s.write(outputOf(reply)) == nil {
			err = nil
		}
	}
	return reply.ID, err
}

// DirectChannel implements [adapters.Directory].
func (*Adapter) DirectChannel(_ context.Context, person string) (string, error) {
	return "dm-" + person, nil
}

// Look implements [adapters.Directory]. Only its events say what a channel is, so that is left zero.
func (*Adapter) Look(_ context.Context, _, person string) (adapters.Channel, adapters.Person, error) {
	return adapters.Channel{}, adapters.Person{ID: person, Member: true}, nil
}

// Link implements [adapters.Directory].
func (*Adapter) Link(string, string) string { return "" }

// Preview implements [adapters.Previewer].
func (a *Adapter) Preview(_ context.Context, partial adapters.Reply) {
	for _, s := range a.readers(partial) {
		s.preview(partial)
	}
}

// readers returns the sessions that wait for a reply's event, or else all of
// them. Cards are for everyone.
func (a *Adapter) readers(reply adapters.Reply) []*session {
	a.mu.Lock()
	defer a.mu.Unlock()
	waiting := slices.DeleteFunc(slices.Clone(a.sessions), func(s *session) bool { return !s.awaits(reply.Event) })
	if len(waiting) == 0 || reply.Kind == adapters.Card {
		return slices.Clone(a.sessions)
	}
	return waiting
}

func (a *Adapter) attach(s *session) (detach func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sessions = append(a.sessions, s)
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.sessions = slices.DeleteFunc(a.sessions, func(other *session) bool { return other == s })
	}
}
