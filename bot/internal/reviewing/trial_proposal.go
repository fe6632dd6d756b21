package reviewing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

// mostPastRuns is how far back requests are looked for, and mostRequests how many per skill are searched again.
const mostPastRuns, mostRequests = 2000, 20

// ProposalTrials tries proposals before anyone sees them.
type ProposalTrials struct {
	*Trials
	Writer *Writer
	// Drop ends a proposal that has failed.
	Drop func(tx *storage.Tx, id string, as review.State, reason string)
}

// TryProposal is the handler of [review.TrialJob]. A proposal that fails gets one repair.
func (t *ProposalTrials) TryProposal(ctx context.Context, id string) error {
	proposal, err := storage.Read(t.DB, func(tx *storage.Tx) review.Proposal {
		proposal, _ := review.Get(tx, access.Audience{Operator: true}, id)
		return proposal
	})
	if err != nil || proposal.State != review.Open || !proposal.Trial.Pending {
		return err
	}
	change := proposal.Change
	account := origin.Background("trial", change.Scope)
	if change.Author == access.Dream {
		account.Author = string(access.Dream)
	}
	trial, fault, err := t.try(ctx, account, proposal.Kind, change)
	if err == nil && fault != "" {
		account.Purpose = "rework"
		if repaired, changed, _ := t.Writer.ReworkChange(ctx, account, change, "Mend this: "+fault); changed {
			account.Purpose = "trial"
			if second, remaining, err := t.try(ctx, account, proposal.Kind, repaired); err == nil && remaining == "" {
				change, trial, fault = repaired, second, ""
				trial.Repaired = true
			}
		}
	}
	cause := llm.CauseOf(err)
	_, postponed := errors.AsType[jobs.Postponed](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case postponed:
		trial.Failure = string(llm.OverBudget)
	case cause != "":
		trial.Failure = string(cause)
	case err != nil:
		fault = err.Error()
	}
	canWait := proposal.Waits && t.DB.Now().Sub(proposal.Created) < 48*time.Hour
	if trial.Failure != "" && isOutage(cause) && canWait {
		return t.DB.Update(func(tx *storage.Tx) error {
			jobs.EnqueueAt(tx, review.TrialJob, id, tx.Now().Add(origin.OutagePause)) // and the other proposals needn't wait
			return nil
		})
	}
	return t.DB.Update(func(tx *storage.Tx) error {
		if stale := proposal.Stale(tx, t.Library); stale != nil {
			t.Drop(tx, id, review.Withdrawn, stale.Error())
		} else if fault != "" {
			t.Drop(tx, id, review.Dropped, fault)
		} else {
			return review.Tried(tx, t.Library, id, change, trial)
		}
		return nil
	})
}

// PassQuickTrials passes the proposals that have no checks and still find their requests.
// That takes no model, so their cards needn't wait for the job.
func (t *ProposalTrials) PassQuickTrials() error {
	pending, err := storage.Read(t.DB, func(tx *storage.Tx) []review.Proposal { return review.Pending(tx, access.Audience{Operator: true}) })
	for _, proposal := range pending {
		if !proposal.Trial.Pending || err != nil {
			continue
		}
		steps, checks, refusal := t.preview(proposal.Change)
		if refusal != nil || len(checks) > 0 {
			continue
		}
		if found, fault, refusal := t.searchAgain(proposal.Change, steps); refusal == nil && fault == "" {
			err = t.DB.Update(func(tx *storage.Tx) error {
				_ = review.Tried(tx, t.Library, proposal.ID, proposal.Change, review.Trial{Requests: found}) // if it is stale, Cards withdraws it
				return nil
			})
		}
	}
	return err
}

// preview returns what a change does, and the checks of each skill that has any.
func (t *ProposalTrials) preview(change skills.Change) (steps []skills.Step, checks map[skills.ID][]skills.Check, err error) {
	checks = map[skills.ID][]skills.Check{}
	err = t.DB.View(func(tx *storage.Tx) (err error) {
		steps, _, err = t.Library.Preview(tx, access.Itself(access.Upkeep, change.Scope), change)
		for _, step := range steps {
			if own := t.Library.Checks(tx, access.Within(change.Scope), step.Before); len(own) > 0 {
				checks[step.Before.ID] = own
			}
		}
		return err
	})
	return steps, checks, err
}

// try returns what a change breaks, which is empty if it breaks nothing.
func (t *ProposalTrials) try(ctx context.Context, account llm.Account, kind review.Kind, change skills.Change) (trial review.Trial, fault string, err error) {
	steps, checks, err := t.preview(change)
	if err != nil {
		return trial, "", err
	}
	if trial.Requests, fault, err = t.searchAgain(change, steps); err != nil || fault != "" {
		return trial, fault, err
	}
	for _, step := range steps {
		for _, after := range steps {
			due := slices.DeleteFunc(slices.Clone(checks[step.Before.ID]), func(check skills.Check) bool { return !inherits(after.After, step.After, check) })
			results, err := t.Run(ctx, account, after.After, due)
			for _, result := range results {
				trial.Checks++
				if !result.Passed && err == nil {
					mustPass := kind == review.Reword && slices.Contains(change.Edits[0].Learnings, result.Check.Learning)
					result.Passed, fault, err = t.confirm(ctx, account, step.Before, after.After, result.Check, mustPass)
				}
				if result.Passed {
					trial.Passed++
				}
				if fault != "" {
					return trial, fault, nil
				}
			}
			if err != nil {
				return trial, "", err
			}
		}
	}
	return trial, "", nil
}

// inherits reports whether a skill has to pass a check of the one that a change turns into was.
func inherits(skill, was skills.Document, check skills.Check) bool {
	if skill.State != skills.Live {
		return false
	}
	if check.Learning == "" {
		return skill.ID == cmp.Or(was.MergedInto, was.ID)
	}
	return slices.ContainsFunc(skill.Learnings, func(l skills.Learning) bool { return l.ID == check.Learning })
}

// confirm looks into a check that the new text has failed. Since replies vary, it counts as broken only
// if the new text fails again, and if the old one passes or the new one is there to pass it.
func (t *ProposalTrials) confirm(ctx context.Context, account llm.Account, before, after skills.Document, check skills.Check, mustPass bool) (passed bool, fault string, err error) {
	fault = fmt.Sprintf("with the new wording, a reply still doesn't keep to %q", check.Demand)
	if !mustPass {
		if old, err := t.Try(ctx, account, fullAudience(before), before, check); err != nil || !old.Passed {
			return false, "", err
		}
		fault = fmt.Sprintf("with the new text, a reply no longer keeps to %q", check.Demand)
	}
	again, err := t.Try(ctx, account, fullAudience(after), after, check)
	if err != nil || again.Passed {
		return err == nil, "", err
	}
	return false, fault, nil
}

var errRehearsed = errors.New("only a rehearsal")

// searchAgain applies the change for a moment, to see that past requests still find their skill.
func (t *ProposalTrials) searchAgain(change skills.Change, steps []skills.Step) (found int, fault string, err error) {
	audience := access.Within(slices.Compact([]access.Scope{change.Scope, access.Team})...)
	finds := func(tx *storage.Tx, request string, id skills.ID) bool {
		return slices.ContainsFunc(t.Library.Recall(tx, audience, request, ""), func(hit skills.Hit) bool { return hit.ID == id })
	}
	heirs, err := storage.Read(t.DB, func(tx *storage.Tx) map[string]skills.ID {
		heirs := map[string]skills.ID{}
		for _, step := range steps {
			for _, request := range t.pastRequests(tx, step.Before.Header) {
				livesOn := step.After.State == skills.Live || step.After.MergedInto != 0
				if livesOn && finds(tx, request, step.Before.ID) {
					heirs[request] = cmp.Or(step.After.MergedInto, step.After.ID)
				}
			}
		}
		return heirs
	})
	if err != nil || len(heirs) == 0 {
		return 0, "", err
	}
	err = t.DB.Update(func(tx *storage.Tx) error {
		if _, err := t.Library.Apply(tx, access.Actor{ID: access.Upkeep, Role: access.Admin, Audience: audience}, change); err != nil {
			return err
		}
		for _, request := range slices.Sorted(maps.Keys(heirs)) {
			if !finds(tx, request, heirs[request]) {
				fault = fmt.Sprintf("the request %q would no longer find the skill, so the description needs its words", wording.Clip(request, 200))
			}
		}
		return errRehearsed
	})
	if errors.Is(err, errRehearsed) {
		err = nil
	}
	return len(heirs), fault, err
}

func (t *ProposalTrials) pastRequests(tx *storage.Tx, skill skills.Header) []string {
	audience := access.Within(skill.Scope)
	requests, looked := t.Library.Requests(tx, audience, skill.ID), 0
	for run := range runs.Recent(tx, access.Audience{Operator: true}, time.Time{}) {
		if looked++; looked > mostPastRuns || len(requests) >= mostRequests || skill.Kind != skills.Skill {
			break
		}
		served := slices.ContainsFunc(run.Relied(), func(use runs.Use) bool { return use.ID == skill.ID && use.Recalled })
		disliked := served && slices.ContainsFunc(runs.FeedbackOn(tx, run.ID), func(f runs.Feedback) bool { return f.Kind == runs.Down })
		if served && !disliked && audience.Sees(run.Scope) && run.Request != "" {
			requests = append(requests, skills.Redact(run.Request))
		}
	}
	return requests[:min(len(requests), mostRequests)]
}

// isOutage reports whether a failed call may work later as it is.
func isOutage(cause llm.Cause) bool { return !cause.Particular() && cause != llm.NotConfigured }
