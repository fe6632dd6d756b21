package wording

// Beside an answer or a notice. All but the last three are plain text.
const (
	IsWorking     = "is working on it…"
	ButtonUp      = "Good answer"
	ButtonDown    = "Bad answer"
	ButtonUndo    = "Undo"
	UnseenWords   = "%s wrote: “%s”"
	UndoneBy      = "↩️ %s has pressed Undo: %s."
	UndoneAlready = "↩️ That was taken back already."
	UndoEach      = "(`!undo` takes back rules and notes, the last first)"
)

// In forms, as plain text. Slack takes 24 characters for a title or a button.
const (
	FeedbackTitle    = "Correct this answer"
	FeedbackQuestion = "What was wrong?"
	FeedbackHint     = "This counts as a reply to the answer: everyone there can read it, and I learn from it."
	AskTitle         = "Ask about a message"
	AskQuestion      = "What would you like to know?"
	AskHint          = "I'll answer in your direct chat with me."
	ButtonSend       = "Send"
	ButtonSkip       = "Skip"
	ButtonCancel     = "Cancel"
)

// On a person's own page. Only the items are Markdown.
const (
	HomeWaiting          = "Waiting for you"
	HomeTaught           = "What you taught me"
	HomeSchedules        = "Your schedules"
	HomeNothingWaits     = "Nothing waits for you."
	HomeNothingTaught    = "Nothing yet. Correct one of my answers in your own words, and it stays corrected."
	HomeNoSchedules      = "None yet. Ask me to remind you of something, or to do it regularly."
	HomeMore             = "There are more. Write to me for the rest: %s"
	HomePrivateSchedules = "In private channels: %d. !schedules lists them there."
	HomePrivateQuestion  = "A question that can be read only where I asked it."
	HomeOpen             = "Open in chat"
	HomeRule             = "%s\n_A rule of_ %s, _%s_"
	HomeNote             = "%s\n_The note %s, %s_"
	HomeSkill            = "The skill %s\n_%s, %s_"
	HomeConfirm          = "This does the same as writing %s to me."
	ButtonTakeBack       = "Take back"
	ButtonUnschedule     = "End it"
	ButtonResume         = "Resume"
)

var germanControls = map[string]string{
	IsWorking:     "arbeitet daran…",
	ButtonUp:      "Gute Antwort",
	ButtonDown:    "Schlechte Antwort",
	ButtonUndo:    "Rückgängig",
	UnseenWords:   "%s schrieb: „%s“",
	UndoneBy:      "↩️ %s hat Rückgängig gedrückt: %s.",
	UndoneAlready: "↩️ Das wurde schon zurückgenommen.",
	UndoEach:      "(`!undo` nimmt Regeln und Notizen zurück, das Letzte zuerst)",

	FeedbackTitle:    "Antwort korrigieren",
	FeedbackQuestion: "Was war falsch?",
	FeedbackHint:     "Das zählt als Erwiderung auf die Antwort: Alle dort können es lesen, und ich lerne daraus.",
	AskTitle:         "Zur Nachricht fragen",
	AskQuestion:      "Was möchtest du wissen?",
	AskHint:          "Ich antworte in deinem Direktchat mit mir.",
	ButtonSend:       "Senden",
	ButtonSkip:       "Überspringen",
	ButtonCancel:     "Abbrechen",

	HomeWaiting:          "Wartet auf dich",
	HomeTaught:           "Was du mir beigebracht hast",
	HomeSchedules:        "Deine Zeitpläne",
	HomeNothingWaits:     "Nichts wartet auf dich.",
	HomeNothingTaught:    "Noch nichts. Korrigiere eine meiner Antworten mit eigenen Worten, und sie bleibt korrigiert.",
	HomeNoSchedules:      "Noch keine. Bitte mich, dich an etwas zu erinnern oder es regelmäßig zu tun.",
	HomeMore:             "Es gibt noch mehr. Schreib mir für den Rest: %s",
	HomePrivateSchedules: "In privaten Kanälen: %d. !schedules zeigt sie dort.",
	HomePrivateQuestion:  "Eine Frage, die nur dort zu lesen ist, wo ich sie gestellt habe.",
	HomeOpen:             "Im Chat öffnen",
	HomeRule:             "%s\n_Eine Regel von_ %s, _%s_",
	HomeNote:             "%s\n_Die Notiz %s, %s_",
	HomeSkill:            "Der Skill %s\n_%s, %s_",
	HomeConfirm:          "Das wirkt so, als würdest du mir %s schreiben.",
	ButtonTakeBack:       "Zurücknehmen",
	ButtonUnschedule:     "Beenden",
	ButtonResume:         "Fortsetzen",
}
