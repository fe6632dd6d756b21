package wording

// About rules.
const (
	AskKeep          = "Shall I keep this for the future, as a rule of %s?\n\n%s"
	AskReplace       = "That contradicts a rule of %s. Shall the new one replace it?\n\n- So far: %s (from %s)\n- New: %s"
	AskOverrule      = "That contradicts a line of %s. Shall the new rule count instead?\n\n- So far: %s\n- New: %s"
	AskGuestRule     = "Shall I suggest this to the team as a rule, under your name?\n\n%s"
	EveryoneWillSee  = "This place is private. With a yes, everyone sees the new rule, under your name."
	GuestProposed    = "I've passed that on to the team, as proposal %s."
	GuardedProposed  = "%s changes only through a reviewer, so I've made that rule proposal %s."
	RuleBroken       = "%s has that rule already: %s I've recorded that I broke it."
	RuleReplaced     = "%s has changed a rule of %s.\n\n- So far: %s\n- New: %s"
	NotLearned       = "I couldn't keep %s: %s."
	HouseRules       = "**House rules**"
	WhyHouseRules    = "The house rules held too, at revision %d."
	WhyNotes         = "I had these notes and policies before me:"
	WhyRun           = "That was run %d, with %d tokens."
	NoSuchRun        = "There is no such run that can be seen from here."
	ReasonCorrection = "Corrected in chat"
	ReasonMark       = "Marked %s"
	SkillOwner       = ", owned by %s"
)

// About notes.
const (
	Noted            = "Noted as %s: %s (`!forget %s` takes it back)"
	NotedStyle       = "Noted for my answers to you, in channels too, as %s: %s (`!forget %s` takes it back)"
	NotedTaste       = "Noted for your direct chat with me, as %s: %s (`!forget %s` takes it back)"
	NotedAlready     = "I know that already, from %s."
	NotedUnconfirmed = "Filed as %s, unconfirmed. 👍 or “correct” confirms it, and 👎 withdraws it."
	NoteOn           = "%s on %s"
	Confirmed        = "%s is confirmed."
	NoteWithdrawn    = "%s is withdrawn."
	Superseded       = "%s takes the place of %s: %s (`!undo` keeps both)"
	Unconfirmed      = "unconfirmed"
	MatchingNotes    = "**Notes**"
	NoNotes          = "I have no such notes. `!remember TEXT` adds one."
	SubjectsAre      = "Subjects: %s. `!notes SUBJECT` shows one."
	NoteTitle        = "%s, %s, from %s on %s"
	NoteSupersededBy = ", superseded by %s"
	NoteSource       = " ([source](%s))"
	Aliased          = "%s is also called %s now."
	Unaliased        = "%s is no alias any more."
	Bound            = "This channel is about %s."
	Unbound          = "This channel is bound to no subject."
	ReasonSaid       = "Said in chat"
	ReasonResult     = "Produced in chat"
	ReasonConfirmed  = "Confirmed"
	ReasonWithdrawn  = "Withdrawn with a 👎"
	ReasonSuperseded = "Superseded by %s"
	ReasonForget     = "Forgotten on request"
)

// About drafts and the activation gate.
const (
	Drafted             = "%s is your draft now, which only you can use (`!skill %s` shows it)."
	DraftStaysHere      = "It stays in this private place, unless you `!share %s`."
	NoSkills            = "There are no skills yet. Explain a procedure to me, or use `azubi skills import`."
	ProposedExtension   = "There is a skill for that already, so I've proposed to extend it: %s."
	GateStarts          = "I'll test it here now, and it goes live once you have passed %d results."
	GateNeedsModel      = "Without a model I can't test it; `!publish %s` has a reviewer decide."
	GateFailed          = "I couldn't test %s: %s. `!test %s` tries again, and `!publish %s` has a reviewer decide."
	GateCase            = "**Test %d of %d for %s:** %s"
	GateDone            = "Done means: %s"
	GateMet             = "I think that is met. %s"
	GateMissed          = "I don't think that is met. %s"
	GateHowTo           = "Yes or ✅ passes it. Otherwise tell me what should be different."
	GateWhatDiffers     = "What should be different?"
	GateRemarkHowTo     = "Tell me here. Or ✅ tries other test cases, and ❌ ends the tests for now."
	GatePassed          = "✅ Passed, with %d to go."
	GateAllPassed       = "✅ All passed."
	GateNotPassed       = "❌ Not passed."
	GateRestarted       = "The draft has changed, so its tests start again."
	GateReworked        = "I've worked that in, and the tests start again:"
	WentLive            = "%s is live now, from %s (%s): %s"
	OnlyDraftsAreTested = "only a draft is tested here; `azubi skills test` runs a live skill's checks"
	RemarkFailed        = "I couldn't work that in: %s."
	ReasonTeach         = "Taught with !teach"
	ReasonExplained     = "Explained in chat"
	ReasonWorkedOut     = "I worked this out with my tools, and it will come up again."
	ReasonShare         = "Shared from a private place"
	ReasonPassed        = "Passed its test cases"
	ReasonWaived        = "Published with its test cases waived"
)

var germanLearning = map[string]string{
	AskKeep:          "Soll ich mir das für die Zukunft merken, als Regel von %s?\n\n%s",
	AskReplace:       "Das widerspricht einer Regel von %s. Soll die neue sie ersetzen?\n\n- Bisher: %s (von %s)\n- Neu: %s",
	AskOverrule:      "Das widerspricht einer Zeile von %s. Soll stattdessen die neue Regel gelten?\n\n- Bisher: %s\n- Neu: %s",
	AskGuestRule:     "Soll ich das dem Team unter deinem Namen als Regel vorschlagen?\n\n%s",
	EveryoneWillSee:  "Dieser Ort ist privat. Mit einem Ja sehen alle die neue Regel, unter deinem Namen.",
	GuestProposed:    "Das habe ich dem Team als Vorschlag %s weitergegeben.",
	GuardedProposed:  "%s ändert sich nur über einen Reviewer, deshalb ist die Regel jetzt Vorschlag %s.",
	RuleBroken:       "%s hat diese Regel schon: %s Ich habe festgehalten, dass ich sie gebrochen habe.",
	RuleReplaced:     "%s hat eine Regel von %s geändert.\n\n- Bisher: %s\n- Neu: %s",
	NotLearned:       "Ich konnte mir %s nicht merken: %s.",
	HouseRules:       "**Hausregeln**",
	WhyHouseRules:    "Außerdem galten die Hausregeln, Revision %d.",
	WhyNotes:         "Diese Notizen und Richtlinien lagen mir vor:",
	WhyRun:           "Das war Lauf %d, mit %d Tokens.",
	NoSuchRun:        "Einen solchen Lauf kann ich von hier aus nicht zeigen.",
	ReasonCorrection: "Im Chat korrigiert",
	ReasonMark:       "Als %s markiert",
	SkillOwner:       ", gehört %s",

	Noted:            "Notiert als %s: %s (`!forget %s` nimmt es zurück)",
	NotedStyle:       "Für meine Antworten an dich notiert, auch in Kanälen, als %s: %s (`!forget %s` nimmt es zurück)",
	NotedTaste:       "Für deinen Direktchat mit mir notiert, als %s: %s (`!forget %s` nimmt es zurück)",
	NotedAlready:     "Das weiß ich schon, aus %s.",
	NotedUnconfirmed: "Abgelegt als %s, unbestätigt. 👍 oder „stimmt“ bestätigt es, 👎 zieht es zurück.",
	NoteOn:           "%s zu %s",
	Confirmed:        "%s ist bestätigt.",
	NoteWithdrawn:    "%s ist zurückgezogen.",
	Superseded:       "%s ersetzt %s: %s (`!undo` behält beide)",
	Unconfirmed:      "unbestätigt",
	MatchingNotes:    "**Notizen**",
	NoNotes:          "Dazu habe ich keine Notizen. `!remember TEXT` legt eine an.",
	SubjectsAre:      "Themen: %s. `!notes THEMA` zeigt eines.",
	NoteTitle:        "%s, %s, von %s am %s",
	NoteSupersededBy: ", ersetzt durch %s",
	NoteSource:       " ([Quelle](%s))",
	Aliased:          "%s heißt jetzt auch %s.",
	Unaliased:        "%s ist kein Alias mehr.",
	Bound:            "In diesem Kanal geht es um %s.",
	Unbound:          "Dieser Kanal ist an kein Thema gebunden.",
	ReasonSaid:       "Im Chat gesagt",
	ReasonResult:     "Im Chat entstanden",
	ReasonConfirmed:  "Bestätigt",
	ReasonWithdrawn:  "Mit 👎 zurückgezogen",
	ReasonSuperseded: "Ersetzt durch %s",
	ReasonForget:     "Auf Wunsch vergessen",

	Drafted:             "%s ist jetzt dein Entwurf, den nur du nutzen kannst (`!skill %s` zeigt ihn).",
	DraftStaysHere:      "Er bleibt an diesem privaten Ort, außer du sagst `!share %s`.",
	NoSkills:            "Es gibt noch keine Skills. Erklär mir einen Ablauf, oder nutze `azubi skills import`.",
	ProposedExtension:   "Dafür gibt es schon einen Skill, deshalb schlage ich vor, ihn zu erweitern: %s.",
	GateStarts:          "Ich teste ihn jetzt hier, und er wird aktiv, sobald du %d Ergebnisse abgenommen hast.",
	GateNeedsModel:      "Ohne Modell kann ich ihn nicht testen; `!publish %s` lässt einen Reviewer entscheiden.",
	GateFailed:          "Ich konnte %s nicht testen: %s. `!test %s` versucht es noch einmal, und `!publish %s` lässt einen Reviewer entscheiden.",
	GateCase:            "**Test %d von %d für %s:** %s",
	GateDone:            "Fertig heißt: %s",
	GateMet:             "Ich halte das für erfüllt. %s",
	GateMissed:          "Ich halte das nicht für erfüllt. %s",
	GateHowTo:           "Ja oder ✅ nimmt es ab. Sonst sag mir, was anders sein soll.",
	GateWhatDiffers:     "Was soll anders sein?",
	GateRemarkHowTo:     "Sag es mir hier. Oder ✅ probiert andere Testfälle, und ❌ beendet die Tests fürs Erste.",
	GatePassed:          "✅ Abgenommen, es fehlen noch %d.",
	GateAllPassed:       "✅ Alles abgenommen.",
	GateNotPassed:       "❌ Nicht abgenommen.",
	GateRestarted:       "Der Entwurf hat sich geändert, deshalb beginnen die Tests von vorn.",
	GateReworked:        "Das habe ich eingearbeitet, und die Tests beginnen von vorn:",
	WentLive:            "%s ist jetzt aktiv, von %s (%s): %s",
	OnlyDraftsAreTested: "hier werden nur Entwürfe getestet; `azubi skills test` prüft aktive Skills",
	RemarkFailed:        "Das konnte ich nicht einarbeiten: %s.",
	ReasonTeach:         "Mit !teach beigebracht",
	ReasonExplained:     "Im Chat erklärt",
	ReasonWorkedOut:     "Das habe ich mit meinen Tools herausgefunden, und es wird wieder vorkommen.",
	ReasonShare:         "Von einem privaten Ort geteilt",
	ReasonPassed:        "Hat die Testfälle bestanden",
	ReasonWaived:        "Ohne Testfälle veröffentlicht",
}
