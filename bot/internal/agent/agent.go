// Package agent runs a turn: material and recall, then the model and its tools,
// then the answer. Each step is stored before it has an effect, so a turn resumes after a restart.
package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/checking"
	"azubi/bot/internal/conversation"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/schedules"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/skills/sources"
	"azubi/storage"
)

// ErrStopped is the cause with which a person cancels a turn's context.
var ErrStopped = errors.New("stopped")

// Agent runs turns. It relies on its caller for one at a time per conversation.
type Agent struct {
	DB        *storage.DB
	Library   *skills.Library
	Model     *llm.Client
	Tools     *BuiltInTools
	Servers   *ServerTools
	Questions *chat.Questions
	Outbox    *chat.Outbox
	Budget    prompt.Budget
	Checker   *checking.Checker
	// Judging has the model judge the rules that code can't check.
	Judging bool
	// Steps and Time limit how often and for how long the model may call tools in one turn.
	Steps int
	Time  time.Duration
	// NoBuiltInTools spares a small model the tools that confuse it.
	NoBuiltInTools bool
	// Careful is for a small model. It gets fewer passages, and code makes sure that its answers about the team rest on something.
	Careful bool
	// Hints has it learn from failed calls how a tool wants its arguments.
	Hints bool
	// OnlyByCommand says that nobody listens for what a message teaches.
	OnlyByCommand bool
	// Review has the channels in which a red call is put to the reviewers, in the team's Language.
	Review   []origin.Place
	Language wording.Language
	// Resume queues the turn in which an approved call runs. It begins with [Agent.Continue].
	Resume func(tx *storage.Tx, answerer origin.Origin, approved Pending)
	Log    *slog.Logger

	indexes prompt.Indexes
	// vectorLength is that of the last request's.
	vectorLength atomic.Int64
}

// Turn identifies a turn that has begun.
type Turn struct {
	Conversation uint64  `json:"conversation"`
	Run          runs.ID `json:"run"`
	// Remarks go into the answer's footer.
	Remarks []string `json:"remarks,omitempty"`
	// Overheard says that the message doesn't name the bot, and so may be for someone else. Unseen says that it can take no reaction.
	Overheard bool `json:"overheard,omitempty"`
	Unseen    bool `json:"unseen,omitempty"`
	// Watch is set for a scheduled turn that reports only news.
	Watch *schedules.Watch `json:"watch,omitempty"`
	// Stored waits until the turn's start is on disk. It is nil for one that was read from there.
	Stored func() error `json:"-"`

	begun *progress
}

// progress is a turn's stored state.
type progress struct {
	from              origin.Origin
	conversation      *conversation.Conversation
	run               runs.Run
	remarks           []string
	watch             *schedules.Watch
	overheard, unseen bool
	// cut says that the answer has run into the length limit.
	cut    bool
	found  Found
	stream *chat.Stream
	// read has the skills that the turn has read, and applied the rules that it has been checked against, by learning.
	read    []skills.Document
	applied map[string]skills.Rule
	// stored waits for the turn's start. Only the first call of the model doesn't.
	stored func() error
}

// Complete takes a turn from wherever it stands to its reply, and calls finish
// in the transaction that stores the reply. If ctx ends for any cause but
// [ErrStopped], the turn stays as it is, to be completed later.
func (a *Agent) Complete(ctx context.Context, from origin.Origin, turn Turn, finish func(*storage.Tx, runs.Run)) error {
	p, err := a.takeUp(from, turn)
	if err != nil {
		return err
	}
	p.overheard, p.unseen = turn.Overheard, turn.Unseen
	// Nobody watches a scheduled answer grow, and only a new message notifies.
	if p.watch, p.stream = turn.Watch, a.Outbox.HiddenStream(); p.watch == nil && !p.run.Scheduled {
		p.stream = a.Outbox.Stream(p.post(), from.Event)
	}
	defer p.stream.End()
	for err == nil {
		if calls := p.unansweredCalls(); len(calls) > 0 {
			err = a.answerCalls(ctx, p, calls)
			continue
		}
		message, failure := a.ask(ctx, p)
		if err := p.stored(); err != nil {
			return err
		}
		if failure == nil && len(message.Calls) == 0 {
			message, failure = a.checkAnswer(ctx, p, a.ground(ctx, p, message)), ctx.Err()
		}
		if failure != nil && ctx.Err() != nil {
			if failure = context.Cause(ctx); !errors.Is(failure, ErrStopped) {
				return failure
			}
		}
		var goOn bool
		if failure != nil || len(message.Calls) > 0 {
			if err = a.update(p, func(tx *storage.Tx) { goOn = a.proceed(tx, p, message, failure) }); goOn || err != nil {
				continue
			}
		}
		p.stream.End()
		return a.update(p, func(tx *storage.Tx) {
			a.conclude(tx, p, message, failure)
			runs.Save(tx, p.run)
			finish(tx, p.run)
		})
	}
	return err
}

// takeUp returns a turn's progress. One that has only just begun may ask the model while
// its start goes to disk, unless it has to read its files from there, or has a call to run.
func (a *Agent) takeUp(from origin.Origin, turn Turn) (*progress, error) {
	if p := turn.begun; p != nil {
		p.remarks, p.stored = turn.Remarks, turn.Stored
		if p.run.Files > 0 || len(p.unansweredCalls()) > 0 {
			return p, p.stored()
		}
		return p, nil
	}
	return storage.Read(a.DB, func(tx *storage.Tx) *progress {
		run, _ := runs.Get(tx, access.Audience{Operator: true}, turn.Run)
		return &progress{
			from: from, conversation: conversation.Load(tx, turn.Conversation), run: run, remarks: turn.Remarks,
			stored: func() error { return nil },
		}
	})
}

// proceed stores the model's calls, or removes what it couldn't take. It reports whether the turn goes on.
func (a *Agent) proceed(tx *storage.Tx, p *progress, message llm.Message, failure error) bool {
	switch cause := llm.CauseOf(failure); {
	case failure == nil:
		p.append(tx, conversation.Entry{Message: message})
		return true
	case errors.Is(failure, errWrittenCall):
		p.conversation.Plain = true
		p.conversation.Append(tx)
		return true
	case errors.Is(failure, errNeedsWords):
		p.append(tx, conversation.Entry{Message: message})
		p.append(tx, userEntry(prompt.NeedsWords))
		return true
	case cause == llm.Blind:
		p.remarks = append(p.remarks, p.from.Say(wording.ImagesUnseen))
		p.conversation.DropImages(tx, prompt.Unseen)
		return true
	default:
		return cause == llm.TooLong && a.shrink(tx, p)
	}
}

func (a *Agent) update(p *progress, step func(*storage.Tx)) error {
	return a.DB.Update(func(tx *storage.Tx) error {
		step(tx)
		runs.Save(tx, p.run)
		return nil
	})
}

func (a *Agent) ask(ctx context.Context, p *progress) (llm.Message, error) {
	if p.awaitsApproval() {
		return llm.Message{}, errAwaiting
	}
	request, err := a.request(ctx, p)
	if err != nil {
		return llm.Message{}, err
	}
	p.stream.Show(ctx, "")
	response, err := a.chat(ctx, p, request)
	if llm.CauseOf(err) == llm.Rejected {
		response, err = a.tryWithoutImages(ctx, p, request, err)
	}
	response.Message, err = a.keepCut(p, response.Message, err)
	if err == nil && request.NoCalls && len(response.Message.Calls) > 0 {
		err = llm.Failure{Cause: wording.GoingInCircles}
	}
	if err == nil && len(response.Message.Calls) == 0 && prompt.IsWrittenCall(response.Message.Text) && !p.conversation.Plain {
		err = errWrittenCall
	}
	if err == nil && a.wronglySilent(p, response.Message) {
		err = errNeedsWords
	}
	return response.Message, err
}

// request is the conversation as it stands, with the tools that are on offer.
func (a *Agent) request(ctx context.Context, p *progress) (llm.Request, error) {
	var hasSources bool
	messages, err := storage.Read(a.DB, func(tx *storage.Tx) []llm.Message {
		hasSources = !p.from.Exposed() && sources.Any(tx, p.from.Actor.Audience)
		return p.conversation.Prompt(tx)
	})
	if err = cmp.Or(err, a.Servers.Refresh(ctx)); err != nil {
		return llm.Request{}, err
	}
	offered, all := a.Servers.Offer(p.from, p.conversation.Tools, a.Budget.Tools)
	if a.hasBuiltInTools(p) {
		offered = append(a.Tools.describe(!all, hasSources), offered...)
	}
	return llm.Request{
		Account:   p.from.Account("turn"),
		Messages:  messages,
		Tools:     offered,
		NoCalls:   a.mustAnswer(p),
		Grows:     true,
		MaxTokens: a.Budget.ReplyTokens,
		OnText: func(text string) {
			if p.stored() == nil {
				p.stream.Show(ctx, prompt.Partial(text))
			}
		},
	}, nil
}

func (a *Agent) hasBuiltInTools(p *progress) bool { return !a.NoBuiltInTools && !p.conversation.Plain }

func (a *Agent) chat(ctx context.Context, p *progress, request llm.Request) (llm.Response, error) {
	response, err := a.Model.Chat(ctx, request)
	used := runs.Tokens{In: response.In, Out: response.Out, Cached: response.Cached, Reasoning: response.Reasoning}
	p.run.Tokens, p.run.Cost = p.run.Tokens.Plus(used), p.run.Cost+runs.Money(response.Cost)
	return response, err
}

// mustAnswer reports whether a turn has used up what it may spend on tools.
func (a *Agent) mustAnswer(p *progress) bool {
	steps := p.steps()
	outOfTime := steps > 0 && a.DB.Now().Sub(p.run.Started) > a.Time
	outOfRoom := p.conversation.Size() > a.Budget.Prompt
	return steps >= a.Steps || outOfTime || outOfRoom || p.wentInCircles()
}

// post is what the turn's answer stands for.
func (p *progress) post() chat.Post {
	post := chat.PostFor(p.from)
	post.Run, post.Conversation = p.run.ID, p.conversation.ID
	return post
}

func (p *progress) append(tx *storage.Tx, entry conversation.Entry) {
	entry.Run = p.run.ID
	p.conversation.Append(tx, entry)
}

// unansweredCalls counts results and doesn't match ids, which some servers repeat.
func (p *progress) unansweredCalls() []llm.Call {
	caller, results := p.caller()
	return caller.Message.Calls[min(results, len(caller.Message.Calls)):]
}

// caller returns the last entry that is no tool result, and how many of those follow it.
func (p *progress) caller() (_ conversation.Entry, results int) {
	for _, entry := range slices.Backward(p.conversation.Entries) {
		if entry.Message.Role != llm.ToolResult {
			return entry, results
		}
		results++
	}
	return conversation.Entry{}, results
}

func (p *progress) steps() (steps int) {
	for _, entry := range p.conversation.Entries {
		if entry.Run == p.run.ID && len(entry.Message.Calls) > 0 {
			steps++
		}
	}
	return steps
}

func (p *progress) wentInCircles() bool {
	return slices.ContainsFunc(p.run.Calls, func(call runs.ToolCall) bool { return call.Ended() == runs.Repeated })
}

// use returns the run's record of a skill, which it adds if need be.
func (p *progress) use(skill skills.Header) *runs.Use {
	i := slices.IndexFunc(p.run.Skills, func(use runs.Use) bool { return use.ID == skill.ID })
	if i < 0 {
		i = len(p.run.Skills)
		p.run.Skills = append(p.run.Skills, runs.Use{ID: skill.ID})
	}
	p.run.Skills[i].Name, p.run.Skills[i].Revision = skill.Name, skill.Revision
	return &p.run.Skills[i]
}
