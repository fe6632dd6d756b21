package formats

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// largestUnpacked is the most that a small archive may grow to.
const largestUnpacked = 200 << 20

func openArchive(data []byte) (*zip.Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamaged
	}
	size := uint64(0)
	for _, file := range archive.File {
		if size += min(file.UncompressedSize64, largestUnpacked+1); size > largestUnpacked {
			return nil, ErrTooLong
		}
	}
	return archive, nil
}

// readXLSX gives each sheet as CSV, with its cells formatted as Excel shows them.
func readXLSX(ctx context.Context, data []byte, limit int) (string, error) {
	if _, err := openArchive(data); err != nil {
		return "", err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: largestUnpacked, UnzipXMLSizeLimit: largestUnpacked, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return "", errDamaged
	}
	defer func() { _ = book.Close() }()

	var text strings.Builder
	table := csv.NewWriter(&text)
	for _, sheet := range book.GetSheetList() {
		rows, err := book.Rows(sheet)
		if err != nil {
			continue // it is a chart
		}
		heading := "\n[sheet " + sheet + "]\n"
		for ctx.Err() == nil && rows.Next() {
			cells, err := rows.Columns()
			if err != nil {
				return "", errDamaged
			}
			if len(cells) > 0 {
				text.WriteString(heading)
				heading, _ = "", table.WriteAll([][]string{cells})
			}
			if text.Len() > limit {
				return "", ErrTooLong
			}
		}
		if errors.Join(rows.Error(), rows.Close()) != nil {
			return "", errDamaged
		}
	}
	return text.String(), nil
}

// wordParts matches the parts of a DOCX that have text.
var wordParts = regexp.MustCompile(`^word/(document|footnotes|endnotes|comments|header|footer)\d*\.xml$`)

// readDOCX reads the XML itself. Go's libraries for the format are made for
// writing it, and drop the text of links, text boxes and tracked changes.
func readDOCX(data []byte, limit int) (string, error) {
	archive, err := openArchive(data)
	if err != nil {
		return "", err
	}
	var body, margins string
	found := false
	for _, file := range archive.File {
		part := wordParts.FindStringSubmatch(file.Name)
		if part == nil {
			continue
		}
		text, err := wordText(file, limit-len(body)-len(margins))
		switch {
		case err != nil:
			return "", err
		case part[1] == "document":
			body, found = text, true
		case strings.TrimSpace(text) != "":
			margins += "\n[" + part[1] + "]\n" + text
		}
	}
	if !found {
		return "", errDamaged
	}
	return body + margins, nil
}

func wordText(file *zip.File, limit int) (string, error) {
	source, err := file.Open()
	if err != nil {
		return "", errDamaged
	}
	defer func() { _ = source.Close() }()

	var text strings.Builder
	cells, inText := 0, false
	for decoder := xml.NewDecoder(source); text.Len() <= limit; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		} else if err != nil {
			return "", errDamaged
		}
		switch token := token.(type) {
		case xml.CharData:
			if inText {
				text.Write(token)
			}
		case xml.StartElement:
			name := token.Name.Local
			// These hold deleted text, a second copy of a text box, and tab stops.
			if slices.Contains([]string{"del", "moveFrom", "Fallback", "tabs"}, name) && decoder.Skip() != nil {
				return "", errDamaged
			}
			if inText = name == "t"; name == "tc" {
				cells++
			}
			text.WriteString(wordMarks[name])
		case xml.EndElement:
			switch inText = false; {
			case token.Name.Local == "tc":
				cells--
			case token.Name.Local == "p" && cells > 0:
				text.WriteString(" ")
			case token.Name.Local == "p" || token.Name.Local == "tr":
				text.WriteString("\n")
			}
		}
	}
	return "", ErrTooLong
}

// wordMarks is what stands for the start of an element.
var wordMarks = map[string]string{"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "numPr": "- ", "tc": "| "}
