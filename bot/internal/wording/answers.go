package wording

import (
	"strings"
	"unicode"
)

// An Answer is what a few plain words say to a question.
type Answer int

// The answers.
const (
	// Other is anything that says more than yes or no, or neither.
	Other Answer = iota
	// Okay agrees, but is too weak to be consent to a tool call.
	Okay
	Yes
	No
)

// These let a question be answered without a model. They never decide what a message teaches.
var (
	yesWords = setOf(`y yes yeah yep yup sure approve approved pass lgtm looks-good go-ahead
		ja jawohl genau gern gerne passt sieht-gut-aus
		oui ouais sí si sì sim tak ano igen evet kyllä да так ναι はい 是 是的 네 نعم`)
	okayWords = setOf(`👌 ok okay okey oki k kk alright fine good great perfect right correct exactly agreed absolutely definitely
		of-course sounds-good please-do do-it keep-it why-not
		klar na-klar gut richtig stimmt einverstanden natürlich unbedingt jo jep jup in-ordnung alles-klar mach-das
		d'accord bien-sûr volontiers vale claro de-acuerdo va-bene certo oké prima dobrze jasne tamam хорошо 好 好的`)
	noWords = setOf(`n no nope nah reject rather-not nein nee nö lieber-nicht non não nie ne nej nei hayır нет ні όχι いいえ 不 아니요 لا`)

	// These may follow an answer without changing it.
	courtesies = setOf(`please thanks thx ty thank you :) :-) 🙂 😊 🙏 bitte danke merci gracias grazie obrigado obrigada`)
	afterYes   = setOf(`do keep remember always immer toujours it that this go ahead looks so merk merke dir das es mach s'il te vous plaît por favor`)
	afterNo    = setOf(`don't not only just this once time one for now need keep it that lieber nicht nur diesmal dieses eine mal hier juste cette fois solo esta vez`)
)

// longestAnswer is how many words the longest phrase above has.
const longestAnswer = 3

// ReadAnswer returns how a message begins, and whether it says nothing more than that.
func ReadAnswer(message string) (answer Answer, plain bool) {
	words := answerWords(message)
	answer, rest := firstAnswer(words)
	for len(rest) > 0 && answer != Other {
		next, after := firstAnswer(rest)
		switch {
		case next != Other && (next == No) == (answer == No):
			answer, rest = max(answer, next), after
		case courtesies[rest[0]], answer == No && afterNo[rest[0]], answer != No && afterYes[rest[0]]:
			rest = rest[1:]
		default:
			return answer, false
		}
	}
	return answer, answer != Other
}

func firstAnswer(words []string) (_ Answer, rest []string) {
	for length := min(len(words), longestAnswer); length > 0; length-- {
		switch phrase := strings.Join(words[:length], "-"); {
		case yesWords[phrase]:
			return Yes, words[length:]
		case okayWords[phrase]:
			return Okay, words[length:]
		case noWords[phrase]:
			return No, words[length:]
		}
	}
	return Other, words
}

// answerWords keeps a question mark with its word, since "ok?" is no answer.
func answerWords(message string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(message), "’", "'"), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(".,!¡。、！–—", r)
	})
}
