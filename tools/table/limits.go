package table

import (
	"fmt"
	"os"
	"time"
)

// MaxBytes is the most that the files of one job may hold together.
const MaxBytes = 200 << 20

const (
	maxGoHeap        = 512 << 20
	maxSQLiteHeap    = 512 << 20
	maxOutputBytes   = 128 << 20
	maxWorkbookCells = 500_000
	maxPivotColumns  = 200
	maxPivotCells    = 1_000_000
)

var timeLimit = 30 * time.Second

var (
	errTooSlow   = plain("The work was stopped after 30 seconds. Use a simpler query or a smaller file.")
	errTooHungry = plain("The work needs more memory than it may have. Use fewer columns or rows, or a simpler query.")
	errTooLong   = plain(fmt.Sprintf("The result is larger than %d MB. Filter or group it.", maxOutputBytes>>20))
)

// checkSize refuses files that are missing or too large, before any is read.
func checkSize(inputs []Input) error {
	if len(inputs) == 0 {
		return plain("There is no table to work on.")
	}
	var total int64
	for _, in := range inputs {
		total += int64(len(in.Data))
		if in.Path == "" {
			continue
		}
		info, err := os.Stat(in.Path)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return plain(in.Path + " is not a file.")
		}
		total += info.Size()
	}
	if total > MaxBytes {
		return plain(fmt.Sprintf("That is %d MB of tables, and the limit is %d MB.", (total+1<<20-1)>>20, MaxBytes>>20))
	}
	return nil
}
