package storage

import (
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

	"github.com/jmoiron/sqlx"
)

// Backup writes a consistent copy of the database to a SQLite file that only
// this user can read. The file appears whole or not at all.
func (a Attached) Backup(ctx context.Context, path string, overwrite bool) error {
	if err := a.checkTarget(path, overwrite); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".chief-backup-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // It is gone once it has its name.
	defer draft.Close()           //nolint:errcheck // Sealing has synced it.

	if err := dump(ctx, a.readers, draft.Name()); DiskFull(err) {
		return fmt.Errorf("cannot write %s: its disk is full; free some space, or name a file elsewhere", path)
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := seal(draft); err != nil {
		return err
	}
	if err := a.checkTarget(path, overwrite); err != nil { // A copy can take minutes.
		return err
	}
	return replaceFile(draft.Name(), path)
}

func (a Attached) checkTarget(path string, overwrite bool) error {
	folder, _ := os.Stat(filepath.Dir(path))
	data, _ := os.Stat(a.at.Dir)
	if os.SameFile(folder, data) && strings.HasPrefix(filepath.Base(path)+"-", databaseFile+"-") {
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
func dump(ctx context.Context, from *sqlx.DB, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	to := connect(path, 1, "_journal_mode=MEMORY&_foreign_keys=on")
	err = snapshot(ctx, from, func(source Reader) error {
		format, err := source.Format()
		if err != nil {
			return err
		}
		migrator, err := new(Store).migrator(to.DB)
		if err != nil {
			return err
		}
		if _, err := migrator.UpTo(ctx, format); err != nil {
			return err
		}
		return fill(ctx, to, source)
	})
	return errors.Join(err, to.Close())
}

func fill(ctx context.Context, to *sqlx.DB, source Reader) error {
	sqlTx, err := to.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer sqlTx.Rollback() //nolint:errcheck // A no-op after the commit.
	tx := &Tx{Reader: Reader{ctx: context.WithoutCancel(ctx), db: sqlTx}}
	tables, err := tx.tables()
	if err != nil {
		return err
	}
	if err := tx.copyTables(source, tables); err != nil {
		return err
	}
	return sqlTx.Commit()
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
