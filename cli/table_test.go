package cli

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"chief/tools/table"
)

func TestMain(m *testing.M) {
	table.ServeIfChild()
	os.Exit(m.Run())
}

func runTable(args ...string) (status int, out, told string) {
	var stdout, stderr bytes.Buffer
	status = Main(append([]string{"table"}, args...), &stdout, &stderr)
	return status, stdout.String(), stderr.String()
}

func withSalesFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("sales.csv", []byte("region,sold,amount\nZürich,01/02/2024,5\nBern,03/04/2024,7\nTotal,,12\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestTablePrintsRowsAndTellsTheRestApart(t *testing.T) {
	withSalesFile(t)
	for _, c := range []struct {
		args      []string
		status    int
		out, told string
	}{
		{[]string{"SELECT region FROM source"}, 0, "region\nZürich\nBern\n", "sales.csv: I left out 1 row of totals"},
		{[]string{"SELECT sum(amount) n FROM source", "--all-rows"}, 0, "n\n24\n", ""},
		{[]string{"SELECT month(sold) m FROM source"}, 1, "", "Give --date-order dmy or --date-order mdy."},
		{[]string{"SELECT month(sold) m FROM source", "--date-order", "dmy"}, 0, "m\n2\n4\n", ""},
		{[]string{"SELECT region, amount FROM source", "--pivot", "region,amount"}, 0, "Zürich,Bern\n5,7\n", ""},
		{[]string{"SELECT sum(region) FROM source"}, 1, "", "not a number, such as “Zürich”"},
		{[]string{"SELECT 1", "-o", "./sales.csv"}, 1, "", "would overwrite sales.csv"},
		{[]string{"SELECT 1", "-o", "out.pdf"}, 1, "", "ends in .csv or .xlsx"},
		{[]string{"SELECT 1", "--keep-tags"}, 1, "", "--keep-tags needs -o"},
		{[]string{"SELECT 1", "--pivot", "region"}, 1, "", "--pivot needs two"},
	} {
		if status, out, told := runTable(append(c.args, "sales.csv")...); status != c.status || out != c.out || !strings.Contains(told, c.told) {
			t.Errorf("%q gave %d, %q and %q; want %d, %q and %q", c.args, status, out, told, c.status, c.out, c.told)
		}
	}
}

func TestTableWritesAWorkbookAndAChart(t *testing.T) {
	withSalesFile(t)
	if status, out, told := runTable("SELECT region, amount FROM source", "sales.csv", "-o", "out.xlsx", "--chart", "out.png"); status != 0 || out != "" {
		t.Fatalf("got %d, %q and %q", status, out, told)
	}
	if chart, err := os.ReadFile("out.png"); !bytes.HasPrefix(chart, []byte("\x89PNG")) {
		t.Errorf("there is no chart: %v", err)
	}
	if _, out, told := runTable("SELECT sum(amount) n FROM source_result", "out.xlsx"); out != "n\n12\n" {
		t.Errorf("the workbook gave %q and %q", out, told)
	}
}

func TestTableProgressComesOnceASecond(t *testing.T) {
	var told bytes.Buffer
	now := time.Now()
	report := progressPrinter(console{err: &told}, func() time.Time { return now })
	for _, p := range []table.Progress{{Stage: "reading"}, {Stage: "loading", Rows: 50_000}, {Stage: "loading", Rows: 100_000}, {Stage: "querying"}} {
		now = now.Add(600 * time.Millisecond)
		report(p)
	}
	if want := "Loading: 50,000 rows…\nQuerying…\n"; told.String() != want {
		t.Errorf("got %q, want %q", told.String(), want)
	}
}
