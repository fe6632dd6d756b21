package commands

import (
	"strings"

	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/review"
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
	return c.Editor.Learn(c.tx, c.from, doc.Header, rule)
}

func (c call) undo() (string, error) { return c.Editor.Undo(c.tx, c.from) }

func (c call) unlearn() (string, error) {
	id := strings.ToLower(bare(c.args))
	edits := c.Library.Unlearning(c.tx, c.from.Actor.Audience, id)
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
	return c.setState(review.Activate, skills.Activate, c.from.Say(wording.ReasonPublish))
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
