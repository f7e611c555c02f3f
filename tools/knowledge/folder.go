package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"chief/tools/extract"
)

// fileState is what is known about a file without opening it.
type fileState struct {
	stamp   string // "" if it is never to be opened
	problem string
}

// list returns the state of everything under root that is not hidden.
func list(ctx context.Context, root *os.Root) (map[string]fileState, error) {
	files := map[string]fileState{}
	err := fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case err != nil:
			files[name] = fileState{problem: explain(err)}
		case isHidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !isHidden(entry.Name()) && !entry.IsDir():
			files[name] = stateOf(entry)
		}
		return ctx.Err()
	})
	return files, err
}

// isHidden covers also the lock files of Office and what Windows leaves in folders.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
}

func stateOf(entry fs.DirEntry) fileState {
	info, err := entry.Info()
	switch {
	case err != nil:
		return fileState{problem: explain(err)}
	case info.Mode()&fs.ModeSymlink != 0:
		// Even a link that stays inside leads to something hidden, or to something indexed under its own name.
		return fileState{problem: "it is a link, and links are not followed"}
	case !info.Mode().IsRegular():
		return fileState{problem: "it is not an ordinary file"}
	case !extract.Reads(entry.Name()):
		return fileState{problem: extract.ErrUnknownKind.Error()}
	}
	return fileState{stamp: fmt.Sprint(info.Size(), info.ModTime().UnixNano())}
}

// needOf is the memory for reading a file in pieces and joining them, and for its text while that is cut into passages.
func needOf(root *os.Root, name string) int {
	info, err := root.Stat(name)
	if err != nil {
		return 0 // Opening it will say why.
	}
	size := int(min(info.Size(), extract.MaxBytes))
	return 2*size + extract.TextNeed(size)
}

// readFile stops one byte past the largest file that can be read, which is enough to have it refused.
func readFile(root *os.Root, name string) ([]byte, error) {
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	return io.ReadAll(io.LimitReader(file, extract.MaxBytes+1))
}

// explain leaves out the path, which a Problem has already.
func explain(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return "it cannot be opened: " + err.Error()
}
