package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// What a message should teach.
const (
	lasting = "lasting"
	// edits is a draft pasted back, whose rule has to be asked about.
	edits   = "edits"
	once    = "once"
	nothing = "nothing"
)

// A message is one line of a file of labelled messages. Request and Reply are the turn before it, if there is one.
type message struct {
	Request, Reply, Say, Expect string
	Skill                       struct{ Name, Description, Body string }
	// Markers has a pattern for each lesson. Marker is the text, perhaps in single quotes, that the only one has to hold.
	Markers []string
	Marker  string

	name, file, set string
	lessons         []*regexp.Regexp
}

// loadMessages reads JSON lines, which may be gzipped. The messages of each label go to the two sets by turns.
func loadMessages(path string) ([]message, error) {
	data, err := readMaybeGzipped(path)
	if err != nil {
		return nil, err
	}
	all, err := decodeLines[message](data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	seen := map[string]int{}
	for i := range all {
		m := &all[i]
		m.file, m.set = filepath.Base(path), sets[seen[m.Expect]%len(sets)]
		m.name = fmt.Sprintf("%s:%d", m.file, i+1)
		seen[m.Expect]++
		if err := m.compile(); err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
	}
	return all, nil
}

func (m *message) compile() error {
	if m.Marker != "" {
		m.Markers = append(m.Markers, "(?i)"+regexp.QuoteMeta(strings.Trim(m.Marker, "'")))
	}
	if !slices.Contains([]string{lasting, edits, once, nothing}, m.Expect) || m.Say == "" {
		return fmt.Errorf(`a message needs "say", and %q, %q, %q or %q as "expect"`, lasting, edits, once, nothing)
	}
	if teaches := m.Expect == lasting || m.Expect == edits; teaches != (len(m.Markers) > 0) {
		return fmt.Errorf("only %q and %q have markers, and they need one", lasting, edits)
	}
	for _, marker := range m.Markers {
		pattern, err := regexp.Compile(marker)
		if err != nil {
			return err
		}
		m.lessons = append(m.lessons, pattern)
	}
	return nil
}

func readMaybeGzipped(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil || filepath.Ext(path) != ".gz" {
		return data, err
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return io.ReadAll(unpacked)
}
