package hints

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// formOfNew describes a value that was missing before.
func formOfNew(schema part, is any) (Form, string) {
	if _, isBoolean := is.(bool); isBoolean || schema.suggests(is) {
		return exactly, encode(is)
	}
	if listed := schema.listed(); slices.Contains(listed, encode(is)) && len(listed) <= mostListed {
		return oneOf, strings.Join(listed, ", ")
	}
	if name := shapeOf(is); name != "" {
		return inShape, name
	}
	if text, _ := is.(string); code.MatchString(text) {
		return inMask, mask(text)
	}
	return anyForm, ""
}

// formOfValue says what sets a value that works apart from one that doesn't. That is nothing if they only differ as data.
func formOfValue(schema part, was, is any, required bool) (Form, string) {
	_, isBoolean := is.(bool)
	listed := schema.listed()
	switch worksListed := slices.Contains(listed, encode(is)); {
	case isBoolean:
		return exactly, encode(is)
	case worksListed && slices.Contains(listed, encode(was)):
		return anyBut, encode(was)
	case worksListed && len(listed) <= mostListed:
		return oneOf, strings.Join(listed, ", ")
	case worksListed:
		return exactly, encode(is)
	}
	if name := shapeBeside(is, was); name != "" && !hasShape(was, name) {
		return inShape, name
	}
	form, value := formOfText(was, is)
	if form == "" {
		form, value = formOfNumber(was, is, required)
	}
	if form == "" && schema.suggests(is) {
		return exactly, encode(is)
	}
	return form, value
}

// code matches a short abbreviation, such as P1 or FRA.
var code = regexp.MustCompile(`^([A-Z]{2,3}|[A-Za-z]{1,2}\d|[a-z]{2})$`)

// formOfText looks for the same data written another way.
func formOfText(wasValue, isValue any) (Form, string) {
	was, _ := wasValue.(string)
	is, _ := isValue.(string)
	const shortestCut = 20 // a shorter text that begins another is more likely just another name
	switch added, removed := marksOnlyIn(is, was), marksOnlyIn(was, is); {
	case was == "" || is == "":
	case is == strings.ToLower(was):
		return lowerCase, ""
	case is == strings.ToUpper(was):
		return upperCase, ""
	case isAffix(strings.CutSuffix(is, was)):
		return prefixed, mask(strings.TrimSuffix(is, was))
	case isAffix(strings.CutPrefix(is, was)):
		return suffixed, mask(strings.TrimPrefix(is, was))
	case isAffix(strings.CutSuffix(was, is)):
		return unprefixed, mask(strings.TrimSuffix(was, is))
	case isAffix(strings.CutPrefix(was, is)):
		return unsuffixed, mask(strings.TrimPrefix(was, is))
	case strings.EqualFold(bare(was), bare(is)) && added != "":
		return inMask, mask(is)
	case strings.EqualFold(bare(was), bare(is)) && removed != "":
		return without, strings.ReplaceAll(removed, " ", space)
	case code.MatchString(is) && !code.MatchString(was), code.MatchString(is) && mask(is) != mask(was):
		return inMask, mask(is)
	case code.MatchString(was) && len(is) > len(was) && !code.MatchString(is):
		return spelledOut, ""
	case len(is) >= shortestCut && len(was) > len(is)*11/10 && was[:len(is)/2] == is[:len(is)/2]:
		return shortText, limitWithin(float64(utf8.RuneCountInString(is)))
	}
	return "", ""
}

// isAffix takes what [strings.CutPrefix] or [strings.CutSuffix] returns. More letters, or a word after a space or a hyphen, make another name.
func isAffix(rest string, found bool) bool {
	hasMark := strings.ContainsFunc(rest, func(r rune) bool { return isMark(r) && r != '-' })
	return found && hasMark && !strings.ContainsFunc(rest, unicode.IsSpace) && len(rest) <= longestWord
}

func isMark(r rune) bool { return r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func bare(text string) string { return strings.Join(strings.FieldsFunc(text, isMark), "") }

// marksOnlyIn returns each punctuation mark and space that a text has and another lacks.
func marksOnlyIn(text, other string) (marks string) {
	for _, r := range text {
		if isMark(r) && unicode.IsPrint(r) && !strings.ContainsRune(other+marks, r) {
			marks += string(r)
		}
	}
	return marks
}

// space shows one among punctuation marks.
const space = "␣"

var word = regexp.MustCompile(`[^[:punct:]\s]+`)

// mask keeps only a text's punctuation. A short code becomes its kinds of character, like A9, and any longer word a fixed one.
func mask(text string) string {
	const longest = 40
	masked := word.ReplaceAllStringFunc(text, func(found string) string {
		kinds := strings.Map(kindOf, found)
		switch {
		case code.MatchString(text):
			return kinds
		case strings.Trim(kinds, "9") == "":
			return "123"
		case !strings.Contains(kinds, "a"):
			return "WORD"
		}
		return "word"
	})
	masked = strings.Join(strings.Fields(masked), " ")
	return masked[:min(len(masked), longest)]
}

func kindOf(r rune) rune {
	switch {
	case unicode.IsDigit(r):
		return '9'
	case unicode.IsUpper(r):
		return 'A'
	}
	return 'a'
}

// factors lie between usual units: cents and percent, milliseconds, minutes, hours, days and bytes.
var factors = []float64{100, 1000, 60, 3600, 60_000, 86_400, 1024, 1_000_000, 1 << 20}

// formOfNumber takes another size for a limit only if it is optional. One that is required is more likely an id or an amount.
func formOfNumber(wasValue, isValue any, required bool) (Form, string) {
	was, wasNumber := wasValue.(float64)
	is, isNumber := isValue.(float64)
	if !wasNumber || !isNumber {
		return "", ""
	}
	isLimit := !required && limitWithin(is) == written(is)
	if isLimit && is < was {
		return atMost, written(is)
	}
	for _, factor := range factors {
		if math.Abs(was*factor/is-1) < 1e-9 {
			return multiplied, written(factor)
		} else if math.Abs(is*factor/was-1) < 1e-9 {
			return divided, written(factor)
		}
	}
	switch {
	case was != math.Trunc(was) && is == math.Trunc(is):
		return whole, ""
	case was <= 0 && is > 0:
		return positive, ""
	case was > 0 && is == -was:
		return negative, ""
	case isLimit:
		return atLeast, written(is)
	}
	return "", ""
}
