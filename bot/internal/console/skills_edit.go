package console

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"azubi/bot/internal/wording"
	"azubi/skills"
)

// longestReason is in characters.
const longestReason = 300

var errStale = refuse(http.StatusConflict, "this skill has changed since you opened it, so nothing was saved; your text is still below")

type editPage struct {
	skills.Document
	SeeAlso  string
	Proposes bool
	// Meanwhile is the diff of what others have changed since the form was opened.
	Meanwhile string
	// Preview is nil unless one was asked for.
	Preview *skills.Step
}

// editSkill shows the form. After a stale edit it shows what has changed, and the form then starts from that.
func (v *visit) editSkill() error {
	return v.show("edit", func() (any, error) {
		doc, err := v.document(skills.Skill)
		if err != nil {
			return nil, err
		}
		p := editPage{Document: doc, SeeAlso: strings.Join(doc.SeeAlso, ", "), Proposes: v.proposesEdits(doc.Header)}
		if v.r.Method != http.MethodPost {
			return p, nil
		}
		if base := v.number("base"); base != doc.Revision {
			since, _ := v.Library.Compare(v.tx, v.audience, doc.Header, base, 0)
			p.Meanwhile, v.refused = since.Diff(), errStale
		}
		steps, _, err := v.Library.Preview(v.tx, v.reader.Actor, v.change(doc.Scope, "", v.typedEdit(doc)))
		switch {
		case err == nil:
			p.Preview = &steps[0]
		case errors.Is(err, skills.ErrUnchanged):
			p.Preview = &skills.Step{Before: doc, After: doc}
		case v.refused == nil:
			v.refused = refusalOf(err)
		}
		return p, nil
	})
}

func (v *visit) typedEdit(doc skills.Document) skills.Edit {
	edit := doc.Edit(skills.Revise)
	edit.Content = doc.Content()
	edit.Content.Description, edit.Content.SeeAlso = v.field("description"), nil
	// Taking the rules out and putting them back could move them, which is no edit of the person's.
	if body := v.text("body"); strings.TrimSpace(body) != strings.TrimSpace(doc.Procedure()) {
		edit.Content.Body = body
	}
	for name := range strings.SplitSeq(v.field("see_also"), ",") {
		if name = strings.TrimSpace(name); name != "" {
			edit.Content.SeeAlso = append(edit.Content.SeeAlso, name)
		}
	}
	return edit
}

func (v *visit) saveSkill() error {
	if v.field("preview") != "" {
		return v.editSkill()
	}
	reason := cmp.Or(wording.Clip(v.field("reason"), longestReason), v.say("Edited in the console"))
	err := v.changeSkill(reason, v.say("The skill is saved."), func(doc skills.Document) (skills.Edit, error) { return v.typedEdit(doc), nil })
	return v.orAgain(err, (*visit).editSkill)
}

type historyPage struct {
	skills.Header
	Revisions list[skills.Revision]
	// From and To are the revisions that Step compares.
	From, To int
	Step     skills.Step
}

func (v *visit) history() error {
	return v.show("history", func() (any, error) {
		doc, err := v.document(skills.Skill)
		if err != nil {
			return nil, err
		}
		p := historyPage{Header: doc.Header, To: cmp.Or(v.number("to"), doc.Revision)}
		p.From, p.Revisions = cmp.Or(v.number("from"), p.To-1), v.revisions(doc.Header)
		p.Step, err = v.Library.Compare(v.tx, v.audience, doc.Header, p.From, p.To)
		return p, err
	})
}

// revisions lists a document's, the latest first.
func (v *visit) revisions(doc skills.Header) list[skills.Revision] {
	numbers := make([]int, doc.Revision)
	for i := range numbers {
		numbers[i] = doc.Revision - i
	}
	return paged(v, numbers, func(number int) (skills.Revision, bool) {
		revision, err := v.Library.Revision(v.tx, v.audience, doc.ID, number)
		return revision, err == nil
	})
}

func (v *visit) revertSkill() error {
	number := v.number("revision")
	done := v.say("The text of revision %d is back. The learned rules have stayed.", number)
	return v.changeSkill(v.say(wording.ReasonRevert, number), done, func(doc skills.Document) (skills.Edit, error) {
		return v.Library.Revert(v.tx, v.audience, doc.Header, number)
	})
}
