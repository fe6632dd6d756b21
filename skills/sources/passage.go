package sources

import (
	"regexp"
	"strings"

	"azubi/skills/access"
	"azubi/skills/internal/bm25"
	"azubi/skills/sources/internal/outline"
	"azubi/storage"
)

// PassageID identifies a passage of one version of a source. The next passage has the next id.
type PassageID uint64

// Passage is a piece of a source that can be read by itself.
type Passage struct {
	ID     PassageID
	Source Source
	// Heading has those that it stands under, and Page is zero except in a PDF.
	Heading string
	Page    int
	Text    string
	// Corrections are those that the audience may see, oldest first.
	Corrections []Correction
}

// Size is about what a passage takes in a prompt, in bytes.
func (p Passage) Size() int {
	const frame = 50
	size := frame + len(p.Source.Name) + len(p.Source.Title) + len(p.Heading) + len(p.Text)
	for _, correction := range p.Corrections {
		size += 3*frame + len(correction.Note.Description)
	}
	return size
}

var sentenceEnd = regexp.MustCompile(`[.!?](\s|$)|\n\s*[-*|\n]`)

// Sentences splits a passage's text into its sentences, items and rows.
func Sentences(text string) (all []string) {
	for _, sentence := range sentenceEnd.Split(text, -1) {
		if sentence = strings.Trim(sentence, "-*| \n"); sentence != "" {
			all = append(all, sentence)
		}
	}
	return all
}

type passageRecord struct {
	Source  ID     `json:"source"`
	Heading string `json:"heading,omitempty"`
	Page    int    `json:"page,omitempty"`
	Text    string `json:"text"`
}

const passages storage.Table[passageRecord] = "sources.passages"

// GetPassage returns a passage, if the audience may see it and its source hasn't changed since.
func GetPassage(tx *storage.Tx, audience access.Audience, id PassageID) (Passage, bool) {
	record, _ := passages.Get(tx, storage.Ordinal(id))
	source, ok := Get(tx, audience, record.Source)
	if !ok {
		return Passage{}, false
	}
	return Passage{ID: id, Source: source, Heading: record.Heading, Page: record.Page, Text: record.Text, Corrections: correctionsOf(tx, audience, source.ID, id)}, true
}

func (s Source) records(tx *storage.Tx) (all []passageRecord) {
	for id := s.First; id < s.end(); id++ {
		record, _ := passages.Get(tx, storage.Ordinal(id))
		all = append(all, record)
	}
	return all
}

// indexText has the title and the headings among the words, so that a passage is found by what it stands under.
func (r passageRecord) indexText(title string) bm25.Text {
	return bm25.Text{bm25.Body: strings.Join([]string{title, r.Heading, r.Heading, outline.Words(r.Text)}, "\n")}
}

func (r passageRecord) embeddedText(title string) string {
	if r.Heading != title {
		title = strings.TrimSpace(title + "\n" + r.Heading)
	}
	return title + "\n" + outline.Words(r.Text)
}
