package outline

import (
	"encoding/csv"
	"slices"
	"strings"
)

// rows adds a table. Its first row is the header, which every passage of it repeats.
func (r *reader) rows(rows []string) {
	if len(rows) == 0 {
		return
	}
	header := rows[0] + "\n" + strings.Repeat("|---", max(1, strings.Count(rows[0], "|")-strings.Count(rows[0], `\|`)-1)) + "|"
	if len(rows) == 1 {
		r.paragraph(rows[0])
		return
	}
	r.add(block{text: header + "\n" + rows[1], tight: true}) // so that no passage ends with the header
	for _, row := range rows[2:] {
		r.add(block{text: row, lead: header, tight: true})
	}
}

// table adds rows of cells. People put a title or a date above the header, which is the first row that is more than half full.
func (r *reader) table(cells [][]string) {
	const farthestHeader = 10
	cells = slices.DeleteFunc(cells, func(row []string) bool { return filled(row) == 0 })
	fullest := 0
	for _, row := range cells[:min(len(cells), farthestHeader)] {
		fullest = max(fullest, filled(row))
	}
	var rows []string
	for _, row := range cells {
		if aboveHeader := len(rows) == 0 && 2*filled(row) <= fullest && strings.TrimSpace(row[0]) != ""; aboveHeader {
			r.paragraph(oneLine(strings.Join(row, " ")))
			continue
		}
		for i, cell := range row {
			row[i] = strings.ReplaceAll(oneLine(cell), "|", `\|`)
		}
		rows = append(rows, "| "+strings.Join(row, " | ")+" |")
	}
	r.rows(rows)
}

func filled(row []string) (count int) {
	for _, cell := range row {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

func (r *reader) workbook(text string) error {
	eachPart(text, sheetMark, func(name, sheet string) {
		r.heading(2, name)
		r.table(records(sheet, ','))
	})
	return nil
}

// sheet reads CSV, whose separator depends on the country in which it was saved.
func (r *reader) sheet(text string) error {
	if hint, rest, _ := strings.Cut(text, "\n"); len(hint) == len("sep=;") && strings.HasPrefix(hint, "sep=") {
		text = rest
	}
	const telling = 4096
	best, bestFit := ',', 0
	for _, separator := range "\t;," {
		if fit := regularity(records(text[:min(len(text), telling)], separator)); fit > bestFit {
			best, bestFit = separator, fit
		}
	}
	r.table(records(text, best))
	return nil
}

// regularity is the most rows that have the same number of cells, other than one.
func regularity(rows [][]string) (most int) {
	byWidth := map[int]int{}
	for _, row := range rows {
		if len(row) > 1 {
			byWidth[len(row)]++
			most = max(most, byWidth[len(row)])
		}
	}
	return most
}

// records goes line by line if the quotes are out of order, so that a stray one can't swallow the rows after it.
func records(text string, separator rune) [][]string {
	read := func(text string) ([][]string, error) {
		table := csv.NewReader(strings.NewReader(text))
		table.Comma, table.FieldsPerRecord = separator, -1
		return table.ReadAll()
	}
	rows, err := read(text)
	if err == nil {
		return rows
	}
	for line := range strings.Lines(text) {
		row := [][]string{strings.Split(line, string(separator))}
		if strings.Contains(line, `"`) {
			if quoted, err := read(line); err == nil {
				row = quoted
			}
		}
		rows = append(rows, row...)
	}
	return rows
}
