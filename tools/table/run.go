package table

import (
	"bytes"
	"database/sql"
	"encoding/csv"
	"strings"

	_ "github.com/mattn/go-sqlite3" // the driver
)

func explain(err error) *Error {
	if err == nil {
		return nil
	}
	return &Error{ForModel: "The query failed.", ForPerson: err.Error()}
}

// answer handles plain CSV with a header row.
func answer(req request) (Result, error) {
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		return Result{}, err
	}
	db.SetMaxOpenConns(1)
	for i, in := range req.Job.Inputs {
		rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(in.Data, []byte("sep=,\n")))).ReadAll()
		if err != nil || len(rows) == 0 {
			return Result{}, plain("The file is not CSV.")
		}
		if req.ShapeOnly {
			return resultOf(rows), nil
		}
		if _, err := db.Exec("CREATE TABLE " + SourceName(i) + `("` + strings.Join(rows[0], `" NUMERIC,"`) + `" NUMERIC)`); err != nil {
			return Result{}, err
		}
		for _, row := range rows[1:] {
			args := make([]any, len(row))
			for j := range row {
				args[j] = row[j]
			}
			if _, err := db.Exec("INSERT INTO "+SourceName(i)+" VALUES(?"+strings.Repeat(",?", len(row)-1)+")", args...); err != nil {
				return Result{}, err
			}
		}
	}
	found, err := db.Query("SELECT * FROM (" + strings.TrimRight(req.Job.SQL, "; \n") + ")")
	if err != nil {
		return Result{}, err
	}
	names, _ := found.Columns()
	rows := [][]string{names}
	for found.Next() {
		row, into := make([]string, len(names)), make([]any, len(names))
		for j := range row {
			into[j] = &row[j]
		}
		if err := found.Scan(into...); err != nil {
			return Result{}, err
		}
		rows = append(rows, row)
	}
	return resultOf(rows), found.Err()
}

func resultOf(rows [][]string) Result {
	sheet := Sheet{Rows: len(rows) - 1}
	for _, name := range rows[0] {
		sheet.Columns = append(sheet.Columns, Column{Name: name, Type: "text"})
	}
	return Result{Shape: Shape{Sheets: []Sheet{sheet}}, File: File{"result.csv", "text/csv", FromRows(rows)}, Preview: rows[:min(len(rows), 11)]}
}
