package hints

import (
	"encoding/base64"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A comparison is that of a rejected call with one that has worked. The failure's words only choose among lessons, and enter none.
type comparison struct {
	masker
	failure string
	effects bool
}

var (
	aboutSize    = regexp.MustCompile(`(?i)too (long|many|large|big|short|small)|length|\bmax|\bmin(imum)?\b|exceed|at (most|least)|(more|less|fewer|longer) than|\bup to\b|out of range|between`)
	aboutMissing = regexp.MustCompile(`(?i)not found|no such|(n't|not) exist|already exists|\b404\b`)
)

// formOfNew describes a value that was missing before.
func (c comparison) formOfNew(schema part, is any) (Form, string) {
	text, _ := is.(string)
	_, isBoolean := is.(bool)
	switch shape := shapeOf(is); {
	case isBoolean && c.effects:
	case isBoolean:
		return exactly, encode(is)
	case schema.suggests(is) || slices.Contains(schema.listed(), encode(is)) || c.masker[strings.ToLower(text)]:
		return like, encode(is)
	case shape != "":
		return inShape, shape
	case code.MatchString(text):
		return inMask, c.text(text)
	case isNested(is):
		return inOutline, c.outline(is)
	}
	return anyForm, ""
}

func isNested(value any) bool { return typeOf(value) == "object" || typeOf(value) == "array" }

// formOfType describes a value that has worked in the place of one of another type.
func (c comparison) formOfType(schema part, was, is any) (Form, string) {
	text, _ := is.(string)
	switch shape := shapeBeside(is, was); {
	case isNested(is):
		return inOutline, c.outline(is)
	case slices.Contains(schema.listed(), encode(is)):
		return like, encode(is)
	case shape != "":
		return inShape, shape
	case text != "" && text != written(was):
		return inMask, encode(c.text(text))
	}
	return ofType, typeOf(is)
}

// formOfValue says what sets a value that works apart from one that doesn't. That is nothing if they only differ as data.
func (c comparison) formOfValue(schema part, was, is any, required bool) (Form, string) {
	_, isBoolean := is.(bool)
	listed := schema.listed()
	switch worksListed := slices.Contains(listed, encode(is)); {
	case isBoolean && c.effects:
		return "", ""
	case isBoolean:
		return exactly, encode(is)
	case worksListed && slices.Contains(listed, encode(was)):
		return anyBut, encode(was)
	case worksListed && len(listed) <= mostListed:
		return oneOf, strings.Join(listed, ", ")
	case worksListed:
		return like, encode(is)
	}
	if shape := shapeBeside(is, was); shape != "" && !hasShape(was, shape) {
		return inShape, shape
	}
	form, value := c.formOfNumber(was, is, required)
	if was, ok := was.(string); ok && was != "" && is != "" {
		form, value = c.formOfText(was, written(is))
	}
	if form == "" && schema.suggests(is) {
		return like, encode(is)
	}
	return form, value
}

// formOfText looks for the same data written another way, and then for another syntax.
func (c comparison) formOfText(was, is string) (Form, string) {
	sameLetters := strings.EqualFold(strings.Join(run.FindAllString(was, -1), ""), strings.Join(run.FindAllString(is, -1), ""))
	switch added, removed := marksOnlyIn(is, was), marksOnlyIn(was, is); {
	case is == strings.ToLower(was):
		return lowerCase, ""
	case is == strings.ToUpper(was):
		return upperCase, ""
	case is == base64.StdEncoding.EncodeToString([]byte(was)):
		return encoded, "base64"
	case slices.Contains([]string{url.PathEscape(was), url.QueryEscape(was)}, is):
		return encoded, "URL (%xx)"
	case strings.TrimLeft(is, "0") == strings.TrimLeft(was, "0") && len(is) > len(was):
		return padded, strconv.Itoa(len(is))
	case isAffix(strings.CutSuffix(is, was)):
		return prefixed, c.text(strings.TrimSuffix(is, was))
	case isAffix(strings.CutPrefix(is, was)):
		return suffixed, c.text(strings.TrimPrefix(is, was))
	case isAffix(strings.CutSuffix(was, is)):
		return unprefixed, c.text(strings.TrimSuffix(was, is))
	case isAffix(strings.CutPrefix(was, is)):
		return unsuffixed, c.text(strings.TrimPrefix(was, is))
	case sameLetters && added == "" && removed != "":
		return without, strings.ReplaceAll(removed, " ", space)
	case sameLetters:
		return inMask, c.text(is)
	case aboutMissing.MatchString(c.failure):
	case aboutSize.MatchString(c.failure) && len(is) < len(was)*4/5:
		return shortText, limitWithin(float64(utf8.RuneCountInString(is)))
	case code.MatchString(was) && !code.MatchString(is) && syntax(is) == "a":
		return spelledOut, ""
	case c.syntaxDiffers(was, is):
		return inMask, c.text(is)
	}
	return "", ""
}

// isAffix takes what [strings.CutPrefix] or [strings.CutSuffix] returns. More letters, or a word after a space or a hyphen, make another name.
func isAffix(rest string, found bool) bool {
	hasMark := strings.ContainsFunc(rest, func(r rune) bool { return isMark(r) && r != '-' }) || rest == "-"
	return found && hasMark && !strings.ContainsFunc(rest, unicode.IsSpace) && len(rest) <= longestWord
}

// syntaxDiffers is false for two names or phrases, however unlike they are.
func (c comparison) syntaxDiffers(was, is string) bool {
	isName := func(text string) bool {
		return !strings.ContainsFunc(syntax(text), func(r rune) bool { return !strings.ContainsRune("a -.'", r) }) && !code.MatchString(text) && !c.masker[strings.ToLower(text)]
	}
	sameShape := shapeOf(is) != "" && hasShape(was, shapeOf(is))
	sameSyntax := syntax(was) == syntax(is) && len(run.FindAllString(is, 3)) > 2 // a short one can differ in a unit, or be a code
	onlyLengthsDiffer := digits.ReplaceAllString(c.text(was), "9") == digits.ReplaceAllString(c.text(is), "9")
	bothNames := isName(was) && isName(is)
	return !sameShape && !sameSyntax && !onlyLengthsDiffer && !bothNames
}

// factors lie between usual units: cents and percent, milliseconds, minutes, hours, days and bytes.
var factors = []float64{100, 1000, 60, 3600, 60_000, 86_400, 1024, 1_000_000, 1 << 20}

// formOfNumber takes another size for a limit if the failure says so, or if the number is optional. Any other is more likely an id or an amount.
func (c comparison) formOfNumber(wasValue, isValue any, required bool) (Form, string) {
	was, wasNumber := wasValue.(float64)
	is, isNumber := isValue.(float64)
	if !wasNumber || !isNumber {
		return "", ""
	}
	isLimit := limitWithin(is) == written(is) && (!required || aboutSize.MatchString(c.failure))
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
