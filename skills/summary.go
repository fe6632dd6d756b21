package skills

import (
	"strings"

	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// SummaryJob is queued, with a skill's id as its key, when the skill needs a
// new summary. Its handler calls [Library.SetSummary].
const SummaryJob = "skills.summary"

// SummaryWords is the most words that a summary has.
const SummaryWords = 15

// Summary is what a model wrote about a skill, for the index and for recall.
type Summary struct {
	Text string `json:"text"`
	// Requests are examples of what people would ask.
	Requests []string `json:"requests,omitempty"`
}

type storedSummary struct {
	Summary
	// Outdated is set after a small edit. The summary then still helps recall, but isn't shown.
	Outdated bool `json:"outdated,omitempty"`
}

const summaries storage.Table[storedSummary] = "documents.summaries"

// SetSummary stores a summary of the given revision. It returns [ErrStale] if
// the skill has been rewritten since.
func (l *Library) SetSummary(tx *storage.Tx, of Document, summary Summary) error {
	now, ok := l.Get(tx, access.Audience{Operator: true}, of.ID)
	if of.SeeAlso = now.SeeAlso; !ok || now.authored() != of.authored() {
		return ErrStale
	}
	summary.Text = shorten(summary.Text)
	summaries.Put(tx, now.ID.key(), storedSummary{Summary: summary})
	reindex(tx, now.Header, now, nil)
	return nil
}

// summaryOf falls back on the start of the description.
func summaryOf(tx *storage.Tx, header Header) string {
	if summary, ok := summaries.Get(tx, header.ID.key()); ok && !summary.Outdated {
		return summary.Text
	}
	return shorten(header.Description)
}

func shorten(text string) string {
	const mostRunes = 200
	words := strings.Fields(text)
	short := []rune(strings.Join(words[:min(len(words), SummaryWords)], " "))
	if len(words) <= SummaryWords && len(short) <= mostRunes {
		return string(short)
	}
	return strings.TrimRight(string(short[:min(len(short), mostRunes)]), ",;:.") + "…"
}

// refreshSummary asks for a new summary when more than the learnings and links have changed.
func refreshSummary(tx *storage.Tx, before, after Document) {
	if after.Kind != Skill || after.Builtin {
		return
	}
	before.SeeAlso = after.SeeAlso
	rewritten := before.ID == 0 || Step{Before: before, After: after}.rewrites()
	if rewritten && before.ID != 0 {
		outdateSummary(tx, before, after)
	}
	summary, has := summaries.Get(tx, after.ID.key())
	restoredWithout := before.State == Archived && (!has || summary.Outdated)
	if needed := rewritten || restoredWithout; needed && after.State != Archived {
		jobs.Enqueue(tx, SummaryJob, after.ID.String())
	}
}

// outdateSummary keeps the summary of a skill that is still about the same, so that its requests find it until there is a new one.
func outdateSummary(tx *storage.Tx, before, after Document) {
	const leastAlike = 0.6
	summary, ok := summaries.Get(tx, after.ID.key())
	if !ok {
		return
	}
	if GistOf(before.authored()).Like(GistOf(after.authored())) < leastAlike {
		summaries.Delete(tx, after.ID.key())
		return
	}
	summary.Outdated = true
	summaries.Put(tx, after.ID.key(), summary)
}
