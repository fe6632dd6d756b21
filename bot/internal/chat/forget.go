package chat

import (
	"context"
	"errors"
	"slices"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/wording"
	"azubi/skills/runs"
	"azubi/storage"
)

// ForgetAnswers destroys the unsent answers of runs, and returns the runs that had
// one. An answer that had begun to stream is closed with a word.
func (o *Outbox) ForgetAnswers(tx *storage.Tx, of []runs.ID) (unsent []runs.ID) {
	forgetReplies(tx, func(e outgoing) bool {
		if !slices.Contains(of, e.Post.Run) {
			return false
		}
		if e.Edits != "" {
			notice := adapters.Reply{Kind: adapters.Notice, Text: e.Post.Basis.Language.Say(wording.Unfinished)}
			o.add(tx, outgoing{Post: Post{Place: e.Post.Place}, Reply: notice, Edits: e.Edits, Excuse: true})
		}
		unsent = append(unsent, e.Post.Run)
		return true
	})
	return unsent
}

// ForgetReplies destroys the unsent replies that match. The text of an unreadable one is its whole record.
func ForgetReplies(tx *storage.Tx, match func(post Post, text string) bool) {
	forgetReplies(tx, func(e outgoing) bool { return match(e.Post, e.Reply.Text+e.Unreadable) })
}

func forgetReplies(tx *storage.Tx, match func(outgoing) bool) {
	for _, table := range []storage.Table[outgoing]{queued, parked} {
		for key, e := range table.Readable(tx, "") {
			if match(e) {
				table.Delete(tx, key)
			}
		}
	}
}

// Forget destroys a question. If it is still open, the verdict takes the place of its words in the chat.
func (qs *Questions) Forget(tx *storage.Tx, id, verdict string) {
	question, ok := questions.Get(tx, id)
	if !ok {
		return
	}
	if !question.Closed {
		ForgetReplies(tx, func(post Post, _ string) bool { return post.Question == id })
		question.Text = ""
		qs.close(tx, question, question.Language.Word(verdict), nil)
	}
	questions.Delete(tx, id)
}

// ForgetCaused is Forget for the open questions that a deleted message gave rise to.
func (qs *Questions) ForgetCaused(tx *storage.Tx, platform, message string) {
	for _, id := range caused.Scan(tx, storage.Key(platform, message)) {
		qs.Forget(tx, id, wording.QuoteDeleted)
	}
}

// ForgetAll is Forget for each question that matches.
func (qs *Questions) ForgetAll(tx *storage.Tx, verdict string, match func(Question) bool) {
	for id, question := range questions.Readable(tx, "") {
		if match(question) {
			qs.Forget(tx, id, verdict)
		}
	}
}

// AbandonQuestions closes the open questions that match without telling anyone.
func AbandonQuestions(tx *storage.Tx, match func(Question) bool) {
	held.Clear(tx, "")
	for _, question := range questions.Readable(tx, "") {
		if !question.Closed && match(question) {
			question.storeClosed(tx)
		}
	}
}

// ForgetBefore destroys the closed questions, unsent replies and posts from before a
// time. The post of an answer stays, since a late vote needs it. It holds no words.
func ForgetBefore(ctx context.Context, db *storage.DB, before time.Time) error {
	expireReplies := func(table storage.Table[outgoing]) error {
		return table.Sweep(ctx, db, func(tx *storage.Tx, key string, e outgoing) {
			if e.Reply.Stored.Before(before) {
				table.Delete(tx, key)
				messages.Delete(tx, e.Edits)
			}
		})
	}
	return errors.Join(
		expireReplies(queued), expireReplies(parked),
		questions.Sweep(ctx, db, func(tx *storage.Tx, _ string, q Question) { q.expireRecord(tx, before) }),
		latest.Sweep(ctx, db, func(tx *storage.Tx, key, id string) {
			if !IsOpen(tx, id) {
				latest.Delete(tx, key)
			}
		}),
		lines.Sweep(ctx, db, func(tx *storage.Tx, key string, line []string) {
			if !slices.ContainsFunc(line, func(id string) bool { return IsOpen(tx, id) }) {
				lines.Delete(tx, key)
			}
		}),
		posts.Sweep(ctx, db, func(tx *storage.Tx, key string, post Post) { post.expire(tx, key, before) }))
}

func (q Question) expireRecord(tx *storage.Tx, before time.Time) {
	switch {
	case !q.Closed:
	case q.Expires.Before(before):
		questions.Delete(tx, q.ID)
		for _, shown := range q.Shown {
			messages.Delete(tx, shown.Reply)
		}
	case q.Text != "":
		q.storeClosed(tx)
	}
}

func (p Post) expire(tx *storage.Tx, key string, before time.Time) {
	switch {
	case p.TakesVotes() || IsOpen(tx, p.Question):
	case p.Sent.IsZero(): // its age is unknown, so it counts from now
		p.Sent = tx.Now()
		posts.Put(tx, key, p)
	case p.Sent.Before(before):
		posts.Delete(tx, key)
		messages.Delete(tx, p.Opening)
	}
}
