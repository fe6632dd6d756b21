// Package trials runs checks against a skill's text. A trial offers the model no tool, so it has no effects.
package trials

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

//go:embed judge.md
var judgePrompt string

// Runner runs checks, on the model that answers people.
type Runner struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
	Budget  prompt.Budget
}

// Result is how a reply fared with a check.
type Result struct {
	Check  skills.Check
	Reply  string
	Passed bool
	// Remark is the judge's reason.
	Remark string
}

// Run answers each of the checks' requests once with the skill, and applies the checks.
func (r *Runner) Run(ctx context.Context, account llm.Account, doc skills.Document, checks []skills.Check) (results []Result, err error) {
	replies := map[string]string{}
	for _, check := range checks {
		if replies[check.Request] == "" {
			if replies[check.Request], err = r.reply(ctx, account, doc, check.Request); err != nil {
				return results, err
			}
		}
		result, err := r.judge(ctx, account, Result{Check: check, Reply: replies[check.Request]})
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

// Try is Run for one check. The result has the reply even if that couldn't be judged.
func (r *Runner) Try(ctx context.Context, account llm.Account, doc skills.Document, check skills.Check) (Result, error) {
	reply, err := r.reply(ctx, account, doc, check.Request)
	if err != nil {
		return Result{}, err
	}
	return r.judge(ctx, account, Result{Check: check, Reply: reply})
}

func (r *Runner) reply(ctx context.Context, account llm.Account, doc skills.Document, request string) (string, error) {
	audience := access.Within(slices.Compact([]access.Scope{doc.Scope, access.Team})...)
	material, err := storage.Read(r.DB, func(tx *storage.Tx) (parts []string) {
		if house, _ := r.Library.Get(tx, audience, skills.Shipped(tx, skills.HouseRules).ID); house.ID != doc.ID && !house.Pristine() {
			text, _ := prompt.Skill(house, request, r.Budget.Skills)
			parts = append(parts, text)
		}
		text, _ := prompt.Skill(doc, request, r.Budget.Skills)
		parts = append(parts, text)
		for _, subject := range r.Library.Named(tx, audience, request+"\n"+doc.Context()) {
			for _, header := range r.Library.NotesOn(tx, audience, subject, 3) {
				note, _ := r.Library.Get(tx, audience, header.ID)
				parts = append(parts, prompt.Note(note, r.Library.Local(note.Created), ""))
			}
		}
		return append(parts, request)
	})
	if err != nil {
		return "", err
	}
	response, err := r.Model.Chat(ctx, llm.Ask(account, r.Budget.ReplyTokens, prompt.Trial, strings.Join(material, "\n\n")))
	answer, _ := prompt.SplitAnswer(response.Message.Text)
	return answer, err
}

type verdict struct {
	Reason string `json:"reason"`
	Met    bool   `json:"met"`
}

func (r *Runner) judge(ctx context.Context, account llm.Account, result Result) (Result, error) {
	var decided bool
	if result.Passed, decided = result.Check.Verify(result.Reply); decided {
		return result, nil
	}
	account.Purpose = "judge"
	answer, err := llm.Structured[verdict](ctx, r.Model, llm.Ask(account, 250, judgePrompt,
		fmt.Sprintf("The request:\n%s\n\nThe reply:\n%s\n\nThe demand:\n%s", result.Check.Request, result.Reply, result.Check.Demand)), nil)
	result.Passed, result.Remark = answer.Met, answer.Reason
	return result, err
}
