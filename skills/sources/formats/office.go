package formats

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"strings"

	"github.com/xuri/excelize/v2"
)

// largestUnpacked is the most that a small archive may grow to.
const largestUnpacked = 200 << 20

// Office wraps a file with a password in its old container, which names the stream in UTF-16.
const (
	oldContainer    = "\xd0\xcf\x11\xe0"
	encryptedStream = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00"
)

func openArchive(data []byte) (*zip.Reader, error) {
	if bytes.HasPrefix(data, []byte(oldContainer)) && bytes.Contains(data, []byte(encryptedStream)) {
		return nil, errEncrypted
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamaged
	}
	size := uint64(0)
	for _, file := range archive.File {
		if size += min(file.UncompressedSize64, largestUnpacked+1); size > largestUnpacked {
			return nil, errExpands
		}
	}
	return archive, nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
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
