package learn

import (
	"context"
	"log/slog"
	"slices"

	"azubi/adapters/llm"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/reviewing"
	"azubi/skills"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

// Listener has the model read each message for its lessons. What a message means is the model's
// to say. The listener checks what code can know, and then keeps a lesson, asks, or says why it can't.
type Listener struct {
	DB        *storage.DB
	Library   *skills.Library
	Model     *llm.Client
	Editor    *Editor
	Writer    *reviewing.Writer
	Questions *chat.Questions
	Outbox    *chat.Outbox
	// Careful asks before it keeps anything, for a model that often misjudges.
	Careful bool
	Log     *slog.Logger
}

// Register hands the listener's jobs to a runner. Without a model they stay stored.
func (l *Listener) Register(runner *jobs.Runner) {
	if l.Model.Configured() {
		runner.Handle(retryJob, l.retry)
		runner.Handle(SupersedeJob, l.supersede)
	}
}

// Hear makes the first try at a run's request, and may do so while the turn is under way. Call keep once
// the turn is over. It is nil if there is nothing to do. If the model has failed, it queues another try.
func (l *Listener) Hear(ctx context.Context, from origin.Origin, id runs.ID) (keep func(*storage.Tx), err error) {
	keep, err = l.hear(ctx, from, id, true)
	if cause := llm.CauseOf(err); cause != "" {
		l.Log.Info("a message will be listened to again", "run", id, "cause", cause)
		return func(tx *storage.Tx) { queueRetry(tx, from, id) }, nil
	}
	return keep, err
}

func (l *Listener) hear(ctx context.Context, from origin.Origin, id runs.ID, cheap bool) (keep func(*storage.Tx), err error) {
	var x exchange
	material, err := storage.Read(l.DB, func(tx *storage.Tx) string {
		x = l.exchangeOf(tx, from, id)
		return l.material(tx, &x)
	})
	if err != nil || x.run.Request == "" {
		return nil, err
	}
	heard, err := read(ctx, l.Model, x.account("listen"), material, cheap)
	if heard.For == later && len(heard.Lessons) == 0 && x.corrected.ID != 0 && !x.mayAnswer { // it has heard something, but not said what
		heard.Lessons = []lesson{x.verbatim("").lesson}
	}
	var files *attachments
	if err == nil {
		files, err = l.handedOver(x, heard)
	}
	nothingToDo := len(heard.Lessons) == 0 && !heard.Revision && x.open.ID == "" && files == nil
	if err != nil || nothingToDo {
		return nil, err
	}
	var lessons []prepared
	for i, next := range heard.Lessons {
		if !slices.ContainsFunc(heard.Lessons[:i], next.repeats) {
			lessons = append(lessons, l.prepare(ctx, x, next))
		}
	}
	return func(tx *storage.Tx) { l.settle(tx, x, heard, lessons, files) }, ctx.Err()
}

// account is the sender's, but leaves room for the calls that people wait for.
func (x exchange) account(purpose string) llm.Account {
	account := x.from.Account(purpose)
	account.Background = true
	return account
}
