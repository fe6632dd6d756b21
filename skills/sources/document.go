package sources

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"azubi/skills/internal/bm25"
	"azubi/skills/internal/refusal"
	"azubi/skills/sources/formats"
	"azubi/skills/sources/internal/outline"
	"azubi/storage"
)

// The refusals of a whole file.
var (
	ErrNoDocument = refusal.New("a source has to be Markdown, text, HTML, DOCX, PDF, XLSX or CSV")
	ErrTooLarge   = refusal.New("it has more than %d MiB", LargestFile>>20)
	ErrTooLong    = refusal.New("it has more than %d MiB of text; split it", LongestText>>20)
)

// mostPassagesEach bounds the transaction that stores a file.
const mostPassagesEach = 10_000

// IsDocument reports whether a file's name is of a kind that can be a source.
func IsDocument(name string) bool { return outline.Knows(name) }

// Digest is what [Source.Digest] holds.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Read returns the text that a document holds.
func Read(ctx context.Context, name string, data []byte) (string, error) {
	if !IsDocument(name) {
		return "", ErrNoDocument
	}
	content, err := formats.Read(ctx, name, data, LongestText)
	if errors.Is(err, formats.ErrTooLong) {
		return "", ErrTooLong
	}
	if content.Image {
		return "", refusal.New("it is an image, whatever its name says; run text recognition (OCR) on a scan")
	}
	return content.Text, err
}

// Document is a file that is ready for [Keep].
type Document struct {
	title    string
	passages []passageRecord
	analyzed *bm25.Analyzed
}

// Cut makes passages of a file's text, as [Read] gives it. That takes most of the time of an import, and needs no transaction.
func Cut(name, text string) (*Document, error) {
	if len(text) > LongestText {
		return nil, ErrTooLong
	}
	cut, err := outline.Of(name, text)
	switch {
	case err != nil:
		return nil, err
	case len(cut.Passages) == 0:
		return nil, formats.ErrNoText
	case len(cut.Passages) > mostPassagesEach:
		return nil, refusal.New("it has more than %d passages; split it", mostPassagesEach)
	}
	var records []passageRecord
	for _, passage := range cut.Passages {
		headings := passage.Headings
		if len(headings) > 1 && headings[0] == cut.Title {
			headings = headings[1:]
		}
		records = append(records, passageRecord{Heading: strings.Join(headings, " › "), Page: passage.Page, Text: passage.Text})
	}
	return newDocument(cut.Title, records), nil
}

// Copy returns what [Keep] needs to bring a source back after its removal. It is as slow as [Cut].
func Copy(tx *storage.Tx, source Source) *Document {
	return newDocument(source.Title, source.records(tx))
}

func newDocument(title string, records []passageRecord) *Document {
	var texts []bm25.Text
	for _, record := range records {
		texts = append(texts, record.indexText(title))
	}
	return &Document{title: title, passages: records, analyzed: bm25.AnalyzeAll(texts)}
}
