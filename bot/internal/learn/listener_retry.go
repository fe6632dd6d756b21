package learn

import (
	"context"
	"strconv"
	"time"
	"unicode/utf8"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

// retryJob is queued, with a run's id as its key, when the model has failed to read that run's request.
const retryJob = "listener.retry"

const unheard storage.Table[origin.Origin] = "listener.unheard" // by run

const (
	// longestOutage is how long a message waits for the model. It outlasts a day's budget.
	longestOutage = 25 * time.Hour
	// longestRule is in characters. A longer message can only be kept as a note.
	longestRule = 500
)

// queueRetry tries again at once, unless the turn has just found the model out of reach.
func queueRetry(tx *storage.Tx, from origin.Origin, id runs.ID) {
	key, due := strconv.FormatUint(uint64(id), 10), tx.Now()
	if run, _ := runs.Get(tx, from.Actor.Audience, id); run.Ended() == runs.Unavailable {
		due = due.Add(time.Minute)
	}
	unheard.Put(tx, key, from)
	jobs.EnqueueAt(tx, retryJob, key, due)
}

// RetryNow makes due all messages that wait for the model. A restart often comes with a mended setting.
func (l *Listener) RetryNow() error {
	if !l.Model.Configured() {
		return nil
	}
	waiting, err := storage.Read(l.DB, func(tx *storage.Tx) bool {
		for range unheard.Keys(tx, "") {
			return true
		}
		return false
	})
	if !waiting {
		return err
	}
	return l.DB.Update(func(tx *storage.Tx) error {
		for key := range unheard.Keys(tx, "") {
			jobs.Enqueue(tx, retryJob, key)
		}
		return nil
	})
}

// retry uses the main model, since the cheap one may be what has failed. It waits
// out an outage. After any other failure, it asks the person instead.
func (l *Listener) retry(ctx context.Context, key string) error {
	from, err := storage.Read(l.DB, func(tx *storage.Tx) origin.Origin {
		from, _ := unheard.Get(tx, key)
		return from
	})
	if err != nil || from.Actor.ID == "" {
		return err
	}
	id, _ := strconv.ParseUint(key, 10, 64)
	keep, err := l.hear(ctx, from, runs.ID(id), false)
	cause := llm.CauseOf(err)
	if err != nil && cause == "" {
		return err
	}
	return l.DB.Update(func(tx *storage.Tx) error {
		if cause != "" {
			x := l.exchangeOf(tx, from, runs.ID(id))
			if waited := tx.Now().Sub(x.run.Started); !cause.Particular() && waited < longestOutage {
				jobs.EnqueueAt(tx, retryJob, key, tx.Now().Add(min(max(waited, time.Minute), origin.OutagePause)))
				return nil
			}
			l.settle(tx, x, reading{}, []prepared{x.verbatim(from.Say(wording.Unheard, cause))}, nil)
		} else if keep != nil {
			keep(tx)
		}
		unheard.Delete(tx, key)
		l.Questions.Release(tx, from)
		return nil
	})
}

// verbatim is the whole message as one doubtful lesson.
func (x exchange) verbatim(preface string) prepared {
	whole := lesson{Kind: rule, Lasting: unsure, Text: x.run.Request, Quote: x.run.Request}
	if utf8.RuneCountInString(whole.Text) > longestRule {
		whole.Kind = fact
	} else if len(x.inPlay) > 0 {
		whole.Skill = x.inPlay[0].Name
	}
	return prepared{lesson: whole, preface: preface}
}
