package formats

import (
	"bytes"
	"context"
	"encoding/xml"
	"path"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// likeSheetMark matches a cell that would pass for the start of a sheet, and so for the end of a hidden one.
var likeSheetMark = regexp.MustCompile(`(?m)^\[(hidden )?sheet `)

// readXLSX gives each sheet as CSV, with its cells formatted as Excel shows them.
func readXLSX(ctx context.Context, data []byte, limit int) (string, error) {
	if _, err := openArchive(data); err != nil {
		return "", err
	}
	file, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: largestUnpacked, UnzipXMLSizeLimit: largestUnpacked, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return "", errDamaged
	}
	defer func() { _ = file.Close() }()

	book, sheetParts := workbook{file}, map[string]string{}
	for _, main := range book.related("", "officeDocument") {
		sheetParts = book.related(main, "worksheet")
	}
	var text strings.Builder
	repeater := newRepeater(limit)
	for _, sheet := range book.WorkBook.Sheets.Sheet {
		rows, err := book.Rows(sheet.Name)
		if err != nil {
			continue // it is a chart
		}
		cells, err := readGrid(ctx, rows, limit-text.Len())
		if err != nil {
			return "", err
		}
		book.applyLayout(ctx, sheetParts[sheet.ID], cells, repeater)
		if cells.room < 0 {
			return "", ErrTooLong
		}
		mark := "[sheet "
		if sheet.State == "hidden" || sheet.State == "veryHidden" {
			mark = "[hidden sheet "
		}
		if table := cells.csv(); table != "" {
			if strings.Contains(table, "sheet ") {
				table = likeSheetMark.ReplaceAllString(table, " $0")
			}
			text.WriteString("\n" + mark + sheet.Name + "]\n" + table)
		}
	}
	return text.String(), nil
}

// A workbook gives the XML parts that excelize has unpacked.
type workbook struct{ *excelize.File }

// part is empty if there is none of that name.
func (b workbook) part(name string) []byte {
	stored, _ := b.Pkg.Load(name)
	data, _ := stored.([]byte)
	return data
}

func (b workbook) decoder(part string) *xml.Decoder {
	decoder := xml.NewDecoder(bytes.NewReader(b.part(part)))
	decoder.CharsetReader = b.CharsetReader
	return decoder
}

// related has, by their ids, the names of the parts of one kind that a part refers to.
func (b workbook) related(part, kind string) map[string]string {
	var list struct {
		Relationships []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	_ = b.decoder(folder + "_rels/" + name + ".rels").Decode(&list) // most parts refer to none
	names := map[string]string{}
	for _, other := range list.Relationships {
		if path.Base(other.Type) != kind {
			continue
		}
		target, isAbsolute := strings.CutPrefix(strings.ReplaceAll(other.Target, `\`, "/"), "/")
		if !isAbsolute {
			target = folder + target
		}
		names[other.ID] = path.Clean(target)
	}
	return names
}
