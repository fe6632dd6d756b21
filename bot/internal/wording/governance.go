package wording

// About tools.
const (
	UsingTools      = "_Using_ %s"
	NeedsApproval   = "I need an approval before I go on."
	AskYellow       = "🟡 May I call %s like this?"
	AskRed          = "🔴 %s wants me to call %s like this. That needs the yes of a reviewer who didn't ask for it."
	AskForward      = "🔴 A call of %s needs a reviewer, and this place is private. Shall I show the reviewers these arguments, under your name?"
	Forwarded       = "I've asked the reviewers."
	CallRefused     = "❌ %s said no, so I haven't called %s."
	CallWithdrawn   = "This call was withdrawn with its request."
	CalledBefore    = "Before that I called %s. That has had its effect, and I won't repeat it."
	OutcomeUnknown  = "Outcome unknown: %s may or may not have had its effect"
	QuoteDeleted    = "This was withdrawn, since a message that it rests on has been deleted."
	QuestionErased  = "This was withdrawn, since a person's data has been erased."
	Marked          = "%s is %s now."
	AskCommand      = "Shall I do this for you?"
	SentAside       = "People from outside the team can read along here, so I've sent you that directly."
	SentToRequester = "Who can read here has changed, so that goes only to the person who asked."
	Diverted        = "This comes to you alone, since the readers of the place where you asked have changed"
	Withheld        = "I've held back a message, since not everyone who reads here may see it. Members find open proposals with `!review` in a direct chat."
	NoPolicies      = "No policy holds here. `!policy TEXT` proposes one."
)

// About limits.
const (
	LimitReached   = "you have reached your limit of requests for this hour"
	TooFast        = "You have reached your limit of %d requests an hour. Please try again in a minute; commands still work."
	TooManyWaiting = "%d messages are waiting here already, so I can't take this one. `!stop` drops them."
	CapNear        = "⚠️ %d%% of today's budget for the model is used. Background work has stopped, and answers stop at the cap."
	CapReached     = "⛔ Today's budget for the model is used up. Until midnight I can only look things up."
	WorkParked     = "⚠️ Events, replies or jobs kept failing, and are set aside: %d. `azubi parked list` shows them."
)

// In the list of commands, too.
const (
	HelpOpening   = "Ask and correct me in your own words; you need no command for that. 👍 tells me that an answer was good, and 👎 makes me think again."
	GroupLearning = "**Learning**"
	GroupSkills   = "**The skills**"
	GroupNotes    = "**The notes**"
	GroupReview   = "**The review**"
	GroupHere     = "**This place**"
	HelpUndo      = "takes back the last change made in this conversation, or an approved proposal"
	HelpFeedback  = "files a ticket"
	HelpTickets   = "lists the open tickets, or shows one"
	HelpReport    = "shows how much I still get wrong, and what I have learned"
	HelpTeach     = "starts a new skill as your draft"
	HelpTest      = "tests your draft again"
	HelpPublish   = "has a reviewer make your draft live without its tests"
	HelpShare     = "offers your private skill to the team"
	HelpMark      = "sets its risk, guards it, or keeps it from the archive"
	HelpRemember  = "keeps a note; start with SUBJECT: to link it"
	HelpNotes     = "lists the subjects, or shows a subject, a note or what matches"
	HelpConfirm   = "accepts an unconfirmed note"
	HelpForget    = "takes a note or policy out of use"
	HelpAlias     = "gives a subject another name"
	HelpUnalias   = "takes that name away"
	HelpBind      = "shows or sets the subject of this channel"
	HelpApprove   = "approves a proposal or ticket"
	HelpPolicy    = "proposes a policy; start with here: for this channel only"
	HelpPolicies  = "lists those that hold here"
	HelpDream     = "looks for things to tidy up now"
)

var germanGovernance = map[string]string{
	UsingTools:      "_Ich nutze_ %s",
	NeedsApproval:   "Bevor ich weitermache, brauche ich eine Freigabe.",
	AskYellow:       "🟡 Darf ich %s so aufrufen?",
	AskRed:          "🔴 %s möchte, dass ich %s so aufrufe. Das muss ein anderer Reviewer entscheiden.",
	AskForward:      "🔴 Ein Aufruf von %s braucht einen Reviewer, und dieser Ort ist privat. Soll ich den Reviewern diese Argumente unter deinem Namen zeigen?",
	Forwarded:       "Ich habe die Reviewer gefragt.",
	CallRefused:     "❌ %s hat Nein gesagt, deshalb habe ich %s nicht aufgerufen.",
	CallWithdrawn:   "Dieser Aufruf wurde mit seiner Anfrage zurückgezogen.",
	CalledBefore:    "Davor habe ich %s aufgerufen. Das ist ausgeführt, und ich wiederhole es nicht.",
	Marked:          "%s ist jetzt %s.",
	OutcomeUnknown:  "Ausgang unbekannt: %s hat vielleicht gewirkt, vielleicht nicht",
	QuoteDeleted:    "Das wurde zurückgezogen, weil eine Nachricht gelöscht wurde, auf der es beruht.",
	QuestionErased:  "Das wurde zurückgezogen, weil die Daten einer Person gelöscht wurden.",
	AskCommand:      "Soll ich das für dich tun?",
	SentAside:       "Hier können Leute von außerhalb des Teams mitlesen, deshalb habe ich dir das direkt geschickt.",
	SentToRequester: "Hier lesen jetzt andere mit, deshalb geht das nur an die Person, die gefragt hat.",
	Diverted:        "Das geht nur an dich, weil dort, wo du gefragt hast, jetzt andere mitlesen",
	Withheld:        "Ich habe eine Nachricht zurückgehalten, weil nicht alle, die hier lesen, sie sehen dürfen. Mitglieder finden offene Vorschläge mit `!review` im Direktchat.",
	NoPolicies:      "Hier gilt keine Richtlinie. `!policy TEXT` schlägt eine vor.",

	LimitReached:   "du hast dein Limit an Anfragen für diese Stunde erreicht",
	TooFast:        "Du hast dein Limit von %d Anfragen pro Stunde erreicht. Versuch es bitte in einer Minute wieder; Befehle gehen weiter.",
	TooManyWaiting: "Hier warten schon %d Nachrichten, deshalb kann ich diese nicht annehmen. `!stop` verwirft sie.",
	CapNear:        "⚠️ %d%% des heutigen Budgets für das Modell sind verbraucht. Die Hintergrundarbeit ruht, und am Limit enden auch die Antworten.",
	CapReached:     "⛔ Das heutige Budget für das Modell ist aufgebraucht. Bis Mitternacht kann ich nur nachschlagen.",
	WorkParked:     "⚠️ Ereignisse, Antworten oder Jobs sind immer wieder gescheitert und liegen beiseite: %d. `azubi parked list` zeigt sie.",

	HelpOpening:   "Frag und korrigiere mich in deinen Worten; dafür brauchst du keinen Befehl. 👍 sagt mir, dass eine Antwort gut war, und bei 👎 denke ich noch einmal nach.",
	GroupLearning: "**Lernen**",
	GroupSkills:   "**Die Skills**",
	GroupNotes:    "**Die Notizen**",
	GroupReview:   "**Das Review**",
	GroupHere:     "**Dieser Ort**",
	HelpUndo:      "nimmt die letzte Änderung aus diesem Gespräch oder einen freigegebenen Vorschlag zurück",
	HelpFeedback:  "legt ein Ticket an",
	HelpTickets:   "listet die offenen Tickets oder zeigt eines",
	HelpReport:    "zeigt, wie viel ich noch falsch mache und was ich gelernt habe",
	HelpTeach:     "beginnt einen neuen Skill als deinen Entwurf",
	HelpTest:      "testet deinen Entwurf noch einmal",
	HelpPublish:   "lässt einen Reviewer deinen Entwurf ohne Tests freischalten",
	HelpShare:     "bietet deinen privaten Skill dem Team an",
	HelpMark:      "setzt sein Risiko, schützt ihn oder bewahrt ihn vor dem Archiv",
	HelpRemember:  "legt eine Notiz an; beginne mit THEMA: für die Zuordnung",
	HelpNotes:     "listet die Themen oder zeigt ein Thema, eine Notiz oder Treffer",
	HelpConfirm:   "bestätigt eine unbestätigte Notiz",
	HelpForget:    "nimmt eine Notiz oder Richtlinie außer Gebrauch",
	HelpAlias:     "gibt einem Thema einen weiteren Namen",
	HelpUnalias:   "nimmt diesen Namen wieder weg",
	HelpBind:      "zeigt oder bestimmt das Thema dieses Kanals",
	HelpApprove:   "gibt einen Vorschlag oder ein Ticket frei",
	HelpPolicy:    "schlägt eine Richtlinie vor; beginne mit hier: für diesen Kanal allein",
	HelpPolicies:  "listet die hier geltenden",
	HelpDream:     "sucht jetzt, was sich aufräumen lässt",
}
