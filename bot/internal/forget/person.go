package forget

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"azubi/bot/internal/agent"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/hints"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/logins"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/schedules"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/skills/sources"
	"azubi/storage"
)

// Person destroys a person's text and what was derived from it, and leaves the team's rules without their name.
func (f *Forgetter) Person(tx *storage.Tx, actor access.Actor, user access.UserID, keepNotes bool) error {
	subjects := f.subjects(tx)
	documents, err := f.Library.Erase(tx, actor, user, keepNotes)
	if err != nil {
		return err
	}
	files, err := sources.Erase(tx, actor, user, keepNotes)
	if err != nil {
		return err
	}
	schedules.CancelAll(tx, actor, user)
	hints.ForgetPerson(tx, user)
	logins.EndAll(tx, user)
	quotesTheirs := quoting(tx, user, files)
	gone := f.eraseRuns(tx, user, documents, quotesTheirs)
	if err := f.Library.Destroy(tx, actor, gone.notes); err != nil {
		return err
	}
	documents = append(documents, gone.notes...)
	maps.Copy(gone.conversations, conversation.ForgetPerson(tx, user, documents, quotesTheirs))
	learn.ForgetPerson(tx, user)
	reviewing.ForgetDrafts(tx, documents)
	left := f.subjects(tx)
	origin.Unbind(tx, func(subject string) bool { return subjects[subject] && !left[subject] })
	for _, id := range review.Erase(tx, user, gone.runs, documents) {
		f.Cards.Forget(tx, id, wording.QuestionErased)
	}
	names := namer(tx, user)
	chat.ForgetReplies(tx, func(post chat.Post, text string) bool {
		theirs := post.Place.Person == user || post.Basis.Requester == user || strings.Contains(text, string(user))
		return theirs || gone.conversations[post.Conversation] || names(text)
	})
	f.Questions.ForgetAll(tx, wording.QuestionErased, func(q chat.Question) bool {
		theirs := q.Target.Owner == user || storage.Record{Value: q.Action}.Mentions(string(user))
		namesThem := q.Closed && names(q.Text)
		return theirs || namesThem || gone.runs[agent.RunOf(q)]
	})
	runs.EraseSpender(tx, user)
	return tx.Anonymise(string(user), string(access.Erased))
}

// quoting returns a function that reports whether quotes have a person's request, or one of the sources that went with them.
func quoting(tx *storage.Tx, user access.UserID, destroyed []sources.ID) func(conversation.Quotes) bool {
	ofDestroyed := func(passage conversation.Labelled) bool { return slices.Contains(destroyed, passage.Source) }
	theirs := func(id runs.ID) bool {
		run, _ := runs.Get(tx, everything, id)
		return run.Author == user
	}
	return func(q conversation.Quotes) bool {
		return slices.ContainsFunc(q.Passages, ofDestroyed) || slices.ContainsFunc(q.Runs, theirs)
	}
}

func (f *Forgetter) subjects(tx *storage.Tx) map[string]bool {
	names := map[string]bool{}
	for _, subject := range f.Library.Subjects(tx, everything) {
		names[subject.Name] = true
	}
	return names
}

// namer returns a function that reports whether a message of the bot has the person's name.
func namer(tx *storage.Tx, user access.UserID) func(text string) bool {
	name := regexp.QuoteMeta(wording.Text(access.Name(tx, user)))
	return regexp.MustCompile(`(^|[^\pL\d])` + name + `($|[^\pL\d])`).MatchString
}

// erased is what goes with a person's runs.
type erased struct {
	conversations map[uint64]bool
	runs          map[runs.ID]bool
	// notes are the unconfirmed ones that were made of those runs. They are yet to be destroyed.
	notes []skills.ID
}

// eraseRuns removes the conversations that may quote a person or their destroyed documents, and the text
// of the runs in them. A note that was made of such a run can be quoted by a later run in turn.
func (f *Forgetter) eraseRuns(tx *storage.Tx, user access.UserID, documents []skills.ID, quotesTheirs func(conversation.Quotes) bool) erased {
	gone := erased{conversations: conversation.ForgetPerson(tx, user, documents, quotesTheirs), runs: map[runs.ID]bool{}}
	destroyed := func(use runs.Use) bool {
		return slices.Contains(documents, use.ID) || slices.Contains(gone.notes, use.ID)
	}
	theirs := map[runs.ID]bool{}
	for run := range runs.After(tx, 0) {
		if run.Author == user || theirs[run.Reconsiders] || theirs[run.Continues] {
			theirs[run.ID] = true
			run.Source, run.Skills = skills.Source{}, slices.DeleteFunc(run.Skills, destroyed)
		} else if !gone.conversations[run.Conversation] && !slices.ContainsFunc(run.Notes, destroyed) {
			continue
		}
		runs.Erase(tx, f.Library, run)
		gone.runs[run.ID] = true
		if note, of, ok := f.Editor.Unconfirmed(tx, everything, run.Conversation); ok && of == run.ID {
			gone.notes = append(gone.notes, note.ID)
		}
	}
	return gone
}
