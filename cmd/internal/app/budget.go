package app

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"azubi/adapters/llm"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/storage"
	"azubi/storage/jobs"
)

// reserve is the percentage of a daily cap at which background work stops and the reviewers are warned.
const reserve = 80

// budget holds model calls to the daily caps. It keeps today's totals, so that a call reads nothing.
type budget struct {
	*app

	mu                 sync.Mutex
	date               string
	tokens, background int
	cost               runs.Money
}

// loadDay loads the totals at the first call of a day.
func (b *budget) loadDay(today time.Time) error {
	if b.date == today.Format(time.DateOnly) {
		return nil
	}
	totals, err := storage.Read(b.db, func(tx *storage.Tx) []runs.Spending { return runs.Spent(tx, operator.Audience, today) })
	if err == nil {
		b.date, b.tokens, b.background, b.cost = today.Format(time.DateOnly), 0, 0, 0
		for _, total := range totals {
			b.add(total)
		}
	}
	return err
}

func (b *budget) add(spent runs.Spending) {
	b.tokens, b.cost = b.tokens+spent.Tokens.In+spent.Tokens.Out, b.cost+spent.Cost
	if spent.Author.IsAzubi() && spent.Purpose != llm.Embedding {
		b.background += spent.Tokens.In + spent.Tokens.Out
	}
}

// used is the percentage of the nearer cap.
func (b *budget) used() (percent int) {
	if limit := b.config.Limits.DailyTokens; limit > 0 {
		percent = 100 * b.tokens / limit
	}
	if limit := b.config.Limits.DailyCost; limit > 0 {
		percent = max(percent, int(100*b.cost.Float()/limit))
	}
	return percent
}

func (b *budget) admit(account llm.Account) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	today := b.library.Local(b.db.Now())
	if err := b.loadDay(today); err != nil {
		return err
	}
	allowance := b.config.Model.BackgroundTokensPerDay
	switch {
	case account.Purpose == "summary":
		allowance /= 4 // or the summaries of a large import would keep everything else from running
	case account.Author != string(access.Dream):
		allowance /= 2 // the other half is kept for the dream
	}
	// A handbook has more tokens than the allowance, and embedding them costs next to nothing. Only the caps hold for that.
	pastAllowance := b.background >= allowance && account.Purpose != llm.Embedding
	backgroundUsedUp := b.used() >= reserve || pastAllowance
	switch {
	case account.Background && access.UserID(account.Author).IsAzubi() && backgroundUsedUp:
		tomorrow := time.Date(today.Year(), today.Month(), today.Day()+1, 0, 0, 0, 0, today.Location())
		return fmt.Errorf("today's budget for background work (model.background_tokens_per_day, or the limits) is used up, so this is %w", jobs.Postponed{Until: tomorrow})
	case b.used() >= 100:
		return llm.Failure{Cause: llm.OverBudget}
	}
	return nil
}

func (b *budget) record(call llm.Spending) {
	today := b.library.Local(b.db.Now())
	spent := runs.Spending{
		Purpose: call.Purpose, Model: call.Model, Author: access.UserID(call.Author), Scope: access.Scope(call.Scope), Channel: access.Scope(call.Channel),
		Calls: 1, Tokens: runs.Tokens{In: call.In, Out: call.Out, Cached: call.Cached, Reasoning: call.Reasoning}, Cost: runs.Money(call.Cost),
	}
	b.monitor.Spent(spent)
	b.mu.Lock()
	err := b.loadDay(today)
	before := b.used()
	b.add(spent)
	after := b.used()
	b.mu.Unlock()
	b.db.Defer(func(tx *storage.Tx) { runs.Spend(tx, today, spent) }) // it shares the commit that stores the call's result
	crossed := func(percent int) bool { return before < percent && after >= percent }
	if crossed(reserve) || crossed(100) {
		err = errors.Join(err, b.bot.WarnOfSpending(after))
	}
	if err != nil {
		b.log.Error("the budget can't use the database", "error", err)
	}
}
