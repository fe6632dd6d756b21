package folders

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Limits on what one archive may unpack to.
const (
	largestArchive = 1 << 30
	mostEntries    = 100_000
)

var errArchiveTooLarge = fmt.Errorf("an archive can hold at most %d files and %d GiB", mostEntries, largestArchive>>30)

type unpacker struct {
	source *Source
	root   *os.Root
}

func (s *Source) unpack(archive string) error {
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	u := &unpacker{source: s, root: root}
	switch strings.ToLower(filepath.Ext(archive)) {
	case ".zip", ".skill":
		return u.zip(file)
	case ".tar":
		return u.tar(file)
	}
	return u.compressedTar(file)
}

// unpackInner unpacks the archives at the top of an archive, which is how Notion exports. Any deeper ones stay as they are.
func (s *Source) unpackInner() error {
	entries, err := os.ReadDir(s.root)
	for _, entry := range entries {
		if inner := filepath.Join(s.root, entry.Name()); err == nil && entry.Type().IsRegular() && archiveName.MatchString(inner) && !isClutter(entry.Name()) {
			err = errors.Join(s.unpack(inner), os.Remove(inner))
		}
	}
	return err
}

// notionRoot matches the folder around Notion's export, whose name is another each time.
var notionRoot = regexp.MustCompile(`^Export-[0-9a-f-]{36}$`)

func (s *Source) unpackAll(archive string) error {
	err := s.unpack(archive)
	if err == nil && s.documents {
		err = s.unpackInner()
	}
	// An archive of a folder usually has that folder's name, and means its content.
	entries, _ := os.ReadDir(s.root)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		matters := entry.IsDir() || isSkillFile(entry.Name()) || s.documents
		return isClutter(entry.Name()) || !matters
	})
	if len(entries) == 1 && entries[0].IsDir() && s.isOwnFolder(entries[0].Name()) {
		s.root = filepath.Join(s.root, entries[0].Name())
	}
	return err
}

// isOwnFolder reports whether an archive's only folder is its wrapping. Documents keep their names from handbook.zip to handbook-v2.zip.
func (s *Source) isOwnFolder(folder string) bool {
	return folder == s.name || s.documents && (strings.HasPrefix(s.name, folder) || notionRoot.MatchString(folder))
}

// A damage is a failure to read the archive. Nothing of such an archive is imported,
// since a checksum can't tell which of the files before it is wrong.
type damage struct{ error }

func (d damage) Error() string {
	return fmt.Sprintf("the archive is damaged or cut short, so nothing of it was imported (%v)", d.error)
}

// checked marks a reader's errors as damage, which sets them apart from those of writing.
type checked struct{ io.Reader }

func (c checked) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, damage{err}
	}
	return n, err
}

func (u *unpacker) zip(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	reader, err := zip.NewReader(file, info.Size())
	if err != nil {
		return damage{err}
	}
	var stated uint64
	for _, entry := range reader.File { // which spares unpacking a gigabyte to find that out
		if stated += min(entry.UncompressedSize64, largestArchive+1); stated > largestArchive {
			return errArchiveTooLarge
		}
	}
	for _, entry := range reader.File {
		if encrypted := entry.Flags&1 != 0; encrypted {
			return errors.New("the archive is encrypted; unpack it first")
		}
		content, err := entry.Open()
		if errors.Is(err, zip.ErrAlgorithm) {
			u.refuse(entry.Name, err)
			continue
		}
		if err != nil {
			return damage{err}
		}
		if err := errors.Join(u.add(entry.Name, entry.FileInfo(), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) compressedTar(file io.Reader) error {
	stream, err := gzip.NewReader(file)
	if err != nil {
		return damage{err}
	}
	if err := u.tar(stream); err != nil {
		return err
	}
	// The checksum comes after the last file. Only once it has matched does the
	// reader look for another header, and find the zeros that tar pads a pipe with.
	_, err = io.CopyN(io.Discard, stream, largestArchive)
	if errors.Is(err, io.EOF) || errors.Is(err, gzip.ErrHeader) {
		return nil
	}
	return damage{cmp.Or(err, errArchiveTooLarge)}
}

// A tape remembers whether it was read to its end.
type tape struct {
	io.Reader
	ranOut bool
}

func (t *tape) Read(buffer []byte) (int, error) {
	n, err := t.Reader.Read(buffer)
	t.ranOut = n == 0 && errors.Is(err, io.EOF)
	return n, err
}

func (u *unpacker) tar(stream io.Reader) error {
	source := &tape{Reader: stream}
	for reader := tar.NewReader(source); ; {
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF) && source.ranOut: // a whole archive ends with a mark
			return damage{io.ErrUnexpectedEOF}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damage{err}
		case header.Typeflag == tar.TypeLink:
			name := path.Clean(header.Name)
			u.refuse(name, cmp.Or(u.root.MkdirAll(path.Dir(name), 0o700), u.root.Link(header.Linkname, name)))
		case header.Typeflag == tar.TypeSymlink:
			err = u.add(header.Name, header.FileInfo(), strings.NewReader(header.Linkname))
		case header.Typeflag != tar.TypeXGlobalHeader:
			err = u.add(header.Name, header.FileInfo(), reader)
		}
		if err != nil {
			return err
		}
	}
}

// add returns an error only if the whole archive has to be given up.
func (u *unpacker) add(name string, info fs.FileInfo, content io.Reader) error {
	all := &u.source.unpacked
	all.entries++
	if all.bytes += info.Size(); all.bytes > largestArchive || info.Size() < 0 || all.entries > mostEntries {
		return errArchiveTooLarge
	}
	name = strings.ReplaceAll(name, `\`, "/") // as some Windows tools write them
	switch {
	case info.IsDir() || strings.HasSuffix(name, "/"):
	case !filepath.IsLocal(name):
		u.refuse(name, errors.New("this path leaves the archive"))
	default:
		err := u.write(path.Clean(name), info.Mode(), checked{content})
		if damaged, ok := errors.AsType[damage](err); ok {
			return damaged
		}
		u.refuse(name, err)
	}
	return nil
}

func (u *unpacker) write(name string, mode fs.FileMode, content io.Reader) error {
	if err := u.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, 4096))
		return cmp.Or(err, u.root.Symlink(string(target), name))
	}
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600|mode&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = u.root.Remove(name) // half a file must not be imported
	}
	return err
}

func (u *unpacker) refuse(name string, err error) {
	if err != nil {
		u.source.refused = append(u.source.refused, u.source.fault(name, err))
	}
}
