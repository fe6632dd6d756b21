// Package backup packs a data folder's database and keys into one file, and puts them back.
package backup

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"azubi/adapters/matrix"
	"azubi/storage"
)

// The parts of a data folder that a backup holds.
const (
	Database = "azubi.db"
	Keys     = "matrix"
)

// Write makes a backup while the bot runs. The file appears whole or not at all.
func Write(ctx context.Context, db *storage.DB, dataDir, path string) error {
	if !replaceable(path) {
		return fmt.Errorf("%s exists, and is no backup; name another file", path)
	}
	staging, err := os.MkdirTemp(filepath.Dir(path), ".backup-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	content, packed := filepath.Join(staging, "content"), filepath.Join(staging, "packed")
	for _, step := range []func() error{
		func() error { return os.Mkdir(content, 0o700) },
		func() error { return db.CopyTo(filepath.Join(content, Database)) },
		func() error { return matrix.CopyKeys(ctx, filepath.Join(dataDir, Keys), filepath.Join(content, Keys)) },
		func() error { return pack(content, packed) },
		func() error { return os.Rename(packed, path) },
	} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return err
		}
	}
	return nil
}

func replaceable(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return true // or writing will say why not
	}
	defer func() { _ = file.Close() }()
	_, err = gzip.NewReader(file)
	return err == nil || errors.Is(err, io.EOF)
}

func pack(folder, path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	compressed, _ := gzip.NewWriterLevel(file, gzip.BestSpeed)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(os.DirFS(folder)), archive.Close(), compressed.Close(), file.Sync(), file.Close())
}

// Restore verifies a backup, lets prepare work on its database, and only then
// puts it in the data folder. What was there moves to the folder that it returns.
func Restore(path, dataDir string, options storage.Options, prepare func(*storage.Tx)) (replaced string, _ error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(dataDir, ".restore-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	database := filepath.Join(staging, Database)
	if err = unpack(path, staging); err == nil {
		err = storage.Verify(database, options.Migrations)
	}
	if err != nil {
		return "", fmt.Errorf("%s isn't a whole backup that this Azubi can read, so nothing has changed: %w", path, err)
	}
	db, err := storage.Open(database, options)
	if err != nil {
		return "", err
	}
	if err := errors.Join(db.Update(func(tx *storage.Tx) error { prepare(tx); return nil }), db.Close()); err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(dataDir, Database)); err == nil {
		if errors.Is(storage.Verify(filepath.Join(dataDir, Database), options.Migrations), storage.ErrLocked) {
			return "", fmt.Errorf("an Azubi is running on %s; stop it first", dataDir)
		}
		if replaced, err = os.MkdirTemp(dataDir, time.Now().Format("replaced-2006-01-02-")); err != nil {
			return "", err
		}
	}
	return replaced, swap(dataDir, staging, replaced)
}

func swap(dataDir, staging, replaced string) error {
	for _, part := range []string{Keys, Database} {
		current := filepath.Join(dataDir, part)
		// Keys that are there already are newer than the backup's, and colleagues' apps go by them.
		if _, err := os.Stat(current); err == nil && part == Keys {
			continue
		} else if err == nil {
			if err := os.Rename(current, filepath.Join(replaced, part)); err != nil {
				return err
			}
		}
		if err := os.Rename(filepath.Join(staging, part), current); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func unpack(path, into string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	compressed, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(compressed); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, compressed) // the checksum comes last
			return err
		case err != nil:
			return err
		case header.Typeflag == tar.TypeDir:
			continue
		case !filepath.IsLocal(header.Name) || header.Name != Database && !strings.HasPrefix(header.Name, Keys+"/"):
			return fmt.Errorf("it holds %q", header.Name)
		}
		if err := extract(archive, filepath.Join(into, header.Name)); err != nil {
			return err
		}
	}
}

func extract(content io.Reader, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

const scheduledName = "azubi-20060102T150405Z.tar.gz"

// Rotate writes a backup into a folder, and removes all but the newest few that it has made there.
func Rotate(ctx context.Context, db *storage.DB, dataDir, folder string, keep int) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if err := Write(ctx, db, dataDir, filepath.Join(folder, db.Now().UTC().Format(scheduledName))); err != nil {
		return err
	}
	var faults error
	made := Scheduled(folder)
	for _, at := range made[:max(0, len(made)-keep)] {
		faults = errors.Join(faults, os.Remove(filepath.Join(folder, at.Format(scheduledName))))
	}
	return faults
}

// Scheduled returns the times of the backups that Rotate has made in a folder, oldest first.
func Scheduled(folder string) (made []time.Time) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if at, err := time.Parse(scheduledName, entry.Name()); err == nil {
			made = append(made, at)
		}
	}
	return made
}
