package table

import (
	"bytes"
	"encoding/csv"
	"slices"
	"unicode/utf8"

	"chief/tools/table/sheet"
)

// byteOrderMark makes Excel read a CSV file as UTF-8.
const byteOrderMark = "\ufeff"

type csvWriter struct {
	file   bytes.Buffer
	out    *csv.Writer
	record []string
}

func newCSVWriter(header []string) *csvWriter {
	w := &csvWriter{record: make([]string, len(header))}
	w.file.WriteString(byteOrderMark)
	w.out = csv.NewWriter(&w.file)
	for i, name := range header {
		w.record[i] = sheet.Guard(name)
	}
	_ = w.out.Write(w.record) // A buffer takes every write.
	return w
}

func (w *csvWriter) add(row []any) error {
	if w.file.Len() > maxOutputBytes {
		return errTooLong
	}
	for i, value := range row {
		w.record[i] = sheet.Guard(show(value))
	}
	if len(row) == 1 && w.record[0] == "" { // Readers would skip an empty line.
		w.out.Flush()
		w.file.WriteString(`""`)
	}
	return w.out.Write(w.record)
}

// finish keeps the mark only where it is needed, as some programs take it for part of a name.
func (w *csvWriter) finish() (File, error) {
	w.out.Flush()
	data := w.file.Bytes()
	if len(data) > maxOutputBytes {
		return File{}, errTooLong
	}
	if text := data[len(byteOrderMark):]; !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf }) {
		data = text
	}
	return File{Name: "result.csv", MIME: "text/csv", Data: data}, w.out.Error()
}
