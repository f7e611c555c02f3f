package table

import (
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"chief/tools/table/sheet"
	"chief/words"
)

const (
	resultSheet  = "Result"
	workbookMIME = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	maxExactInt  = 999_999_999_999_999 // a spreadsheet rounds what is longer
)

// workbookWriter holds the rows until their types are known.
type workbookWriter struct {
	columns  []*column
	keepTags bool
	fields   []*field
	rows     [][]any
	bytes    int

	book   *excelize.File
	styles map[sheet.Format]int
}

func (w *workbookWriter) add(row []any) error {
	w.rows = append(w.rows, row)
	if len(w.rows)*len(row) > maxWorkbookCells {
		return plain(fmt.Sprintf("The result has more than %s cells, too many for a workbook. Use CSV.", words.Number(maxWorkbookCells)))
	}
	for _, value := range row {
		text, _ := value.(string)
		if w.bytes += len(text); w.bytes > maxOutputBytes {
			return errTooLong
		}
		if utf8.RuneCountInString(text) > excelize.TotalCellChars {
			return plain("A cell of the result is too long for a workbook. Use CSV.")
		}
	}
	return nil
}

func (w *workbookWriter) finish() (File, error) {
	w.book, w.styles = excelize.NewFile(), map[sheet.Format]int{}
	var kept keptTags
	if w.keepTags {
		kept = findTags(w.columns, w.rows, w.fields)
	}
	err := errors.Join(
		w.book.SetSheetName("Sheet1", resultSheet),
		w.book.SetPanes(resultSheet, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
	)
	for i := range w.columns {
		err = errors.Join(err, w.writeHeader(i, kept.column(i)))
	}
	for r := 0; r < len(w.rows) && err == nil; r++ {
		for i := range w.columns {
			err = errors.Join(err, w.writeCell(r, i, kept.cell(r, i)))
		}
	}
	if err != nil {
		return File{}, err
	}
	file, err := w.book.WriteToBuffer()
	if err != nil {
		return File{}, err
	}
	return File{Name: "result.xlsx", MIME: workbookMIME, Data: file.Bytes()}, nil
}

func (w *workbookWriter) writeHeader(i int, tags sheet.Tags) error {
	letter, _ := excelize.ColumnNumberToName(i + 1) // SQLite has fewer columns than a workbook.
	style := &excelize.Style{Font: &excelize.Font{Bold: true, Family: "Calibri", Size: 11}, Border: []excelize.Border{{Type: "bottom", Color: "808080", Style: 1}}}
	if typ := w.columns[i].typ; typ.IsNumeric() || typ.IsCalendar() {
		style.Alignment = &excelize.Alignment{Horizontal: "right"}
	}
	id, err := w.book.NewStyle(style)
	return errors.Join(err,
		w.book.SetColWidth(resultSheet, letter, letter, min(cmp.Or(tags.Width, w.fittingWidth(i)), excelize.MaxColumnWidth)),
		w.book.SetCellStr(resultSheet, letter+"1", w.columns[i].label),
		w.book.SetCellStyle(resultSheet, letter+"1", letter+"1", id),
		w.comment(letter+"1", tags.Comment),
	)
}

func (w *workbookWriter) fittingWidth(i int) float64 {
	longest := utf8.RuneCountInString(w.columns[i].label)
	for _, row := range w.rows {
		longest = max(longest, utf8.RuneCountInString(show(row[i])))
	}
	return float64(min(max(longest+4, 10), 60))
}

// writeCell never writes a formula: text is stored as text, whatever it starts with.
func (w *workbookWriter) writeCell(r, i int, tags sheet.Tags) error {
	name, _ := excelize.CoordinatesToCellName(i+1, r+2)
	value, format := cellValue(w.rows[r][i], w.columns[i].typ)
	if value == nil {
		return w.comment(name, tags.Comment)
	}
	if err := errors.Join(w.book.SetCellValue(resultSheet, name, value), w.comment(name, tags.Comment)); err != nil {
		return err
	}
	if _, isText := value.(string); isText || tags.Format.ShowsDate() == w.columns[i].typ.IsCalendar() {
		format = cmp.Or(tags.Format, format)
	}
	return w.format(name, format)
}

// cellValue gives a value the type and format that keep it whole in a spreadsheet.
func cellValue(value any, typ sheet.Type) (any, sheet.Format) {
	switch v := value.(type) {
	case int64:
		if v > maxExactInt || v < -maxExactInt {
			return show(v), sheet.Format{}
		}
		return v, sheet.Format{Code: "0"} // General shows a long id as 1.23457E+11.
	case string:
		t, ok := parseDate(v)
		switch {
		case !ok || !typ.IsCalendar() || t.Year() <= 1900:
			return v, sheet.Format{Code: "@"}
		case typ == sheet.Date:
			return t, sheet.Format{Code: "yyyy-mm-dd"}
		}
		return t, sheet.Format{Code: "yyyy-mm-dd hh:mm:ss"}
	}
	return value, sheet.Format{}
}

func (w *workbookWriter) format(cell string, format sheet.Format) (err error) {
	id, known := w.styles[format]
	if !known {
		style := &excelize.Style{NumFmt: format.ID}
		if format.Code != "" {
			style.CustomNumFmt = &format.Code
		}
		if id, err = w.book.NewStyle(style); err != nil {
			return err
		}
		w.styles[format] = id
	}
	return w.book.SetCellStyle(resultSheet, cell, cell, id)
}

func (w *workbookWriter) comment(cell string, comment sheet.Comment) error {
	if comment.Text == "" {
		return nil
	}
	return w.book.AddComment(resultSheet, excelize.Comment{Cell: cell, Author: cmp.Or(comment.Author, "chief"), Text: comment.Text})
}
