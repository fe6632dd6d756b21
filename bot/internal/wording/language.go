package wording

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Language is one that the bot has wording in. The zero Language speaks English.
type Language string

// The languages.
const (
	English Language = "en"
	German  Language = "de"
)

// Named returns the language with this name or code, and English for one without wording.
func Named(name string) Language {
	if slices.Contains([]string{"german", "deutsch", "de"}, strings.ToLower(name)) {
		return German
	}
	return English
}

// Word translates a fixed text. One without a translation stays as it is.
func (l Language) Word(english string) string {
	if l != German {
		return english
	}
	return cmp.Or(german[english], germanLearning[english], germanLessons[english], germanChecks[english], germanReview[english], germanGovernance[english], germanCauses[english],
		germanSources[english], germanTools[english], germanSchedules[english], germanFiles[english], germanControls[english],
		germanConsole[english], germanPages[english], english)
}

// Say translates a format and fills it in. Errors among the arguments are
// translated too, as are values of string types such as a state. A plain string never is.
func (l Language) Say(format string, args ...any) string {
	if l != German {
		return fmt.Sprintf(format, args...)
	}
	translated := slices.Clone(args)
	for i, arg := range args {
		if err, ok := arg.(error); ok {
			translated[i] = l.Cause(err)
		} else if _, plain := arg.(string); !plain && reflect.ValueOf(arg).Kind() == reflect.String {
			translated[i] = l.Word(fmt.Sprint(arg))
		}
	}
	return fmt.Sprintf(strings.ReplaceAll(l.Word(format), "%w", "%s"), translated...)
}

// Cause words an error as plain text.
func (l Language) Cause(err error) string {
	if worded, ok := err.(interface{ Wording() (string, []any) }); ok && l == German {
		format, args := worded.Wording()
		return l.Say(format, args...)
	}
	return l.Word(err.Error())
}

// Refuse words a refusal from the Library.
func (l Language) Refuse(err error) string { return l.Say(Refusal, Text(Clip(l.Cause(err), 500))) }

// Detectors that count letter sequences guess wildly on a chat's few words.
// These words are common in one of the two languages and rare in the other.
var (
	englishWords = setOf(`the a and of to is are for with this that it you we our your my me please what how why when which
		can could would should do does not don't no yes never always write use make thanks hello have has be on about from`)
	germanWords = setOf(`der die das den dem des ein eine einen einem einer und oder ist sind für mit von zu zum zur auf aus bei im
		ich du wir ihr sie es mir mich uns unser unsere mein meine bitte wie warum wann welche wer wo kann kannst soll muss nicht kein keine
		ja nein nie niemals immer schreib schreibe mach danke hallo habe hast gibt noch auch nur mal`)
	code = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	// command includes the skill that it names.
	command = regexp.MustCompile(`^\s*!\w+(\s+[^\s:]+:)?`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// Detect returns the language of a message, and false if it doesn't tell.
// Code, commands, addresses and hyphenated names are in no language.
func Detect(message string) (Language, bool) {
	lead := 0
	for field := range strings.FieldsSeq(code.ReplaceAllString(command.ReplaceAllString(message, " "), " ")) {
		hyphenated := len(field) > 2 && strings.Contains(field[1:len(field)-1], "-")
		if hyphenated || strings.ContainsAny(field, "/@") {
			continue
		}
		for written := range strings.FieldsFuncSeq(field, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' }) {
			lead += germanLead(written)
		}
	}
	if lead > 0 {
		return German, true
	}
	return English, lead < 0
}

// germanLead is how much a word speaks for German. It is negative for an English one.
func germanLead(written string) int {
	word := strings.ToLower(written)
	mayBeName := word != written && len(word) <= 10
	switch {
	case germanWords[word]:
		return 2
	case englishWords[word]:
		return -2
	case strings.ContainsAny(word, "äöüß") && !mayBeName:
		return 1
	}
	return 0
}
