package learn

import (
	"slices"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

// A filedResult is the note that holds what a conversation has produced.
type filedResult struct {
	Note skills.ID `json:"note"`
	Run  runs.ID   `json:"run"`
	// Replaces is the confirmed note on the same subjects that came before it.
	Replaces skills.ID `json:"replaces,omitempty"`
	// Untold is the post of the notice about it, until that is sent.
	Untold *chat.Post `json:"untold,omitempty"`
}

// announceJob is queued, with a conversation's key, when a result of it has been filed.
const announceJob = "learning.announce"

// lull is how long a conversation has to be quiet for its result to count as the last version.
const lull = 15 * time.Minute

const results storage.Table[filedResult] = "learning.results" // by conversation

// Unconfirmed returns the note of a conversation that waits for a member's word, and the run that it is from.
func (e *Editor) Unconfirmed(tx *storage.Tx, audience access.Audience, conversation uint64) (skills.Header, runs.ID, bool) {
	filed, _ := results.Get(tx, storage.Ordinal(conversation))
	note, _ := e.library.Header(tx, audience, filed.Note)
	return note, filed.Run, note.State == skills.Live && note.Unconfirmed
}

// FileResult keeps a run's reply as its conversation's one unconfirmed note. That is announced after a [lull].
func (e *Editor) FileResult(tx *storage.Tx, from origin.Origin, run runs.Run, title string, subjects []string) error {
	var praiser access.UserID
	for _, vote := range runs.FeedbackOn(tx, run.ID) {
		if vote.Kind == runs.Down {
			return nil
		} else if vote.Kind == runs.Up && vote.Author == from.Actor.ID {
			praiser = vote.Author
		}
	}
	edit := skills.NewNote(title+"\n\n"+run.Reply, skills.About{Topic: skills.Result, Unconfirmed: true, Subjects: e.subjects(tx, from, run.Request, subjects)})
	filed, _ := results.Get(tx, storage.Ordinal(run.Conversation))
	switch earlier, _ := e.library.Header(tx, access.Within(run.Scope), filed.Note); {
	case filed.Run > run.ID:
		return nil
	case earlier.State != skills.Live || aboutOthers(earlier.Subjects, edit.About.Subjects): // as when a direct chat turns to the next customer
		filed.Replaces = 0
	case earlier.Unconfirmed:
		edit.Op, edit.ID, edit.Base = skills.Revise, earlier.ID, earlier.Revision
	default:
		filed.Replaces = earlier.ID
	}
	change := from.Change(from.Say(wording.ReasonResult), edit)
	applied, err := e.library.Apply(tx, access.Itself(access.Upkeep, run.Scope), change)
	if err != nil {
		return err
	}
	key, post := storage.Ordinal(run.Conversation), chat.PostFor(from)
	post.Conversation, post.Result = run.Conversation, run.ID
	results.Put(tx, key, filedResult{Note: applied.Written[0].ID, Run: run.ID, Replaces: filed.Replaces, Untold: &post})
	jobs.EnqueueAt(tx, announceJob, key, tx.Now().Add(lull))
	if praiser == "" {
		return nil
	}
	if text := e.Rate(tx, from, run.Conversation, run.ID, runs.Up); text != "" {
		e.outbox.Add(tx, post, adapters.Reply{Kind: adapters.Notice, Text: text})
	}
	return nil
}

// announce says that a conversation's result has been filed, unless the talk goes on or someone has decided the note.
func (e *Editor) announce(tx *storage.Tx, key string) {
	filed, _ := results.Get(tx, key)
	post := filed.Untold
	if post == nil {
		return
	}
	if last := conversation.Load(tx, post.Conversation).LastTurn; !last.After(tx.Now()) && tx.Now().Before(last.Add(lull)) {
		jobs.EnqueueAt(tx, announceJob, key, last.Add(lull))
		return
	}
	filed.Untold = nil
	results.Put(tx, key, filed)
	if note, _, waits := e.Unconfirmed(tx, access.Within(post.Basis.Scopes...), post.Conversation); waits {
		language := post.Basis.Language
		e.outbox.Add(tx, *post, adapters.Reply{Kind: adapters.Notice, Text: language.Say(wording.NotedUnconfirmed, noteLabel(language, note))})
	}
}

func aboutOthers(a, b []string) bool {
	return len(a) > 0 && len(b) > 0 && !slices.ContainsFunc(a, func(subject string) bool { return slices.Contains(b, subject) })
}

// Confirm makes a note count, and returns what to say.
func (e *Editor) Confirm(tx *storage.Tx, from origin.Origin, note skills.Header) (string, error) {
	_, err := e.library.Apply(tx, from.Actor, e.wordless(tx, from, from.Say(wording.ReasonConfirmed), []skills.Edit{note.Edit(skills.Confirm)}))
	return from.Say(wording.Confirmed, noteLabel(from.Language, note)), err
}

// Rate lets a member's vote on a run confirm or withdraw the note that was made of it. It returns what to say.
func (e *Editor) Rate(tx *storage.Tx, from origin.Origin, conversation uint64, run runs.ID, kind runs.Kind) string {
	filed, _ := results.Get(tx, storage.Ordinal(conversation))
	note, _ := e.library.Header(tx, from.Actor.Audience, filed.Note)
	confirmedAlready := kind == runs.Up && !note.Unconfirmed
	if filed.Run != run || note.State != skills.Live || confirmedAlready {
		return ""
	}
	text, err := from.Say(wording.NoteWithdrawn, note.Ref()), error(nil)
	if kind != runs.Up {
		_, err = e.library.Apply(tx, from.Actor, e.wordless(tx, from, from.Say(wording.ReasonWithdrawn), e.library.Forgetting(tx, note)))
	} else if text, err = e.Confirm(tx, from, note); err == nil {
		if older, ok := e.library.Get(tx, from.Actor.Audience, filed.Replaces); ok && older.State == skills.Live && len(older.Subjects) > 0 {
			e.replace(tx, from, note.ID, older)
		}
	}
	withdrawnUnseen := kind != runs.Up && filed.Untold != nil && note.Unconfirmed
	if err != nil || withdrawnUnseen {
		return ""
	}
	return text
}
