package wording

// In chat, about the console.
const (
	HelpConsole       = "sends you a link to the web console, where you can look over all that I know"
	ConsoleLink       = "This link logs you in to the console. It works once and for ten minutes, so keep it to yourself:"
	ConsoleLinkSent   = "I've sent you a link to the console in our direct chat."
	ConsoleForMembers = "The console is for members of the team."
	ConsoleOff        = "The console is off. An admin can turn it on under `[console]` in the config."
)

// Why work on many rows is refused.
const (
	NoSuchHeir   = "that person is unknown here, so they can't own anything"
	NoSuchChange = "there is no such change, or it isn't yours to see"
	NoDay        = "a day is written like 2026-03-01"
)

var germanConsole = map[string]string{
	HelpConsole:       "schickt dir einen Link zur Web-Konsole, in der du alles überblickst, was ich weiß",
	ConsoleLink:       "Dieser Link meldet dich an der Konsole an. Er gilt einmal und zehn Minuten lang, also behalte ihn für dich:",
	ConsoleLinkSent:   "Ich habe dir in unserem Direktchat einen Link zur Konsole geschickt.",
	ConsoleForMembers: "Die Konsole ist für Mitglieder des Teams.",
	ConsoleOff:        "Die Konsole ist aus. Ein Admin kann sie in der Konfiguration unter `[console]` einschalten.",

	NoSuchHeir:   "diese Person ist hier unbekannt, also kann ihr nichts gehören",
	NoSuchChange: "diese Änderung gibt es nicht, oder du darfst sie nicht sehen",
	NoDay:        "ein Tag wird so geschrieben: 2026-03-01",
}
