package conversation

import (
	"slices"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/skills/access"
	"azubi/skills/runs"
	"azubi/skills/sources"
	"azubi/storage"
)

// Quotes are what an entry shows of text that is kept elsewhere. Such an entry is stored without its text, and
// gets that whenever it is read. So a correction reaches it at once, and a deleted text leaves no copy.
type Quotes struct {
	Passages []Labelled `json:"passages,omitempty"`
	Runs     []runs.ID  `json:"runs,omitempty"`
}

// Labelled is a passage with the number by which the model cites it.
type Labelled struct {
	Number int               `json:"number"`
	ID     sources.PassageID `json:"id"`
	Source sources.ID        `json:"source"`
}

// Any reports whether there are any quotes.
func (q Quotes) Any() bool { return len(q.Passages)+len(q.Runs) > 0 }

// Passages returns those that the model has before it, oldest first.
func (c *Conversation) Passages() (all []Labelled) {
	for _, entry := range c.Entries {
		all = append(all, entry.Quotes.Passages...)
	}
	return all
}

// HasPassage reports whether the model has a passage before it.
func (c *Conversation) HasPassage(id sources.PassageID) bool {
	return slices.ContainsFunc(c.Passages(), func(shown Labelled) bool { return shown.ID == id })
}

// Label numbers passages for an entry. One that the model has already keeps its number.
func (c *Conversation) Label(passages []sources.Passage) (labelled []Labelled) {
	shown := c.Passages()
	for _, passage := range passages {
		if i := slices.IndexFunc(shown, func(other Labelled) bool { return other.ID == passage.ID }); i >= 0 {
			labelled = append(labelled, shown[i])
		} else {
			c.Labels++
			labelled = append(labelled, Labelled{Number: c.Labels, ID: passage.ID, Source: passage.Source.ID})
		}
	}
	return labelled
}

// fillIn gives an entry with quotes its text, as far as the conversation's audience may see that now.
func (c *Conversation) fillIn(tx *storage.Tx, entry *Entry) {
	if !entry.Quotes.Any() {
		return
	}
	audience := access.Within(c.Audience...)
	var passages []string
	for _, labelled := range entry.Quotes.Passages {
		if passage, ok := sources.GetPassage(tx, audience, labelled.ID); ok {
			passages = append(passages, prompt.Passage(tx, labelled.Number, passage))
		}
	}
	var quoted []runs.Run
	for _, id := range entry.Quotes.Runs {
		if run, ok := runs.Get(tx, audience, id); ok && run.Request != "" {
			quoted = append(quoted, run)
		}
	}
	switch {
	case len(passages) > 0:
		entry.Message.Text = prompt.Passages(passages)
	case len(quoted) > 0:
		entry.Message.Text = prompt.EarlierRuns(tx, quoted)
	case entry.Message.Role == llm.ToolResult:
		entry.Message.Text = prompt.Outdated
	}
}
