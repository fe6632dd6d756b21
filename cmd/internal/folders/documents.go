package folders

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"azubi/skills/sources"
)

// Document is a file that is meant as a source.
type Document struct {
	// Name is its path below the folder.
	Name string
	// File is its path, as messages name it.
	File string
	// Chosen says that the user has named this very file.
	Chosen bool

	source   *Source
	relative string
}

// Listing is what a walk has found.
type Listing struct {
	Documents []Document
	// Others counts the files that are no documents, such as the images and style sheets of an export.
	Others int
	// Faults are the places that couldn't be looked into.
	Faults []error
}

// unreadable has the endings of documents that can't be read. Skipping those would lose them without a word.
var unreadable = strings.Fields(`
	.doc .docm .dot .dotx .dotm .odt .ott .rtf .pages .wpd .one .epub .xps .mht .mhtml .tex .org
	.xls .xlsb .xltx .xltm .ods .numbers
	.ppt .pptx .pptm .pps .ppsx .odp
	.eml .msg .mbox
	.zip .tgz .gz .tar .7z .rar`)

// isHidden matches dot-files, and the lock file that Office keeps beside an open one.
func isHidden(name string) bool {
	return isClutter(name) || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$")
}

// Documents finds every document. A link to a folder isn't followed.
func (s *Source) Documents() (found Listing) {
	if s.only != "" {
		return Listing{Documents: []Document{{Name: s.name, File: s.Label, Chosen: true, source: s, relative: s.only}}}
	}
	found.Faults = s.refused
	_ = fs.WalkDir(os.DirFS(s.root), ".", func(relative string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			found.Faults = append(found.Faults, s.fault(relative, err))
		case relative != "." && isHidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || isHidden(entry.Name()):
		case s.isPartialView(relative):
			found.Others++
		case sources.IsDocument(relative) || slices.Contains(unreadable, strings.ToLower(path.Ext(relative))):
			found.Documents = append(found.Documents, Document{Name: relative, File: s.show(relative), source: s, relative: relative})
		default:
			found.Others++
		}
		return nil
	})
	return found
}

// isPartialView reports whether a file is one view of a database that Notion has also exported in full.
func (s *Source) isPartialView(relative string) bool {
	view := notionView.FindStringSubmatch(relative)
	if view == nil {
		return false
	}
	_, _, err := s.resolve(view[1] + "_all.csv")
	return err == nil
}

var notionView = regexp.MustCompile(`^(.* [0-9a-f]{32})\.csv$`)

// Read returns the file's bytes. Its error doesn't name the file.
func (d Document) Read() ([]byte, error) {
	target, info, err := d.source.resolve(d.relative)
	switch {
	case err != nil:
		return nil, err
	case archiveName.MatchString(d.Name):
		return nil, errors.New("this archive is inside a folder or nested too deep; add it by itself")
	case !sources.IsDocument(d.Name):
		return nil, sources.ErrNoDocument
	case !info.Mode().IsRegular():
		return nil, errors.New("this isn't a file")
	case info.Size() > sources.LargestFile:
		return nil, sources.ErrTooLarge
	}
	file, err := os.Open(target)
	if err != nil {
		return nil, cause(err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, info.Size()))
	return data, cause(err)
}
