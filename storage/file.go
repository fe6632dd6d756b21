package storage

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// ErrDamaged means that the file isn't a whole database.
var ErrDamaged = errors.New("the file is damaged or no Azubi database; `azubi restore` brings back a backup")

// A file of up to smallFile bytes is checked in full at every start. In a larger one, damage shows when it is read.
const smallFile = 4 << 20

func openFile(path string, readOnly bool) (_ *bolt.DB, err error) {
	defer catchDamage(&err)
	options := &bolt.Options{Timeout: time.Millisecond, FreelistType: bolt.FreelistMapType, ReadOnly: readOnly}
	if !readOnly && runtime.GOOS != "windows" && strconv.IntSize == 64 {
		// Growing the map would have writers wait for a long reader, such as a backup. Windows would grow the file too.
		options.InitialMmapSize = 1 << 30
	}
	file, err := bolt.Open(path, 0o600, options)
	if file != nil {
		file.AllocSize = 1 << 20
	}
	_, refused := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		err = ErrLocked
	case err != nil && readOnly && !refused:
		err = fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	return file, err
}

// catchDamage turns the panic with which bbolt meets a bad page into an error. Any other goes on.
func catchDamage(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	callers := make([]uintptr, 16)
	for frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)]); ; {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, "go.etcd.io/bbolt") {
			*err = fmt.Errorf("%w (%.100v)", ErrDamaged, cause)
			return
		}
		if !more || strings.HasPrefix(frame.Function, "azubi/") {
			panic(cause)
		}
	}
}

// Verify reads all of a database file without changing it. It fails if that is
// damaged, or newer than the migrations lead to.
func Verify(path string, migrations []Migration) error {
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		return ErrDamaged
	}
	return inspect(path, math.MaxInt64, len(migrations)+1)
}

// inspect looks at a file before anything writes to it, and checks every page of one up to a size.
func inspect(path string, inFull int64, current int) (err error) {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return err
	}
	file, err := openFile(path, true)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer catchDamage(&err)
	return file.View(func(inner *bolt.Tx) error {
		if now, err := os.Stat(path); err != nil || now.Size() < inner.Size() {
			return cmp.Or(err, fmt.Errorf("%w (it is cut short)", ErrDamaged))
		}
		tx := &Tx{bolt: inner}
		first, _ := inner.Cursor().First()
		switch version, _ := format.Get(tx, versionKey); {
		case version > current:
			return fmt.Errorf("the file has format version %d and this Azubi reads up to %d; install a newer Azubi", version, current)
		case version == 0 && first != nil:
			return ErrDamaged
		case inner.Size() > inFull:
			return nil
		}
		// bbolt's own check can't survive a page that points outside the file, so this comes first.
		err := tx.each(func(_, _ string, value []byte, blob bool) error {
			if !blob && !json.Valid(value) {
				return ErrDamaged
			}
			return nil
		})
		if err == nil && checkPages(inner) != nil {
			err = ErrDamaged
		}
		return err
	})
}

func checkPages(tx *bolt.Tx) error {
	var faults []error
	for err := range tx.Check() {
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// Size is the file's, in bytes.
func (db *DB) Size() (int64, error) {
	info, err := os.Stat(db.path)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// CopyTo writes the records as they are now into a new file, without the remains of deleted ones. Writers go on meanwhile.
func (db *DB) CopyTo(path string) error {
	db.swapping.RLock()
	defer db.swapping.RUnlock()
	copied, err := db.copyTo(path)
	if err != nil {
		return err
	}
	return copied.Close()
}

func (db *DB) copyTo(path string) (_ *bolt.DB, err error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	copied, err := openFile(path, false)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, copied.Close(), os.Remove(path))
		}
	}()
	defer catchDamage(&err)
	return copied, bolt.Compact(copied, db.bolt, 32<<20)
}

// Compact puts such a copy in the file's place. Writers wait for it.
func (db *DB) Compact() error {
	defer db.pauseWriters()()
	temporary := db.path + ".compacting"
	copied, err := db.copyTo(temporary)
	if err != nil {
		return err
	}
	db.swapping.Lock()
	defer db.swapping.Unlock()
	if runtime.GOOS == "windows" { // which renames no open file
		err = errors.Join(copied.Close(), db.bolt.Close(), os.Rename(temporary, db.path))
		reopened, fault := openFile(db.path, false)
		db.bolt = cmp.Or(reopened, db.bolt)
		return errors.Join(err, fault)
	}
	// Both files stay locked throughout, so no other process can get in between.
	if err := os.Rename(temporary, db.path); err != nil {
		return errors.Join(err, copied.Close(), os.Remove(temporary))
	}
	db.bolt, copied = copied, db.bolt
	folder, err := os.Open(filepath.Dir(db.path))
	if err == nil {
		err = errors.Join(folder.Sync(), folder.Close())
	}
	return errors.Join(err, copied.Close())
}
