package schedules

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/bot/internal/wording"
)

// read takes a text on a Wednesday at noon in Berlin, four days before the clocks change there.
func read(t *testing.T, text string) (Schedule, error) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	when, request := split(text)
	s := Schedule{Request: request}
	err = s.readWhen(when, time.Date(2027, time.March, 24, 12, 0, 0, 0, berlin))
	return s, err
}

func TestATimeThatComesOnce(t *testing.T) {
	for when, want := range map[string]string{
		"friday 15:00":                    "on Friday, 2027-03-26 at 15:00 (Europe/Berlin)",
		"On Mon at 3pm":                   "on Monday, 2027-03-29 at 15:00 (Europe/Berlin)",
		"wednesday 11:30":                 "on Wednesday, 2027-03-31 at 11:30 (Europe/Berlin)",
		"at 9":                            "on Thursday, 2027-03-25 at 09:00 (Europe/Berlin)",
		"tomorrow 12am":                   "on Thursday, 2027-03-25 at 00:00 (Europe/Berlin)",
		"in 90 minutes":                   "on Wednesday, 2027-03-24 at 13:30 (Europe/Berlin)",
		"2027-04-01T08:15:00":             "on Thursday, 2027-04-01 at 08:15 (Europe/Berlin)",
		"2027-04-01 8:15 America/Chicago": "on Thursday, 2027-04-01 at 08:15 (America/Chicago)",
	} {
		s, err := read(t, when+": Call at 10:30: really")
		require.NoError(t, err, when)
		require.Equal(t, []any{want, true, " Call at 10:30: really"}, []any{s.When(wording.English), s.Once(), s.Request})
	}
}

func TestATimeThatRepeatsIsPutIntoPlainWords(t *testing.T) {
	for when, want := range map[string]string{
		"hourly":                        "every hour",
		"every 30m":                     "every 30 minutes",
		"every 2 weeks":                 "every 14 days",
		"daily at 9":                    "every day at 09:00",
		"every weekday 9:30":            "every weekday at 09:30",
		"every monday and thursday 5pm": "every Monday and Thursday at 17:00",
		"0 9 * * 1":                     "every Monday at 09:00",
		"@daily UTC":                    "every day at 00:00",
		"15 * * * *":                    "every hour",
		"*/30 9-17 * * 1-5":             "every weekday every 30 minutes from 09:00 to 17:30",
		"0 8,12,13,17,20 * * *":         "5 times a day between 08:00 and 20:00",
		"0 9,17 1,15 1,7 *":             "on day 1 and 15 of the month at 09:00 and 17:00 in January and July",
		"0 9 1 * 5":                     "every Friday and on day 1 of the month at 09:00",
	} {
		s, err := read(t, when+": Hi")
		require.NoError(t, err, when)
		require.Equal(t, want, s.rhythm(wording.English))
	}
	s, _ := read(t, "0 9 * 3 1:10 things")
	require.Equal(t, "10 things", s.Request)
	require.Equal(t, "jeden Montag um 09:00 im März, das nächste Mal am Montag, 2027-03-29 um 09:00 (Europe/Berlin)", s.When(wording.German))
}

func TestATimeThatCantBeReadIsRefused(t *testing.T) {
	for _, when := range []string{"soon", "friday", "25:00", "2027-02-30 9:00", "every fortnight 9:00", "someday 9:00", "0 9 * *", "friday 9:00 Mars/Base"} {
		_, err := read(t, when+": Hi")
		require.ErrorIs(t, err, errWhen, when)
	}
}

func TestTheColonOfATimeBeginsNoRequest(t *testing.T) {
	_, request := split("15:30 Call the caterer")
	require.Empty(t, request)
}
