package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/checking"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/reports"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// These are for whoever runs the installation. The bot needn't be running.

// Decide answers the card of a proposal or ticket from outside any chat, and returns the verdict.
func (b *Bot) Decide(actor access.Actor, id string, approve bool, reason string) (verdict string, err error) {
	var refusal error
	err = b.db.Update(func(tx *storage.Tx) error {
		verdict, refusal = b.cards.Decide(tx, origin.Origin{Actor: actor, Language: b.language}, id, approve, reason)
		return nil // a refusal may have found the card expired, which has to be kept
	})
	return verdict, cmp.Or(err, refusal)
}

// Settle withdraws stale proposals, applies those that may apply by themselves
// and, with all, posts the cards that wait for the review hour too.
func (b *Bot) Settle(all bool) error {
	if all {
		return b.cards.Release()
	}
	return b.cards.Post()
}

// CheckResult is how a skill has fared with one check.
type CheckResult struct {
	Check  skills.Check
	Reply  string
	Passed bool
	// Remark is why the model has judged so.
	Remark string
}

// Test runs a skill's checks, as far as the actor may see them.
func (b *Bot) Test(ctx context.Context, actor access.Actor, doc skills.Document) (results []CheckResult, err error) {
	checks, err := storage.Read(b.db, func(tx *storage.Tx) []skills.Check { return b.library.Checks(tx, actor.Audience, doc) })
	if err != nil {
		return nil, err
	}
	tried, err := b.gate.Run(ctx, llm.Account{Purpose: "trial", Author: string(actor.ID), Scope: string(doc.Scope)}, doc, checks)
	for _, result := range tried {
		results = append(results, CheckResult(result))
	}
	return results, err
}

// Report returns the team's report in one of the formats "markdown", "html" and "json".
func (b *Bot) Report(format string) (string, error) {
	report, err := storage.Read(b.db, b.report)
	switch {
	case err != nil:
		return "", err
	case format == "html":
		return report.HTML(b.language)
	case format == "json":
		encoded, err := json.Marshal(report)
		return string(encoded) + "\n", err
	}
	return report.Markdown(b.language) + "\n", nil
}

func (b *Bot) report(tx *storage.Tx) reports.Report {
	return reports.Build(tx, b.commands.Checks, access.Within(access.Team), b.language)
}

// DescribeCheck puts a rule's check into plain words, in the team's language.
func (b *Bot) DescribeCheck(tx *storage.Tx, check skills.RuleCheck) string {
	return b.commands.Checks.Check(tx, b.language, check, checking.InQuotes)
}

func (b *Bot) postReport(context.Context, string) error {
	report, err := storage.Read(b.db, b.report)
	if err != nil || len(report.Weeks) == 0 {
		return err
	}
	return b.db.Update(func(tx *storage.Tx) error {
		b.cards.Announce(tx, report.Markdown)
		return nil
	})
}

// warned has, for each kind of warning, the day or the login that it was last given for.
const warned storage.Table[string] = "warnings"

func (b *Bot) warn(kind, format string, args ...any) error {
	return b.db.Update(func(tx *storage.Tx) error {
		today := b.library.Local(tx.Now()).Format(time.DateOnly)
		if last, _ := warned.Get(tx, kind); last != today {
			warned.Put(tx, kind, today)
			b.cards.Announce(tx, func(l wording.Language) string { return l.Say(format, args...) })
		}
		return nil
	})
}

// WarnOfSpending tells the reviewers, once a day, how much of the daily cap is used.
func (b *Bot) WarnOfSpending(percent int) error {
	if percent >= 100 {
		return b.warn("cap-reached", wording.CapReached)
	}
	return b.warn("cap-near", wording.CapNear, percent)
}

// WarnOfParked tells the reviewers, once a day, how many events, replies and jobs have been set aside.
func (b *Bot) WarnOfParked(count int) error { return b.warn("parked", wording.WorkParked, count) }

// Idle returns once no event is being handled, and none has been for a while.
func (b *Bot) Idle(ctx context.Context, lull time.Duration) error {
	for wait := b.live.untilIdle(lull); wait > 0; wait = b.live.untilIdle(lull) {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
