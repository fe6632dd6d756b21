package chat

import (
	"context"
	"errors"
	"math/bits"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/lanes"
	"azubi/storage"
)

const (
	firstPause   = time.Second
	longestPause = 5 * time.Minute
	// With the longest pause, this many attempts outlast a weekend.
	mostAttempts = 1000
)

// send tries a lane's replies in order, and stops at one that has to wait.
func (o *Outbox) send(ctx context.Context, lane string) (again time.Duration, err error) {
	if o.adapters[storage.Parts(lane)[0]] == nil {
		return 0, nil
	}
	for ctx.Err() == nil {
		if err := o.storeResult(lane); err != nil {
			return 0, err
		}
		next, err := storage.Read(o.db, func(tx *storage.Tx) lanes.Head[outgoing] {
			next := lanes.First(tx, queued, lane)
			next.Record.Reply.Replaces, _ = messages.Get(tx, next.Record.Edits)
			return next
		})
		wait := next.Record.wait(o.db.Now())
		switch {
		case err != nil:
		case next.Key == "":
			o.showStreams(ctx, lane)
			return 0, nil
		case next.Unreadable != "":
			err = o.parkUnreadable(next)
		case laneOf(next.Record.Post.Place) != lane:
			err = o.requeue(next.Key)
		case wait > 0:
			return wait, nil
		default:
			err = o.attempt(ctx, lane, next.Key, next.Record)
		}
		if errors.Is(err, adapters.ErrOffline) {
			return 0, nil
		}
		if err != nil {
			return 0, err
		}
	}
	return 0, o.storeResult(lane)
}

// wait is how long a reply has yet to pause. A longer time than any pause comes from a clock that ran ahead.
func (e outgoing) wait(now time.Time) time.Duration {
	wait := e.NotBefore.Sub(now)
	if e.Obsolete || wait > longestPause {
		return 0
	}
	return wait
}

// requeue moves a reply into its place's lane. In stored databases, direct messages can share one.
func (o *Outbox) requeue(key string) error {
	return o.db.Update(func(tx *storage.Tx) error {
		if e, ok := queued.Get(tx, key); ok {
			queued.Delete(tx, key)
			o.queue(tx, e)
		}
		return nil
	})
}

// attempt tries to send a reply, and leaves what came of it to [Outbox.storeResult].
func (o *Outbox) attempt(ctx context.Context, lane, key string, e outgoing) error {
	var message string
	var failure error
	if e.wanted() {
		e.Reply.Again = e.Attempts > 0 || e.Reply.Stored.Before(o.started) || e.Reply.Stored.After(o.db.Now())
		message, failure = o.speak(ctx, &e)
	}
	interrupted := failure != nil && ctx.Err() != nil
	if interrupted || errors.Is(failure, adapters.ErrOffline) {
		return failure
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.unstored[lane] = func(tx *storage.Tx) error {
		switch {
		case errors.Is(failure, errUnfit):
			o.divert(tx, key)
		case failure != nil:
			o.postpone(tx, key, failure)
		default:
			settle(tx, key, e, message)
		}
		return nil
	}
	return nil
}

// storeResult writes the result of a lane's last attempt. Until that works
// nothing is sent, so a full disk makes no reply go out twice.
func (o *Outbox) storeResult(lane string) error {
	o.mu.Lock()
	store := o.unstored[lane]
	o.mu.Unlock()
	if store == nil {
		return nil
	}
	if err := o.db.Update(store); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.unstored, lane)
	return nil
}

// wanted is false for an edit of a message that never went out, unless it holds an answer.
func (e outgoing) wanted() bool {
	lostEdit := e.Edits != "" && e.Reply.Replaces == "" && e.Reply.Kind != adapters.Answer
	return !e.Obsolete && !lostEdit
}

// settle takes a reply out of the queue. The message is empty if it was dropped.
func settle(tx *storage.Tx, key string, e outgoing, message string) {
	queued.Delete(tx, key)
	undoable := len(e.Post.Changes) > 0 // so its message may be edited again
	if e.Edits != "" && undoable {
		noteChanges(tx, e)
	} else if e.Edits != "" {
		messages.Delete(tx, e.Edits)
	}
	if message == "" || e.Reply.Replaces != "" {
		return
	}
	if e.Reply.Partial || undoable {
		e.Post.Opening = e.Reply.ID
	}
	e.Post.Sent = tx.Now()
	posts.Put(tx, storage.Key(e.Post.Place.Platform, message), e.Post)
	if e.Post.Question != "" || e.Post.Opening != "" {
		messages.Put(tx, e.Reply.ID, message)
	}
}

// noteChanges gives an edited message the changes that its Undo button now stands for.
func noteChanges(tx *storage.Tx, edit outgoing) {
	key := storage.Key(edit.Post.Place.Platform, edit.Reply.Replaces)
	if post, ok := posts.Get(tx, key); ok {
		post.Changes, post.Opening = edit.Post.Changes, edit.Edits
		posts.Put(tx, key, post)
	}
}

func (o *Outbox) postpone(tx *storage.Tx, key string, failure error) {
	e, ok := queued.Get(tx, key)
	if !ok {
		return // it was forgotten meanwhile
	}
	e.NotBefore = tx.Now().Add(min(firstPause<<min(e.Attempts, 16), longestPause))
	e.Attempts++
	e.Failure = failure.Error()
	hopeless := errors.Is(failure, adapters.ErrUndeliverable) || e.Attempts >= mostAttempts
	if o.isUpload(e) && (hopeless || e.Attempts >= mostUploads) {
		tx.OnCommit(func() { o.log.Warn("a file wasn't sent", "reply", e.Reply.ID, "error", failure) })
		queued.Delete(tx, key)
		o.giveUpFile(tx, e)
		return
	}
	if e.Reaction { // it isn't worth a wait
		queued.Delete(tx, key)
		return
	}
	if hopeless && e.Edits != "" && e.Reply.Kind == adapters.Answer { // someone may have deleted the streamed message
		e.Edits, e.NotBefore, hopeless = "", time.Time{}, false
	}
	if hopeless || bits.OnesCount(uint(e.Attempts)) == 1 { // the first, second, fourth and so on
		tx.OnCommit(func() {
			o.log.Warn("a reply wasn't sent", "reply", e.Reply.ID, "attempts", e.Attempts, "parked", hopeless, "error", failure)
		})
	}
	if hopeless {
		queued.Delete(tx, key)
		parked.Put(tx, key, e)
	} else {
		queued.Put(tx, key, e)
	}
}
