package wording

// About keeping rules.
const (
	RulesNotKept    = "⚠️ I couldn't keep to %s."
	CallBreaksRules = "⚠️ This call doesn't keep to %s."
	AndMoreRules    = "and %d more"
	RuleSetAside    = "Set aside, as you asked: %s"
	CheckWasRetired = "No answer has passed the check of your rule %s, so I've retired that check. The rule still holds. `!check %s on` makes a new one."
	CheckTurnedOff  = "I no longer check %s The rule still holds. `!check %s on` makes a new check."
	CheckTurnedOn   = "I'll make a new check for %s"
	NoRules         = "I know no such rule. Correct me, or use `!learn NAME: RULE`."
	MoreRules       = "And %d more. `!rules WORDS` searches them."
	HelpRules       = "lists the learned rules, with their checks and counts"
	HelpCheck       = "turns a rule's check off, or makes a new one"
	WhyRepaired     = "**My first draft broke it, and I repaired that.**"
	WhyBroken       = "**This answer breaks it.**"
	WhySetAside     = "**The request set it aside.**"
	CardReword      = "word a rule of %s anew"
	ReportRules     = "In all, rules have applied %d times. I repaired %d slips, and %d stayed broken."
	ReportHardRules = "**Hardest to keep**"
)

// A check in plain words.
const (
	CheckLine       = "Check: %s. Applied %d, repaired %d, broken %d."
	CheckMissed     = "Said again %d."
	CheckPending    = "still to be made"
	CheckJudged     = "judged by the model"
	CheckUnjudged   = "none, since judged checks are off"
	CheckOff        = "turned off by %s on %s"
	CheckRetired    = "code's test was retired on %s, since nothing passed it"
	CheckOnCalls    = "a tool call: %s"
	CheckOnArgument = "a tool call's %s: %s"
	CheckWhen       = "%s (only %s)"
	MustLack        = "must not have %s"
	MustHave        = "must have %s"
	MustStart       = "must start with %s"
	MustEnd         = "must end with %s"
	MustMatch       = "must match %s"
	MustNotMatch    = "must not match %s"
	MustAtMost      = "must have at most %s %s"
	MustAtLeast     = "must have at least %s %s"
	MustExactly     = "must have exactly %s %s"
	Or              = " or "
	Words           = "words"
	Characters      = "characters"
	Sentences       = "sentences"
	Items           = "list items"
	ParagraphCount  = "paragraphs"
	Lines           = "lines"
	AHashtag        = "a hashtag"
	AnEmoji         = "an emoji"
	ADigit          = "a digit"
	InCapitals      = "a word in capitals"
	ALink           = "a link"
	AList           = "a list"
	BoldText        = "bold text"
	AHeading        = "a heading"
	ATable          = "a table"
	SomeCode        = "code"
)

var germanChecks = map[string]string{
	RulesNotKept:    "⚠️ Nicht einhalten konnte ich %s.",
	CallBreaksRules: "⚠️ Dieser Aufruf verstößt gegen %s.",
	AndMoreRules:    "und %d weitere",
	RuleSetAside:    "Auf deinen Wunsch ausgesetzt: %s",
	CheckWasRetired: "Keine Antwort hat die Prüfung deiner Regel %s bestanden, deshalb habe ich sie stillgelegt. Die Regel gilt weiter. `!check %s on` erstellt eine neue.",
	CheckTurnedOff:  "Ich prüfe nicht mehr: %s Die Regel gilt weiter. `!check %s on` erstellt eine neue Prüfung.",
	CheckTurnedOn:   "Ich erstelle eine neue Prüfung für %s",
	NoRules:         "So eine Regel kenne ich nicht. Korrigiere mich, oder nutze `!learn NAME: REGEL`.",
	MoreRules:       "Und %d weitere. `!rules WÖRTER` durchsucht sie.",
	HelpRules:       "listet die gelernten Regeln mit ihren Prüfungen und Zahlen",
	HelpCheck:       "schaltet die Prüfung einer Regel ab oder erstellt eine neue",
	WhyRepaired:     "**Mein erster Entwurf verstieß dagegen, und ich habe ihn korrigiert.**",
	WhyBroken:       "**Diese Antwort verstößt dagegen.**",
	WhySetAside:     "**Die Anfrage hat sie ausgesetzt.**",
	CardReword:      "eine Regel von %s neu formulieren",
	ReportRules:     "Insgesamt galten Regeln %d-mal. Ich habe %d Verstöße korrigiert, und %d blieben.",
	ReportHardRules: "**Am schwersten einzuhalten**",
	CheckLine:       "Prüfung: %s. Angewandt %d, korrigiert %d, gebrochen %d.",
	CheckMissed:     "Erneut gesagt %d.",
	CheckPending:    "wird noch erstellt",
	CheckJudged:     "vom Modell beurteilt",
	CheckUnjudged:   "keine, da das Modell hier nichts beurteilt",
	CheckOff:        "abgeschaltet von %s am %s",
	CheckRetired:    "der Test wurde am %s stillgelegt, weil nichts ihn bestand",
	CheckOnCalls:    "ein Werkzeugaufruf: %s",
	CheckOnArgument: "%s in einem Werkzeugaufruf: %s",
	CheckWhen:       "%s (nur %s)",
	MustLack:        "darf nicht enthalten: %s",
	MustHave:        "muss enthalten: %s",
	MustStart:       "muss so beginnen: %s",
	MustEnd:         "muss so enden: %s",
	MustMatch:       "muss auf %s passen",
	MustNotMatch:    "darf nicht auf %s passen",
	MustAtMost:      "darf höchstens %s %s haben",
	MustAtLeast:     "muss mindestens %s %s haben",
	MustExactly:     "muss genau %s %s haben",
	Or:              " oder ",
	Words:           "Wörter",
	Characters:      "Zeichen",
	Sentences:       "Sätze",
	Items:           "Listenpunkte",
	ParagraphCount:  "Absätze",
	Lines:           "Zeilen",
	AHashtag:        "ein Hashtag",
	AnEmoji:         "ein Emoji",
	ADigit:          "eine Ziffer",
	InCapitals:      "ein Wort in Großbuchstaben",
	ALink:           "ein Link",
	AList:           "eine Liste",
	BoldText:        "Fettdruck",
	AHeading:        "eine Überschrift",
	ATable:          "eine Tabelle",
	SomeCode:        "Code",

	"Answers keep breaking this rule. The new wording demands the same, and is meant to be easier to keep.": "Antworten verstoßen immer wieder gegen diese Regel. Die neue Fassung verlangt dasselbe und soll leichter einzuhalten sein.",
	"there is no learning %q":                    "ein Learning %q gibt es nicht",
	"that needs the rule's author or a reviewer": "das kann nur, wer die Regel beigebracht hat, oder ein Reviewer",
}
