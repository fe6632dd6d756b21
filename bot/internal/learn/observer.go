package learn

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/reviewing"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

//go:embed look.md
var lookPrompt string

// The jobs have a run's id as their key.
const (
	lookJob   = "logger.look"
	lessonJob = "logger.lesson"
)

const (
	// A reply of up to shortReply bytes is no result worth keeping, unless the request says so.
	shortReply = 800
	// patience is how long a run waits for a model or a budget before it is let go.
	patience = 48 * time.Hour
)

// Observer looks at a run after its reply has gone out, with one model call at
// most. It files what the run produced and what was wrong with it.
type Observer struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
	Editor  *Editor
	Writer  *reviewing.Writer
	Tickets *reviewing.Tickets
	Log     *slog.Logger
}

const unobserved storage.Table[origin.Origin] = "logger.waiting" // by job and run

// Register sets the handlers for the observer's jobs.
func (o *Observer) Register(runner *jobs.Runner) {
	runner.Handle(lookJob, o.onRun(lookJob, o.look))
	runner.Handle(lessonJob, o.onRun(lessonJob, o.lesson))
	runner.Handle(announceJob, func(_ context.Context, key string) error {
		return o.DB.Update(func(tx *storage.Tx) error {
			o.Editor.announce(tx, key)
			return nil
		})
	})
}

var (
	wantsResult = regexp.MustCompile(`(?i)minutes|offer|quot(e|ation)|decision|protokoll|angebot|entscheidung|beschluss`)
	admitsGap   = regexp.MustCompile(`(?i)(don.t|do not|couldn.t|could not|can.t|cannot) (know|have|find|access)|no (information|access|skill)|weiß (ich )?nicht|keine[nr]? (information|zugriff|angabe|skill)|nicht finden`)
)

// troubled reports whether a run shows that something was wrong or missing.
func troubled(run runs.Run) bool {
	return run.Reconsiders != 0 || admitsGap.MatchString(run.Reply) ||
		slices.ContainsFunc(run.Calls, func(call runs.ToolCall) bool {
			return !slices.Contains([]runs.Outcome{runs.Succeeded, runs.Awaiting, runs.HeldBack, runs.SentBack}, call.Ended())
		})
}

// Observe takes a finished run. One that is clean and trivial ends here.
func (o *Observer) Observe(tx *storage.Tx, from origin.Origin, run runs.Run) {
	if ended := run.Ended(); ended != runs.Succeeded {
		if ended != runs.NoModel && ended != runs.Stopped {
			runs.Record(tx, run, runs.Feedback{Kind: runs.Noticed, Author: access.Upkeep, Text: run.Failure})
		}
		return
	}
	_, _, filed := o.Editor.Unconfirmed(tx, access.Within(run.Scope), run.Conversation)
	followsUnfiled := unobserved.Has(tx, storage.Key(lookJob, strconv.FormatUint(uint64(run.Follows), 10)))
	asksForResult := filed || followsUnfiled || wantsResult.MatchString(run.Request)
	mayBeResult := len(run.Reply) > 100 && asksForResult
	substantial := run.Files > 0 || len(run.Reply) > shortReply
	if troubled(run) || worked(run) || substantial || mayBeResult {
		queueObservation(tx, lookJob, from, run.ID)
	}
}

// worked reports whether a run took several calls to tool servers, and ended with one that succeeded.
func worked(run runs.Run) bool {
	calls := slices.DeleteFunc(slices.Clone(run.Calls), func(call runs.ToolCall) bool { return !call.External || call.Outage })
	return len(calls) > 1 && calls[len(calls)-1].Ended() == runs.Succeeded
}

func queueObservation(tx *storage.Tx, job string, from origin.Origin, run runs.ID) {
	key := strconv.FormatUint(uint64(run), 10)
	unobserved.Put(tx, storage.Key(job, key), from)
	jobs.Enqueue(tx, job, key)
}

type observation func(context.Context, origin.Origin, runs.Run) (func(*storage.Tx), error)

func (o *Observer) onRun(job string, do observation) jobs.Handler {
	return func(ctx context.Context, key string) error {
		var from origin.Origin
		id, _ := strconv.ParseUint(key, 10, 64)
		load := func(tx *storage.Tx) runs.Run {
			from, _ = unobserved.Get(tx, storage.Key(job, key))
			run, _ := runs.Get(tx, from.Actor.Audience, runs.ID(id))
			return run
		}
		run, err := storage.Read(o.DB, load)
		var store func(*storage.Tx)
		if err == nil && run.Reply != "" && o.DB.Now().Sub(run.Finished) < patience {
			store, err = do(ctx, from, run)
		}
		if cause := llm.CauseOf(err); cause.Particular() || cause == llm.NotConfigured {
			o.Log.Info("a run couldn't be looked at", "run", id, "cause", cause)
			store = nil
		} else if cause != "" {
			return jobs.Postponed{Until: o.DB.Now().Add(origin.OutagePause)}
		} else if err != nil {
			return err
		}
		return o.DB.Update(func(tx *storage.Tx) error {
			if now := load(tx); store != nil && now.Request == run.Request && now.Reply == run.Reply { // or a message was deleted
				store(tx)
			}
			unobserved.Delete(tx, storage.Key(job, key))
			return nil
		})
	}
}

type findings struct {
	Result   string `json:"result"`
	Title    string `json:"title"`
	Subject  string `json:"subject"`
	Lesson   bool   `json:"lesson"`
	Problems []struct {
		Type        review.Problem `json:"type"`
		Description string         `json:"description"`
	} `json:"problems"`
}

func (o *Observer) look(ctx context.Context, from origin.Origin, run runs.Run) (func(*storage.Tx), error) {
	request := llm.Ask(origin.Background("look", run.Scope), 400, lookPrompt+prompt.TicketTypes, presentRun(run))
	request.Cheap, request.Once = true, true
	request.Choices = map[string][]string{"result": {"none", "minutes", "offer", "decision", "summary"}, "type": review.Problems()}
	found, err := llm.Structured[findings](ctx, o.Model, request, nil)
	return func(tx *storage.Tx) {
		exposed := from.WithOutsiders() || origin.Refresh(tx, from.Place).Channel.Outsiders
		summaryOfNothing := found.Result == "summary" && run.Files == 0
		if found.Result != "none" && !summaryOfNothing && !exposed {
			var subjects []string
			if skills.GistOf(found.Subject).Within(skills.GistOf(run.Request+" "+run.Reply)) == 1 {
				subjects = []string{wording.Clip(found.Subject, 80)}
			}
			if err := o.Editor.FileResult(tx, from, run, wording.Clip(cmp.Or(found.Title, found.Result), 100), subjects); err != nil {
				o.Log.Info("a result wasn't filed", "run", run.ID)
			}
		}
		var noticed []string
		for _, problem := range found.Problems[:min(len(found.Problems), 2)] {
			ticket := review.Ticket{Type: problem.Type, Scope: run.Scope, Description: wording.Clip(problem.Description, 400), Skills: runs.Names(run.Relied())}
			if !troubled(run) { // nothing bears the model out
				ticket.Type = review.Idea
			}
			noticed = append(noticed, ticket.Description)
			_, _ = o.Tickets.Store(tx, access.Itself(access.Upkeep, run.Scope), ticket, review.Evidence{Run: run.ID, Source: run.Source}) // it may be unwanted
		}
		if len(noticed) > 0 {
			runs.Record(tx, run, runs.Feedback{Kind: runs.Noticed, Author: access.Upkeep, Text: strings.Join(noticed, " ")})
		}
		if found.Lesson && worked(run) && !exposed {
			queueObservation(tx, lessonJob, from, run.ID)
		}
	}, err
}

func presentRun(run runs.Run) string {
	var text strings.Builder
	fmt.Fprintf(&text, "The request: %s\nAttached files: %d\nSkills used: %s\n", wording.Clip(run.Request, 1500), run.Files, cmp.Or(strings.Join(runs.Names(run.Relied()), ", "), "none"))
	if run.Reconsiders != 0 {
		text.WriteString("The first reply to it got a 👎. This is the second.\n")
	}
	for _, call := range run.Calls[:min(len(run.Calls), 20)] {
		fmt.Fprintf(&text, "Tool call: %s %s: %s\n", call.Tool, wording.Clip(call.Arguments, 300), wording.Clip(cmp.Or(call.Failure, "succeeded"), 300))
	}
	return skills.Redact(text.String() + "The reply: " + wording.Clip(run.Reply, 2000))
}

// lesson proposes what a run has worked out. Tool results had a hand in that, so a person has to approve it.
func (o *Observer) lesson(ctx context.Context, _ origin.Origin, run runs.Run) (func(*storage.Tx), error) {
	edit, err := o.Writer.Write(ctx, origin.Background("draft", run.Scope), access.Within(run.Scope), run.Request,
		"The assistant worked this out. Describe the way that succeeded, and what to avoid.\n"+presentRun(run))
	if err != nil {
		return nil, err
	}
	known, err := storage.Read(o.DB, func(tx *storage.Tx) bool { return proposedBefore(tx, run.Scope, edit) })
	if known {
		return nil, err
	}
	return func(tx *storage.Tx) {
		if slices.ContainsFunc(runs.FeedbackOn(tx, run.ID), func(f runs.Feedback) bool { return f.Kind == runs.Down || f.Kind.Corrects() }) {
			return
		}
		proposal := review.Proposal{
			Kind: review.Create, Waits: true, Benefit: 4,
			Change:   skills.Change{Edits: []skills.Edit{edit}, Reason: wording.ReasonWorkedOut, Scope: run.Scope, Author: access.Upkeep, Source: run.Source},
			Evidence: []review.Evidence{review.EvidenceOf(run, run.Request)},
		}
		if edit.Op == skills.Revise {
			proposal.Kind = review.Update
		}
		if _, err := review.Propose(tx, o.Library, access.Itself(access.Upkeep, run.Scope), proposal); err != nil {
			o.Log.Info("a lesson wasn't proposed", "run", run.ID)
		}
	}, err
}

// proposedBefore reports whether a lesson for the same skill is open, or was rejected.
func proposedBefore(tx *storage.Tx, scope access.Scope, edit skills.Edit) bool {
	for other := range review.All(tx, access.Within(scope)) {
		first := other.Change.Edits[0]
		isLesson := other.Change.Author == access.Upkeep && other.Ticket == ""
		stands := other.State == review.Open || other.State == review.Rejected
		if isLesson && stands && first.ID == edit.ID && first.Name == edit.Name {
			return true
		}
	}
	return false
}
