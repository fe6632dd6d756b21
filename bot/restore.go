package bot

import (
	"slices"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/agent"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/forget"
	"azubi/bot/internal/logins"
	"azubi/bot/internal/schedules"
	"azubi/skills"
	"azubi/skills/review"
	"azubi/storage"
	"azubi/storage/jobs"
)

// restored has when the database was last restored.
const restored storage.Table[time.Time] = "restored"

// AfterRestore keeps a restored database from doing again what was done since
// its backup: no stored event is handled, no reply sent, and no call approved.
func AfterRestore(tx *storage.Tx) {
	restored.Put(tx, "at", tx.Now())
	inbox.Clear(tx, "")
	parked.Clear(tx, "")
	held.Clear(tx, "")
	logins.Clear(tx)
	chat.ForgetReplies(tx, func(chat.Post, string) bool { return true })
	chat.AbandonQuestions(tx, agent.AsksApproval)
	for job := range jobs.All(tx) {
		if !slices.Contains([]string{skills.SummaryJob, skills.MirrorJob, chat.ExpiryJob, review.TrialJob, review.PlanJob, forget.QuotesJob}, job.Kind) {
			jobs.Cancel(tx, job.Kind, job.Key)
		}
	}
	jobs.SkipMissed(tx)
	for _, s := range schedules.All(tx) {
		if s = s.Advance(tx); s.Kind == schedules.Request && s.Next.Before(tx.Now()) { // its one time may have had its effect
			s.Failed(tx)
		}
	}
}

// predates reports whether an event is from before a restore, and so may have been handled.
// A restore that lies in the future was timed by a wrong clock, and holds nothing back.
func predates(tx *storage.Tx, event adapters.Event) bool {
	at, _ := restored.Get(tx, "at")
	if event.Sent.IsZero() || event.Type == adapters.Deletion || at.After(tx.Now()) {
		return false
	}
	return event.Sent.Before(at)
}
