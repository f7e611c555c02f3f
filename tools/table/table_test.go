package table

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	ServeIfChild()
	os.Exit(m.Run())
}

const sales = `id,region,customer,sold,amount
1,North,Zoë,2024-01-15,10.5
2, north ,ÉMILE  Roy,2024-02-03,20
3,South,Bob,2024-02-20,-4
4,South,Test,2024-10-01,7
`

func jobOn(sql string, files ...string) Job {
	job := Job{SQL: sql}
	for i, file := range files {
		job.Inputs = append(job.Inputs, Input{Name: fmt.Sprint("file", i+1), Data: []byte(file)})
	}
	return job
}

func run(t *testing.T, job Job) Result {
	t.Helper()
	result, err := Run(t.Context(), job)
	if err != nil {
		t.Fatalf("%s: %#v", job.SQL, err)
	}
	return result
}

// inputOf makes a result the source of another job, with the same names and types.
func inputOf(r Result) Input {
	return Input{Name: r.File.Name, Data: r.File.Data, Hidden: r.Hidden, Shape: &r.Shape}
}

func refusal(t *testing.T, job Job) *Error {
	t.Helper()
	result, err := Run(t.Context(), job)
	fault, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("%s gave %v, %v; want an Error", job.SQL, result.Preview, err)
	}
	return fault
}

// lines writes a result's preview as "a,b|1,2".
func lines(r Result) string {
	rows := make([]string, len(r.Preview))
	for i, row := range r.Preview {
		rows[i] = strings.Join(row, ",")
	}
	return strings.Join(rows, "|")
}

func wantIn(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestQueries(t *testing.T) {
	const managers = "region,manager\nNORTH,Ann\nSouth,Cy\n"
	for _, c := range []struct{ sql, want string }{
		{"SELECT region, sum(amount) t FROM source WHERE customer != 'test' GROUP BY 1; -- done", "region,t|North,30.5|South,-4"},
		{"SELECT id FROM source WHERE customer IN (' émile roy', 'ZOË')", "id|1|2"},
		{"SELECT id FROM source WHERE customer LIKE 'émile r%' OR customer REGEXP '^b.b$'", "id|2|3"},
		{"SELECT count(*) n FROM source", "n|4"},
		{"SELECT manager, count(*) n FROM source JOIN source2 USING (region) GROUP BY 1", "manager,n|Ann,2|Cy,2"},
		{"SELECT count(*) n FROM source NATURAL JOIN source2", "n|4"},
		{"SELECT median(amount) m, round(stddev(id), 3) s, percentile_cont(id, .25) p FROM source", "m,s,p|8.75,1.291,1.75"},
		{"SELECT round(2.675, 2) a, round(-1250, -2) b, round(-0.001, 1) c, .1 + .2 d, floor(-.5) e", "a,b,c,d,e|2.68,-1300,0,0.3,-1"},
		{"SELECT year(sold) y, quarter(sold) q, week(sold) w, weekday(sold) d FROM source WHERE id=4", "y,q,w,d|2024,4,40,2"},
		{`SELECT regexp_extract('a-12', '-(\d+)') a, regexp_replace('ab', '(a)', '$\1x') b`, "a,b|12,$axb"},
		{"SELECT upper(customer) c FROM source WHERE id = 1 AND lower(customer) = 'zoë'", "c|ZOË"},
	} {
		wantEqual(t, lines(run(t, jobOn(c.sql, sales, managers))), c.want)
	}
}

func TestIDsKeepTheirCase(t *testing.T) {
	result := run(t, jobOn("SELECT count(DISTINCT id) n FROM source", "id,qty\na0B5g00000XyZ,1\na0B5g00000xYZ,2\n"))
	wantEqual(t, lines(result), "n|2")
}

func TestTextAmongNumbersDoesNotSkewThem(t *testing.T) {
	const file = "name,amount\na,10\nb,20\nc,pending\n"
	result := run(t, jobOn("SELECT avg(amount) a, max(amount) m FROM source", file))
	wantEqual(t, lines(result), "a,m|15,20")
	wantEqual(t, result.Notes, []string{"“amount” has text in 1 row, counted as blank; line 4 has “pending”."})
	wantEqual(t, lines(run(t, jobOn("SELECT amount FROM source", file))), "amount|10|20|pending")
	wantIn(t, refusal(t, jobOn("SELECT sum(amount) FROM source", "name,amount\na,$1\nb,€2\n")).ForModel, "several currencies")
}

func TestOnlyASelectRuns(t *testing.T) {
	path := t.TempDir() + "/copy.db"
	for _, sql := range []string{
		"", "DELETE FROM source", "WITH x AS (SELECT 1) DELETE FROM source", "SELECT 1; SELECT 2",
		"VACUUM INTO '" + path + "'", "SELECT * FROM pragma_database_list",
	} {
		wantIn(t, refusal(t, jobOn(sql, sales)).ForModel, "only one SELECT")
	}
	wantIn(t, refusal(t, jobOn("SELECT load_extension('"+path+"')", sales)).ForModel, "not authorized")
}

func TestMisspeltColumnIsAnErrorEvenInQuotes(t *testing.T) {
	fault := refusal(t, jobOn(`SELECT sum("amont") FROM source`, sales))
	wantEqual(t, fault.MissingColumn, true)
	wantIn(t, fault.ForModel, `source has "id", "region"`)
}

func TestLimits(t *testing.T) {
	const endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) "
	wantEqual(t, refusal(t, jobOn(endless+"SELECT zeroblob(5000000) FROM r ORDER BY n DESC", sales)), errTooHungry)

	wide := jobOn(endless+"SELECT 'x' k, n, 1 v FROM r", sales)
	wide.Pivot = &Pivot{"n", "v"}
	wantIn(t, refusal(t, wide).ForModel, "more than 200 columns")

	large := Input{Path: t.TempDir() + "/large.csv"}
	if err := errors.Join(os.WriteFile(large.Path, nil, 0o600), os.Truncate(large.Path, MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	wantIn(t, refusal(t, Job{Inputs: []Input{large}}).ForModel, "201 MB of tables, and the limit is 200 MB")

	slow := jobOn(endless+"SELECT count(*) FROM r", sales)
	ctx, cancel := context.WithCancel(t.Context())
	slow.Progress = func(Progress) { cancel() }
	if _, err := Run(ctx, slow); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled job gave %v", err)
	}
	defer func(limit time.Duration) { timeLimit = limit }(timeLimit)
	timeLimit = 100 * time.Millisecond
	wantEqual(t, refusal(t, slow), errTooSlow)
}

func TestNoCellIsForTheModel(t *testing.T) {
	const named = "name,due,qty\nSECRET a,11/12/2031,777001\nSECRET b,12/11/2031,777002\n"
	files := []string{
		named, "SECRET title\n\n" + named, "SECRET a,777001\nSECRET b,777002\n", "SECRET a,SECRET x\nSECRET b,SECRET y\n",
		"name,qty\n\"SECRET,1\nb,2\n", "name;qty\nSECRET;777.001\nSECRET;777,5\nSECRET;777.5\n",
	}
	check := func(shape Shape, err error) {
		t.Helper()
		saved, _ := json.Marshal(shape)
		told := fmt.Sprint(shape.Text(), string(saved), err)
		for _, cell := range []string{"secret", "777", "2031"} {
			if strings.Contains(strings.ToLower(told), cell) {
				t.Errorf("the model is told %s", told)
			}
		}
	}
	for _, file := range files {
		shape, _, err := Describe(t.Context(), jobOn("", file).Inputs[0])
		check(shape, err)
		for _, sql := range []string{"SELECT * FROM source", "SELECT nothing_here FROM source"} {
			result, err := Run(t.Context(), jobOn(sql, file))
			check(result.Shape, err)
		}
	}
	for _, sql := range []string{"json_extract('{}', name)", "'a' REGEXP '(' || name", "json_extract('{}', '$' || qty)", "due"} {
		check(Shape{}, refusal(t, jobOn("SELECT "+sql+" FROM source", named)))
	}
}

func TestAmbiguousDatesMatterOnlyWhenUsed(t *testing.T) {
	const file = "due,qty\n01/02/2024,1\n03/04/2024,2\n"
	wantEqual(t, lines(run(t, jobOn("SELECT sum(qty) n FROM source", file))), "n|3")
	job := jobOn("SELECT month(due) m FROM source", file)
	fault := refusal(t, job)
	wantEqual(t, fault.Ask, "date_order")
	wantIn(t, fault.ForPerson, "line 2 has “01/02/2024”")
	job.DateOrder = "dmy"
	wantEqual(t, lines(run(t, job)), "m|2|4")
}

func TestMissedFilterShowsTheValues(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT * FROM source WHERE region = 'Nord'":                "No row has “Nord” in “region”. It has “North”, “South”.",
		"SELECT * FROM source WHERE region NOT IN ('south', 'try')": "No row has “try” in “region”. It has “North”, “South”.",
		"SELECT count(*) FROM source WHERE region LIKE 'w%'":        "The filter may have matched nothing. “region” has “North”, “South”.",
		"SELECT sum(amount) FROM source WHERE year(sold) = 2020":    "The filter may have matched nothing. “sold” has values from 2024-01-15 to 2024-10-01.",
		"SELECT * FROM source WHERE region = 'north'":               "",
	} {
		wantEqual(t, strings.Join(run(t, jobOn(sql, sales)).Notes, "\n"), want)
	}
}

func TestPivotHidesItsHeadings(t *testing.T) {
	job := jobOn("SELECT month(sold) m, region, sum(amount) total FROM source GROUP BY 1, 2", sales)
	job.Pivot = &Pivot{Columns: "region", Values: "total"}
	pivot := run(t, job)
	wantEqual(t, lines(pivot), "m,North,South|1,10.5,|2,20,-4|10,,7")
	wantEqual(t, pivot.Shape.Text(), `source (3 rows): "m" integer, "column_2" number, "column_3" number`)

	for _, in := range []Input{inputOf(pivot), {Data: pivot.File.Data, Hidden: pivot.Hidden}} {
		next := run(t, Job{SQL: "SELECT column_3, sum(column_2), column_2 AS first FROM source WHERE m = 2", Inputs: []Input{in}})
		wantEqual(t, lines(next), "South,sum(North),first|-4,20,20")
		wantEqual(t, next.Hidden, []string{"South", "sum(North)"})
		wantIn(t, refusal(t, Job{SQL: "SELECT x FROM source", Inputs: []Input{in}}).ForModel, `has "m", "column_2", "column_3".`)
	}

	job.SQL, job.Pivot = "SELECT month(sold) m, amount FROM source WHERE id != 3 ORDER BY 1 DESC", &Pivot{"m", "amount"}
	wantEqual(t, lines(run(t, job)), "1,2,10|10.5,20,7")
	job.SQL = "SELECT month(sold) m, amount FROM source"
	wantIn(t, refusal(t, job).ForModel, "GROUP BY")
}

func TestResultIsTheNextSourceWithTheSameTypes(t *testing.T) {
	for _, format := range []string{"csv", "xlsx"} {
		job := jobOn(`SELECT '12' "2024", '1,5' "=t", 1.234 n, 2.0 w, -3 i, 12345678901234567 big, '2024-01-02' d, '2024-01-02 03:04:05' dt, '=1+1' f
			UNION ALL SELECT 'n/a', '2,5', -5.678, 3.0, 4, 1, NULL, NULL, '''@a'
			UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL`, sales)
		job.Format = format
		first := run(t, job)
		second := run(t, Job{SQL: "SELECT * FROM source", Inputs: []Input{inputOf(first)}})
		wantEqual(t, second.Shape, first.Shape)
		wantEqual(t, second.Preview, first.Preview)
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	result := run(t, jobOn(`SELECT '=1+1' "@a", '-2+3' b, -2.5 c, '-3.50' d, 'é' e`, sales))
	wantEqual(t, string(result.File.Data), "\ufeff'@a,b,c,d,e\n'=1+1,'-2+3,-2.5,-3.50,é\n")
}

func TestSavedJobNamesWhatChanged(t *testing.T) {
	job := jobOn("SELECT region, sum(amount) t FROM source GROUP BY 1", sales)
	shape, _, err := Describe(t.Context(), job.Inputs[0])
	job.Expect = []Shape{shape}
	saved, saveErr := json.Marshal(job)
	rerun := func(file string) Job {
		next := jobOn("", file)
		if err := errors.Join(err, saveErr, json.Unmarshal(saved, &next)); err != nil {
			t.Fatal(err)
		}
		return next
	}
	wantEqual(t, lines(run(t, rerun("Amount,extra,region\n3,x,West\n"))), "region,t|West,3")
	fault := refusal(t, rerun("region,net\nWest,3\n"))
	wantEqual(t, fault.MissingColumn, true)
	wantIn(t, fault.ForPerson, "there is no column “amount”")
	wantIn(t, refusal(t, rerun("id,region,amount\n1,West,high\n")).ForPerson, "“amount” of file1 was of type number and is now of type text")
}

func TestMarkdownIsEscapedAndSaysWhenItIsCut(t *testing.T) {
	result := run(t, jobOn("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r LIMIT 2500) SELECT n, '[a](b)|' || char(10) || '<i>' t FROM r", sales))
	wantIn(t, result.Markdown, "| n | t |\n| --: | --- |\n| 1 | \\[a\\](b)\\| \\<i\\> |\n")
	wantIn(t, result.Markdown, "|\n\nThis shows the first 100 of 2,500 rows.")
	wantEqual(t, len(result.Preview), 1+previewRows)
}

func TestCharts(t *testing.T) {
	job := jobOn("SELECT customer, abs(amount) size FROM source", sales)
	drawn := map[string]bool{}
	for _, kind := range []string{"bar", "line", "pie"} {
		job.Chart = &Chart{Kind: kind}
		chart := run(t, job).Chart
		if _, err := png.DecodeConfig(bytes.NewReader(chart)); err != nil || drawn[string(chart)] {
			t.Errorf("the %s chart is no new picture: %v", kind, err)
		}
		drawn[string(chart)] = true
	}
	job.SQL = "SELECT customer, amount FROM source"
	wantIn(t, refusal(t, job).ForModel, "positive numbers")
	job.Chart = &Chart{Y: []string{"total"}}
	wantIn(t, refusal(t, job).ForModel, `names "total"`)
}

func TestIsTable(t *testing.T) {
	wantEqual(t, IsTable("Q1.CSV", ""), true)
	wantEqual(t, IsTable("old.xls", "application/octet-stream"), true)
	wantEqual(t, IsTable("export", "application/vnd.oasis.opendocument.spreadsheet"), true)
	wantEqual(t, IsTable("notes.txt", "text/plain"), false)
}
