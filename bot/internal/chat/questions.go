package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// ExpiryJob is queued for each question, with its id as the key.
const ExpiryJob = "questions.expire"

// Question is a stored yes/no.
type Question struct {
	ID string `json:"id"`
	// Kind picks the handler, and Action is exactly what a yes makes it do.
	Kind   string          `json:"kind"`
	Action json.RawMessage `json:"action,omitempty"`
	// Whoever is permitted Needs on Target may answer.
	Needs  access.Action `json:"needs"`
	Target access.Target `json:"target"`
	// For may answer even outside its scope: in their direct chat, or in a channel that has changed.
	For access.UserID `json:"for,omitempty"`

	// Text stays in the chat when the question is closed, and HowTo gives way to the verdict.
	Text     string           `json:"text"`
	HowTo    string           `json:"how_to"`
	Language wording.Language `json:"language,omitempty"`
	Asked    time.Time        `json:"asked,omitzero"`
	Expires  time.Time        `json:"expires"`

	// Basis is that of a question in a conversation, until it is shown.
	Basis origin.Basis `json:"basis,omitzero"`
	// Cause is the platform and id of the event that gave rise to it, as a key.
	Cause string `json:"cause,omitempty"`
	// Lasting says that it takes nothing from that event, and so outlasts its deletion.
	Lasting bool `json:"-"`

	Shown  []showing `json:"shown,omitempty"`
	Closed bool      `json:"closed,omitempty"`
	Answer Answer    `json:"answer,omitzero"`
}

type showing struct {
	Place origin.Place `json:"place"`
	Basis origin.Basis `json:"basis,omitzero"`
	Reply string       `json:"reply"`
}

// Answer is a person's decision.
type Answer struct {
	By     access.UserID `json:"by"`
	Yes    bool          `json:"yes"`
	Reason string        `json:"reason,omitempty"`
}

// QuestionHandler gives one kind of question its effect.
type QuestionHandler struct {
	// Answered returns the verdict to show. After an error, which has to leave
	// everything unwritten, the question stays open.
	Answered func(tx *storage.Tx, from origin.Origin, question Question) (verdict string, err error)
	// Casual questions are about what to learn. An "ok" or a 👍 answers them too.
	Casual bool
	// Expired may be nil.
	Expired func(tx *storage.Tx, question Question)
	// Remarked, unless it is nil, gets what someone who may answer says instead
	// of yes or no. Its effect is nil if that wasn't about the question.
	Remarked func(ctx context.Context, from origin.Origin, question Question, text string) (effect func(*storage.Tx), err error)
}

// ErrClosed means that a question was answered already, or has expired.
var ErrClosed = errors.New(wording.QuestionIsClosed)

const (
	questions storage.Table[Question] = "questions"
	// held lists, by place, the questions that wait for a turn to end.
	held storage.Table[[]string] = "questions.held"
	// caused has the open questions that may quote an event.
	caused storage.Table[string] = "questions.caused" // by cause and question
)

// Questions stores yes/no questions. Word, emoji, button and command line all end in
// [Questions.Answer], and the first answer wins.
type Questions struct {
	db       *storage.DB
	outbox   *Outbox
	handlers map[string]QuestionHandler
}

// NewQuestions returns Questions without handlers.
func NewQuestions(db *storage.DB, out *Outbox) *Questions {
	return &Questions{db: db, outbox: out, handlers: map[string]QuestionHandler{}}
}

// Handle sets the handler for a kind of question.
func (qs *Questions) Handle(kind string, handler QuestionHandler) { qs.handlers[kind] = handler }

// Open stores a question without showing it. It makes up an id if there is none.
func (*Questions) Open(tx *storage.Tx, question Question) string {
	if question.ID == "" {
		question.ID = "q" + strconv.FormatUint(questions.NextID(tx), 10)
	}
	question.Asked = tx.Now()
	question.storeOpen(tx)
	if question.Cause != "" {
		caused.Put(tx, question.Cause+storage.Key(question.ID), question.ID)
	}
	return question.ID
}

func (q Question) storeOpen(tx *storage.Tx) {
	questions.Put(tx, q.ID, q)
	jobs.EnqueueAt(tx, ExpiryJob, q.ID, q.Expires)
}

// Ask opens a question in a conversation. [Questions.Release] shows it, so that it
// comes after the bot's answer and is what the next yes refers to.
func (qs *Questions) Ask(tx *storage.Tx, to origin.Origin, question Question) (id string) {
	ids, _ := held.Get(tx, to.Key())
	id = qs.Open(tx, question.addressed(to))
	held.Put(tx, to.Key(), append(ids, id))
	return id
}

// AskAside is Ask for a question that outsiders shouldn't read.
func (qs *Questions) AskAside(tx *storage.Tx, to origin.Origin, question Question) {
	if !to.Exposed() {
		qs.Ask(tx, to, question)
		return
	}
	question.For = to.Actor.ID
	qs.AskNow(tx, to.Aside(), question)
}

// AskNow is Ask without waiting for a turn to end.
func (qs *Questions) AskNow(tx *storage.Tx, to origin.Origin, question Question) (id string) {
	id = qs.Open(tx, question.addressed(to))
	qs.put(tx, to, id)
	return id
}

func (q Question) addressed(to origin.Origin) Question {
	q.Language, q.Basis, q.HowTo = to.Language, to.Basis(), cmp.Or(q.HowTo, to.Say(wording.HowToAnswer))
	if to.Event != "" && !q.Lasting {
		q.Cause = storage.Key(to.Platform, to.Event)
	}
	return q
}

func (qs *Questions) put(tx *storage.Tx, to origin.Origin, id string) {
	question, ok := questions.Get(tx, id)
	if !ok || question.Closed {
		return // its request was deleted while it was held
	}
	qs.Show(tx, id, to.Place, question.Basis, adapters.Reply{Kind: adapters.Question, Event: to.Event})
	lineUp(tx, to.Place, id)
}

// Release shows the questions that an event gave rise to.
func (qs *Questions) Release(tx *storage.Tx, from origin.Origin) {
	ids, ok := held.Get(tx, from.Key())
	if !ok {
		return
	}
	held.Delete(tx, from.Key())
	for _, id := range ids {
		qs.put(tx, from, id)
	}
}

// Show posts a question in a place. The reply needs no text.
func (qs *Questions) Show(tx *storage.Tx, id string, place origin.Place, basis origin.Basis, reply adapters.Reply) {
	question, _ := questions.Get(tx, id)
	reply.Text = wording.Paragraphs(question.Text, question.HowTo)
	reply.Yes, reply.No = buttonsOf(question.Language, reply.Kind == adapters.Card)
	reply.Notify = qs.awaited(question, place, basis)
	replyID := qs.outbox.Add(tx, Post{Place: place, Basis: basis, Question: id}, reply)
	question.Shown = append(question.Shown, showing{Place: place, Basis: basis, Reply: replyID})
	questions.Put(tx, id, question)
}

func buttonsOf(language wording.Language, card bool) (yes, no string) {
	if card {
		return language.Say(wording.ButtonApprove), language.Say(wording.ButtonReject)
	}
	return language.Say(wording.ButtonYes), language.Say(wording.ButtonNo)
}

// moveQuestion notes that a question's reply goes to someone's direct chat instead, where they may answer it.
func moveQuestion(tx *storage.Tx, id, reply string, direct origin.Place) {
	question, _ := questions.Get(tx, id)
	if i := slices.IndexFunc(question.Shown, func(s showing) bool { return s.Reply == reply }); i >= 0 {
		question.For, question.Shown[i].Place = direct.Person, direct
		questions.Put(tx, id, question)
		lineUp(tx, direct, id)
	}
}

// GetQuestion returns a question in any state.
func GetQuestion(tx *storage.Tx, id string) (Question, bool) { return questions.Get(tx, id) }

// ShownIn reports whether the question was posted in a place.
func (q Question) ShownIn(place origin.Place) bool {
	return slices.ContainsFunc(q.Shown, func(s showing) bool { return s.Place == place })
}

// IsOpen reports whether a question exists and waits for its answer.
func IsOpen(tx *storage.Tx, id string) bool {
	question, ok := questions.Get(tx, id)
	return ok && !question.Closed
}

// Answer decides a question and returns the verdict, which also replaces the
// question wherever it was shown.
func (qs *Questions) Answer(tx *storage.Tx, from origin.Origin, id string, yes bool, reason string) (verdict string, err error) {
	question, ok := questions.Get(tx, id)
	if !ok {
		return "", ErrClosed
	}
	if !yes && question.Needs == access.Countersign && from.Actor.ID == question.Target.Owner {
		question.Needs = access.Consent // whoever has asked may take it back
	}
	if err := question.admit(&from); err != nil {
		return "", err
	}
	if qs.expire(tx, question) || question.Closed {
		return "", ErrClosed
	}
	question.Answer = Answer{By: from.Actor.ID, Yes: yes, Reason: reason}
	made := WatchChanges(tx, from.Place)
	if verdict, err = qs.handlers[question.Kind].Answered(tx, from, question); err != nil {
		return "", err
	}
	qs.close(tx, question, verdict, made())
	return verdict, nil
}

// Answerer returns someone who responds to a question where it was shown. A member
// sees the team's part of it even if outsiders have come since. Whatever they are
// told in return then has the team in its basis, so that the outsiders don't hear it.
func Answerer(tx *storage.Tx, from origin.Origin, id string) origin.Origin {
	question, _ := questions.Get(tx, id)
	fromTeam := slices.ContainsFunc(question.Shown, func(s showing) bool {
		return slices.Contains(s.Basis.OrAssumed(s.Place).Scopes, access.Team)
	})
	if fromTeam && from.Exposed() && from.Actor.Role >= access.Member {
		from.Actor = from.Actor.Seeing(access.Team)
	}
	return from
}

// admit returns why someone may not answer.
func (q Question) admit(from *origin.Origin) error {
	if q.For == from.Actor.ID {
		from.Actor = from.Actor.Seeing(q.Target.Scope)
	}
	return access.Permit(from.Actor, q.Needs, q.Target)
}

// TakesRemarks reports whether a question is open, and takes more than yes and no.
func (qs *Questions) TakesRemarks(tx *storage.Tx, id string) bool {
	question, _ := questions.Get(tx, id)
	return !question.Closed && qs.handlers[question.Kind].Remarked != nil
}

// Remark hands words to a question, and returns their effect if they have one.
func (qs *Questions) Remark(ctx context.Context, from origin.Origin, id, text string) (effect func(*storage.Tx), err error) {
	question, err := storage.Read(qs.db, func(tx *storage.Tx) Question {
		question, _ := questions.Get(tx, id)
		return question
	})
	if remarked := qs.handlers[question.Kind].Remarked; remarked != nil && !question.Closed && question.admit(&from) == nil {
		return remarked(ctx, from, question, text)
	}
	return nil, err
}

// Close ends a question without an answer. It reports whether that was still open.
func (qs *Questions) Close(tx *storage.Tx, id, verdict string) bool {
	question, ok := questions.Get(tx, id)
	if ok && !question.Closed {
		qs.close(tx, question, verdict, nil)
	}
	return ok && !question.Closed
}

// Action encodes what a question is bound to.
func Action(bound any) json.RawMessage {
	encoded, _ := json.Marshal(bound) // only plain records are bound
	return encoded
}

// Expire is the handler of [ExpiryJob].
func (qs *Questions) Expire(_ context.Context, id string) error {
	return qs.db.Update(func(tx *storage.Tx) error {
		question, ok := questions.Get(tx, id)
		if !ok || question.Closed || qs.expire(tx, question) {
			return nil
		}
		if ahead := question.Asked.Sub(tx.Now()); ahead > 0 { // the clock was set back
			question.Asked, question.Expires = tx.Now(), question.Expires.Add(-ahead)
		}
		question.storeOpen(tx)
		return nil
	})
}

func (qs *Questions) expire(tx *storage.Tx, question Question) bool {
	if question.Closed || tx.Now().Before(question.Expires) {
		return false
	}
	if expired := qs.handlers[question.Kind].Expired; expired != nil {
		expired(tx, question)
	}
	qs.close(tx, question, question.Language.Say(wording.QuestionExpired), nil)
	return true
}

// close shows the verdict, with a button for the changes that it has led to.
func (qs *Questions) close(tx *storage.Tx, question Question, verdict string, changes []uint64) {
	if now, _ := questions.Get(tx, question.ID); now.Closed {
		return // by its own handler
	}
	question.storeClosed(tx)
	for _, shown := range question.Shown {
		qs.outbox.edit(tx, shown, wording.Paragraphs(verdict, question.Text), changes)
	}
}

// storeClosed keeps none of a question's words, so that nothing is left to forget.
func (q Question) storeClosed(tx *storage.Tx) {
	q.Closed, q.Text, q.Action, q.Answer.Reason = true, "", nil, ""
	jobs.Cancel(tx, ExpiryJob, q.ID)
	caused.Delete(tx, q.Cause+storage.Key(q.ID))
	questions.Put(tx, q.ID, q)
}
