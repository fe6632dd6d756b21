package commands

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/bot/internal/schedules"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/storage"
)

const (
	mostAtHome = 12
	// A question of more than longestAtHome bytes is decided in its place, where all of it can be read.
	longestAtHome = 3000
	// mostSearched is how many of the latest changes are looked through for someone's notes and skills.
	mostSearched = 5000
)

// Home returns a person's own page. Each of its buttons is a command, or an answer to a question.
func (s *Set) Home(tx *storage.Tx, from origin.Origin) adapters.Home {
	c := call{Set: s, tx: tx, from: from}
	scheduled, elsewhere := c.ownSchedules()
	mine := c.section(wording.HomeSchedules, scheduled, wording.HomeNoSchedules, "!schedules")
	if elsewhere > 0 {
		mine.Remark = from.Say(wording.HomePrivateSchedules, elsewhere)
	}
	return adapters.Home{Sections: []adapters.Section{
		c.section(wording.HomeWaiting, c.waiting(), wording.HomeNothingWaits, "!review"),
		c.section(wording.HomeTaught, c.ownLessons(), wording.HomeNothingTaught, "!rules, !notes"),
		mine,
	}}
}

func (c call) section(title string, items []adapters.Item, ifEmpty, listedBy string) adapters.Section {
	section := adapters.Section{Title: c.from.Word(title), Items: items[:min(len(items), mostAtHome)]}
	if len(items) == 0 {
		section.Remark = c.from.Word(ifEmpty)
	} else if len(items) > mostAtHome {
		section.Remark = c.from.Say(wording.HomeMore, listedBy)
	}
	return section
}

func (c call) waiting() (items []adapters.Item) {
	for _, w := range c.Questions.WaitingFor(c.tx, c.from) {
		item, link := adapters.Item{}, fmt.Sprintf("[%s](<%s>)", c.from.Word(wording.HomeOpen), w.Link)
		switch title, _, _ := strings.Cut(w.Text, "\n"); {
		case w.Text == "":
			item.Text = c.from.Word(wording.HomePrivateQuestion) + " " + link
		case len(w.Text) > longestAtHome:
			item.Text = wording.Clip(title, 300) + " … " + link
		default:
			item.Text = wording.Paragraphs(w.Text, link)
			item.Buttons = []adapters.Button{{Label: w.Yes, Target: w.Message, Yes: true}, {Label: w.No, Target: w.Message}}
		}
		items = append(items, item)
	}
	return items
}

type datedItem struct {
	adapters.Item
	at time.Time
}

// ownLessons returns the person's rules, notes and skills that still count, the latest first.
func (c call) ownLessons() (items []adapters.Item) {
	all := slices.Concat(c.taughtRules(), c.taughtDocuments())
	slices.SortStableFunc(all, func(a, b datedItem) int { return b.at.Compare(a.at) })
	for _, dated := range all {
		items = append(items, dated.Item)
	}
	return items
}

func (c call) taughtRules() (all []datedItem) {
	for _, rule := range c.Library.AllRules(c.tx, c.from.Actor.Audience) {
		if rule.Author == c.from.Actor.ID {
			text := c.from.Say(wording.HomeRule, wording.Text(rule.Rule), wording.Code(rule.Skill.Name), c.date(rule.At))
			all = append(all, datedItem{c.removable(text, wording.ButtonTakeBack, "!unlearn "+rule.ID), rule.At})
		}
	}
	return all
}

func (c call) taughtDocuments() (all []datedItem) {
	searched := 0
	for change := range c.Library.RecentChanges(c.tx, c.from.Actor.Audience, time.Time{}) {
		if searched++; searched > mostSearched || len(all) > mostAtHome {
			break
		}
		for _, written := range change.Written {
			if change.Author != c.from.Actor.ID || written.Revision > 1 {
				continue
			}
			switch doc, _ := c.Library.Get(c.tx, c.from.Actor.Audience, written.ID); {
			case doc.Kind == skills.Note && doc.State == skills.Live:
				text := c.from.Say(wording.HomeNote, wording.Text(wording.Clip(doc.Body, 300)), doc.Ref(), c.date(change.At))
				all = append(all, datedItem{c.removable(text, wording.ButtonTakeBack, "!forget "+doc.Ref()), change.At})
			case doc.Kind == skills.Skill && doc.State != skills.Archived:
				all = append(all, datedItem{adapters.Item{Text: c.from.Say(wording.HomeSkill, wording.Code(doc.Name), doc.State, c.date(change.At))}, change.At})
			}
		}
	}
	return all
}

// ownSchedules also counts those that have to stay in a private channel.
func (c call) ownSchedules() (items []adapters.Item, elsewhere int) {
	for _, s := range schedules.All(c.tx) {
		if s.From.Actor.ID != c.from.Actor.ID {
			continue
		}
		if !c.from.Actor.Audience.Sees(s.From.Actor.Scope) {
			elsewhere++
			continue
		}
		text := fmt.Sprintf("%s\n_%s, %s_", wording.Text(wording.Clip(s.Request, 200)), s.ID, c.when(s))
		item := c.removable(text, wording.ButtonUnschedule, "!unschedule "+s.ID)
		if s.Paused {
			item.Buttons = append(item.Buttons, adapters.Button{Label: c.from.Word(wording.ButtonResume), Command: "!resume " + s.ID})
		}
		items = append(items, item)
	}
	return items, elsewhere
}

// removable is an item with a button that asks before it runs its command.
func (c call) removable(text, label, command string) adapters.Item {
	label = c.from.Word(label)
	confirm := adapters.Form{Title: label, Question: c.from.Say(wording.HomeConfirm, command), Submit: label, Cancel: c.from.Word(wording.ButtonCancel)}
	return adapters.Item{Text: text, Buttons: []adapters.Button{{Label: label, Command: command, Confirm: confirm}}}
}
