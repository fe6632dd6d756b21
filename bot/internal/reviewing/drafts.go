package reviewing

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"azubi/adapters/llm"
	"azubi/bot/internal/prompt"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

var (
	//go:embed draft.md
	draftPrompt string
	//go:embed rework.md
	reworkPrompt string
)

const (
	noSkill = "none"
	// longestReworked is in bytes. Beyond that a model is likely to lose a part.
	longestReworked = 12_000
)

// Writer has the model write skills, by the team's own guide, and work remarks into them. It stores nothing.
type Writer struct {
	DB      *storage.DB
	Library *skills.Library
	Model   *llm.Client
}

var trailingSpace = regexp.MustCompile(`[ \t]+\n`)

type writtenDraft struct {
	Extends     string `json:"extends"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Body        string `json:"body"`
}

// Write returns the edit that makes a draft of the material or, where a skill
// for its task exists, adds to that. Topic is what to search for one by.
func (w *Writer) Write(ctx context.Context, account llm.Account, audience access.Audience, topic, material string) (skills.Edit, error) {
	var guide string
	similar := map[string]skills.Document{}
	choices, listed := []string{noSkill}, ""
	err := w.DB.View(func(tx *storage.Tx) error {
		guide = w.guide(tx, audience)
		for _, hit := range w.Library.Recall(tx, audience, topic, "") {
			similar[hit.Name], _ = w.Library.Get(tx, audience, hit.ID)
			choices, listed = append(choices, hit.Name), listed+fmt.Sprintf("- %s: %s\n", hit.Name, wording.Clip(hit.Description, 200))
		}
		return nil
	})
	if err != nil {
		return skills.Edit{}, err
	}
	request := llm.Ask(account, 600+len(material)/2, draftPrompt+guide, "Existing skills:\n"+cmp.Or(listed, "none\n")+"\nThe material:\n"+material)
	request.Choices, request.Cheap = map[string][]string{"extends": choices}, access.UserID(account.Author).IsAzubi()
	answer, err := llm.Structured(ctx, w.Model, request, func(d writtenDraft) error {
		nameless := skills.Slug(d.Name) == "" && d.Extends == noSkill
		if nameless || strings.TrimSpace(d.Description) == "" || len(strings.Fields(d.Body)) < 5 {
			return errors.New("a skill needs a name, a description and a body")
		}
		return skills.Invented(d.Body, material)
	})
	answer.Body = trailingSpace.ReplaceAllString(answer.Body, "\n") // or the first rework's diff would be full of it
	if doc, ok := similar[answer.Extends]; ok {
		edit := doc.Edit(skills.Revise)
		edit.Content = doc.Content()
		edit.Content.Body = doc.Procedure() + "\n" + answer.Body
		return edit, nil
	}
	return skills.Edit{Op: skills.Create, State: skills.Draft, Name: skills.Slug(answer.Name), Content: skills.Content{Description: answer.Description, Body: answer.Body}}, err
}

// guide is the skill on writing skills. Outsiders get it as shipped, without what the team has added.
func (w *Writer) guide(tx *storage.Tx, audience access.Audience) string {
	header := skills.Shipped(tx, skills.SkillWriting)
	if !audience.Sees(access.Team) {
		header.Revision = 1
	}
	revision, _ := w.Library.Revision(tx, access.Within(access.Team), header.ID, header.Revision)
	text, _ := prompt.SkillWithRules(revision.Document, w.Library.Rules(tx, revision.Document), "", longestReworked)
	return text
}

type reworked struct {
	AsksForChange bool   `json:"asks_for_change"`
	Description   string `json:"description,omitempty"`
	Text          string `json:"text,omitempty"`
}

// Rework returns content with a remark worked in. It is false if the remark asks for no change.
func (w *Writer) Rework(ctx context.Context, account llm.Account, content skills.Content, remark string) (skills.Content, bool, error) {
	if len(content.Body) > longestReworked {
		return content, false, llm.Failure{Cause: llm.TooLong}
	}
	material := fmt.Sprintf("Description: %s\n\nThe text:\n%s\n\nThe remark:\n%s", content.Description, content.Body, remark)
	answer, err := llm.Structured(ctx, w.Model, llm.Ask(account, 400+len(material)/2, reworkPrompt, material), func(r reworked) error {
		switch {
		case !r.AsksForChange:
			return nil
		case strings.TrimSpace(r.Text) == strings.TrimSpace(content.Body) && cmp.Or(r.Description, content.Description) == content.Description:
			return errors.New("the text is unchanged; work the remark in")
		case skills.GistOf(content.Body).Within(skills.GistOf(r.Text)) < 0.4:
			return errors.New("most of the text is missing; write all of it")
		}
		return nil
	})
	if answer.AsksForChange {
		content.Description, content.Body = cmp.Or(answer.Description, content.Description), answer.Text
	}
	return content, answer.AsksForChange, err
}

// ReworkChange is Rework for the first text that a change writes. It is false if there is none.
func (w *Writer) ReworkChange(ctx context.Context, account llm.Account, change skills.Change, remark string) (_ skills.Change, changed bool, err error) {
	change.Edits = slices.Clone(change.Edits)
	for i := range change.Edits {
		switch edit := &change.Edits[i]; edit.Op {
		case skills.Create, skills.Revise:
			edit.Content, changed, err = w.Rework(ctx, account, edit.Content, remark)
			return change, changed, err
		case skills.Learn, skills.Condense:
			var content skills.Content
			content, changed, err = w.Rework(ctx, account, skills.Content{Description: "a rule", Body: edit.Rule}, remark)
			edit.Rule = content.Body
			return change, changed, err
		default:
		}
	}
	return change, false, nil
}
