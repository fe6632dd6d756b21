package matrix

import (
	"context"
	"sync"
	"time"
)

// lookupPatience is how long rooms wait for an answer that they all depend on.
const lookupPatience = 5 * time.Second

// lookups keeps answers of the server that every room depends on, such as what a
// configured alias stands for. One that is slow or fails is waited for once. After
// that, callers do without, while it is tried again in the background.
type lookups[K ~string, V any] struct {
	session *session
	fetch   func(context.Context, K) (V, error)

	mu  sync.Mutex
	all map[K]*lookup[V]
}

type lookup[V any] struct {
	value V
	// done closes once the value is there.
	done     chan struct{}
	deadline time.Time
	expired  bool
	cancel   context.CancelFunc
}

func newLookups[K ~string, V any](s *session, fetch func(context.Context, K) (V, error)) *lookups[K, V] {
	return &lookups[K, V]{session: s, fetch: fetch, all: map[K]*lookup[V]{}}
}

// get returns the answer, or false if there is none in time.
func (l *lookups[K, V]) get(ctx context.Context, key K) (value V, ok bool) {
	one := l.current(key)
	if !one.finished() {
		select {
		case <-one.done:
		case <-time.After(time.Until(one.deadline)):
		case <-ctx.Done():
		}
	}
	if !one.finished() {
		return value, false
	}
	return one.value, true
}

func (one *lookup[V]) finished() bool {
	select {
	case <-one.done:
		return true
	default:
		return false
	}
}

// current returns a key's lookup, which it starts if need be.
func (l *lookups[K, V]) current(key K) *lookup[V] {
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.all[key]
	if old != nil && !old.expired {
		return old
	}
	one := &lookup[V]{done: make(chan struct{}), deadline: time.Now().Add(lookupPatience)}
	if old != nil && !old.finished() {
		time.AfterFunc(time.Until(old.deadline), old.cancel) // some may wait for it until then
		if time.Now().After(old.deadline) {
			one.deadline = old.deadline // it has been waited for already
		}
	}
	l.all[key] = one
	one.cancel = l.session.background(func(ctx context.Context) {
		fetch := func() (err error) {
			one.value, err = l.fetch(ctx, key)
			return err
		}
		if l.session.persist(ctx, fetch, "room", key) == nil {
			close(one.done)
		}
	})
	return one
}

// expire makes the next get ask again.
func (l *lookups[K, V]) expire(key K) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if one := l.all[key]; one != nil {
		one.expired = true
	}
}

func (l *lookups[K, V]) expireAll() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, one := range l.all {
		one.expired = true
	}
}
