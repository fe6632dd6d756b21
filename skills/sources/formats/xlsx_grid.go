package formats

import (
	"context"
	"encoding/csv"
	"errors"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A grid has those rows of a sheet that hold something. Rows and columns count from 1.
type grid struct {
	rows          []gridRow
	hiddenColumns map[int]bool
	// room is how many more bytes of text it may take.
	room int
}

type gridRow struct {
	number int
	cells  []string
	hidden bool
}

func readGrid(ctx context.Context, rows *excelize.Rows, limit int) (*grid, error) {
	g := &grid{hiddenColumns: map[int]bool{}, room: limit}
	for number := 1; ctx.Err() == nil && rows.Next(); number++ {
		cells, err := rows.Columns()
		if err != nil {
			return nil, errDamaged
		}
		for _, cell := range cells {
			g.room -= len(cell) + len(",")
		}
		if g.room < 0 {
			return nil, ErrTooLong
		}
		if len(cells) > 0 {
			g.rows = append(g.rows, gridRow{number: number, cells: cells})
		}
	}
	if errors.Join(rows.Error(), rows.Close()) != nil {
		return nil, errDamaged
	}
	return g, nil
}

// between returns the rows from top to bottom, both included.
func (g *grid) between(top, bottom int) []gridRow {
	byNumber := func(row gridRow, number int) int { return row.number - number }
	start, _ := slices.BinarySearchFunc(g.rows, top, byNumber)
	count, _ := slices.BinarySearchFunc(g.rows[start:], bottom+1, byNumber)
	return g.rows[start : start+count]
}

func (g *grid) setHidden(top, bottom int, hidden bool) {
	rows := g.between(top, bottom)
	for i := range rows {
		rows[i].hidden = hidden
	}
}

// fill gives a text to a cell that is empty.
func (g *grid) fill(number, column int, text string) {
	for _, row := range g.between(number, number) {
		if 0 < column && column <= len(row.cells) && row.cells[column-1] == "" {
			row.cells[column-1], g.room = text, g.room-len(text)
		}
	}
}

// merge repeats a merged cell in those of its rows that hold something, in its first column that shows.
func (g *grid) merge(cell area, repeater *repeater) {
	rows := g.between(cell.top, cell.bottom)
	if len(rows) == 0 || rows[0].number != cell.top || len(rows[0].cells) < cell.left {
		return
	}
	value, column := rows[0].cells[cell.left-1], cell.left
	for column < cell.right && g.hiddenColumns[column] {
		column++
	}
	if column == cell.left {
		rows = rows[1:]
	}
	for i := range rows {
		missing := max(0, column-len(rows[i].cells))
		repeated := repeater.repeat(value, missing)
		if repeated == "" {
			return
		}
		rows[i].cells = append(rows[i].cells, make([]string, missing)...)
		rows[i].cells[column-1] = repeated
	}
}

// csv leaves out hidden rows. A hidden column stays as an empty one, so that the others keep their letters.
func (g *grid) csv() string {
	var text strings.Builder
	table := csv.NewWriter(&text)
	for _, row := range g.rows {
		width := 0
		for i, cell := range row.cells {
			if g.hiddenColumns[i+1] {
				row.cells[i] = ""
			} else if cell != "" {
				width = i + 1
			}
		}
		if width > 0 && !row.hidden {
			_ = table.Write(row.cells[:width]) // a builder can't fail
		}
	}
	table.Flush()
	return text.String()
}
