package wording

// About schedules.
const (
	Scheduled           = "Scheduled as %s, %s. `!unschedule %s` cancels it."
	WatchBegins         = "I'll say now how things stand, and after that only what has changed."
	AskSchedule         = "Shall I do this %s?"
	AskReminder         = "Shall I remind you of this %s?"
	AskWatch            = "Shall I look into this and tell you only of changes, %s?"
	Reminder            = "⏰ A reminder for %s:"
	ScheduleLine        = "- `%s` for %s, %s: %s"
	IsReminder          = "as a reminder"
	IsWatch             = "only changes"
	Unchanged           = "unchanged"
	IsPaused            = "paused"
	ScheduledFor        = "Scheduled by %s; !unschedule %s ends it"
	ScheduledOnce       = "Scheduled by %s"
	Unscheduled         = "%s is cancelled."
	Resumed             = "%s runs again, %s."
	SchedulePaused      = "⏸️ I've paused your schedule %s, since it doesn't work: %s. `!resume %s` starts it again, and `!unschedule %s` ends it. You can say either where you set it up."
	CallsFailed         = "its tools fail or are missing"
	PlaceChanged        = "its channel is out of reach or has other readers, or you are no member"
	NoSchedules         = "Nothing is scheduled."
	NoSuchSchedule      = "there is no such schedule here"
	NotPaused           = "that schedule isn't paused"
	BadSchedule         = "write a time like 'friday 15:00', '2027-03-05 15:00', 'in 2 hours', 'every hour' or 'every weekday 9:00', perhaps with a zone like Europe/Berlin"
	TimeHasPassed       = "that time has passed"
	WatchRepeats        = "a watch needs a time that repeats, like 'every hour'"
	ScheduleTooOften    = "a schedule can run every 15 minutes at most"
	TooManySchedules    = "a person can have 20 schedules"
	OnlyMembersSchedule = "only members can schedule work"
	HelpSchedule        = "makes a request here later, or regularly"
	HelpRemind          = "posts a reminder here, at a time like friday 15:00"
	HelpWatch           = "looks regularly, like every hour, and reports only changes"
	HelpSchedules       = "lists what is scheduled"
	HelpUnschedule      = "cancels a schedule"
	HelpResume          = "starts a paused one again"
)

// In the words for when a schedule runs.
const (
	OnDay         = "on %s, %s at %s (%s)"
	NextOn        = "%s, next %s"
	EveryDay      = "every day"
	EveryWeekday  = "every weekday"
	EveryDayNamed = "every %s"
	EveryHour     = "every hour"
	EveryDays     = "every %d days"
	EveryHours    = "every %d hours"
	EveryMinutes  = "every %d minutes"
	OnDates       = "on day %s of the month"
	InMonths      = " in %s"
	AtTimes       = "at %s"
	FromTo        = "%s from %s to %s"
	TimesADay     = "%d times a day between %s and %s"
	And           = " and "
)

// Weekdays begin with Sunday, and Months with January.
var (
	Weekdays = []string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
	Months   = []string{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}
)

var germanSchedules = map[string]string{
	Scheduled:           "Geplant als %s, %s. `!unschedule %s` beendet es.",
	WatchBegins:         "Ich sage jetzt, wie es steht, und danach nur, was sich geändert hat.",
	AskSchedule:         "Soll ich das tun, und zwar %s?",
	AskReminder:         "Soll ich dich daran erinnern, und zwar %s?",
	AskWatch:            "Soll ich danach sehen und nur Änderungen melden, und zwar %s?",
	Reminder:            "⏰ Eine Erinnerung für %s:",
	ScheduleLine:        "- `%s` für %s, %s: %s",
	IsReminder:          "als Erinnerung",
	IsWatch:             "nur Änderungen",
	Unchanged:           "unverändert",
	IsPaused:            "pausiert",
	ScheduledFor:        "Geplant von %s; !unschedule %s beendet es",
	ScheduledOnce:       "Geplant von %s",
	Unscheduled:         "%s ist beendet.",
	Resumed:             "%s läuft wieder, %s.",
	SchedulePaused:      "⏸️ Ich habe deinen Zeitplan %s angehalten, weil er nicht funktioniert: %s. `!resume %s` startet ihn wieder, und `!unschedule %s` beendet ihn. Beides geht dort, wo du ihn eingerichtet hast.",
	CallsFailed:         "seine Tools scheitern oder fehlen",
	PlaceChanged:        "sein Kanal ist nicht erreichbar oder hat andere Leser, oder du bist kein Mitglied",
	NoSchedules:         "Es ist nichts geplant.",
	NoSuchSchedule:      "einen solchen Zeitplan gibt es hier nicht",
	NotPaused:           "dieser Zeitplan ist nicht pausiert",
	BadSchedule:         "schreib eine Zeit wie 'friday 15:00', '2027-03-05 15:00', 'in 2 hours', 'every hour' oder 'every weekday 9:00', auf Wunsch mit einer Zone wie Europe/Berlin",
	TimeHasPassed:       "diese Zeit ist schon vorbei",
	WatchRepeats:        "zum Beobachten braucht es eine Zeit, die sich wiederholt, etwa 'every hour'",
	ScheduleTooOften:    "ein Zeitplan darf höchstens alle 15 Minuten laufen",
	TooManySchedules:    "eine Person kann 20 Zeitpläne haben",
	OnlyMembersSchedule: "nur Mitglieder können Arbeit planen",
	HelpSchedule:        "stellt hier später oder regelmäßig eine Anfrage",
	HelpRemind:          "erinnert hier an etwas, zu einer Zeit wie friday 15:00",
	HelpWatch:           "sieht regelmäßig nach, etwa every hour, und meldet nur Änderungen",
	HelpSchedules:       "listet, was geplant ist",
	HelpUnschedule:      "beendet einen Zeitplan",
	HelpResume:          "startet einen pausierten wieder",

	OnDay:         "am %s, %s um %s (%s)",
	NextOn:        "%s, das nächste Mal %s",
	EveryDay:      "jeden Tag",
	EveryWeekday:  "montags bis freitags",
	EveryDayNamed: "jeden %s",
	EveryHour:     "jede Stunde",
	EveryDays:     "alle %d Tage",
	EveryHours:    "alle %d Stunden",
	EveryMinutes:  "alle %d Minuten",
	OnDates:       "am Tag %s des Monats",
	InMonths:      " im %s",
	AtTimes:       "um %s",
	FromTo:        "%s von %s bis %s",
	TimesADay:     "%d-mal am Tag zwischen %s und %s",
	And:           " und ",

	"Sunday": "Sonntag", "Monday": "Montag", "Tuesday": "Dienstag", "Wednesday": "Mittwoch", "Thursday": "Donnerstag", "Friday": "Freitag", "Saturday": "Samstag",
	"January": "Januar", "February": "Februar", "March": "März", "May": "Mai", "June": "Juni", "July": "Juli", "October": "Oktober", "December": "Dezember",
}
