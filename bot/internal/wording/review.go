package wording

// About tickets.
const (
	AskTicket       = "That is more than one rule can fix. Shall I file this ticket for the team's reviewers?\n\n%s"
	AskShareTicket  = "This place is private. Shall I show the team's reviewers this ticket, under your name?\n\n%s"
	TicketFiled     = "That is ticket %s. I'll tell you what comes of it."
	TicketKnown     = "That is ticket %s already, which now has %d reports. I'll tell you what comes of it."
	TicketTitle     = "**Ticket %s: %s**"
	TicketSkills    = "Skills: %s"
	TicketHowTo     = "Once it is approved, I propose a change if there is one that I can make."
	TicketLine      = "- `%s` (%s, reports: %d): %s"
	NoTickets       = "No ticket is open."
	TicketDone      = "Ticket %s is done: %s has approved the change."
	TicketRejected  = "Ticket %s was rejected by %s."
	TicketForPeople = "Ticket %s was approved by %s, but I have no change to skills, notes or policies that would solve it. It needs a person."
)

// On cards, too.
const (
	CardLearn        = "add a rule to %s"
	CardPolicy       = "change the policies"
	CardTicket       = "solve ticket %s"
	CardAntiPattern  = "warn of a repeated mistake in %s"
	CardParent       = "add the overview %s"
	CardLink         = "link %s"
	CardFillOut      = "fill out %s"
	CardImprove      = "improve %s"
	CardRehome       = "move a house rule to %s"
	CardNotes        = "tidy the notes: %s"
	CardMoreEvidence = "and %d more"
	CardContinues    = "%d more lines follow in the next message."
	CardRest         = "The rest of %s:"
	CardRevisable    = "Reply in its thread to have it revised."
	CardRevised      = "✏️ Revised as %s, which needs an approval of its own."
	CardBecomesDraft = "It becomes a draft of whoever approves it, and I test it with them."
	CardWaivesGate   = "It has had no test cases. Approving waives them."
	TrialResult      = "Trial: %s."
	TrialChecks      = "%d of %d checks pass, and none broke"
	TrialRequests    = "past requests that still find it: %d"
	TrialRepaired    = "repaired once"
	TrialPending     = "Its trial is still to come."
	TrialFailed      = "⚠️ Its checks couldn't run: %s."
)

// In the digest.
const (
	DigestTitle    = "**Digest for %s**"
	DigestLearned  = "Learned without review:"
	DigestLearning = "- %s: %s from %s (`!unlearn %s`)"
	DigestApplied  = "Applied by itself:"
	DigestWaiting  = "Still waiting:"
	DigestExpires  = "%s expires on %s."
	DigestCards    = "New cards: %d."
)

// In the report.
const (
	ReportTitle     = "**What I have learned, as of %s**"
	ReportCorrected = "Corrections per 100 replies"
	ReportDisliked  = "👎 per 100 replies"
	ReportColumns   = "| Week of | Replies | Corrected, per 100 | 👎 per 100 |"
	ReportNoReplies = "I haven't answered anyone in the last twelve weeks."
	ReportLearned   = "**Learned in the last seven days.** Rules: %d. Notes: %d."
	ReportHelpful   = "**Most helpful in four weeks**"
	ReportTroubled  = "**Most troubled in four weeks**"
	ReportTrouble   = "%s: corrected %d×, %d 👎"
	ReportUnserved  = "**Requests that found no skill**"
	ReportOpen      = "**Waiting for review.** Proposals: %d. Tickets: %d."
	ReportTokens    = "**Used in seven days:** %d tokens."
	ReportCached    = "%d%% of the prompts' tokens were cached."
	ReportCost      = "**Cost of seven days:** %.2f, for %d tokens."
)

var germanReview = map[string]string{
	AskTicket:       "Das ist mehr, als eine Regel lösen kann. Soll ich dieses Ticket für die Reviewer des Teams anlegen?\n\n%s",
	AskShareTicket:  "Dieser Ort ist privat. Soll ich den Reviewern des Teams dieses Ticket unter deinem Namen zeigen?\n\n%s",
	TicketFiled:     "Das ist Ticket %s. Ich sage dir, was daraus wird.",
	TicketKnown:     "Das ist schon Ticket %s, jetzt mit %d Meldungen. Ich sage dir, was daraus wird.",
	TicketTitle:     "**Ticket %s (%s)**",
	TicketSkills:    "Betroffene Skills: %s",
	TicketHowTo:     "Nach der Freigabe schlage ich eine Änderung vor, wenn ich eine machen kann.",
	TicketLine:      "- `%s` (%s, Meldungen: %d): %s",
	NoTickets:       "Kein Ticket ist offen.",
	TicketDone:      "Ticket %s ist erledigt: %s hat die Änderung freigegeben.",
	TicketRejected:  "Ticket %s wurde von %s abgelehnt.",
	TicketForPeople: "Ticket %s wurde von %s freigegeben, aber ich habe keine Änderung an Skills, Notizen oder Richtlinien, die es löst. Dafür braucht es einen Menschen.",

	CardLearn:        "%s um eine Regel ergänzen",
	CardPolicy:       "die Richtlinien ändern",
	CardTicket:       "Ticket %s lösen",
	CardAntiPattern:  "in %s vor einem wiederholten Fehler warnen",
	CardParent:       "die Übersicht %s anlegen",
	CardLink:         "%s verknüpfen",
	CardFillOut:      "%s ausbauen",
	CardImprove:      "%s verbessern",
	CardRehome:       "eine Hausregel nach %s verschieben",
	CardNotes:        "die Notizen aufräumen: %s",
	CardMoreEvidence: "und %d weitere",
	CardContinues:    "%d weitere Zeilen folgen in der nächsten Nachricht.",
	CardRest:         "Der Rest von %s:",
	CardRevisable:    "Antworte im Thread, um ihn überarbeiten zu lassen.",
	CardRevised:      "✏️ Überarbeitet als %s, das eine eigene Freigabe braucht.",
	CardBecomesDraft: "Daraus wird ein Entwurf der Person, die ihn freigibt, und ich teste ihn mit ihr.",
	CardWaivesGate:   "Es gab keine Testfälle. Die Freigabe verzichtet darauf.",
	TrialResult:      "Probelauf: %s.",
	TrialChecks:      "%d von %d Prüfungen bestanden, keine neu gescheitert",
	TrialRequests:    "frühere Anfragen, die ihn weiter finden: %d",
	TrialRepaired:    "einmal nachgebessert",
	TrialPending:     "Der Probelauf steht noch aus.",
	TrialFailed:      "⚠️ Die Prüfungen konnten nicht laufen: %s.",

	DigestTitle:    "**Überblick vom %s**",
	DigestLearned:  "Ohne Review gelernt:",
	DigestLearning: "- %s: %s von %s (`!unlearn %s`)",
	DigestApplied:  "Von selbst übernommen:",
	DigestWaiting:  "Wartet noch:",
	DigestExpires:  "%s läuft am %s ab.",
	DigestCards:    "Neue Karten: %d.",

	ReportTitle:     "**Was ich gelernt habe, Stand %s**",
	ReportCorrected: "Korrekturen je 100 Antworten",
	ReportDisliked:  "👎 je 100 Antworten",
	ReportColumns:   "| Woche ab | Antworten | Korrigiert, je 100 | 👎 je 100 |",
	ReportNoReplies: "In den letzten zwölf Wochen habe ich niemandem geantwortet.",
	ReportLearned:   "**In den letzten sieben Tagen gelernt.** Regeln: %d. Notizen: %d.",
	ReportHelpful:   "**Am hilfreichsten in vier Wochen**",
	ReportTroubled:  "**Am meisten Ärger in vier Wochen**",
	ReportTrouble:   "%s: %d× korrigiert, %d 👎",
	ReportUnserved:  "**Anfragen ohne passenden Skill**",
	ReportOpen:      "**Wartet auf Review.** Vorschläge: %d. Tickets: %d.",
	ReportTokens:    "**In sieben Tagen verbraucht:** %d Tokens.",
	ReportCached:    "%d%% der Tokens in den Prompts kamen aus dem Cache.",
	ReportCost:      "**Kosten in sieben Tagen:** %.2f, für %d Tokens.",
}
