package wording

// About what tools and the model hand back.
const (
	AnswerCut    = "_That is as much as the model writes at once. Say so if you want the rest._"
	FileUnsent   = "I couldn't attach %s. `azubi doctor` and the log show an admin why."
	FileInline   = "Here is what is in it:"
	LoginLapsed  = "🔑 The login to the tool server %s has lapsed, so its tools don't work. Run `azubi tools login %s` on the bot's host."
	LoginMissing = "🔑 The tool server %s wants a login before its tools work. Run `azubi tools login %s` on the bot's host."
	CardToolUse  = "say in %s how to use these tools"
)

// About hints.
const (
	HintKept       = "Kept hint %s for %s"
	WhyHints       = "Hints that I took from failed calls. `!unlearn ID` takes one back."
	HintLine       = "- %s: %s — seen on %s in run %d (hint %s)"
	HintNamed      = "the hint %s for %s"
	HintGiven      = "has to be given"
	HintLeftOut    = "has to be left out"
	HintOnlyListed = "with no arguments but those of its schema"
	HintType       = "as a JSON %s"
	HintOneOf      = "as one of %s, to the letter"
	HintValue      = "with the value %s"
	HintNotValue   = "with another value than %s"
	HintShape      = "in the form %s"
	HintMask       = "in the pattern %s"
	HintPrefix     = "with a prefix in the pattern %s before the plain value"
	HintSuffix     = "with an ending in the pattern %s after the plain value"
	HintNoPrefix   = "without a prefix in the pattern %s"
	HintNoSuffix   = "without an ending in the pattern %s"
	HintWithout    = "without any of the characters %s"
	HintSpelledOut = "spelled out, and not as a short code"
	HintNegative   = "below zero"
	HintMultiplied = "in a smaller unit: the obvious number times %s"
	HintDivided    = "in a larger unit: the obvious number divided by %s"
	HintAtLeast    = "no lower than %s"
	HintLike       = "with a value like %s, which has worked"
	HintOutline    = "built like %s"
	HintEncoded    = "encoded as %s"
	HintPadded     = "padded with leading zeros to %s characters"
	HintLower      = "in lower case"
	HintUpper      = "in upper case"
	HintWhole      = "as a whole number"
	HintPositive   = "above zero"
	HintAtMost     = "no higher than %s"
	HintShortText  = "with no more than %s characters"
	HintShortList  = "with no more than %s items in one call"
)

var germanTools = map[string]string{
	AnswerCut:    "_Mehr schreibt das Modell nicht auf einmal. Sag Bescheid, wenn du den Rest willst._",
	FileUnsent:   "Ich konnte %s nicht anhängen. `azubi doctor` und das Log zeigen einem Admin, warum.",
	FileInline:   "Das steht darin:",
	LoginLapsed:  "🔑 Die Anmeldung beim Tool-Server %s ist abgelaufen, deshalb gehen seine Tools nicht. Führe `azubi tools login %s` auf dem Host des Bots aus.",
	LoginMissing: "🔑 Der Tool-Server %s verlangt eine Anmeldung, bevor seine Tools gehen. Führe `azubi tools login %s` auf dem Host des Bots aus.",
	CardToolUse:  "in %s festhalten, wie diese Tools zu benutzen sind",

	HintKept:       "Hinweis %s zu %s gemerkt",
	WhyHints:       "Hinweise, die ich aus gescheiterten Aufrufen habe. `!unlearn ID` nimmt einen zurück.",
	HintLine:       "- %s: %s — gesehen am %s in Lauf %d (Hinweis %s)",
	HintNamed:      "der Hinweis %s zu %s",
	HintGiven:      "muss angegeben werden",
	HintLeftOut:    "muss wegbleiben",
	HintOnlyListed: "nur mit den Argumenten aus seinem Schema",
	HintType:       "als JSON-Typ %s",
	HintOneOf:      "als genau einer der Werte %s",
	HintValue:      "mit dem Wert %s",
	HintNotValue:   "mit einem anderen Wert als %s",
	HintShape:      "in der Form %s",
	HintMask:       "nach dem Muster %s",
	HintPrefix:     "mit einem Präfix nach dem Muster %s vor dem eigentlichen Wert",
	HintSuffix:     "mit einer Endung nach dem Muster %s hinter dem eigentlichen Wert",
	HintNoPrefix:   "ohne ein Präfix nach dem Muster %s",
	HintNoSuffix:   "ohne eine Endung nach dem Muster %s",
	HintWithout:    "ohne die Zeichen %s",
	HintSpelledOut: "ausgeschrieben, nicht als Kürzel",
	HintNegative:   "kleiner als null",
	HintMultiplied: "in einer kleineren Einheit: die naheliegende Zahl mal %s",
	HintDivided:    "in einer größeren Einheit: die naheliegende Zahl geteilt durch %s",
	HintAtLeast:    "nicht niedriger als %s",
	HintLike:       "mit einem Wert wie %s, der funktioniert hat",
	HintOutline:    "aufgebaut wie %s",
	HintEncoded:    "kodiert als %s",
	HintPadded:     "mit führenden Nullen auf %s Zeichen aufgefüllt",
	HintLower:      "in Kleinbuchstaben",
	HintUpper:      "in Großbuchstaben",
	HintWhole:      "als ganze Zahl",
	HintPositive:   "größer als null",
	HintAtMost:     "nicht höher als %s",
	HintShortText:  "mit höchstens %s Zeichen",
	HintShortList:  "mit höchstens %s Einträgen pro Aufruf",
}
