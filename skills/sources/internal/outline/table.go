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
	top, fullest := cells[:min(len(cells), farthestHeader)], 0
	for _, row := range top {
		fullest = max(fullest, filled(row))
	}
	for len(top) > 0 && 2*filled(top[0]) <= fullest && !hasEmptyCorner(top) {
		r.paragraph(oneLine(strings.Join(top[0], " ")))
		top, cells = top[1:], cells[1:]
	}
	var rows []string
	for _, row := range withoutEmptyColumns(cells) {
		for i, cell := range row {
			row[i] = strings.ReplaceAll(oneLine(cell), "|", `\|`)
		}
		rows = append(rows, "| "+strings.Join(row, " | ")+" |")
	}
	r.rows(rows)
}

// hasEmptyCorner reports whether the first row begins to the right of a later one, as the header of a cross table does.
func hasEmptyCorner(rows [][]string) bool {
	start := slices.IndexFunc(rows[0], isFilled)
	return slices.ContainsFunc(rows[1:], func(row []string) bool { return slices.IndexFunc(row, isFilled) < start })
}

func withoutEmptyColumns(rows [][]string) [][]string {
	used := map[int]bool{}
	for _, row := range rows {
		for column, cell := range row {
			if isFilled(cell) {
				used[column] = true
			}
		}
	}
	for i, row := range rows {
		rows[i] = row[:0]
		for column, cell := range row {
			if used[column] {
				rows[i] = append(rows[i], cell)
			}
		}
	}
	return rows
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func filled(row []string) (count int) {
	for _, cell := range row {
		if isFilled(cell) {
			count++
		}
	}
	return count
}

func (r *reader) workbook(text string) error {
	eachPart(text, sheetMark, func(label, sheet string) {
		if !strings.HasPrefix(label, "hidden ") {
			r.heading(2, strings.TrimPrefix(label, "sheet "))
			r.table(records(sheet, ','))
		}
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
