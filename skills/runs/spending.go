package runs

import (
	"time"

	"azubi/skills/access"
	"azubi/storage"
)

// Tokens counts what went into and came out of a model.
type Tokens struct {
	In  int `json:"in"`
	Out int `json:"out"`
	// Cached is the part of In that the provider had cached, and Reasoning the part of Out that was thinking.
	Cached    int `json:"cached,omitempty"`
	Reasoning int `json:"reasoning,omitempty"`
}

// Plus adds two counts.
func (t Tokens) Plus(other Tokens) Tokens {
	return Tokens{In: t.In + other.In, Out: t.Out + other.Out, Cached: t.Cached + other.Cached, Reasoning: t.Reasoning + other.Reasoning}
}

// Money is in millionths of the currency that the prices are in.
type Money int64

// Float is the amount in whole units.
func (m Money) Float() float64 { return float64(m) / 1e6 }

// Spending is what the model calls with one purpose, author, scope and channel cost on one day.
type Spending struct {
	Purpose string        `json:"purpose"`
	Model   string        `json:"model"`
	Author  access.UserID `json:"author"`
	Scope   access.Scope  `json:"scope"`
	Channel access.Scope  `json:"channel,omitempty"`
	Cost    Money         `json:"cost,omitempty"`
	Calls   int           `json:"calls"`
	Tokens  Tokens        `json:"tokens"`
}

const spending storage.Table[Spending] = "runs.spending"

// Spend adds model calls to the total of a day.
func Spend(tx *storage.Tx, day time.Time, calls Spending) {
	key := storage.Key(day.Format(time.DateOnly), calls.Purpose, calls.Model, string(calls.Author), string(calls.Scope), string(calls.Channel))
	earlier, _ := spending.Get(tx, key)
	calls.Calls, calls.Tokens = calls.Calls+earlier.Calls, calls.Tokens.Plus(earlier.Tokens)
	calls.Cost += earlier.Cost
	spending.Put(tx, key, calls)
}

// Spent returns the totals of a day that the audience may see.
func Spent(tx *storage.Tx, audience access.Audience, day time.Time) []Spending {
	var totals []Spending
	for _, total := range spending.Scan(tx, storage.Key(day.Format(time.DateOnly))) {
		if audience.Sees(total.Scope) {
			totals = append(totals, total)
		}
	}
	return totals
}

// EraseSpender moves a person's spending to [access.Erased], so that the totals and the caps still hold.
func EraseSpender(tx *storage.Tx, user access.UserID) {
	for key, total := range spending.Scan(tx, "") {
		before := total
		if total.Author == user {
			total.Author = access.Erased
		}
		for _, scope := range []*access.Scope{&total.Scope, &total.Channel} {
			if *scope == access.PersonScope(user) {
				*scope = access.PersonScope(access.Erased)
			}
		}
		if day, err := time.Parse(time.DateOnly, storage.Parts(key)[0]); total != before && err == nil {
			spending.Delete(tx, key)
			Spend(tx, day, total)
		}
	}
}
