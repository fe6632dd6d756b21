package commands

import (
	"errors"
	"slices"
	"strings"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/hints"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
	"azubi/skills/runs"
)

func (c call) learn() (string, error) {
	name, rule, _ := strings.Cut(c.args, ":")
	if bare(name) == "" || strings.TrimSpace(rule) == "" {
		return "", errUsage
	}
	doc, err := c.Library.Find(c.tx, c.from.Actor.Audience, bare(name))
	if err != nil {
		return "", err
	}
	lesson := learn.Rule{Skill: doc.ID, Text: rule, Reason: c.from.Say(wording.ReasonLearn)}
	last := c.lastRun()
	if slices.ContainsFunc(last.Relied(), func(use runs.Use) bool { return use.ID == doc.ID && use.Recalled }) {
		lesson.Check.Request, lesson.Check.Asker = last.Request, last.First(c.tx).Author
	}
	text, err := c.Editor.Learn(c.tx, c.from, lesson)
	if errors.Is(err, skills.ErrUnchanged) {
		c.Editor.Strengthen(c.tx, c.from, last, doc.ID, rule, skills.Check{})
	}
	if err == nil && last.ID != 0 {
		if c.from.Actor.Role >= access.Member {
			runs.Vindicate(c.tx, c.Library, last, doc.ID)
		}
		runs.Record(c.tx, last, runs.Feedback{Kind: runs.Correction, Scope: c.from.Actor.Scope, Author: c.from.Actor.ID, Text: strings.TrimSpace(rule)})
	}
	return text, err
}

func (c call) teach() (string, error) {
	name, text, _ := strings.Cut(c.args, ":")
	if skills.Slug(name) == "" || strings.TrimSpace(text) == "" {
		return "", errUsage
	}
	edit := skills.Edit{Op: skills.Create, State: skills.Draft, Name: skills.Slug(name)}
	if own, err := c.original(edit.Name); err == nil && own.Unpublished && own.Name == edit.Name {
		edit = own.Edit(skills.Revise)
	}
	edit.Content = skills.ContentOf(strings.TrimSpace(text))
	if edit.Op == skills.Create {
		if twin, ok := c.twinOf(text); ok {
			return c.offerExtension(twin, edit)
		}
	}
	return c.Gate.Draft(c.tx, c.from, c.from.Say(wording.ReasonTeach), edit)
}

func (c call) test() (string, error) {
	doc, err := c.original(c.args)
	if err == nil && doc.State != skills.Draft {
		err = errors.New(wording.OnlyDraftsAreTested)
	}
	if err != nil {
		return "", err
	}
	return c.Gate.Start(c.tx, c.from, doc.Header), nil
}

// share offers a private skill to the team, as a copy.
func (c call) share() (string, error) {
	doc, err := c.original(c.args)
	if err != nil {
		return "", err
	}
	if doc.Scope == access.Team {
		return "", skills.ErrUnchanged
	}
	if err := access.Permit(c.from.Actor, access.Consent, access.Target{Scope: doc.Scope, Owner: doc.Owner}); err != nil {
		return "", err
	}
	edit := skills.Edit{Op: skills.Create, Name: doc.Name, Content: doc.Content()}
	return "", c.Editor.AskToShare(c.tx, c.from, review.Create, c.from.Change(c.from.Say(wording.ReasonShare), edit))
}

func (c call) mark() (string, error) {
	words := strings.Fields(c.args)
	doc, err := c.original(strings.Join(words[:len(words)-1], " "))
	edit := doc.Edit(skills.Mark)
	var known bool
	if edit.Marks, known = doc.With(strings.ToLower(words[len(words)-1])); !known || len(words) < 2 {
		return "", errUsage
	} else if err != nil {
		return "", err
	}
	text, err := c.make(review.Update, c.from.Say(wording.ReasonMark, words[len(words)-1]), edit)
	if now, _ := c.Library.Header(c.tx, c.from.Actor.Audience, doc.ID); now.Revision != doc.Revision {
		text = c.from.Say(wording.Marked, wording.Code(doc.Ref()), wording.Code(strings.ToLower(words[len(words)-1])))
	}
	return text, err
}

func (c call) undo() (string, error) {
	if c.args == "" {
		if hint, ok := hints.LastIn(c.tx, c.from.Actor.Audience, c.from.Key()); ok && hint.After >= chat.LastChangeIn(c.tx, c.from.Place) {
			return c.undoHint(hint)
		}
		return c.Editor.Undo(c.tx, c.from)
	}
	_, err := review.Undo(c.tx, c.Library, c.from.Actor, bare(c.args))
	return c.from.Say(wording.Undone, wording.Text(bare(c.args))), err
}

func (c call) unlearn() (string, error) {
	id := strings.ToLower(bare(c.args))
	edits := c.Library.Unlearning(c.tx, c.from.Actor.Audience, id)
	if hint, ok := hints.Get(c.tx, c.from.Actor.Audience, id); ok && !hint.Undone && len(edits) == 0 {
		return c.undoHint(hint)
	}
	if len(edits) == 0 {
		return c.from.Say(wording.NoSuchLearning, wording.Code(wording.Clip(id, 40))), nil
	}
	return c.make(review.Update, c.from.Say(wording.ReasonUnlearn, id), edits...)
}

func (c call) revert() (string, error) {
	name, numbers := trailingNumbers(c.args, 1)
	if len(numbers) == 0 {
		return "", errUsage
	}
	doc, err := c.original(name)
	if err != nil {
		return "", err
	}
	edit, err := c.Library.Revert(c.tx, c.from.Actor.Audience, doc.Header, numbers[0])
	if err != nil {
		return "", err
	}
	return c.make(review.Update, c.from.Say(wording.ReasonRevert, numbers[0]), edit)
}

func (c call) archive() (string, error) {
	return c.setState(review.Archive, skills.Archive, c.from.Say(wording.ReasonArchive))
}

func (c call) restore() (string, error) {
	return c.setState(review.Activate, skills.Activate, c.from.Say(wording.ReasonRestore))
}

func (c call) publish() (string, error) {
	doc, err := c.original(c.args)
	if err != nil {
		return "", err
	}
	return c.Gate.Publish(c.tx, c.from, doc.Header)
}

func (c call) setState(kind review.Kind, op skills.Op, reason string) (string, error) {
	doc, err := c.original(c.args)
	if err != nil {
		return "", err
	}
	return c.make(kind, reason, doc.Edit(op))
}

func (c call) make(kind review.Kind, reason string, edits ...skills.Edit) (string, error) {
	return c.Editor.Make(c.tx, c.from, kind, reason, edits...)
}
