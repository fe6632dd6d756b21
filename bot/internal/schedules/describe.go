package schedules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"azubi/bot/internal/wording"
)

// When says in plain words when a schedule runs, and when next.
func (s Schedule) When(l wording.Language) string {
	next := s.Next.In(s.zone())
	day := l.Say(wording.OnDay, l.Word(wording.Weekdays[next.Weekday()]), next.Format(time.DateOnly), next.Format("15:04"), s.zoneName(next))
	switch {
	case s.Once():
		return day
	case s.Paused:
		return s.rhythm(l)
	}
	return l.Say(wording.NextOn, s.rhythm(l), day)
}

// Exactly is a time that comes once, as a command takes it. Unlike "friday 15:00", it means the same whenever it is read.
func (s Schedule) Exactly() string {
	return s.Next.In(s.zone()).Format("2006-01-02 15:04") + " " + s.Zone
}

func (s Schedule) zoneName(at time.Time) string {
	if s.Zone == time.Local.String() {
		return at.Format("MST")
	}
	return wording.Text(s.Zone)
}

// anyDay is the bit by which the library marks a field that was written as a star.
const anyDay = 1 << 63

func (s Schedule) rhythm(l wording.Language) string {
	parsed, _ := cron.ParseStandard("CRON_TZ=UTC " + s.Cron) // it was checked when it was made
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		steady, _ := parsed.(cron.ConstantDelaySchedule)
		return every(l, steady.Delay)
	}
	var days []string
	weekdays, dates := members(spec.Dow, 0, 6), members(spec.Dom, 1, 31)
	eitherCounts := (spec.Dow|spec.Dom)&anyDay == 0
	if daily := len(weekdays) == 7 || len(dates) == 31; !daily || !eitherCounts {
		if slices.Equal(weekdays, []int{1, 2, 3, 4, 5}) {
			days = append(days, l.Word(wording.EveryWeekday))
		} else if len(weekdays) < 7 {
			days = append(days, l.Say(wording.EveryDayNamed, list(l, weekdays, func(n int) string { return l.Word(wording.Weekdays[n]) })))
		}
		if len(dates) < 31 {
			days = append(days, l.Say(wording.OnDates, list(l, dates, strconv.Itoa)))
		}
	}
	times, regular := timesOfDay(l, spec)
	if len(days) == 0 && !regular {
		days = append(days, l.Word(wording.EveryDay))
	}
	words := strings.TrimSpace(strings.Join(days, l.Word(wording.And)) + " " + times)
	if months := members(spec.Month, 1, 12); len(months) < 12 {
		words += l.Say(wording.InMonths, list(l, months, func(n int) string { return l.Word(wording.Months[n-1]) }))
	}
	return words
}

// timesOfDay also reports whether the words are a rhythm, which needs no "every day" before it.
func timesOfDay(l wording.Language, spec *cron.SpecSchedule) (words string, regular bool) {
	const mostNamed, day = 4, 24 * 60
	var times, gaps []int // in minutes
	for _, hour := range members(spec.Hour, 0, 23) {
		for _, minute := range members(spec.Minute, 0, 59) {
			if len(times) > 0 {
				gaps = append(gaps, hour*60+minute-times[len(times)-1])
			}
			times = append(times, hour*60+minute)
		}
	}
	clock := func(minutes int) string { return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60) }
	first, last := clock(times[0]), clock(times[len(times)-1])
	switch {
	case len(times) <= mostNamed:
		return l.Say(wording.AtTimes, list(l, times, clock)), false
	case len(slices.Compact(gaps)) > 1:
		return l.Say(wording.TimesADay, len(times), first, last), true
	case gaps[0]*len(times) == day:
		return every(l, time.Duration(gaps[0])*time.Minute), true
	}
	return l.Say(wording.FromTo, every(l, time.Duration(gaps[0])*time.Minute), first, last), true
}

func every(l wording.Language, pause time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case pause == day:
		return l.Word(wording.EveryDay)
	case pause == time.Hour:
		return l.Word(wording.EveryHour)
	case pause%day == 0:
		return l.Say(wording.EveryDays, int(pause/day))
	case pause%time.Hour == 0:
		return l.Say(wording.EveryHours, int(pause.Hours()))
	}
	return l.Say(wording.EveryMinutes, int(pause.Minutes()))
}

func members(bits uint64, first, last int) (numbers []int) {
	for n := first; n <= last; n++ {
		if bits&(1<<n) != 0 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func list(l wording.Language, numbers []int, word func(int) string) string {
	var words []string
	for _, n := range numbers {
		words = append(words, word(n))
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + l.Word(wording.And) + words[last]
	}
	return words[0]
}
