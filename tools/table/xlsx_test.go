package table

import (
	"bytes"
	"errors"
	"testing"

	"github.com/xuri/excelize/v2"
)

const euros = `#,##0.00 "€"`

func taggedWorkbook(t *testing.T) string {
	book := excelize.NewFile()
	_, err := book.NewSheet("Q1 Targets")
	style, styleErr := book.NewStyle(&excelize.Style{CustomNumFmt: new(euros)})
	err = errors.Join(err, styleErr,
		book.SetSheetRow("Sheet1", "A1", &[]any{"team", "id", "amount"}),
		book.SetSheetRow("Sheet1", "A2", &[]any{"red", 1, 1234.5}),
		book.SetSheetRow("Sheet1", "A3", &[]any{"red", 2, -20}),
		book.SetSheetRow("Q1 Targets", "A1", &[]any{"team", "target"}),
		book.SetSheetRow("Q1 Targets", "A2", &[]any{"Red", 1000}),
		book.SetCellStyle("Sheet1", "C2", "C3", style),
		book.SetColWidth("Sheet1", "C", "C", 33),
		book.AddComment("Sheet1", excelize.Comment{Cell: "C1", Author: "Ann", Text: "Net of tax"}),
		book.AddComment("Sheet1", excelize.Comment{Cell: "C3", Author: "Ann", Text: "A refund"}),
	)
	file, writeErr := book.WriteToBuffer()
	if err := errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// cellFacts is what a spreadsheet program would find in a cell.
type cellFacts struct {
	Shown, Formula, Comment string
	Width                   float64
}

func inspect(t *testing.T, result Result, cell string) (facts cellFacts) {
	t.Helper()
	book, err := excelize.OpenReader(bytes.NewReader(result.File.Data))
	if err != nil {
		t.Fatal(err)
	}
	var errs [4]error
	var comments []excelize.Comment
	facts.Shown, errs[0] = book.GetCellValue(resultSheet, cell)
	facts.Formula, errs[1] = book.GetCellFormula(resultSheet, cell)
	facts.Width, errs[2] = book.GetColWidth(resultSheet, cell[:1])
	comments, errs[3] = book.GetComments(resultSheet)
	if err := errors.Join(errs[:]...); err != nil {
		t.Fatal(err)
	}
	for _, comment := range comments {
		if comment.Cell == cell {
			facts.Comment = comment.Text
		}
	}
	return facts
}

func TestSheetsAreJoined(t *testing.T) {
	job := jobOn("SELECT sum(amount) - target AS over FROM source JOIN source_q1_targets USING (team)", taggedWorkbook(t))
	wantEqual(t, lines(run(t, job)), "over|214.5")
	shape, _, err := Describe(t.Context(), job.Inputs[0])
	wantEqual(t, err, nil)
	wantIn(t, shape.TextAs("source2"), "\n"+`source2_q1_targets (sheet "Q1 Targets", 1 row): "team" text, "target" integer`)
}

func TestTagsFollowNamesAndKeys(t *testing.T) {
	job := jobOn("SELECT amount, team, id, '=1+1' note FROM source ORDER BY amount", taggedWorkbook(t))
	job.KeepTags = true
	sorted := run(t, job)
	wantEqual(t, inspect(t, sorted, "A1"), cellFacts{Shown: "amount", Comment: "Net of tax", Width: 33})
	wantEqual(t, inspect(t, sorted, "A2"), cellFacts{Shown: "-20.00 €", Comment: "A refund", Width: 33})
	wantEqual(t, inspect(t, sorted, "D2"), cellFacts{Shown: "=1+1", Width: 10})

	job.KeepTags, job.Format = false, "xlsx"
	wantEqual(t, inspect(t, run(t, job), "A2"), cellFacts{Shown: "-20", Width: 10})

	job.KeepTags, job.SQL = true, "SELECT team, sum(amount) amount FROM source GROUP BY 1"
	wantEqual(t, inspect(t, run(t, job), "B2"), cellFacts{Shown: "1,214.50 €", Width: 33})
}
