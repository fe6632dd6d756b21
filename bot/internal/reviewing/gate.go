package reviewing

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/chat"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/storage"
	"azubi/storage/jobs"
)

// GateJob is queued, with a draft's id as its key, when its next test case is due.
const GateJob = "gate"

const (
	caseQuestion   = "gate"
	remarkQuestion = "gate-remark"
	gateLifetime   = 14 * 24 * time.Hour
	longestShown   = 4000
)

//go:embed cases.md
var casesPrompt string

// Gate takes a draft through its test cases, one at a time, in the thread where
// it was taught, and then lets it go live. The Library counts the passes.
type Gate struct {
	*Trials
	Writer    *Writer
	Editor    Editor
	Questions *chat.Questions
	Outbox    *chat.Outbox
	// KeepsPace counts a test case against its owner's hourly limit, and reports whether they had a turn left.
	KeepsPace func(origin.Origin) bool
	// Announce tells the review channel, in the language that it is given.
	Announce func(*storage.Tx, func(wording.Language) string)
}

// Editor changes the Library for a person in chat.
type Editor interface {
	// Draft applies an edit that makes or revises the sender's draft.
	Draft(tx *storage.Tx, from origin.Origin, reason string, edit skills.Edit) (skills.Header, error)
	// Make applies or proposes a change, and returns what to say.
	Make(tx *storage.Tx, from origin.Origin, kind review.Kind, reason string, edits ...skills.Edit) (string, error)
}

// draftTests is how far one draft has come.
type draftTests struct {
	Owner origin.Origin `json:"owner"`
	// Cases take turns: the first is up next.
	Cases    []string `json:"cases,omitempty"`
	Question string   `json:"question,omitempty"`
}

const draftsInTest storage.Table[draftTests] = "gate"

// A testCase is what a question is about.
type testCase struct {
	Draft skills.Header `json:"draft"`
	Check skills.Check  `json:"check"`
}

// Register hands the gate's questions and job to their runners.
func (g *Gate) Register(runner *jobs.Runner) {
	g.Questions.Handle(caseQuestion, chat.QuestionHandler{Answered: g.caseAnswered, Remarked: g.remarked, Casual: true})
	g.Questions.Handle(remarkQuestion, chat.QuestionHandler{Answered: g.skipAnswered, Remarked: g.remarked, Casual: true})
	runner.Handle(GateJob, g.next)
}

// Draft applies an edit that makes or revises the sender's draft, starts its tests, and returns what to say.
func (g *Gate) Draft(tx *storage.Tx, from origin.Origin, reason string, edit skills.Edit) (string, error) {
	draft, err := g.Editor.Draft(tx, from, reason, edit)
	if err != nil {
		return "", err
	}
	text := from.Say(wording.Drafted, wording.Code(draft.Name), draft.Name) + " " + g.Start(tx, from, draft)
	if draft.Scope != access.Team {
		text += " " + from.Say(wording.DraftStaysHere, draft.Name)
	}
	return text, nil
}

// Start begins a draft's tests afresh, and returns what to say.
func (g *Gate) Start(tx *storage.Tx, owner origin.Origin, draft skills.Header) string {
	if !g.Model.Configured() {
		return owner.Say(wording.GateNeedsModel, draft.Name)
	}
	g.queue(tx, draft.ID, draftTests{Owner: owner})
	return owner.Say(wording.GateStarts, g.Library.MissingPasses(tx, draft))
}

func (g *Gate) queue(tx *storage.Tx, id skills.ID, tests draftTests) {
	if earlier, _ := draftsInTest.Get(tx, id.String()); earlier.Question != tests.Question {
		g.Questions.Close(tx, earlier.Question, tests.Owner.Say(wording.GateRestarted))
	}
	tests.Question = ""
	draftsInTest.Put(tx, id.String(), tests)
	jobs.Enqueue(tx, GateJob, id.String())
}

// Publish makes a draft live if the sender may, and otherwise proposes that. It returns what to say.
func (g *Gate) Publish(tx *storage.Tx, from origin.Origin, draft skills.Header) (string, error) {
	reason := wording.ReasonPassed
	if g.Library.MissingPasses(tx, draft) > 0 {
		reason = wording.ReasonWaived
	}
	text, err := g.Editor.Make(tx, from, review.Activate, from.Word(reason), draft.Edit(skills.Activate))
	if now, _ := g.Library.Header(tx, access.Within(access.Team), draft.ID); err == nil && now.State == skills.Live {
		g.Announce(tx, func(l wording.Language) string {
			return l.Say(wording.WentLive, wording.Code(now.Name), wording.Text(access.Name(tx, from.Actor.ID)), l.Word(reason), wording.Text(wording.Clip(now.Description, 300)))
		})
	}
	return text, err
}

// next runs a draft's next test case, and shows its owner the result.
func (g *Gate) next(ctx context.Context, key string) error {
	var tests draftTests
	doc, err := storage.Read(g.DB, func(tx *storage.Tx) skills.Document {
		tests, _ = draftsInTest.Get(tx, key)
		doc, _ := g.Library.Get(tx, tests.Owner.Actor.Audience, skills.ParseID(key))
		return doc
	})
	if err != nil || doc.State != skills.Draft || tests.Question != "" {
		return err
	}
	result, failure := TrialResult{}, error(llm.Failure{Cause: wording.LimitReached})
	if g.KeepsPace(tests.Owner) {
		result, failure = g.run(ctx, &tests, doc)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return g.DB.Update(func(tx *storage.Tx) error {
		owner := tests.Owner
		owner.Event = ""
		if now, _ := g.Library.Header(tx, owner.Actor.Audience, doc.ID); now.Revision != doc.Revision {
			jobs.Enqueue(tx, GateJob, key)
			return nil
		}
		if result.Reply == "" {
			g.Outbox.Notify(tx, owner, owner.Say(wording.GateFailed, wording.Code(doc.Name), cmp.Or(llm.CauseOf(failure), llm.Malformed), doc.Name, doc.Name))
			return nil
		}
		tests.Question = g.Questions.AskNow(tx, owner, g.question(tx, owner, caseQuestion, testCase{doc.Header, result.Check},
			g.present(tx, owner, doc, result, failure == nil), wording.GateHowTo))
		draftsInTest.Put(tx, key, tests)
		return nil
	})
}

func (g *Gate) run(ctx context.Context, tests *draftTests, doc skills.Document) (TrialResult, error) {
	if len(tests.Cases) == 0 {
		type cases struct {
			Requests []string `json:"requests"`
		}
		wanted := g.Library.PassesNeeded()
		excerpt, _ := doc.Excerpt(doc.Description, g.Budget.Skills)
		answer, err := llm.Structured(ctx, g.Model, llm.Ask(tests.Owner.Account("cases"), 300*wanted, fmt.Sprintf(casesPrompt, wanted), "The skill:\n"+doc.Description+"\n\n"+excerpt+"\n(End of the skill.)\n\nNow write the requests."),
			func(answer cases) error {
				if distinct := slices.Compact(slices.Sorted(slices.Values(answer.Requests))); len(distinct) < max(wanted, len(answer.Requests)) || strings.TrimSpace(distinct[0]) == "" {
					return fmt.Errorf("write %d different requests", wanted)
				}
				return nil
			})
		if err != nil {
			return TrialResult{}, err
		}
		tests.Cases = answer.Requests
	}
	check := skills.Check{Request: tests.Cases[0], Test: skills.Judged, Demand: cmp.Or(doc.DefinitionOfDone(), doc.Description)}
	return g.Try(ctx, tests.Owner.Account("trial"), tests.Owner.Actor.Audience, doc, check)
}

func (g *Gate) present(tx *storage.Tx, owner origin.Origin, doc skills.Document, result TrialResult, judged bool) string {
	reply := wording.Pages(result.Reply, longestShown)
	if len(reply) > 1 {
		reply[0] += " […]"
	}
	verdict := ""
	if judged && result.Passed {
		verdict = owner.Say(wording.GateMet, wording.Text(wording.Clip(result.Remark, 300)))
	} else if judged {
		verdict = owner.Say(wording.GateMissed, wording.Text(wording.Clip(result.Remark, 300)))
	}
	needed := g.Library.PassesNeeded()
	return wording.Paragraphs(
		owner.Say(wording.GateCase, needed-g.Library.MissingPasses(tx, doc.Header)+1, needed, wording.Code(doc.Name), wording.Text(wording.Clip(result.Check.Request, 1000))),
		wording.Quote(reply[0]), owner.Say(wording.GateDone, wording.Text(wording.Clip(result.Check.Demand, 500))), verdict)
}

func (*Gate) question(tx *storage.Tx, owner origin.Origin, kind string, about testCase, text, howTo string) chat.Question {
	return chat.Question{
		Kind: kind, Action: chat.Action(about), Text: text, HowTo: owner.Word(howTo), Expires: tx.Now().Add(gateLifetime),
		Needs: access.Consent, Target: access.Target{Scope: about.Draft.Scope, Owner: about.Draft.Owner},
	}
}
