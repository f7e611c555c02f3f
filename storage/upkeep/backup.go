// Package upkeep is what an operator does to the database as a whole: backing up, restoring,
// exporting, erasing, pruning and counting. Of the features' tables it knows only what they declare.
package upkeep

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"chief/storage"
)

// Database is a store, with the tables that features and surfaces keep in it.
type Database struct {
	*storage.Store
	Tables []storage.Table
}

// Backup writes a consistent copy of the database to a SQLite file that only
// this user can read. The file appears whole or not at all.
func (db Database) Backup(ctx context.Context, path string, overwrite bool) error {
	if err := checkTarget(db, path, overwrite); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".chief-backup-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // It is gone once it has its name.
	defer draft.Close()           //nolint:errcheck // Sealing has synced it.

	if err := dump(ctx, db.Store, draft.Name()); storage.DiskFull(err) {
		return fmt.Errorf("cannot write %s: its disk is full; free some space, or name a file elsewhere", path)
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := seal(draft); err != nil {
		return err
	}
	if err := checkTarget(db, path, overwrite); err != nil { // A copy can take minutes.
		return err
	}
	return replaceFile(draft.Name(), path)
}

func checkTarget(db Database, path string, overwrite bool) error {
	folder, _ := os.Stat(filepath.Dir(path))
	data, _ := os.Stat(db.At.Dir)
	if os.SameFile(folder, data) && strings.HasPrefix(filepath.Base(path)+"-", storage.DatabaseFile+"-") {
		return fmt.Errorf("%s is a name of the database itself: choose another", path)
	}
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file: name a file to write", path)
	case !overwrite:
		return fmt.Errorf("%s already exists: choose another name, or give --force to replace it", path)
	}
	return nil
}

// dump copies a database into an empty file, in the format that the database is at.
func dump(ctx context.Context, from *storage.Store, path string) error {
	to, err := storage.OpenFile(path, "_journal_mode=MEMORY&_foreign_keys=on")
	if err != nil {
		return err
	}
	return errors.Join(from.Snapshot(ctx, func(source storage.Reader) error {
		format, err := source.Format()
		if err != nil {
			return err
		}
		if err := to.MigrateTo(ctx, format); err != nil {
			return err
		}
		return to.WriteAtLength(ctx, func(tx *storage.Tx) error {
			names, err := tables(tx.Reader)
			return cmp.Or(err, copyTables(tx, source, names))
		})
	}), to.Close())
}

// replaceFile renames a file, durably.
func replaceFile(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// SQLite notices damage to its structure, but not to a value. So a backup has a
// checksum of all that follows its header, in the header's field for the application: user_version.
const (
	headerSize = 100
	sealOffset = 60
)

func checksum(file *os.File) (uint32, error) {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, io.NewSectionReader(file, headerSize, 1<<62))
	return sum.Sum32(), err
}

func seal(file *os.File) error {
	sum, err := checksum(file)
	if err != nil {
		return err
	}
	if _, err := file.WriteAt(binary.BigEndian.AppendUint32(nil, sum), sealOffset); err != nil {
		return err
	}
	return file.Sync()
}

// checkSeal accepts a file without a checksum, such as the database of a stopped chief.
func checkSeal(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	var field [4]byte
	if _, err := file.ReadAt(field[:], sealOffset); err != nil || field == [4]byte{} {
		return err
	}
	sum, err := checksum(file)
	if err == nil && sum != binary.BigEndian.Uint32(field[:]) {
		err = errors.New("it is damaged, or was changed after it was written")
	}
	return err
}
