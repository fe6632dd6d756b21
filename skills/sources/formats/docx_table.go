package formats

import "strings"

// widestTable is what Word allows.
const widestTable = 63

// A wordRow is where the writer stands in a table.
type wordRow struct {
	column int
	// merged has, by column, the text of the cells that reach down from the rows above.
	merged map[int]string
}

// A wordCell is a cell that has begun and not yet ended.
type wordCell struct {
	// start is where its text begins, and span how many columns it takes.
	start, span int
	// merge is nil unless the cell is a part of one that takes several rows.
	merge *property
	// inner is for a table inside the cell.
	inner wordRow
}

func (w *wordWriter) inTable() bool { return len(w.cells) > 1 }

func (w *wordWriter) cell() *wordCell { return &w.cells[len(w.cells)-1] }

func (w *wordWriter) beginCell() {
	w.endStrike()
	w.WriteString("| ")
	w.cells = append(w.cells, wordCell{start: w.Len()})
}

func (w *wordWriter) endCell() {
	w.endStrike()
	cell := *w.cell()
	w.cells = w.cells[:len(w.cells)-1]
	row := &w.cell().inner
	if cell.merge == nil {
		delete(row.merged, row.column)
	} else if text := strings.TrimSpace(string(w.Bytes()[cell.start:])); text != "" || cell.merge.Value == "restart" {
		if row.merged == nil {
			row.merged = map[int]string{}
		}
		row.merged[row.column] = strings.ReplaceAll(text, "| ", "") // an inner table's cells would shift the columns
	} else {
		w.Truncate(cell.start)
		w.WriteString(w.repeater.repeat(row.merged[row.column], 0) + " ")
	}
	span := max(1, min(cell.span, widestTable))
	w.WriteString(strings.Repeat("| ", span-1))
	row.column += span
}
