package agent

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strings"
	"unicode"

	"azubi/skills"
)

var (
	formula = regexp.MustCompile(`^[\s\pZ\pC]*[=+\-@＝＋－＠]`)
	// amount is a number, or a lone sign, which a spreadsheet doesn't calculate with.
	amount = regexp.MustCompile(`^\s*[+-](\s?[€$£]?\d[\d.,]*([eE][+-]?\d+)?\s?[%€$£]?)?\s*$`)
	// nextCell is where a spreadsheet that is set to another separator would begin a formula.
	nextCell = regexp.MustCompile(`([,;\t]"*)([=@]|[+-]+[^\d\s+-]|[+-][\d.]+[-+*/^&|(])`)
)

// withoutFormulas writes a CSV file again, with an apostrophe before each text that a spreadsheet would run. It returns nil for one that is no text.
func withoutFormulas(data []byte) []byte {
	text, _ := skills.DecodeText(data)
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separatorOf(text), true, -1
	rows, _ := reader.ReadAll() // with these settings it takes any text
	var out bytes.Buffer
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		out.WriteRune('\uFEFF') // or Excel wouldn't read it as UTF-8
	}
	for _, row := range rows {
		for i, cell := range row {
			if row[i] = nextCell.ReplaceAllString(cell, "$1'$2"); formula.MatchString(cell) && !amount.MatchString(cell) {
				row[i] = "'" + row[i]
			}
		}
	}
	writer := csv.NewWriter(&out)
	writer.Comma = reader.Comma
	_ = writer.WriteAll(rows) // a buffer takes all
	return out.Bytes()
}

var quoted = regexp.MustCompile(`"[^"]*"`)

// separatorOf is the commonest in the first row.
func separatorOf(text string) rune {
	heading, _, _ := strings.Cut(quoted.ReplaceAllString(text[:min(len(text), 10_000)], ""), "\n")
	separator := ','
	for _, other := range ";\t" {
		if strings.Count(heading, string(other)) > strings.Count(heading, string(separator)) {
			separator = other
		}
	}
	return separator
}
