package learn

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

//go:embed compare.md
var comparePrompt string

// supersede is the handler of [SupersedeJob].
func (l *Listener) supersede(ctx context.Context, key string) error {
	var rivals []skills.Document
	note, err := storage.Read(l.DB, func(tx *storage.Tx) skills.Document {
		note, _ := l.Library.Get(tx, access.Audience{Operator: true}, skills.ParseID(key))
		if note.State == skills.Live {
			rivals = l.Editor.Rivals(tx, note)
		}
		return note
	})
	if err != nil {
		return err
	}
	var texts []string
	for _, rival := range rivals {
		texts = append(texts, rival.Body)
	}
	related, text, err := l.compare(ctx, origin.Background("compare", note.Scope), note.Body, texts)
	if llm.CauseOf(err) != "" {
		return jobs.Postponed{Until: l.DB.Now().Add(origin.OutagePause)}
	} else if err != nil {
		return err
	}
	var older skills.Document
	// An older note that says the same and more stays.
	if related == contradicts || related == same && skills.GistOf(text).Within(skills.GistOf(note.Body)) >= 0.7 {
		older = rivals[slices.Index(texts, text)]
	}
	return l.DB.Update(func(tx *storage.Tx) error {
		l.Editor.Supersede(tx, skills.ParseID(key), older)
		return nil
	})
}

// unjudged is the outcome of a comparison that the model has failed at.
const unjudged relation = ""

// compare returns how a statement stands to the earlier ones, and to which.
func (l *Listener) compare(ctx context.Context, account llm.Account, text string, earlier []string) (relation, string, error) {
	if len(earlier) == 0 {
		return unrelated, "", nil
	}
	type comparison struct {
		Relation relation `json:"relation"`
		Number   int      `json:"number"`
	}
	var material strings.Builder
	for i, other := range earlier {
		fmt.Fprintf(&material, "%d. %s\n", i+1, wording.Clip(strings.Join(strings.Fields(other), " "), 2000))
	}
	request := llm.Ask(account, 100, comparePrompt, "The earlier statements:\n"+material.String()+"\nThe new statement:\n"+wording.Clip(text, 1000))
	request.Choices = map[string][]string{"relation": names(unrelated, same, contradicts)}
	answer, err := llm.Structured[comparison](ctx, l.Model, request, nil)
	switch {
	case llm.CauseOf(err).Particular(): // another try would fare no better
		return unjudged, "", nil
	case err == nil && answer.Relation == unrelated:
		return unrelated, "", nil
	case err != nil || answer.Number < 1 || answer.Number > len(earlier):
		return unjudged, "", err
	}
	other := earlier[answer.Number-1]
	if answer.Relation == same {
		return confirmSame(text, other), other, nil
	}
	return answer.Relation, other, nil
}
