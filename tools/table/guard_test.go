package table

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"chief/tools/table/query"
)

// outcome runs a job in this process, which is quick, and writes all that the person gets: the rows, then the notes; or the refusal.
func outcome(job Job) string {
	result, err := answer(request{Job: job})
	if err != nil {
		return "refused: " + explain(err).ForPerson
	}
	rows := lines(Result{Preview: result.Preview[1:]})
	return strings.Join(append([]string{rows}, result.Notes...), " // ")
}

// oddlySpelt has amounts and dates in spellings that no rule knows.
const oddlySpelt = `item,amount,day,qty
a,"1,200 bucks",the 3rd of Thermidor,1
b,90 bucks,the 12th of Brumaire,2
`

func TestSQLNeverCalculatesWithTextUnnoticed(t *testing.T) {
	for _, sql := range []string{
		"sum(amount) FROM source", "avg(DISTINCT s.amount) FROM source s", `total("amount") OVER () FROM source`, "median(amount) FROM source",
		"amount * 2 FROM source", "2 - -amount FROM source", "qty * (amount) FROM source", "round(amount, 1) FROM source", "CAST(amount AS REAL) FROM source",
		"sum(replace(amount, ' bucks', '')) FROM source", "sum(coalesce(amount, 0)) FROM source", "sum(CASE WHEN qty THEN amount END) FROM source",
		"sum(x) FROM (SELECT amount AS x FROM source)", "sum(qty) FROM (SELECT amount AS qty FROM source WHERE qty > 0)", "(SELECT amount FROM source) + 1", "1 + amount || '' FROM source",
		"item FROM source WHERE amount > 100", "item FROM source WHERE -1.5e2 <= amount", "item FROM source WHERE amount NOT BETWEEN 1 AND 100",
		"item FROM source WHERE amount < qty", "item FROM source WHERE qty BETWEEN 0 + 1 AND amount", "max(amount, qty) FROM source",
		"item FROM source WHERE amount > (SELECT avg(qty) FROM source)",
		"month(day) FROM source", "strftime('%Y', day) FROM source", "date(day, '+1 day') FROM source", "julianday('now') - julianday(day) FROM source",
		"item FROM source WHERE day >= '2024-01-01'", "year(qty) FROM source", "printf('%.2f', amount) FROM source",
		"CASE WHEN item THEN 1 END FROM source", "date(qty) FROM source",
	} {
		if got := outcome(jobOn("SELECT "+sql, oddlySpelt)); !strings.HasPrefix(got, "refused: “") || !strings.Contains(got, "such as “") {
			t.Errorf("%s gave %s", sql, got)
		}
	}
	for _, sql := range []string{
		"max(amount) FROM source", "min(x) FROM (SELECT amount x FROM source)", "item FROM source ORDER BY amount DESC", "item, amount FROM source ORDER BY 2",
		"amount AS a FROM source ORDER BY a", "item FROM source WHERE amount > '100'", "rank() OVER (ORDER BY amount) FROM source",
		"item FROM (SELECT item, amount a FROM source) ORDER BY a", "item FROM source ORDER BY qty + 1, trim(amount) DESC", "trim(amount) FROM source ORDER BY 1",
		"max('about ' || amount) FROM source", "max(regexp_extract(amount, '\\d+')) FROM source",
	} {
		wantIn(t, outcome(jobOn("SELECT "+sql, oddlySpelt)), "ranked letter by letter")
	}
	for _, sql := range []string{"sold + 7", "sum(sold)", "CAST(sold AS DATE)", "sold > 2023", "sold > '15/01/2024'"} {
		wantIn(t, outcome(jobOn("SELECT "+sql+" FROM source", sales)), "refused")
	}
}

func TestTheModelIsToldOfTextButNotWhatItSays(t *testing.T) {
	fault := refusal(t, jobOn("SELECT sum(amount) FROM source", oddlySpelt))
	wantEqual(t, fault.ForPerson, "“amount” is calculated with, but has text that is not a number, such as “1,200 bucks”.")
	wantIn(t, fault.ForModel, "regexp_extract")
	wantEqual(t, strings.Contains(fault.ForModel, "bucks"), false)
}

func TestTheGuardLeavesSoundSQLAlone(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT max(customer), min(sold), count(*)*2, -max(id) FROM source":                                                   "ÉMILE  Roy,2024-01-15,8,-4",
		"SELECT id FROM source WHERE customer < 'c' OR sold BETWEEN '2024-10' AND '2025'":                                     "3|4",
		"SELECT id FROM source WHERE amount > '10' AND (id, amount) > (2, 0)":                                                 "2",
		"SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) * 1 FROM source":                          "1|3|5|7",
		"SELECT sum(id) FILTER (WHERE id > 2) / 2. FROM source":                                                               "3.5",
		"SELECT customer, max(amount) FROM source":                                                                            "ÉMILE  Roy,20",
		"WITH month(m) AS (SELECT 1), total(t) AS (SELECT 2) SELECT m + t FROM month, total":                                  "3",
		"SELECT CASE WHEN end > 1 THEN end - 1 END * 2 FROM (SELECT 3 AS end)":                                                "4",
		"SELECT date(julianday(sold) + 1), date(0, 'unixepoch'), date('now') > sold, hour('09:30') FROM source WHERE id = 1":  "2024-01-16,1970-01-01,1,9",
		"SELECT strftime('%m', sold), sum(id) FROM source WHERE strftime('%Y', sold) >= 2024 GROUP BY 1 ORDER BY 1":           "01,1|02,5|10,4",
		`SELECT '{"a":2}' ->> 'a' * 2, CAST(id AS TEXT) || 'x', 0x10 + 1e-1 /* + c */ FROM source s WHERE s.id IN (1) -- + d`: "4,1x,16.1",
		"SELECT s.* FROM (SELECT id FROM source) s ORDER BY id LIMIT 2 - 1 OFFSET 1 + 1":                                      "3",
		`SELECT "sum(amount)" FROM (SELECT sum(amount) FROM source)`:                                                          "33.5",
		"SELECT DISTINCT year(sold) || '-Q' || quarter(sold) q FROM source ORDER BY q":                                        "2024-Q1|2024-Q4",
		"SELECT -id AS amount FROM source ORDER BY amount LIMIT 1":                                                            "-4",
		"SELECT lower(region) FROM source UNION SELECT 'east' ORDER BY lower(region)":                                         "east|north|south",
		"SELECT customer FROM source ORDER BY customer LIMIT 1":                                                               "Bob",
	} {
		wantEqual(t, outcome(jobOn(sql, sales)), want)
	}
	wantEqual(t, outcome(jobOn(`SELECT sum(replace(replace(amount, ' bucks', ''), ',', '')) FROM source`, oddlySpelt)), "1290")
}

func TestStraysAreBlankHoweverTheyAreReached(t *testing.T) {
	const file = "name,amount\na,10\nb,20\nc,pending\n"
	wantEqual(t, outcome(jobOn("SELECT avg(x) FROM (SELECT amount x FROM source)", file)),
		"15 // “x” has text such as “pending”, counted as blank. // “amount” has text in 1 row, kept as text; line 4 has “pending”.")
	wantIn(t, outcome(jobOn("SELECT avg(amount), sum(amount = 'pending') FROM source", file)), "15,1 // “amount” has text in 1 row, counted as blank")
}

func TestYesAndNoCountAndKeepTheirSpelling(t *testing.T) {
	for _, spelling := range [][2]string{{"Yes", "no"}, {"TRUE", "FALSE"}, {"Y", "N"}, {"ja", "nein"}, {"✓", "✗"}} {
		file := fmt.Sprintf("task,done\nA,%[1]s\nB,%[2]s\nC,%[1]s\nD,\n", spelling[0], spelling[1])
		wantEqual(t, outcome(jobOn("SELECT sum(done), round(avg(done), 2), sum(done = 0), sum(CASE WHEN done THEN 5 END) FROM source", file)), "2,0.67,1,10")
		for _, condition := range []string{"done", "done = 1", "done = TRUE", "s.done = 'yes'", "done IS TRUE", "NOT done = 'No'", "done IN ('" + spelling[0] + "')"} {
			wantEqual(t, outcome(jobOn("SELECT task, done FROM source s WHERE "+condition, file)), "A,"+spelling[0]+"|C,"+spelling[0])
		}
	}
}

// On clean numbers the guards must change nothing but whole division, whatever the shape of the expression.
func TestGuardedArithmeticEqualsPlainArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	forms := []string{
		"%s + %s", "%s*%s", "%s - -(%s)", "(%s) / (%s) /* end */", "max(%s, %s)", "(%s < %s)", "abs(%s) %% %s", "CASE WHEN %s >= 2 THEN %s ELSE 1 END",
		"(%s BETWEEN 1 AND %s)", "CAST(%s AS INTEGER) * (SELECT %s)", "coalesce(%s, %s)",
	}
	var expression func(depth int) string
	expression = func(depth int) string {
		if depth == 0 {
			return []string{"a", `t."b"`, "2", ".5"}[random.IntN(4)]
		}
		return fmt.Sprintf(forms[random.IntN(len(forms))], expression(random.IntN(depth)), expression(random.IntN(depth)))
	}
	db, err := query.Open(maxSQLiteHeap)
	if err != nil {
		t.Fatal(err)
	}
	value := func(sql string) (value string) {
		for row, err := range db.Select(sql) {
			value = fmt.Sprint(row, err)
		}
		return value
	}
	for range 500 {
		sql := "SELECT " + expression(4) + " FROM (SELECT 3 a, 1.5 b) t"
		guarded, err := query.Parse(sql).Guard(new(work).column)
		exact := strings.NewReplacer("/ (", "/ (0.0 + (", ") /* end */", "))").Replace(sql)
		if got, want := value(guarded.SQL), value(exact); err != nil || got != want || !strings.HasSuffix(want, "] <nil>") || guarded.Findings() != nil {
			t.Fatalf("%s gave %s, and %s gave %s, %v", sql, want, guarded.SQL, got, err)
		}
	}
}

func FuzzGuard(f *testing.F) {
	f.Add("SELECT CASE WHEN a.b > 1 THEN sum(DISTINCT c) FILTER (WHERE d BETWEEN 1 AND -2) OVER w END * CAST(e || 'x' COLLATE y AS REAL), strftime('%Y', f)")
	f.Fuzz(func(t *testing.T, sql string) {
		statement := query.Parse(sql)
		statement.Calculates("a")
		if guarded, err := statement.Guard(new(work).column); err == nil && strings.Count(guarded.SQL, "(")-strings.Count(sql, "(") > strings.Count(guarded.SQL, ")") {
			t.Errorf("%s became %s", sql, guarded.SQL)
		}
	})
}

func TestTextIsRankedAsItIsFolded(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	parts := []string{"a", "A", "b", " ", "é", "É", "\u00a0", "1", "prefixed"}
	text := func() string {
		var text strings.Builder
		for range random.IntN(5) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		return text.String()
	}
	db, err := query.Open(maxSQLiteHeap)
	if err != nil {
		t.Fatal(err)
	}
	for range 3000 {
		start := text()
		a, b := start+text(), start+text()
		for row, err := range db.Select("SELECT (?1 > ?2 COLLATE FOLD) - (?1 < ?2 COLLATE FOLD)", a, b) {
			if want := strings.Compare(query.Fold(a), query.Fold(b)); err != nil || row[0] != int64(want) {
				t.Fatalf("%q against %q gave %v, %v; want %d", a, b, row, err, want)
			}
		}
	}
}
