package wording

// About what comes of a message's lessons.
const (
	Unheard              = "I couldn't tell whether your message teaches me something: %s."
	FileNotKept          = "I haven't kept the file itself. `!keep` makes it a source."
	StillOpen            = "My question is still open. Answer it with a plain yes or no, ✅ or ❌."
	AnsweredOtherwise    = "✏️ %s has put it differently."
	AskKeepAll           = "Shall I keep these for the future?\n\n%s"
	AskNote              = "Shall I keep this as a note?\n\n%s"
	AskTaste             = "Shall I keep this for my answers to you?\n\n%s"
	AskDraft             = "Shall I draft this as the skill %s, and test it with you?\n\n%s"
	AskExtend            = "Shall I propose to extend %s with this?\n\n%s"
	EveryoneWillSeeThese = "This place is private. With a yes, the team sees the rules, changes and tickets among these, under your name."
	ItemRule             = "A rule of %s: %s"
	ItemReplacement      = "A rule of %s: %s, in place of %s"
	ItemGuestRule        = "A rule to suggest to the team: %s"
	ItemNote             = "A note: %s"
	ItemTaste            = "For my answers to you: %s"
	ItemDraft            = "A draft of the skill %s: %s"
	ItemExtension        = "A proposal to extend %s: %s"
	ItemTicket           = "A ticket for the reviewers: %s"
	InPlaceOfRule        = "It replaces %s, from %s."
	InPlaceOfLine        = "It counts instead of %s."
	CorrectsNote         = "It corrects %s."
	RuleKnown            = "%s has that rule already: %s"
	GuestRuleKnown       = "The team has that rule already."
	AskTwin              = "%s says nearly the same. Shall I propose to extend it with this? With a no, I make the draft %s.\n\n%s"
	TwinKnown            = "%s says all of that already. To extend it, use `!learn %s: RULE`, or tell me what it lacks."
	LearnedBriefly       = "Learned for %s: %s (%s)"
	NotedBriefly         = "Noted as %s: %s"
	NotedForYouBriefly   = "Noted for you, as %s: %s"
	SupersededBriefly    = "%s takes the place of %s: %s"
	SourcesKept          = "📚 Kept %s as sources %s. `!forget NAME` removes one."
	Dropped              = "I haven't kept %s."
)

var germanLessons = map[string]string{
	Unheard:              "Ich konnte nicht erkennen, ob mir deine Nachricht etwas beibringt: %s.",
	FileNotKept:          "Die Datei selbst habe ich nicht behalten. `!keep` macht sie zu einer Quelle.",
	StillOpen:            "Meine Frage ist noch offen. Antworte darauf einfach mit Ja oder Nein, ✅ oder ❌.",
	AnsweredOtherwise:    "✏️ %s hat es anders formuliert.",
	AskKeepAll:           "Soll ich mir das für die Zukunft merken?\n\n%s",
	AskNote:              "Soll ich mir das als Notiz merken?\n\n%s",
	AskTaste:             "Soll ich mir das für meine Antworten an dich merken?\n\n%s",
	AskDraft:             "Soll ich das als Skill %s entwerfen und mit dir testen?\n\n%s",
	AskExtend:            "Soll ich vorschlagen, %s darum zu erweitern?\n\n%s",
	EveryoneWillSeeThese: "Dieser Ort ist privat. Mit einem Ja sieht das Team die Regeln, Änderungen und Tickets darunter, unter deinem Namen.",
	ItemRule:             "Eine Regel von %s: %s",
	ItemReplacement:      "Eine Regel von %s: %s, anstelle von %s",
	ItemGuestRule:        "Eine Regel als Vorschlag an das Team: %s",
	ItemNote:             "Eine Notiz: %s",
	ItemTaste:            "Für meine Antworten an dich: %s",
	ItemDraft:            "Ein Entwurf des Skills %s: %s",
	ItemExtension:        "Ein Vorschlag, %s zu erweitern: %s",
	ItemTicket:           "Ein Ticket für die Reviewer: %s",
	InPlaceOfRule:        "Sie ersetzt %s, von %s.",
	InPlaceOfLine:        "Sie gilt anstelle von %s.",
	CorrectsNote:         "Sie korrigiert %s.",
	RuleKnown:            "%s hat diese Regel schon: %s",
	GuestRuleKnown:       "Das Team hat diese Regel schon.",
	AskTwin:              "%s sagt fast dasselbe. Soll ich vorschlagen, ihn um das hier zu erweitern? Bei einem Nein lege ich den Entwurf %s an.\n\n%s",
	TwinKnown:            "%s sagt das alles schon. Erweitere ihn mit `!learn %s: REGEL`, oder sag mir, was ihm fehlt.",
	LearnedBriefly:       "Gelernt für %s: %s (%s)",
	NotedBriefly:         "Notiert als %s: %s",
	NotedForYouBriefly:   "Für dich notiert, als %s: %s",
	SupersededBriefly:    "%s ersetzt %s: %s",
	SourcesKept:          "📚 Ich behalte %s als Quellen %s. `!forget NAME` entfernt eine.",
	Dropped:              "%s habe ich mir nicht gemerkt.",
}
