package conversation

import (
	"slices"
	"strings"

	"azubi/storage"
)

// Advice is a hint about a tool, or what a tool server says about its own use.
type Advice struct {
	// Key changes with the text. A hint's is its id.
	Key  string `json:"key"`
	Text string `json:"text"`
}

// Advice returns all that the model has before it.
func (c *Conversation) Advice() (all []Advice) {
	for _, entry := range c.Entries {
		all = append(all, entry.Advice...)
	}
	return all
}

// WithdrawAdvice removes the advice that no longer holds.
func (c *Conversation) WithdrawAdvice(tx *storage.Tx, lapsed func(Advice) bool) {
	for i := range c.Entries {
		if entry := &c.Entries[i]; slices.ContainsFunc(entry.Advice, lapsed) {
			entry.Advice = slices.DeleteFunc(entry.Advice, lapsed)
			entries.Put(tx, c.entryKey(c.First+i), *entry)
		}
	}
}

func (e Entry) presentAdvice() string {
	var texts []string
	for _, advice := range e.Advice {
		texts = append(texts, advice.Text)
	}
	return strings.Join(texts, "\n")
}
