package agent

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"azubi/adapters"
	"azubi/adapters/llm"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/schedules"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
)

const (
	approvalQuestion = "approval"
	// forwardQuestion lets a red call from a private place be shown to the reviewers.
	forwardQuestion  = "approval-forward"
	approvalLifetime = 24 * time.Hour
	// longestApproved is in bytes, and leaves a question within one message.
	longestApproved = 6000
)

// Pending is a call that waits for a person, with all that its turn needs to go on.
type Pending struct {
	From         origin.Origin `json:"from"`
	Conversation uint64        `json:"conversation"`
	Run          runs.ID       `json:"run"`
	// Position is the call's among those of its run.
	Position int                   `json:"position"`
	Call     llm.Call              `json:"call"`
	Echo     llm.Echo              `json:"echo,omitzero"`
	Approval conversation.Approval `json:"approval"`
	Watch    *schedules.Watch      `json:"watch,omitempty"`
}

// Register sets the handlers for the agent's questions.
func (a *Agent) Register() {
	a.Questions.Handle(approvalQuestion, chat.QuestionHandler{Answered: a.approvalAnswered})
	a.Questions.Handle(forwardQuestion, chat.QuestionHandler{Answered: a.forwardAnswered})
}

// AsksApproval reports whether a yes to a question would let a call run.
func AsksApproval(q chat.Question) bool {
	return q.Kind == approvalQuestion || q.Kind == forwardQuestion
}

func (a *Agent) askApproval(tx *storage.Tx, p *progress, call *serverCall) {
	caller, _ := p.caller()
	from := p.from
	pending := Pending{
		From: from, Conversation: p.conversation.ID, Run: p.run.ID, Position: len(p.run.Calls),
		Call: call.Call, Echo: caller.Message.Echo, Approval: conversation.Approval{Light: call.light}, Watch: p.watch,
	}
	question := chat.Question{
		Kind: approvalQuestion, Action: chat.Action(pending), Expires: tx.Now().Add(approvalLifetime),
		Needs: access.Consent, Target: access.Target{Scope: from.Actor.Scope, Owner: from.Actor.ID}, For: from.Actor.ID,
		Text: wording.Paragraphs(from.Say(wording.AskYellow, wording.Code(call.Tool)), arguments(call.Call), nameRules(from.Language, wording.CallBreaksRules, call.verdict.Broken())),
	}
	switch {
	case call.light != skills.Red:
		pending.await(tx, a.Questions.Ask(tx, from, question))
	case from.Actor.Scope != access.Team:
		question.Kind, question.Text = forwardQuestion, wording.Paragraphs(from.Say(wording.AskForward, wording.Code(call.Tool)), arguments(call.Call))
		pending.await(tx, a.Questions.Ask(tx, from, question))
	default:
		a.showReviewers(tx, pending.await(tx, a.Questions.Ask(tx, from, pending.redQuestion(tx, from.Language))))
	}
}

// awaited has the run of each approval that may still be open, by its question.
const awaited storage.Table[runs.ID] = "questions.approvals"

func (p Pending) await(tx *storage.Tx, question string) string {
	awaited.Put(tx, question, p.Run)
	return question
}

// Withdraw takes back the calls that wait for approval and match, and reports whether
// there were any. Their arguments leave the chat, since they may repeat a deleted request.
func (a *Agent) Withdraw(tx *storage.Tx, match func(Pending) bool) (withdrawn bool) {
	for id := range awaited.Keys(tx, "") {
		var pending Pending
		question, ok := chat.GetQuestion(tx, id)
		if ok && !question.Closed && json.Unmarshal(question.Action, &pending) == nil {
			if !match(pending) {
				continue
			}
			a.Questions.Forget(tx, id, wording.CallWithdrawn)
			withdrawn = true
		}
		awaited.Delete(tx, id)
	}
	return withdrawn
}

// ForgetClosed drops the approvals that are no longer open.
func ForgetClosed(ctx context.Context, db *storage.DB) error {
	return awaited.Sweep(ctx, db, func(tx *storage.Tx, question string, _ runs.ID) {
		if !chat.IsOpen(tx, question) {
			awaited.Delete(tx, question)
		}
	})
}

// RunOf returns the run whose call a question is about, or zero.
func RunOf(q chat.Question) runs.ID {
	var pending Pending
	if AsksApproval(q) {
		_ = json.Unmarshal(q.Action, &pending) // it was written from one
	}
	return pending.Run
}

func (p Pending) redQuestion(tx *storage.Tx, language wording.Language) chat.Question {
	requester := p.From.Actor.ID
	return chat.Question{
		Kind: approvalQuestion, Action: chat.Action(p), Expires: tx.Now().Add(approvalLifetime),
		Needs: access.Countersign, Target: access.Target{Scope: access.Team, Owner: requester},
		Language: language, HowTo: language.Say(wording.HowToAnswer),
		Text: wording.Paragraphs(language.Say(wording.AskRed, wording.Text(access.Name(tx, requester)), wording.Code(p.Call.Tool)), arguments(p.Call)),
	}
}

func (a *Agent) showReviewers(tx *storage.Tx, question string) {
	for _, place := range a.Review {
		a.Questions.Show(tx, question, place, origin.About(access.Team, "", a.Language), adapters.Reply{Kind: adapters.Question})
	}
}

// arguments shows exactly what would be sent. Characters that can't be seen are spelled out.
func arguments(call llm.Call) string {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(call.Arguments), "", "  ") != nil || indented.Len() > longestApproved {
		indented = *bytes.NewBufferString(call.Arguments)
	}
	var visible strings.Builder
	for _, r := range indented.String() {
		if unicode.IsGraphic(r) || r == '\n' {
			visible.WriteRune(r)
		} else {
			visible.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	block, _ := wording.Block("json", visible.String(), math.MaxInt)
	return block
}

func (a *Agent) forwardAnswered(tx *storage.Tx, from origin.Origin, question chat.Question) (string, error) {
	return chat.Verdict(tx, from, question, func(pending Pending) (string, error) {
		a.showReviewers(tx, pending.await(tx, a.Questions.Open(tx, pending.redQuestion(tx, a.Language))))
		return from.Say(wording.Forwarded), nil
	})
}

func (a *Agent) approvalAnswered(tx *storage.Tx, from origin.Origin, question chat.Question) (string, error) {
	var pending Pending
	if err := json.Unmarshal(question.Action, &pending); err != nil {
		return "", err
	}
	pending.Approval.By = from.Actor.ID
	name, requester := wording.Text(access.Name(tx, from.Actor.ID)), pending.From
	if question.Answer.Yes {
		a.Resume(tx, from, pending)
		return question.Language.Say(wording.AnsweredYes, name), nil
	}
	run, _ := runs.Get(tx, access.Audience{Operator: true}, pending.Run)
	runs.Audit(tx, run, pending.Position, runs.ToolCall{Tool: pending.Call.Tool, Arguments: pending.Call.Arguments, ApprovedBy: from.Actor.ID}, runs.Refused)
	if !question.ShownIn(requester.Place) {
		a.Outbox.Tell(tx, requester.Place, requester.Basis(), requester.Say(wording.CallRefused, name, wording.Code(pending.Call.Tool)))
	}
	return question.Language.Say(wording.CallRefused, name, wording.Code(pending.Call.Tool)), nil
}

// Continue stores the start of the turn in which an approved call runs.
func (a *Agent) Continue(tx *storage.Tx, from origin.Origin, approved Pending) Turn {
	earlier, _ := runs.Get(tx, from.Actor.Audience, approved.Run)
	p := &progress{from: from, conversation: conversation.Load(tx, approved.Conversation), run: runs.Run{Request: earlier.Request, Continues: approved.Run}, watch: approved.Watch}
	p.inherit(tx, a.Library, earlier)
	call := approved.Call
	call.ID = rand.Text()[:9] // some services refuse an id twice
	return a.begin(tx, p, userEntry(prompt.Approved(call.Tool, access.Name(tx, approved.Approval.By))),
		conversation.Entry{Message: llm.Message{Role: llm.Assistant, Calls: []llm.Call{call}, Echo: approved.Echo}, Approval: approved.Approval})
}
