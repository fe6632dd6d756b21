package formats

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"strconv"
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

func number(element xml.StartElement, name string) int {
	value, _ := strconv.Atoi(attribute(element, name))
	return value
}
