package schedules

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"azubi/bot/internal/wording"
	"azubi/storage/jobs"
)

var timeOfDayOrColon = regexp.MustCompile(`\d(:\d\d)+|:`)

// split cuts at the first colon that isn't part of a time of day. A cron expression has none of those.
func split(text string) (when, request string) {
	when, request, _ = strings.Cut(text, ":")
	if _, err := jobs.ParseSchedule(strings.Trim(when, " `\""), time.UTC); err == nil {
		return when, request
	}
	for _, at := range timeOfDayOrColon.FindAllStringIndex(text, -1) {
		if text[at[0]] == ':' {
			return text[:at[0]], text[at[1]:]
		}
	}
	return text, ""
}

const (
	clock = `(?:at )?(\d{1,2})(?:[:.](\d\d)(?::00)?)? ?(am|pm)?`
	span  = `(?:(\d{1,4}) ?)?(m|min|minute|h|hour|d|day|w|week)s?`
)

var (
	afterSpan = regexp.MustCompile(`^in ` + span + `$`)
	everySpan = regexp.MustCompile(`^every ` + span + `$`)
	everyDay  = regexp.MustCompile(`^every ([a-z, ]+?) ` + clock + `$`)
	onDay     = regexp.MustCompile(`^(?:(?:on )?(\d{4}-\d\d-\d\d|[a-z]+?)[ t])??` + clock + `$`)

	synonyms = strings.NewReplacer("hourly", "every hour", "daily", "every day", "weekdays", "weekday", " and ", ",")
	units    = map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}

	errWhen = errors.New(wording.BadSchedule)
)

// readWhen fills in the times, from a few plain forms or a cron expression. Either may end in a time zone. Now is in the person's.
func (s *Schedule) readWhen(when string, now time.Time) (err error) {
	fields := strings.Fields(strings.Trim(when, " `\""))
	if last := len(fields) - 1; last > 0 {
		if zone, err := time.LoadLocation(fields[last]); err == nil {
			fields, now = fields[:last], now.In(zone)
		}
	}
	s.Zone, s.Cron = now.Location().String(), strings.Join(fields, " ")
	plain := strings.ToLower(s.Cron)
	if !strings.HasPrefix(plain, "@") {
		plain = synonyms.Replace(plain)
	}
	if m := afterSpan.FindStringSubmatch(plain); m != nil {
		s.Cron, s.Next = "", now.Add(spanOf(m))
		return nil
	} else if m := onDay.FindStringSubmatch(plain); m != nil {
		s.Cron = ""
		s.Next, err = nextOn(m[1], m[2:], now)
		return err
	} else if m := everySpan.FindStringSubmatch(plain); m != nil {
		s.Cron = "@every " + spanOf(m).String()
	} else if m := everyDay.FindStringSubmatch(plain); m != nil {
		s.Cron = cronOf(m[1], m[2:])
	}
	times, err := s.times()
	if err != nil {
		return errWhen
	}
	s.Next = times.Next(now)
	return nil
}

func spanOf(match []string) time.Duration {
	count, err := strconv.Atoi(match[1])
	if err != nil {
		count = 1
	}
	return time.Duration(count) * units[match[2][0]]
}

// timeOfDay reads the three groups of [clock].
func timeOfDay(groups []string) (hour, minute int, ok bool) {
	hour, _ = strconv.Atoi(groups[0])
	minute, _ = strconv.Atoi(groups[1])
	ok = hour < 24 && minute < 60
	if half := groups[2]; half != "" {
		ok, hour = ok && hour <= 12, hour%12
		if half == "pm" {
			hour += 12
		}
	}
	return hour, minute, ok
}

// weekdayOf takes a name or its first three letters, and returns -1 for any other word.
func weekdayOf(word string) int {
	return slices.IndexFunc(wording.Weekdays, func(name string) bool {
		return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name)+"s", word)
	})
}

// cronOf returns no valid expression for words that name no days.
func cronOf(days string, groups []string) string {
	hour, minute, ok := timeOfDay(groups)
	var numbers []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(days, ",", " ")) {
		numbers = append(numbers, cmp.Or(map[string]string{"day": "*", "weekday": "1-5"}[word], strconv.Itoa(weekdayOf(word))))
	}
	if !ok {
		return ""
	}
	return fmt.Sprintf("%d %d * * %s", minute, hour, strings.Join(numbers, ","))
}

// nextOn returns a time on a date, today or tomorrow. For a weekday or no day at all, it is the next such time.
func nextOn(day string, groups []string, now time.Time) (time.Time, error) {
	hour, minute, ok := timeOfDay(groups)
	on := func(date time.Time, daysLater int) time.Time {
		return time.Date(date.Year(), date.Month(), date.Day()+daysLater, hour, minute, 0, 0, now.Location())
	}
	if date, err := time.Parse(time.DateOnly, day); err == nil && ok {
		return on(date, 0), nil
	}
	if later := slices.Index([]string{"today", "tomorrow"}, day); later >= 0 && ok {
		return on(now, later), nil
	}
	for later := 0; later <= 7 && ok; later++ {
		next := on(now, later)
		if dayFits := day == "" || weekdayOf(day) == int(next.Weekday()); dayFits && next.After(now) {
			return next, nil
		}
	}
	return now, errWhen
}
