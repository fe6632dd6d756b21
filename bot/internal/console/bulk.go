package console

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

	"azubi/bot/internal/tending"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
)

var (
	errNothingChosen = refuse(http.StatusUnprocessableEntity, "select at least one row first")
	errNothingToDo   = refuse(http.StatusUnprocessableEntity, "that would change none of the selected rows")
	errRowsChanged   = refuse(http.StatusConflict, "some of these have changed in the meantime, so nothing was done; here they are as they stand now")
	errTooManyRows   = refuse(http.StatusRequestEntityTooLarge, "that is too many rows at once")
)

// A workPreview shows what a form would do, and names exactly those rows in its own.
type workPreview struct {
	tending.Work
	Items []tending.Item
	Count string
	// Left is how many more the filter has found, and Skipped how many of the selected wouldn't change.
	Left, Skipped int
	// Proposes says that it needs a reviewer, and Final that the reader gives up the right to undo it.
	Proposes, Final bool
	Revived         []skills.Header
	// Skills and People are the targets to choose from.
	Skills []string
	People []access.UserID
}

func (v *visit) work() tending.Work {
	kind, action := tending.Kind(v.section()), tending.Action(v.field("action"))
	reason := v.label("reason", action)
	if why := v.field("reason"); why != "" {
		reason = skills.Redact(wording.Clip(why, longestReason))
	}
	return tending.Work{Library: v.Library, Actor: v.reader.Actor, Kind: kind, Action: action, Target: v.field("target"), Reason: reason, Source: typed}
}

// selected returns the values of the ticked boxes, each once.
func (v *visit) selected() ([]string, error) {
	switch rows := v.r.Form["row"]; {
	case len(rows) == 0:
		return nil, errNothingChosen
	case len(rows) > tending.MostRows:
		return nil, errTooManyRows
	default:
		return distinct(rows), nil
	}
}

func distinct[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}

func (v *visit) selectedRefs() (refs []tending.Ref, err error) {
	rows, err := v.selected()
	for _, row := range rows {
		refs = append(refs, tending.ParseRef(row))
	}
	return refs, err
}

// matchingRefs returns all rows of the list that a form came from, on any of its pages.
func (v *visit) matchingRefs(work tending.Work) ([]tending.Ref, error) {
	list, _ := url.Parse(v.back())
	filter, err := v.filter(list.Query())
	if err != nil {
		return nil, err
	}
	return work.Refs(v.Index.Select(v.tx, v.audience, work.Kind, filter)), nil
}

func (v *visit) previewWork() error {
	return v.show("work", func() (any, error) {
		p := workPreview{Work: v.work()}
		refs, err := v.selectedRefs()
		if v.field("all") != "" {
			refs, err = v.matchingRefs(p.Work)
		}
		if err != nil {
			return nil, err
		}
		if p.Items, p.Left = p.Choose(v.tx, refs); len(p.Items) == 0 {
			return nil, errNothingToDo
		}
		p.Count, p.Skipped = v.countOf(p.Kind, len(p.Items)), len(refs)-len(p.Items)-p.Left
		p.Final, p.Revived = v.givesAway(p.Work, p.Items), p.Work.Revived(v.tx, p.Items)
		switch p.Action {
		case tending.Move:
			p.Skills, p.Proposes = v.skillNames(p.Items[0].Scope), !v.may(access.Restructure, p.Items[0].Scope, "")
		case tending.HandOver:
			p.People = v.everyone()
		default:
			p.Proposes = errors.Is(p.Check(v.tx, p.Items), access.ErrDenied)
		}
		return p, nil
	})
}

func (v *visit) applyWork() error {
	err := v.write(func() (notice, error) {
		refs, err := v.selectedRefs()
		if err != nil {
			return notice{}, err
		}
		work := v.work()
		items, err := work.Exactly(v.tx, refs)
		if err != nil {
			return notice{}, errRowsChanged
		}
		if len(items) == 0 {
			return notice{}, errNothingToDo
		}
		outcomes, err := work.Do(v.tx, items)
		told := v.noticeOf(v.say(labels["done"][string(work.Action)], v.countOf(work.Kind, len(items))), outcomes...)
		if v.givesAway(work, items) {
			told.Changes = nil
		}
		return told, err
	})
	return v.orAgain(err, (*visit).previewWork)
}

// givesAway reports whether the reader hands over a skill that they then have no say in.
func (v *visit) givesAway(work tending.Work, items []tending.Item) bool {
	return work.Action == tending.HandOver && slices.ContainsFunc(items, func(skill tending.Item) bool { return !v.may(access.Maintain, skill.Scope, "") })
}

func (v *visit) countOf(kind tending.Kind, number int) string {
	switch kind {
	case tending.Rules:
		return v.count(number, "%s rule", "%s rules")
	case tending.Skills:
		return v.count(number, "%s skill", "%s skills")
	default:
		return v.count(number, "%s note", "%s notes")
	}
}

// skillNames suggests the live skills of a scope, the latest changed first. Any other can be typed.
func (v *visit) skillNames(scope access.Scope) (names []string) {
	const most = 500
	rows := v.Index.Select(v.tx, v.audience, tending.Skills, tending.Filter{Scope: scope, State: skills.Live})
	for _, row := range rows[:min(len(rows), most)] {
		names = append(names, row.Skill)
	}
	slices.Sort(names)
	return names
}
