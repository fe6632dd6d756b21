// Package folders reads skills and documents from folders, archives and git repositories, and
// writes skills to folders. It reads nothing outside the path that it was given.
package folders

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5"

	"azubi/skills"
)

// Source is a place to import from, opened as a folder.
type Source struct {
	// Label is the source as the user named it, without any password.
	Label string
	// name is for a skill right at the top.
	name string
	root string
	// only is set if the user named one file in the root.
	only    string
	scratch string
	// refused has what an archive held that couldn't be unpacked.
	refused []error
	// documents says that it is read for sources, and not for skills.
	documents bool
	// unpacked counts over an archive and those inside it.
	unpacked struct {
		bytes   int64
		entries int
	}
}

var (
	gitURL      = regexp.MustCompile(`^((https?|ssh|git|file)://|[\w.-]+@[\w.-]+:)`)
	credentials = regexp.MustCompile(`://[^/]*@`)
	archiveName = regexp.MustCompile(`(?i)\.(zip|skill|tar|tar\.gz|tgz)$`)
)

// Open takes a folder, a Markdown file, an archive or a git URL.
func Open(ctx context.Context, location string) (*Source, error) { return open(ctx, location, false) }

// OpenDocuments is Open for [Source.Documents], and takes any single file.
func OpenDocuments(ctx context.Context, location string) (*Source, error) {
	return open(ctx, location, true)
}

func open(ctx context.Context, location string, documents bool) (_ *Source, err error) {
	s := &Source{Label: credentials.ReplaceAllString(location, "://"), documents: documents}
	defer func() {
		if err != nil {
			s.Close()
			err = fmt.Errorf("%s: %s", s.Label, credentials.ReplaceAllString(cause(err).Error(), "://"))
		}
	}()
	if gitURL.MatchString(location) {
		s.name = strings.TrimSuffix(path.Base(strings.ReplaceAll(location, ":", "/")), ".git")
		return s, s.fill(func() error {
			_, err := git.PlainCloneContext(ctx, s.root, false, &git.CloneOptions{URL: location, Depth: 1, SingleBranch: true, Tags: git.NoTags})
			return err
		})
	}

	absolute, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(absolute)
	if err != nil {
		return nil, err
	}
	folder, base := filepath.Dir(absolute), filepath.Base(absolute)
	switch {
	case info.IsDir():
		s.name, folder = base, absolute
	case archiveName.MatchString(base):
		s.name = archiveName.ReplaceAllString(base, "")
		return s, s.fill(func() error { return s.unpackAll(absolute) })
	case documents:
		if absolute, err = filepath.EvalSymlinks(absolute); err != nil {
			return nil, err
		}
		s.name, folder, s.only = base, filepath.Dir(absolute), filepath.Base(absolute)
	case isSkillFile(base):
		s.name, s.only = filepath.Base(folder), base
	case strings.EqualFold(filepath.Ext(base), ".md"):
		s.name, s.only = base[:len(base)-len(".md")], base
	default:
		return nil, errors.New("this is no folder, Markdown file, git URL, or archive (.zip, .skill, .tar, .tar.gz or .tgz)")
	}
	s.root, err = filepath.EvalSymlinks(folder)
	return s, err
}

// fill makes a scratch folder the root, and has it filled.
func (s *Source) fill(with func() error) (err error) {
	if s.scratch, err = os.MkdirTemp("", "azubi-import-"); err != nil {
		return err
	}
	if s.root, err = filepath.EvalSymlinks(s.scratch); err != nil {
		return err
	}
	return with()
}

// Close removes what was unpacked or cloned.
func (s *Source) Close() {
	if s.scratch != "" {
		_ = os.RemoveAll(s.scratch)
	}
}

// show is how messages name a path below the root.
func (s *Source) show(relative string) string {
	if s.only != "" {
		return filepath.Join(filepath.Dir(s.Label), relative)
	}
	return strings.TrimRight(s.Label, "/") + "/" + filepath.ToSlash(relative)
}

func (s *Source) fault(relative string, err error) error {
	return fmt.Errorf("%s: %w", s.show(relative), cause(err))
}

// cause drops the path from an error, which may be that of a scratch folder.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

func isSkillFile(name string) bool { return strings.EqualFold(name, skills.FileName) }
