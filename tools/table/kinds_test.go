package table

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// example is a file, a query, the rows that it must give, and what the person must be told: nothing, if told is empty.
type example struct{ file, sql, rows, told string }

func wantOutcomes(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		got := outcome(jobOn("SELECT "+e.sql, e.file))
		rows, told, _ := strings.Cut(got, " // ")
		if strings.HasPrefix(got, "refused") {
			rows, told = "refused", got
		}
		if rows != e.rows || !strings.Contains(told, e.told) || e.told == "" && told != "" {
			t.Errorf("%s: got %s\nwant %s // %s", name, got, e.rows, e.told)
		}
	}
}

func columnFile(name string, cells ...string) string {
	rows := []string{"item\t" + name}
	for i, cell := range cells {
		rows = append(rows, fmt.Sprintf("%c\t%s", 'a'+i, cell))
	}
	return strings.Join(rows, "\n")
}

const sumOfAmount = "sum(amount) FROM source"

func TestUsualSpellings(t *testing.T) {
	amounts := func(cells ...string) string { return columnFile("amount", cells...) }
	wantOutcomes(t, map[string]example{
		"debits":              {amounts("300.25 DR", "1,000.00CR", "$50.00 Dr."), sumOfAmount, "649.75", "debits as negative"},
		"debits in front":     {amounts("Dr 30.00", "Cr 100.00"), sumOfAmount, "70", "debits as negative"},
		"Soll und Haben":      {amounts("30,50 S", "1.000,00 H"), sumOfAmount, "969.5", "debits as negative"},
		"only credits marked": {amounts("30.00", "70.00", "25.00 CR"), sumOfAmount, "75", "credits, which I read as negative"},
		"currency code":       {amounts("SAR 1,000.50", "20 SAR", "-SAR 3.00"), sumOfAmount, "1017.5", ""},
		"code and sign":       {amounts("€5", "EUR 6", "7 Euro"), sumOfAmount, "18", ""},
		"no cents":            {amounts("12,-", "5,50"), sumOfAmount, "17.5", ""},
		"some percentages":    {amounts("5%", "7"), sumOfAmount, "7.05", "mixes percentages"},
		"two codes":           {amounts("THB 5", "KES 6"), sumOfAmount, "refused", "THB and KES"},
		"names like codes":    {amounts("TOP 10", "TOP 40"), "amount FROM source", "TOP 10|TOP 40", ""},
		"three decimals":      {amounts("1,659 €", "1,789 €"), "max(amount) FROM source", "refused", "decimal mark"},
		"unit":                {amounts("1.5 kg", "12kg", "3 kgs"), sumOfAmount, "16.5", "is in kg"},
		"two units":           {amounts("1.5 kg", "500 g"), sumOfAmount, "refused", "kg and g"},
		"millions or metres":  {amounts("5m", "7m"), sumOfAmount, "refused", "not a number"},
		"minutes":             {amounts("90 min", "45 mins"), sumOfAmount, "135", "is in min"},
		"spoken durations":    {amounts("1h 30m", "45 min", "2 hours", "PT15M"), sumOfAmount, "4.5", "in hours"},
		"long durations":      {amounts("1:30", "26:45:00"), sumOfAmount, "28.25", "in hours"},
		"named durations":     {columnFile("Time spent", "1:30", "0:45"), `sum("Time spent") FROM source`, "2.25", "in hours"},
		"times of day":        {columnFile("start", "9:05", "14:30"), "min(start), hour(max(start)) FROM source", "09:05,14", ""},
		"zones": {
			columnFile("sent", "2024/06/01 9:05:11 PM GMT-4", "1 Jun 2024 10:00 CEST", "2024-06-01 10:00:00 +0530", "Sat, 1 Jun 2024 10:00:00 +0100 (BST)"),
			"sent FROM source", "2024-06-02 01:05:11|2024-06-01 08:00:00|2024-06-01 04:30:00|2024-06-01 09:00:00", "UTC",
		},
		"ambiguous zone":      {columnFile("sent", "2024-06-01 10:00 IST"), "month(sent) FROM source", "refused", "not dates"},
		"compact dates":       {columnFile("ValueDate", "20240229", "20241105"), "ValueDate FROM source", "2024-02-29|2024-11-05", "read as dates"},
		"serials, named":      {columnFile("Date of birth", "25569", "36526"), `"Date of birth" FROM source`, "1970-01-01|2000-01-01", "read as dates"},
		"serials, by use":     {columnFile("Fällig", "45306", "45325.5"), "month(Fällig) FROM source", "1|2", "read as dates"},
		"serials, compared":   {columnFile("Due", "45306", "45325"), "item FROM source WHERE Due > '2024-02-01'", "b", "read as dates"},
		"serials, only shown": {columnFile("Due", "45306", "45325"), "Due FROM source", "45306|45325", "could be dates"},
		"salaries":            {columnFile("Salary to date", "45306", "45325"), `"Salary to date" FROM source`, "45306|45325", ""},
		"versions by name":    {columnFile("Affects Version/s", "2.10", "2.9"), `"Affects Version/s" FROM source`, "2.10|2.9", ""},
		"versions by clash":   {columnFile("iOS", "16.1", "16.10", "17.2"), "count(DISTINCT iOS) FROM source", "3", ""},
		"versions by length":  {columnFile("App", "3.30", "3.3", "3.3.1"), "count(DISTINCT App) FROM source", "3", ""},
		"prices are none":     {columnFile("price", "16.1", "16.10", "9"), "price FROM source ORDER BY 1", "9|16.1|16.1", ""},
	})
}

func TestRowsThatAreNotData(t *testing.T) {
	const head, both = "item,amount\n", "count(*), sum(amount) FROM source"
	wantOutcomes(t, map[string]example{
		"subtotals":          {head + "a,1\nb,4\nNorth Total,5\nc,7\nSouth Total,7\nGrand Total,12\n", both, "3,12", "3 rows of totals"},
		"nested":             {head + "a,1\nb,4\nTotal x,5\nc,7\nd,2\nTotal y,9\nTotal xy,14\ne,3\nTotal z,3\nTotal,17\n", both, "5,17", "5 rows of totals"},
		"total on top":       {head + "Total,12\na,5\nb,7\n", both, "2,12", "line 2 has “Total, 12”"},
		"subtotals on top":   {head + "Total,15\nTotal x,12\na,5\nb,7\nTotal y,3\nc,1\nd,2\n", both, "4,15", "3 rows of totals"},
		"in a later column":  {"region,item,amount\nN,a,1\nN,b,4\nN,Total,5\nS,c,2\n", both, "3,7", "1 row of totals"},
		"in Japanese":        {head + "a,1\nb,4\n合計,5\n", both, "2,5", "1 row of totals"},
		"average":            {head + "a,1\nb,4\nTotal,5\nAverage,2.5\n", both, "2,5", "2 rows of totals"},
		"unlabelled":         {head + "a,1\nb,4\n,5\nc,2\nd,6\n,8\n", both, "4,13", "2 rows of totals"},
		"balances":           {"date,text,amount\n2024-01-01,Opening Balance,900\n2024-01-02,Fee,-5\n2024-01-03,Pay,50\n2024-01-31,Closing balance,945\n", both, "2,45", "2 rows of totals"},
		"dated balances":     {head + "Beginning balance as of 1 May,90\na,5\nBalance at 31 May,95\n", both, "1,5", "2 rows of totals"},
		"profit":             {head + "a,100\nb,20\nTotal in,120\nc,30\nd,5\nTotal out,35\nProfit,85\n", both, "4,155", "3 rows of totals"},
		"statistics":         {head + "Max,1\nb,4\nSum,5\nCount,2\nMax,4\n", both, "2,5", "3 rows of totals"},
		"footer of details":  {"item,stage,amount\na,won,1\nb,won,4\n\nFilter,Stage = won,\nOwner,Ann,\n", both, "2,5", "2 rows below"},
		"a closing sentence": {head + "a,1\nb,4\nAll figures are before tax\n", both, "2,5", "1 row below"},
		"a rule of dashes":   {head + ",-\na,1\nb,4\n", both, "2,5", "row of units"},
		"unknown label":      {head + "a,1\nb,4\nc,6\nJumla,11\n", both, "4,22", "equals the sum"},
		"does not add up":    {head + "a,1\nb,4\nTotal due,6\n", both, "3,11", "may be a total"},
		"a name like totals": {head + "a,5\nTotal Gas,5\nb,1\nTotal Gas,8\nTotal Gas,3\nTotal Gas,40\nTotal Gas,9\n", both, "7,71", ""},
		"a missing label":    {head + "a,1\nb,4\n,7\n", both, "3,12", ""},
		"footer":             {head + "a,1\nb,4\n\nInternal\nPrinted by,Ann\nCopyright 2024, Acme, Inc.\nAcme\n", both, "2,5", "4 rows below"},
		"footer with no gap": {head + "a,1\nb,4\nTotal records:,2\n", both, "2,5", "1 row below"},
		"page breaks":        {head + "a,1\nb,4\nPage 1 of 2\n\nStock list\n" + head + "c,2\nPage 2 of 2\n", both, "3,7", "2 rows between"},
		"groups set apart":   {head + "a,1\nb,4\n\nc,2\nd,pending\n\ne,9\n", both, "5,16", "counted as blank"},
		"second header":      {"id,Which days?,,amount\n,Mon,Tue,Response\n7,Mon,,1\n8,,Tue,4\n", `count("Which days? Tue"), sum("amount Response") FROM source`, "1,5", "second row"},
		"groups above":       {"Region,2023,,2024,\n,Units,Value,Units,Value\nN,1,2,3,4\nS,5,6,7,9\n", `count(*), sum("2024 Value") FROM source`, "2,13", "second row"},
		"three header rows":  {"StartDate,Q1,Q2\nStart Date,How old?,How tall?\n{a},{b},{c}\n2024-01-02,30,170\n2024-01-03,40,180\n", "count(*), sum(Q1) FROM source", "2,70", "second row"},
		"words for figures":  {"name,amount,bonus\nAnn,absent,excused\nBob,5,1\nCy,6,2\nDi,7,3\n", both, "4,18", "counted as blank"},
		"details above":      {"Account,12345\nHolder,Ann Lee\nBalance,500\n\n" + head + "a,1\nb,4\n", both, "2,5", "3 rows above"},
		"details, no gap":    {"Client,Acme\nQuarter,Spring\n" + head + "a,1\nb,4\n", both, "2,5", "2 rows above"},
	})
	job := jobOn("SELECT "+both, head+"a,1\nb,4\nTotal,5\n")
	job.AllRows = true
	wantEqual(t, outcome(job), "3,10")
}

func TestTwoTablesOnASheetAreTwoTables(t *testing.T) {
	const both = "(SELECT sum(amount) FROM source), (SELECT sum(units) FROM source_table2)"
	wantOutcomes(t, map[string]example{
		"stacked":      {"item,amount\na,1\nb,4\n\nproduct,units\nx,30\ny,40\n", both, "5,70", "2 tables"},
		"titled":       {"Costs\n\nitem,amount\na,1\nb,4\nTotal,5\n\nStock\nproduct,colour,units\nx,red,30\ny,blue,40\n", both, "5,70", "2 tables"},
		"far down":     {"item,amount\n" + strings.Repeat("a,1\n", 300) + "\nproduct,colour,units\nx,red,30\ny,blue,40\n", both, "300,70", "2 tables"},
		"side by side": {"item,amount,,product,units\na,1,,x,30\nb,4,,y,40\nc,2,,,\n", both, "7,70", "2 tables"},
		"no gap":       {"item,amount\na,1\nb,4\nproduct,units\nx,30\ny,40\n", both, "5,70", "2 tables"},
		"a year above": {"region,amount\na,1\nb,4\n\nregion,2025\nx,30\ny,40\n", sumOfAmount, "5", "2 tables"},
		"same header":  {"item,amount\na,1\nb,4\n\nitem,amount\nx,30\ny,40\n", sumOfAmount, "75", "2 tables or pages with the same header"},
		"a spacer":     {"item,amount,,units,price\na,1,,30,2\nb,4,,40,3\n", "sum(amount * units) FROM source", "190", ""},
		"too many":     {strings.Repeat("item,amount\na,1\nb,4\n\nproduct,units\nx,1\ny,2\n\nname,age\nz,3\nw,4\n\n", 2000), "1 FROM source", "refused", "more than 20 tables"},
	})
}

// workbookOf writes rows to a sheet, and lets edit change it.
func workbookOf(t *testing.T, rows [][]any, edit func(book *excelize.File, format func(cells, code string) error) error) string {
	book := excelize.NewFile()
	var err error
	for i, row := range rows {
		err = errors.Join(err, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	err = errors.Join(err, edit(book, func(cells, code string) error {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		return errors.Join(err, book.SetCellStyle("Sheet1", cells[:2], cells[len(cells)-2:], style))
	}))
	file, writeErr := book.WriteToBuffer()
	if err := errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestWhatOnlyAWorkbookKnows(t *testing.T) {
	type formatter = func(cells, code string) error
	rows := [][]any{{"item", "amount"}, {"a", 0.25}, {"b", 0.5}, {"Personnel", 0.75}}
	wantOutcomes(t, map[string]example{
		"hidden row": {workbookOf(t, rows, func(b *excelize.File, _ formatter) error { return b.SetRowVisible("Sheet1", 3, false) }), sumOfAmount, "1.5", "1 row that the sheet hides"},
		"currencies": {workbookOf(t, rows, func(_ *excelize.File, format formatter) error {
			return errors.Join(format("B2", `[$£-809]0.00`), format("B3:B4", `0.00\ "CHF"`))
		}), sumOfAmount, "1.5", "CHF and £"},
		"one currency": {workbookOf(t, rows, func(_ *excelize.File, format formatter) error {
			return errors.Join(format("B2", `[$€-407]0.00`), format("B3:B4", `[$-409]0 "EUR"`))
		}), sumOfAmount, "1.5", ""},
		"elapsed time": {workbookOf(t, rows, func(_ *excelize.File, format formatter) error { return format("B2:B4", "[h]:mm") }), sumOfAmount, "36", "in hours"},
		"formula":      {workbookOf(t, rows, func(b *excelize.File, _ formatter) error { return b.SetCellFormula("Sheet1", "B4", "SUM(B2:B3)") }), sumOfAmount, "0.75", "Personnel"},
	})
}

func TestOtherFormats(t *testing.T) {
	wantOutcomes(t, map[string]example{
		"separator in quotes": {"id,amount,steps\n1,5,\"a|b\nc|d\ne|f\ng|h\ni|j\"\n", sumOfAmount, "5", ""},
		"commas in cells":     {"item;amount\na, b, c;1,5\nd, e, f;2,5\n", sumOfAmount, "4", ""},
		"backslash quotes":    {`item,amount` + "\n" + `"6\", \"wide\"",1` + "\n" + `"a\\",2`, "item FROM source", `6", "wide"|a\`, ""},
		"late backslash":      {"item,amount\n" + strings.Repeat("a,1\n", 300) + `"6\" x, y",2`, sumOfAmount, "302", ""},
		"paths":               {`item,amount` + "\n" + `"C:\a\",1` + "\n" + `"D:\",2`, "item FROM source", `C:\a\|D:\`, ""},
		"not UTF-8":           {"item,amount\nK\xf6ln,1\n", "item FROM source", "Köln", "read as windows-1252"},
		"HTML": {
			`<html><body><table><tr><td><table><tr><td colspan=3>Report<tr><th>region<th>item<th>amount<tr><td rowspan=2>N&amp;E<td>a<br>b<td>1,200.50
			<tr><td><b>c</b><td>&nbsp;4<tr><td colspan=2>Total<td>1,204.50</table></table>`, "* FROM source", "N&E,a b,1200.5|N&E,c,4", "1 row of totals",
		},
		"JSON":         {`[{"item": "a", "amount": 1.234, "tags": ["x"]}, {"amount": null, "item": "Total", "ok": true}]`, "* FROM source", `a,1.234,["x"],|Total,,,true`, ""},
		"wrapped JSON": {`{"page": 1, "data": [{"amount": 1}, {"amount": 2}]}`, sumOfAmount, "3", ""},
		"fenced JSON":  {"```json\n// an export\n[{\"amount\": 1}, {\"amount\": 2}]\n```", sumOfAmount, "3", ""},
		"JSON lines":   {"{\"amount\": 1}\n{\"amount\": 2}\n", sumOfAmount, "3", ""},
		"JSON rows":    {`[["item", "amount"], ["a", 1], ["b", 2]]`, sumOfAmount, "3", ""},
		"cut JSON":     {`[{"amount": 1}, {"amount": 2}`, sumOfAmount, "refused", "not valid JSON"},
	})
}

// A large file is skimmed, which must not change what it gives.
func TestALargeFileIsReadAsASmallOneIs(t *testing.T) {
	const rows = 12_000
	body := "item,sent,due,amount,note\n" + strings.Repeat("a,01/02/2024,01/31/2024,1.5,"+strings.Repeat("x", 70)+"\n", rows)
	wantOutcomes(t, map[string]example{
		"plain":          {body, "count(*), sum(amount) FROM source", "12000,18000", ""},
		"other columns":  {body, "DISTINCT month(sent) FROM source", "1", ""},
		"total and foot": {body + "Total,,,18000,\n\nMade by us\n", "count(*), sum(amount) FROM source", "12000,18000", "1 row of totals"},
		"late text":      {body + "b,,,soon,y\n", sumOfAmount, "18000", "line 12002 has “soon”"},
	})
}

func TestASavedTransformNamesOtherTypesAndFewerRows(t *testing.T) {
	job := jobOn("SELECT count(*) FROM source WHERE amount LIKE '%Dr'", "item,amount\na,5.00 Dr\nb,7.00 Cr\nSubtotal,2.00 Cr\n")
	job.Expect = []Shape{{Sheets: []Sheet{{Rows: 3, Columns: []Column{{Name: "item", Type: "text"}, {Name: "amount", Type: "text"}}}}}}
	got := outcome(job)
	wantIn(t, got, "“amount” was of type text when this transform was saved, and is now of type number")
	wantIn(t, got, "now leaves out 1 row of file1, and left out 0 when it was saved")
	wantIn(t, got, "line 4 has “Subtotal, 2.00 Cr”")
}

func TestAFirstRowThatMayBeDataIsHiddenOrShown(t *testing.T) {
	for file, want := range map[string]string{
		"Ann Lee,away,unknown\nBob Ray,52,3\nCy Fox,49,2\n": `"column_1" text, "column_2" integer, "column_3" integer []`,
		"K7,away\nBob,52\nCy,49\n":                          `"K7" text, "away" integer [I took “K7, away” for the column names, which the model sees. Tell me if that is data.]`,
		"Full name,Net salary\nBob Ray,52\nCy Fox,49\n":     `"Full name" text, "Net salary" integer []`,
	} {
		result, err := answer(request{Job: jobOn("", file), ShapeOnly: true})
		wantEqual(t, fmt.Sprint(result.Shape.Text(), " ", result.Notes, err), "source (2 rows): "+want+" <nil>")
	}
}

func TestOfficeSamples(t *testing.T) {
	dir := os.Getenv("CHIEF_SAMPLES_DIR")
	if dir == "" {
		t.Skip("CHIEF_SAMPLES_DIR is not set")
	}
	const count = "count(*) FROM source"
	examples := map[string]example{}
	for _, e := range []example{
		{"bank-dr-cr.csv", sumOfAmount, "1499.5", "debits"},
		{"dirhams.csv", sumOfAmount, "2050", ""},
		{"timesheet.xlsx", "sum(Hours) FROM source", "29", "in hours"},
		{"ticks.xlsx", "sum(Done) FROM source", "2", ""},
		{"budget-subtotals.xlsx", "sum(Jan) FROM source", "165", "3 rows of totals"},
		{"autosum.xlsx", sumOfAmount, "183", "1 row of totals"},
		{"bank-closing-balance.csv", "sum(Betrag) FROM source", "1379.5", "2 rows of totals"},
		{"crm-footer.csv", count, "3", "5 rows below"},
		{"survey-two-headers.csv", count, "3", "second row"},
		{"two-tables.xlsx", sumOfAmount, "30", "2 tables"},
		{"filtered.xlsx", sumOfAmount, "35", "hides"},
		{"shift-jis.csv", count, "2", "not UTF-8"},
		{"gbk.csv", count, "2", "not UTF-8"},
		{"windows-1251.csv", count, "2", "not UTF-8"},
		{"one-stray-byte.csv", count, "4", "not UTF-8"},
		{"form-timestamps.csv", "month(Timestamp) FROM source", "3|4", "UTC"},
		{"compact-dates.csv", "month(Date) FROM source", "3|4", "as dates"},
		{"fuel-prices.csv", "max(Price) FROM source", "refused", "decimal mark"},
		{"jira-versions.csv", `count(DISTINCT "Fix Version/s") FROM source`, "3", ""},
		{"currency-formats.xlsx", sumOfAmount, "300", "$ and €"},
		{"inline-with-value.xlsx", "sum(Units) FROM source", "19", ""},
		{"semicolons-in-quotes.csv", count, "2", ""},
		{"backslash-quotes.csv", "name FROM source", `Desk 48" wide, oak|Lamp`, ""},
		{"rupees.csv", sumOfAmount, "1358023.5", ""},
		{"details-above.xlsx", sumOfAmount, "6", "2 rows above"},
		{"comma-table.txt", "sum(Salary) FROM source", "160000", ""},
		{"headerless.csv", "count(column_2) FROM source", "2", "Tell me if it is data"},
	} {
		data, err := os.ReadFile(filepath.Join(dir, "office", e.file))
		if err != nil {
			t.Fatal(err)
		}
		if filepath.Ext(e.file) == ".txt" && !IsTabular(string(data)) {
			t.Errorf("%s would reach the model as text", e.file)
		}
		examples[e.file] = example{string(data), e.sql, e.rows, e.told}
	}
	wantOutcomes(t, examples)
}
