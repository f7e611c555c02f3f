package sheet

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/xuri/excelize/v2"
)

func must(tb testing.TB, errs ...error) {
	tb.Helper()
	if err := errors.Join(errs...); err != nil {
		tb.Fatal(err)
	}
}

func sampleWorkbook(tb testing.TB) []byte {
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	postcode, styleErr := book.NewStyle(&excelize.Style{CustomNumFmt: new("00000")})
	must(tb, err, styleErr,
		book.SetCellStr("Sheet1", "A1", "Exported from the ledger"),
		book.SetCellStr("Data", "B1", "Quarterly sales"),
		book.SetSheetRow("Data", "B3", &[]any{"region", "zip", "sold", "amount", "paid"}),
		book.SetSheetRow("Data", "B4", &[]any{"North", 501, time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC), 1.234, true}),
		book.SetSheetRow("Data", "B5", &[]any{nil, 90210, "2024-03-04", "1,000.50", false}),
		book.SetCellStyle("Data", "C4", "C5", postcode),
		book.MergeCell("Data", "B4", "B5"),
	)
	file, err := book.WriteToBuffer()
	must(tb, err)
	return file.Bytes()
}

func TestWorkbook(t *testing.T) {
	wantDump(t, string(sampleWorkbook(t)), Options{},
		"region text|zip text|sold date|amount number|paid text\nNorth|00501|2024-01-02|1.234|TRUE\nNorth|90210|2024-03-04|1000.5|FALSE")
}

func TestFormulaWithNoValueIsNotTakenForBlank(t *testing.T) {
	book := excelize.NewFile()
	must(t, book.SetSheetRow("Sheet1", "A1", &[]any{"qty", "total"}), book.SetCellInt("Sheet1", "A2", 2), book.SetCellFormula("Sheet1", "B2", "A2*2"))
	file, err := book.WriteToBuffer()
	must(t, err)
	if _, err := dump(file.String(), Options{}); err == nil || !strings.Contains(err.Error(), "formulas that were saved with no values") {
		t.Errorf("got %v", err)
	}
}

// FuzzWorksheet reaches the XML that checksums keep FuzzRead from changing.
func FuzzWorksheet(f *testing.F) {
	f.Add(`<w><col min="1" max="2" width="9"/><row r="1"><c t="s"><v>0</v></c><c t="inlineStr"><is><t>b</t></is></c></row>` +
		`<row><c r="A2" s="1"><f>1</f><v>45000.5</v></c></row><row><c r="B3"><v>1</v></c></row><mergeCell ref="A2:A3"/></w>`)
	f.Fuzz(func(t *testing.T, xml string) {
		book := workbook{files: fstest.MapFS{"s.xml": {Data: []byte(xml)}}, strings: []string{"name"}, formats: []Format{{}, {ID: 14}}}
		g, err := book.readSheet("s", "s.xml")
		if err != nil {
			return
		}
		if table, err := findTable(g, Options{}, false); err == nil && table != nil {
			if len(table.Columns) == 0 {
				t.Fatal("a table with no columns")
			}
			table.ColumnTags(table.Columns[0])
		}
	})
}
