package wording

// About sources and their passages.
const (
	CitedSources            = "📚 Sources:"
	OnPage                  = "page %d"
	CorrectedBy             = "corrected by %s on %s, in %s"
	DontKnow                = "I don't know."
	OfferToKeep             = "If you know the answer, tell me here and I'll keep it."
	OfferToRemember         = "If you know the answer, `!remember TEXT` keeps it."
	MatchingPassages        = "These passages match:"
	WhyCited                = "The answer cites these passages:"
	WhyGiven                = "The model was given these, and cited none of them:"
	WhyPassageGone          = "Passages that have changed or gone since: %d."
	WhyGap                  = "Nothing that I have answers the question."
	HelpKeep                = "keeps the message's files as sources, or else the last ones here"
	HelpSources             = "lists the sources, or searches them"
	NoSources               = "There are no sources here. Attach a file to `!keep`."
	NoSourcesAmongOutsiders = "Outsiders read along here, so I keep and use no sources here."
	NoPassage               = "No passage matches."
	SourceLine              = "- %s: %s, %s, passages: %d"
	MoreSources             = "There are %d more. `!sources WORDS` searches all."
	NoFileToKeep            = "There is no document here to keep. Attach it to `!keep`."
	SourceKept              = "📚 Kept %s as a source %s (passages: %d). %s removes it."
	SourceReplaced          = "📚 Kept %s in place of its earlier version (passages: %d)."
	SourceKnown             = "I have %s already, unchanged."
	SourceRefused           = "I haven't kept %s: %s."
	SourceRemoved           = "I have removed the source %s."
	SourceIsSynced          = "%s is synced from the folder %s. Delete it there."
	ForTheTeam              = "for the team"
	ForThisChannel          = "for this channel"
	ForYouAlone             = "for you alone"
	AskKeepFiles            = "Shall I keep %s as a source, and answer from it?"
	ItemFiles               = "As a source: %s"
	WouldCorrectPassage     = "It would hold over %s."
	CorrectsPassage         = "It holds over %s, and comes wherever that passage does."
	SourceIsWrong           = "%s is corrected in chat: %s"
	SourceTicket            = "Ticket %s is about updating the document."
	YourSourceCorrected     = "%s has corrected your document %s: %s\n\nI answer by the correction from now on. Please update the document. That is ticket %s."
	AskDropCorrection       = "A passage with a correction has changed. It now reads:\n\n%s\n\nShall I drop the correction %s? Until then, it holds: %s"
	CorrectionGone          = "the correction no longer holds"
	ChangedAgain            = "The passage has changed again."
	ReasonSourceChanged     = "The source has changed"
	FolderTrouble           = "The folder of sources %s needs a look:\n\n%s"
	ReportGaps              = "**Questions that I had no answer to**"
)

var germanSources = map[string]string{
	CitedSources:            "📚 Quellen:",
	OnPage:                  "Seite %d",
	CorrectedBy:             "korrigiert von %s am %s, in %s",
	DontKnow:                "Das weiß ich nicht.",
	OfferToKeep:             "Wenn du die Antwort kennst, sag sie mir hier, und ich behalte sie.",
	OfferToRemember:         "Wenn du die Antwort kennst, halte sie mit `!remember TEXT` fest.",
	MatchingPassages:        "Diese Abschnitte passen:",
	WhyCited:                "Die Antwort beruft sich auf diese Abschnitte:",
	WhyGiven:                "Diese hat das Modell bekommen, ohne sich darauf zu berufen:",
	WhyPassageGone:          "Abschnitte, die seither geändert oder entfernt wurden: %d.",
	WhyGap:                  "Nichts, was ich habe, beantwortet die Frage.",
	HelpKeep:                "behält die Dateien der Nachricht als Quellen, sonst die letzten hier",
	HelpSources:             "listet die Quellen auf oder durchsucht sie",
	NoSources:               "Hier gibt es keine Quellen. Häng eine Datei an `!keep` an.",
	NoSourcesAmongOutsiders: "Hier lesen Externe mit, deshalb behalte und nutze ich hier keine Quellen.",
	NoPassage:               "Kein Abschnitt passt.",
	SourceLine:              "- %s: %s, %s, Abschnitte: %d",
	MoreSources:             "Es gibt noch %d weitere. `!sources WORDS` durchsucht alle.",
	NoFileToKeep:            "Hier ist kein Dokument, das ich behalten könnte. Häng es an `!keep` an.",
	SourceKept:              "📚 Ich behalte %s als Quelle %s (Abschnitte: %d). %s entfernt sie.",
	SourceReplaced:          "📚 Ich behalte %s anstelle der früheren Fassung (Abschnitte: %d).",
	SourceKnown:             "%s habe ich schon, unverändert.",
	SourceRefused:           "%s habe ich nicht behalten: %s.",
	SourceRemoved:           "Ich habe die Quelle %s entfernt.",
	SourceIsSynced:          "%s kommt aus dem Ordner %s. Lösch die Datei dort.",
	ForTheTeam:              "für das Team",
	ForThisChannel:          "für diesen Kanal",
	ForYouAlone:             "nur für dich",
	AskKeepFiles:            "Soll ich %s als Quelle behalten und daraus antworten?",
	ItemFiles:               "Als Quelle: %s",
	WouldCorrectPassage:     "Das würde vor %s gelten.",
	CorrectsPassage:         "Das gilt vor %s und kommt überall mit diesem Abschnitt.",
	SourceIsWrong:           "%s wurde im Chat korrigiert: %s",
	SourceTicket:            "Ticket %s dient dazu, das Dokument nachzuziehen.",
	YourSourceCorrected:     "%s hat dein Dokument %s korrigiert: %s\n\nIch antworte ab jetzt nach der Korrektur. Bitte zieh das Dokument nach. Das ist Ticket %s.",
	AskDropCorrection:       "Ein korrigierter Abschnitt hat sich geändert. Er lautet jetzt:\n\n%s\n\nSoll ich die Korrektur %s aufheben? Bis dahin gilt sie: %s",
	CorrectionGone:          "die Korrektur gilt nicht mehr",
	ChangedAgain:            "Der Abschnitt hat sich noch einmal geändert.",
	ReasonSourceChanged:     "Die Quelle hat sich geändert",
	FolderTrouble:           "Der Quellenordner %s braucht einen Blick:\n\n%s",
	ReportGaps:              "**Fragen, auf die ich keine Antwort hatte**",
}

// germanFiles has the refusals of the packages that read and keep documents.
var germanFiles = map[string]string{
	"the files that I read are text, Markdown, HTML, CSV, VTT, PDF, DOCX and XLSX, and PNG, JPEG, GIF and WebP images": "ich lese Text, Markdown, HTML, CSV, VTT, PDF, DOCX und XLSX sowie Bilder als PNG, JPEG, GIF und WebP",
	"it holds no text": "die Datei enthält keinen Text",
	"it is a binary file or a damaged one; save it as UTF-8 text":                                                       "die Datei ist binär oder beschädigt; speichere sie als UTF-8-Text",
	"it is damaged, or not what its name says":                                                                          "die Datei ist beschädigt oder nicht das, was ihr Name sagt",
	"it is encrypted; save a copy without the password":                                                                 "die Datei ist verschlüsselt; speichere eine Kopie ohne Passwort",
	"it holds no text, so it seems to be a scan; run text recognition (OCR) on it, or send its pages as images in chat": "die Datei enthält keinen Text und ist wohl ein Scan; lass eine Texterkennung (OCR) darüber laufen, oder schick die Seiten als Bilder im Chat",
	"it is an image, whatever its name says; run text recognition (OCR) on a scan":                                      "die Datei ist ein Bild, auch wenn sie anders heißt; lass über einen Scan eine Texterkennung (OCR) laufen",
	"its HTML has too many elements that are never closed":                                                              "ihr HTML hat zu viele Elemente, die nie geschlossen werden",
	"reading it takes too long":                                                                                         "das Lesen dauert zu lange",
	"it has more than %d pages":                                                                                         "die Datei hat mehr als %d Seiten",
	"it unpacks to more than %d MiB":                                                                                    "die Datei hat entpackt mehr als %d MiB",
	"its HTML is nested more than 512 deep":                                                                             "ihr HTML ist tiefer als 512 Ebenen verschachtelt",
	"a source has to be Markdown, text, HTML, DOCX, PDF, XLSX or CSV":                                                   "eine Quelle muss Markdown, Text, HTML, DOCX, PDF, XLSX oder CSV sein",
	"it has more than %d MiB of text; split it":                                                                         "die Datei hat mehr als %d MiB Text; teile sie auf",
	"it has more than %d passages; split it":                                                                            "die Datei hat mehr als %d Abschnitte; teile sie auf",
	"all sources together can have %d passages; remove some":                                                            "alle Quellen zusammen dürfen %d Abschnitte haben; entferne welche",
	"a source's name has to be text of at most %d bytes":                                                                "der Name einer Quelle muss Text von höchstens %d Bytes sein",
	"%s is synced from the folder %s; change it there":                                                                  "%s kommt aus dem Ordner %s; ändere die Datei dort",
	"there is a source called %s already, which only its owner or a reviewer can replace":                               "es gibt schon eine Quelle %s, die nur ihr Eigentümer oder ein Reviewer ersetzen kann",
	"there is no source %q":                                                                                             "es gibt keine Quelle %q",
	"%q could be %s or %s":                                                                                              "%q kann %s oder %s sein",
	"%q is in more than one scope, such as %s and %s":                                                                   "%q gibt es an mehreren Orten, etwa in %s und %s",
}
