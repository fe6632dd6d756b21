package commands

import (
	"cmp"
	"errors"
	"strings"

	"azubi/bot/internal/schedules"
	"azubi/bot/internal/wording"
)

// scheduling has the commands that make a schedule, and how to ask whether to.
var scheduling = map[string]struct {
	kind     schedules.Kind
	question string
}{
	"schedule": {schedules.Request, wording.AskSchedule}, "remind": {schedules.Reminder, wording.AskReminder}, "watch": {schedules.Watching, wording.AskWatch},
}

func (c call) schedule() (string, error) { return c.addSchedule(schedules.Request) }
func (c call) remind() (string, error)   { return c.addSchedule(schedules.Reminder) }
func (c call) watch() (string, error)    { return c.addSchedule(schedules.Watching) }

func (c call) plan(kind schedules.Kind) (schedules.Schedule, error) {
	return schedules.Plan(c.tx, c.from, kind, c.args, c.Library.Local(c.tx.Now()).Location())
}

func (c call) addSchedule(kind schedules.Kind) (string, error) {
	s, err := c.plan(kind)
	if errors.Is(err, schedules.ErrNoRequest) {
		return "", errUsage
	} else if err != nil {
		return "", err
	}
	s = s.Add(c.tx)
	text := c.from.Say(wording.Scheduled, s.ID, s.When(c.from.Language), s.ID)
	if kind == schedules.Watching {
		text += " " + c.from.Say(wording.WatchBegins)
	}
	return text, nil
}

func (c call) schedules() (string, error) {
	var lines []string
	for _, s := range schedules.All(c.tx) {
		if c.from.Actor.Audience.Sees(s.From.Actor.Scope) {
			lines = append(lines, c.from.Say(wording.ScheduleLine, s.ID, c.name(s.From.Actor.ID), c.when(s), wording.Text(wording.Clip(s.Request, 200))))
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), c.from.Say(wording.NoSchedules)), nil
}

// when says when a schedule is due, of which kind it is, and whether it is paused.
func (c call) when(s schedules.Schedule) string {
	marks := map[schedules.Kind]string{schedules.Reminder: wording.IsReminder, schedules.Watching: wording.IsWatch}
	when := s.When(c.from.Language)
	if mark := marks[s.Kind]; mark != "" {
		when += ", " + c.from.Word(mark)
	}
	if s.Paused {
		when += ", " + c.from.Word(wording.IsPaused)
	}
	return when
}

func (c call) namedSchedule() (schedules.Schedule, error) {
	s, ok := schedules.Get(c.tx, strings.ToLower(bare(c.args)))
	if !ok || !c.from.Actor.Audience.Sees(s.From.Actor.Scope) {
		return s, errors.New(wording.NoSuchSchedule)
	}
	return s, nil
}

func (c call) unschedule() (string, error) {
	s, err := c.namedSchedule()
	if err != nil {
		return "", err
	}
	return c.from.Say(wording.Unscheduled, s.ID), s.Cancel(c.tx, c.from.Actor)
}

func (c call) resume() (string, error) {
	s, err := c.namedSchedule()
	if err != nil {
		return "", err
	}
	s, err = s.Resume(c.tx, c.from.Actor)
	return c.from.Say(wording.Resumed, s.ID, s.When(c.from.Language)), err
}
