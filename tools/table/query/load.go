package query

// #include "chief.h"
import "C"

import (
	"fmt"
	"iter"
	"strings"
	"unsafe"

	"github.com/mattn/go-sqlite3"
)

const (
	batchCells  = 1 << 15
	insertCells = 256 // An INSERT of several rows is quicker than several of one.
)

// batch is rows as C takes them, with no pointers inside.
type batch struct {
	cells []C.cell
	text  []byte
}

func (b *batch) add(value any) {
	cell := C.cell{kind: C.SQLITE_NULL}
	switch value := value.(type) {
	case int64:
		cell = C.cell{kind: C.SQLITE_INTEGER, integer: C.int64_t(value)}
	case float64:
		cell = C.cell{kind: C.SQLITE_FLOAT, real: C.double(value)}
	case string:
		cell, b.text = C.cell{kind: C.SQLITE_TEXT, integer: C.int64_t(len(value))}, append(b.text, value...)
	}
	b.cells = append(b.cells, cell)
}

// Load fills some columns of a table. The others stay NULL. The rows are made on one core while another inserts them.
func (db *DB) Load(table string, columns []string, rows iter.Seq[[]any]) error {
	db.loaded, db.guarded = true, false
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = Quote(name)
	}
	insertOf := func(rows int) string {
		values := strings.Repeat(",(?"+strings.Repeat(",?", len(columns)-1)+")", rows)
		return fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", Quote(table), strings.Join(quoted, ","), values[1:])
	}
	several := max(1, insertCells/len(columns))
	size := batchCells - batchCells%(several*len(columns))
	full, spare := make(chan *batch, 2), make(chan *batch, 4)
	for range cap(spare) {
		spare <- &batch{text: make([]byte, 0, 1)} // SQLite takes no text at all for NULL.
	}
	go func() {
		defer close(full)
		b := <-spare
		for row := range rows {
			for _, value := range row {
				b.add(value)
			}
			if len(b.cells) == size {
				full <- b
				b = <-spare
			}
		}
		full <- b
	}()
	var status C.int
	for b := range full {
		sql := insertOf(several)
		if len(b.cells) < size {
			sql = insertOf(1)
		}
		if status == 0 {
			status = C.chief_insert(chars(unsafe.StringData(sql)), C.int(len(sql)), unsafe.SliceData(b.cells), C.int(len(b.cells)), chars(unsafe.SliceData(b.text)))
		}
		b.cells, b.text = b.cells[:0], b.text[:0]
		spare <- b
	}
	if status != 0 {
		return db.explain(sqlite3.Error{Code: sqlite3.ErrNo(status)})
	}
	return nil
}

func chars(first *byte) *C.char { return (*C.char)(unsafe.Pointer(first)) }
