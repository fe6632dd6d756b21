package console

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"azubi/bot/internal/chat"
	"azubi/bot/internal/learn"
	"azubi/bot/internal/tending"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/review"
)

type skillRow struct {
	skills.Entry
	Row *tending.Row
}

type skillsPage struct {
	list[skillRow]
	choices
	Categories  []string
	OnlyBuiltIn bool
}

func (v *visit) skills() error {
	return v.show("skills", func() (any, error) {
		rows, offered, err := v.selection(tending.Skills)
		if err != nil {
			return nil, err
		}
		if v.field("sort") != "changed" {
			slices.SortFunc(rows, func(a, b *tending.Row) int {
				return cmp.Or(strings.Compare(a.Skill, b.Skill), cmp.Compare(a.Document, b.Document))
			})
		}
		found := paged(v, rows, func(row *tending.Row) (skillRow, bool) {
			item, ok := v.load(tending.Skills, row.Ref)
			return skillRow{v.Library.Entry(v.tx, item.Header), row}, ok
		})
		categories := v.Library.Categories(v.tx, v.audience)
		onlyBuiltIn := !found.Filtered && !slices.ContainsFunc(found.Rows, func(row skillRow) bool { return !row.Builtin })
		delete(categories, "")
		return skillsPage{found, offered, slices.Sorted(maps.Keys(categories)), onlyBuiltIn}, nil
	})
}

// document returns the one that the address names.
func (v *visit) document(kind skills.Kind) (skills.Document, error) {
	doc, ok := v.Library.Get(v.tx, v.audience, skills.ID(v.id()))
	if !ok || doc.Kind != kind {
		return doc, errNotFound
	}
	return doc, nil
}

type skillPage struct {
	skills.Document
	Row     tending.Ref
	Usage   skills.Usage
	Taught  []tending.Item
	Related []skills.Header
	// Heir has absorbed the skill, if it isn't zero.
	Heir                  skills.Header
	Proposes, MayHandOver bool
	MissingPasses         int
}

func (v *visit) skill() error {
	return v.show("skill", func() (any, error) {
		doc, err := v.document(skills.Skill)
		if err != nil {
			return nil, err
		}
		p := skillPage{
			Document: doc, Row: tending.RefOf(doc.Header), Usage: v.Library.Entry(v.tx, doc.Header).Usage,
			Proposes: v.proposesEdits(doc.Header), MissingPasses: v.Library.MissingPasses(v.tx, doc.Header),
		}
		p.Heir, _ = v.Library.Header(v.tx, v.audience, doc.MergedInto)
		p.MayHandOver = !p.Proposes && tending.Work{Kind: tending.Skills, Action: tending.HandOver}.Changes(doc.Header)
		for _, rule := range v.Library.Rules(v.tx, doc) {
			p.Taught = append(p.Taught, tending.Item{Ref: tending.Ref{Document: doc.ID, Learning: rule.ID}, Header: doc.Header, Rule: rule})
		}
		for _, name := range doc.SeeAlso {
			if other, err := v.Library.Find(v.tx, v.audience, name); err == nil {
				p.Related = append(p.Related, other.Header)
			}
		}
		return p, nil
	})
}

// proposesEdits reports whether the reader's edits to a skill would go to a reviewer.
func (v *visit) proposesEdits(skill skills.Header) bool {
	return errors.Is(v.Library.Check(v.tx, v.reader.Actor, v.change(skill.Scope, "", skill.Edit(skills.Revise))), access.ErrDenied)
}

// changeSkill submits an edit to the skill as the form's page has shown it.
func (v *visit) changeSkill(reason, done string, editOf func(skills.Document) (skills.Edit, error)) error {
	return v.write(func() (notice, error) {
		doc, err := v.document(skills.Skill)
		if err != nil {
			return notice{}, err
		}
		edit, err := editOf(doc)
		if err != nil {
			return notice{}, err
		}
		edit.Base = v.number("base")
		outcome, err := learn.Submit(v.tx, v.Library, v.reader.Actor, review.Update, v.change(doc.Scope, reason, edit))
		told := v.noticeOf(done, outcome)
		told.next = addressOf(doc.Header)
		return told, err
	})
}

func (v *visit) markSkill() error {
	return v.changeSkill(v.say("Marked in the console"), v.say("The marks are saved."), func(doc skills.Document) (skills.Edit, error) {
		edit := doc.Edit(skills.Mark)
		edit.Marks = skills.Marks{Risk: skills.Risk(v.field("risk")).Stricter(skills.Green), Locked: v.field("locked") != "", Pinned: v.field("pinned") != ""}
		return edit, nil
	})
}

func (v *visit) publishSkill() error {
	return v.write(func() (notice, error) {
		draft, err := v.document(skills.Skill)
		if err != nil {
			return notice{}, err
		}
		if !draft.Unpublished {
			return notice{}, skills.ErrUnchanged
		}
		draft.Revision = v.number("base")
		from := v.reader.In(draft.Scope)
		made := chat.WatchChanges(v.tx, from.Place)
		_, err = v.Gate.Publish(v.tx, from, draft.Header)
		told := notice{Text: v.say("The skill is in use now."), Changes: made(), next: addressOf(draft.Header)}
		if len(told.Changes) == 0 {
			told.Text = v.say("That needs a reviewer, so it is a proposal now.")
		}
		return told, err
	})
}

func (v *visit) downloadSkill() error {
	var text string
	err := v.read(func() error {
		doc, err := v.document(skills.Skill)
		text = doc.Markdown()
		return err
	})
	if err == nil {
		v.download(skills.FileName, []byte(text))
	}
	return err
}

func (v *visit) downloadFile() error {
	var content []byte
	err := v.read(func() error {
		doc, err := v.document(skills.Skill)
		if err != nil {
			return err
		}
		stored, err := v.Library.ReadFile(v.tx, doc, v.r.PathValue("path"))
		if content = slices.Clone(stored); err != nil {
			return errNotFound
		}
		return nil
	})
	if err == nil {
		v.download(v.r.PathValue("path"), content)
	}
	return err
}
