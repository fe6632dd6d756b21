package formats

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// This file reads what the rows of excelize don't tell. Its other calls would load all of a sheet's cells into memory.

// layoutWords are such that a part without any of them has nothing to add, which spares most large sheets a second pass.
var layoutWords = []string{"hidden", "mergeCell", "f>"}

// A layoutReader changes a grid as it goes through a sheet's XML.
type layoutReader struct {
	*grid
	repeater *repeater
	row      int
	cell     sheetCell
	// filter is the area of the last autofilter, until that turns out to have a condition.
	filter area
	// inViews is true among the saved views, whose filters aren't in force.
	inViews     bool
	inCondition bool
}

// A sheetCell is the cell that is being read.
type sheetCell struct {
	column  int
	formula []byte
	// isText lets an empty value be a formula's result.
	isText, hasValue bool
	// inside is the cell's element that is open.
	inside string
}

func (b workbook) applyLayout(ctx context.Context, sheetPart string, cells *grid, repeater *repeater) {
	if !slices.ContainsFunc(layoutWords, func(word string) bool { return bytes.Contains(b.part(sheetPart), []byte(word)) }) {
		return
	}
	r := &layoutReader{grid: cells, repeater: repeater}
	r.read(ctx, b.decoder(sheetPart))
	for _, table := range b.related(sheetPart, "table") { // each has its own autofilter
		r.read(ctx, b.decoder(table))
	}
}

// read stops where the XML is damaged, as excelize has done.
func (r *layoutReader) read(ctx context.Context, decoder *xml.Decoder) {
	for ctx.Err() == nil && r.room >= 0 {
		token, err := decoder.RawToken()
		if err != nil {
			return
		}
		switch token := token.(type) {
		case xml.StartElement:
			r.open(token)
		case xml.CharData:
			if r.cell.inside == "f" {
				r.cell.formula = append(r.cell.formula, token...)
			}
			r.cell.hasValue = r.cell.hasValue || r.cell.inside == "v"
		case xml.EndElement:
			r.close(token.Name.Local)
		}
	}
}

func (r *layoutReader) open(element xml.StartElement) {
	switch element.Name.Local {
	case "col":
		if isHidden(element) {
			for column := max(1, number(element, "min")); column <= min(number(element, "max"), excelize.MaxColumns); column++ {
				r.hiddenColumns[column] = true
			}
		}
	case "c":
		r.cell = sheetCell{column: r.cell.column + 1, isText: attribute(element, "t") == "str"}
		if name := attribute(element, "r"); name != "" {
			r.cell.column, _, _ = excelize.CellNameToCoordinates(name)
		}
	case "f":
		r.cell.inside = "f"
	case "v":
		r.cell.inside, r.cell.hasValue = "v", r.cell.isText
	case "row":
		r.cell.column = 0
		if r.row = cmp.Or(number(element, "r"), r.row+1); isHidden(element) {
			r.setHidden(r.row, r.row, true)
		}
	case "mergeCell":
		r.merge(areaOf(attribute(element, "ref")), r.repeater)
	case "customSheetViews":
		r.inViews = true
	case "autoFilter":
		r.filter = areaOf(attribute(element, "ref"))
	case "filterColumn":
		r.inCondition = true
	default:
		// A filter only chooses what to look at, so its rows are content. The file marks them like those hidden by hand.
		if r.inCondition && !r.inViews {
			r.setHidden(r.filter.top, r.filter.bottom, false)
			r.filter = area{}
		}
	}
}

func (r *layoutReader) close(name string) {
	switch r.cell.inside = ""; name {
	case "c":
		if len(r.cell.formula) > 0 && !r.cell.hasValue { // a program has written it, and Excel has never worked it out
			r.fill(r.row, r.cell.column, "="+string(r.cell.formula))
		}
	case "customSheetViews":
		r.inViews = false
	case "filterColumn":
		r.inCondition = false
	}
}

func isHidden(element xml.StartElement) bool {
	hidden, _ := strconv.ParseBool(attribute(element, "hidden"))
	return hidden
}

type area struct{ left, top, right, bottom int }

// areaOf takes a reference like A2:C9. Any other gives an area without cells.
func areaOf(reference string) area {
	first, last, _ := strings.Cut(reference, ":")
	left, top, err := excelize.CellNameToCoordinates(first)
	if err != nil {
		return area{}
	}
	right, bottom, err := excelize.CellNameToCoordinates(last)
	if err != nil {
		return area{}
	}
	return area{left, top, right, bottom}
}
