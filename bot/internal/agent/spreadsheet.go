package agent

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"

	"azubi/skills"
)

var (
	// cell takes each separator that a spreadsheet may be set to.
	cell    = regexp.MustCompile(`"(?:[^"]|"")*"|[^,;\t\r\n]+`)
	formula = regexp.MustCompile(`^"?[\s\pZ\pC]*[=+\-@＝＋－＠]`)
	// amount is a number, or a lone sign, which a spreadsheet doesn't calculate with.
	amount = regexp.MustCompile(`^"?\s*[+-](\s?[€$£]?\d[\d.,]*([eE][+-]?\d+)?\s?[%€$£]?)?\s*"?$`)
	// innerFormula is one within quotes, which a spreadsheet that is set to another separator would take for a cell.
	innerFormula = regexp.MustCompile(`([,;\t]"*)(=|[+\-@][^\s,;]*[(|])`)

	byteOrderMark = []byte("\uFEFF")
)

// withoutFormulas puts an apostrophe before each text of a CSV file that a spreadsheet would run, and leaves all else as it is.
func withoutFormulas(data []byte) []byte {
	if text, ok := skills.DecodeText(data); ok && bytes.Contains(data, []byte{0}) { // UTF-16
		data = []byte(text)
	}
	data = cell.ReplaceAllFunc(bytes.TrimPrefix(data, byteOrderMark), func(text []byte) []byte {
		runs := formula.Match(text) && !amount.Match(text)
		if text = innerFormula.ReplaceAll(text, []byte("$1'$2")); !runs {
			return text
		}
		start := len(text) - len(bytes.TrimPrefix(text, []byte(`"`)))
		return slices.Insert(text, start, '\'')
	})
	if utf8.Valid(data) && utf8.RuneCount(data) < len(data) {
		return slices.Concat(byteOrderMark, data) // or Excel wouldn't read it as UTF-8
	}
	return data
}
