package hints

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"azubi/bot/internal/wording"
)

// Lesson is the form in which one argument has worked.
type Lesson struct {
	// Argument is a path like filter.labels[].
	Argument string `json:"argument"`
	Form     Form   `json:"form"`
	// Value completes the form. It is one of the schema's, or of this package's.
	Value string `json:"value,omitempty"`
	// Needed says that the call failed without the argument.
	Needed bool `json:"needed,omitempty"`
}

// Form is a kind of lesson. These are stored.
type Form string

const (
	anyForm Form = "given"
	leftOut Form = "left-out"
	// onlyListed is about an object, and says that it takes no arguments beside those of its schema.
	onlyListed Form = "only-listed"
	ofType     Form = "type"
	oneOf      Form = "one-of"
	exactly    Form = "value"
	anyBut     Form = "not-value"
	inShape    Form = "shape"
	// like has a value that has worked, where others may too.
	like Form = "like"

	// The values of these are masked.
	inOutline  Form = "outline"
	inMask     Form = "mask"
	prefixed   Form = "prefix"
	suffixed   Form = "suffix"
	unprefixed Form = "no-prefix"
	unsuffixed Form = "no-suffix"
	without    Form = "without"

	spelledOut Form = "spelled-out"
	encoded    Form = "encoded"
	padded     Form = "padded"
	lowerCase  Form = "lower-case"
	upperCase  Form = "upper-case"
	whole      Form = "whole"
	positive   Form = "positive"
	negative   Form = "negative"
	multiplied Form = "multiplied"
	divided    Form = "divided"
	atMost     Form = "at-most"
	atLeast    Form = "at-least"
	shortText  Form = "short-text"
	shortList  Form = "short-list"
)

var phrases = map[Form]string{
	anyForm: wording.HintGiven, leftOut: wording.HintLeftOut, onlyListed: wording.HintOnlyListed, ofType: wording.HintType, oneOf: wording.HintOneOf,
	exactly: wording.HintValue, anyBut: wording.HintNotValue, inShape: wording.HintShape, lowerCase: wording.HintLower,
	upperCase: wording.HintUpper, whole: wording.HintWhole, positive: wording.HintPositive, atMost: wording.HintAtMost, shortText: wording.HintShortText, shortList: wording.HintShortList,
	like: wording.HintLike, inOutline: wording.HintOutline, encoded: wording.HintEncoded, padded: wording.HintPadded,
	inMask: wording.HintMask, prefixed: wording.HintPrefix, suffixed: wording.HintSuffix, unprefixed: wording.HintNoPrefix, unsuffixed: wording.HintNoSuffix, without: wording.HintWithout,
	spelledOut: wording.HintSpelledOut, negative: wording.HintNegative, multiplied: wording.HintMultiplied, divided: wording.HintDivided, atLeast: wording.HintAtLeast,
}

// Words is the lesson as a phrase of Markdown, for people and for the model.
func (l Lesson) Words(language wording.Language) string {
	phrase := language.Word(phrases[l.Form])
	if l.Value != "" {
		phrase = language.Say(phrases[l.Form], wording.Code(l.Value))
	}
	if l.Argument == "" {
		return phrase
	}
	if l.Needed && l.Form != anyForm {
		phrase = language.Word(wording.HintGiven) + ", " + phrase
	}
	return wording.Code(l.Argument) + " " + phrase
}

// ChangesMeaning reports whether a call that follows the lesson can ask for something else, and not just in other words.
func (l Lesson) ChangesMeaning() bool {
	return l.Needed || slices.Contains([]Form{leftOut, exactly, like, anyBut, whole, positive, negative, multiplied, divided, atMost, atLeast}, l.Form)
}

// Masked reports whether the lesson's value has stand-ins for digits or words.
func (l Lesson) Masked() bool {
	return slices.Contains([]Form{inOutline, inMask, prefixed, suffixed, unprefixed, unsuffixed}, l.Form) && standIn.MatchString(l.Value)
}

// rivals reports whether two lessons can't both be followed, or one says all that the other does.
func (l Lesson) rivals(other Lesson) bool {
	addsUp := l.Form == anyBut && other.Form == anyBut
	return l.Argument == other.Argument && !addsUp && (l.Needed == other.Needed || l.Needed || l.Form == leftOut)
}

// followedBy reports whether the lesson has anything to say about a call, and whether the call does that.
func (l Lesson) followedBy(arguments string) (applies, followed bool) {
	var parsed any
	if json.Unmarshal([]byte(arguments), &parsed) != nil || l.Form == onlyListed {
		return false, false
	}
	values := valuesAt(parsed, l.Argument)
	if len(values) == 0 {
		return l.Needed || l.Form == leftOut, l.Form == leftOut
	}
	return true, !slices.ContainsFunc(values, func(value any) bool { return !l.fits(value) })
}

func valuesAt(node any, path string) (values []any) {
	if path = strings.TrimPrefix(path, "."); path == "" && node != nil {
		return []any{node}
	}
	items, _ := node.([]any)
	if rest, ok := strings.CutPrefix(path, "[]"); ok {
		for _, item := range items {
			values = append(values, valuesAt(item, rest)...)
		}
	}
	fields, _ := node.(object)
	for name, field := range fields {
		if strings.HasPrefix(path, "*") {
			name = "*"
		}
		if rest, ok := strings.CutPrefix(path, name); ok && (rest == "" || strings.ContainsAny(rest[:1], ".[")) {
			values = append(values, valuesAt(field, rest)...)
		}
	}
	return values
}

// fits is true too where code can't tell.
func (l Lesson) fits(value any) bool {
	text, _ := value.(string)
	number, _ := value.(float64)
	items, _ := value.([]any)
	limit, _ := strconv.Atoi(l.Value)
	switch l.Form {
	case leftOut:
		return false
	case ofType:
		return typeOf(value) == l.Value
	case oneOf:
		return strings.Contains(", "+l.Value+", ", ", "+encode(value)+", ")
	case exactly, anyBut:
		return (encode(value) == l.Value) == (l.Form == exactly)
	case inShape:
		return hasShape(value, l.Value)
	case inOutline:
		return isNested(value)
	case inMask:
		if code.MatchString(l.Value) {
			return code.MatchString(text)
		}
		return text != "" && marksOnlyIn(text, l.Value) == ""
	case prefixed, unprefixed:
		return strings.HasPrefix(syntax(text), syntax(l.Value)) == (l.Form == prefixed)
	case suffixed, unsuffixed:
		return strings.HasSuffix(syntax(text), syntax(l.Value)) == (l.Form == suffixed)
	case padded:
		return len(text) == limit
	case without:
		return !strings.ContainsAny(text, strings.ReplaceAll(l.Value, space, " "))
	case spelledOut:
		return !code.MatchString(text)
	case lowerCase:
		return text == strings.ToLower(text)
	case upperCase:
		return text == strings.ToUpper(text)
	case whole:
		return number == math.Trunc(number)
	case positive, negative:
		return (number > 0) == (l.Form == positive)
	case atLeast:
		return number >= float64(limit)
	case atMost:
		return number <= float64(limit)
	case shortText:
		return utf8.RuneCountInString(text) <= limit
	case shortList:
		return len(items) <= limit
	default:
		return true
	}
}

type object = map[string]any

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case float64:
		return "number"
	case nil:
		return "null"
	case bool:
		return "boolean"
	case []any:
		return "array"
	}
	return "object"
}

func encode(value any) string {
	data, _ := json.Marshal(value) // it was JSON a moment ago
	return string(data)
}
