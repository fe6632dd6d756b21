package forget

import (
	"context"
	"errors"
	"slices"

	"azubi/bot/internal/agent"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/skills/sources"
	"azubi/storage"
	"azubi/storage/jobs"
)

// QuotesJob is queued, with a run's id as its key, when that run's request has been deleted.
const QuotesJob = "forget.quotes"

// quoted has the deleted messages that wait for their [QuotesJob].
const quoted storage.Table[review.Deleted] = "forget.quotes"

// Message forgets a deleted message, a person's or the bot's. What a person
// taught with it is the team's, and stays until it is unlearned. Its files go, even as sources.
func (f *Forgetter) Message(tx *storage.Tx, platform, message string) {
	post, _ := chat.PostOf(tx, platform, message)
	f.answer(tx, post.Run)
	if requested := conversation.ForgetMessage(tx, platform, message); len(requested) > 0 {
		f.request(tx, requested)
	}
	f.Questions.ForgetCaused(tx, platform, message)
	sources.ForgetMessage(tx, platform, message)
}

// request forgets what has come of the runs for one message.
func (f *Forgetter) request(tx *storage.Tx, requested []runs.ID) {
	first, _ := runs.Get(tx, everything, requested[0])
	key := storage.Ordinal(first.ID)
	quoted.Put(tx, key, review.Deleted{
		Runs: requested, Corrected: corrected(tx, first), Fingerprint: skills.Check{Asker: first.Author, Request: first.Request}.Fingerprint(),
	})
	jobs.Enqueue(tx, QuotesJob, key)
	for _, run := range requested {
		runs.Forget(tx, f.Library, run)
	}
	f.Agent.Withdraw(tx, func(call agent.Pending) bool { return slices.Contains(requested, call.Run) })
	for _, id := range requested[1:] { // whose questions came of a 👎 or an approval
		later, _ := runs.Get(tx, everything, id)
		f.Questions.ForgetCaused(tx, later.Source.Platform, later.Source.Message)
	}
	for _, unsent := range f.Outbox.ForgetAnswers(tx, requested) { // which nobody could delete
		f.answer(tx, unsent)
	}
}

func (f *Forgetter) answer(tx *storage.Tx, of runs.ID) {
	run, ok := runs.Get(tx, everything, of)
	if !ok {
		return
	}
	conversation.ForgetAnswer(tx, run.Conversation, run.ID)
	f.Editor.ForgetAnswer(tx, run)
	run.Reply = ""
	runs.Save(tx, run)
}

// corrected returns the runs that a run's request was taken as feedback on.
func corrected(tx *storage.Tx, by runs.Run) []runs.ID {
	return slices.DeleteFunc(by.Correctable(tx), func(earlier runs.ID) bool {
		return !slices.ContainsFunc(runs.FeedbackOn(tx, earlier), func(f runs.Feedback) bool { return f.SaidIn == by.ID })
	})
}

// Quotes is the handler of [QuotesJob]. It searches the checks, proposals and tickets,
// which takes too long for the transaction of a deletion.
func (f *Forgetter) Quotes(ctx context.Context, key string) error {
	message, err := storage.Read(f.DB, func(tx *storage.Tx) review.Deleted {
		message, _ := quoted.Get(tx, key)
		return message
	})
	if err != nil || len(message.Runs) == 0 {
		return err
	}
	err = errors.Join(
		review.ForgetMessage(ctx, f.DB, message, func(tx *storage.Tx, id string) { f.Cards.Forget(tx, id, wording.QuoteDeleted) }),
		skills.ForgetRequest(ctx, f.DB, message.Fingerprint))
	if err != nil {
		return err
	}
	return f.DB.Update(func(tx *storage.Tx) error {
		quoted.Delete(tx, key)
		return nil
	})
}
