package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// dump writes a file's first table as "name type|…", then its rows. Doubtful names end in "?".
func dump(data string, options Options) (string, error) {
	tables, err := Read([]byte(data), options)
	if err != nil {
		return "", err
	}
	var names, lines []string
	for _, c := range tables[0].Columns {
		if c.Problem != nil {
			return "", c.Problem
		}
		name := c.Name
		if c.Doubtful {
			name += "?"
		}
		names = append(names, name+" "+string(c.Type))
	}
	for row := range tables[0].All() {
		var cells []string
		for _, c := range tables[0].Columns {
			value := c.Value(row)
			if n, ok := value.(float64); ok {
				value = FormatNumber(n)
			}
			cells = append(cells, fmt.Sprint(value))
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	if len(lines) != tables[0].Rows {
		return "", fmt.Errorf("counted %d rows and gave %d", tables[0].Rows, len(lines))
	}
	return strings.Join(append([]string{strings.Join(names, "|")}, lines...), "\n"), nil
}

func wantDump(t *testing.T, data string, options Options, want string) {
	t.Helper()
	if got, err := dump(data, options); got != want || err != nil {
		t.Errorf("%q gave %v\n%s\nwant\n%s", data, err, got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		header = "customer,zip,date,amount\n"
		rows   = "Zoë,01234,2024-01-15,1234.5\nBob,90210,2024-02-03,-20\n"
		want   = "customer text|zip text|date date|amount number\nZoë|01234|2024-01-15|1234.5\nBob|90210|2024-02-03|-20"
	)
	clean := header + rows
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	windows, _ := charmap.Windows1252.NewEncoder().String(clean)
	for name, file := range map[string]string{
		"clean":           clean,
		"mark":            "\ufeff" + clean,
		"UTF-16":          utf16,
		"Windows-1252":    windows,
		"decomposed":      strings.ReplaceAll(clean, "ë", "e\u0308"),
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"padded":          strings.ReplaceAll(clean, ",", " , "),
		"trailing commas": strings.ReplaceAll(clean, "\n", ",,\n"),
		"fenced":          "```csv\n" + clean + "```\n",
		"declared":        "sep=|\n" + strings.ReplaceAll(clean, ",", "|"),
		"titles":          "Sales, first quarter\nPrinted:,2024-04-01\n\n" + clean,
		"padded title":    "Sales,,,\n,,,\n" + clean,
		"blank rows":      strings.ReplaceAll(clean, "\n", "\n\n,,,\n"),
		"repeated header": header + strings.Replace(rows, "\n", "\n"+header, 1),
		"units":           header + "-,-,,EUR\n" + rows,
		"total and foot":  clean + "Total,,,1214.5\n\nMade by the ledger\n",
		"German":          "customer;zip;date;amount\nZoë;01234;15.01.2024;1.234,50 €\nBob;90210;03.02.2024;-20,00 €\n",
		"American":        header + "Zoë,\"=\"\"01234\"\"\",1/15/24,\"$1,234.50\"\nBob,90210,2/3/24,($20.00)\n",
		"serial dates":    header + "Zoë,01234,45306,1234.5\nBob,90210,45325,20-\n",
	} {
		t.Run(name, func(t *testing.T) { wantDump(t, file, Options{}, want) })
	}
}

func TestValues(t *testing.T) {
	for cells, want := range map[string]string{
		"1 234,5|−7":                           "number|1234.5|-7",
		"1'234.50|CHF 3":                       "number|1234.5|3",
		"12,34,567|5":                          "integer|1234567|5",
		"1.234.567|1.000":                      "integer|1234567|1000",
		"1,234|0,5":                            "number|1.234|0.5",
		"$1,234|$5":                            "integer|1234|5",
		"1.234 €|5 €":                          "integer|1234|5",
		"12.5%|1.1 %|-3%":                      "number|0.125|0.011|-0.03",
		"1.5e3|.5|１２":                          "number|1500|0.5|12",
		"5|n/a|-":                              "integer|5|<nil>|<nil>",
		"5|6|pending":                          "integer|5|6|pending",
		"NA|DE":                                "text|NA|DE",
		"12345678901234567890|1":               "text|12345678901234567890|1",
		"+4930123456|+4420123456":              "text|+4930123456|+4420123456",
		"12E34|15E10":                          "text|12E34|15E10",
		"$5|€5":                                "text|$5|€5",
		"1.2.10|1.2.11":                        "text|1.2.10|1.2.11",
		"'=1+1|'@bob":                          "text|=1+1|@bob",
		"13/01/2024|02/03/2024":                "date|2024-01-13|2024-03-02",
		"Jan 5, 2024|3rd March 2024|7-Feb-24":  "date|2024-01-05|2024-03-03|2024-02-07",
		"Monday, 15 January 2024|1. März 2024": "date|2024-01-15|2024-03-01",
		"2024/1/5 3:04 PM|2024-01-06":          "datetime|2024-01-05 15:04:00|2024-01-06 00:00:00",
		"2024-01-31T23:30:00-05:00|2024-01-01 0:1": "datetime|2024-02-01 04:30:00|2024-01-01 0:1",
		"2024-02-28|2024-02-30":                    "date|2024-02-28|2024-02-30",
	} {
		file := "value;\n" + strings.ReplaceAll(cells, "|", ";\n") + ";\n"
		wantDump(t, file, Options{Header: "yes"}, "value "+strings.ReplaceAll(want, "|", "\n"))
	}
}

func TestAmbiguityIsAskedAbout(t *testing.T) {
	const dates, numbers = "name,due\na,01/02/2024\nb,03/04/2024\n", "name;amount\na;1.234\nb;5\n"
	for file, ask := range map[string]string{dates: "date_order", numbers: "decimal"} {
		_, err := dump(file, Options{})
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Ask != ask || !strings.Contains(fault.Detail, "line 2") {
			t.Errorf("%q gave %#v, want a question about %s", file, err, ask)
		}
	}
	wantDump(t, dates, Options{DateOrder: "mdy"}, "name text|due date\na|2024-01-02\nb|2024-03-04")
	wantDump(t, numbers, Options{Decimal: "comma"}, "name text|amount integer\na|1234\nb|5")
	wantDump(t, "sent,due\n01/02/2024,01/31/2024\n", Options{}, "sent date|due date\n2024-01-02|2024-01-31")
}

func TestHeaders(t *testing.T) {
	for file, want := range map[string]string{
		"red,4\nblue,7\n":                          "column_1 text|column_2 integer",
		"ann@example.com,Ann\nbob@example.com,Bob": "column_1 text|column_2 text",
		"K-1,x\nK-2,y\n":                           "column_1 text|column_2 text",
		"Payroll\n\nAnn,100\nBob,200\n":            "column_1 text|column_2 integer",
		"Payroll,Acme\nAnn,100,1\nBob,200,2\n":     "Payroll? text|Acme? integer|column_3 integer",
		"Ann,Paris\nBob,Rome\n":                    "Ann? text|Paris? text",
		"name,city\nAnn,Paris\n":                   "name text|city text",
		"region,2023,2024\nNorth,5,6\n":            "region text|2023 integer|2024 integer",
		",amount,Amount, net  sum ,\na,1,2,3,4\n":  "column_1 text|amount integer|Amount_2 integer|net sum integer|column_5 integer",
		"amount\n1,5\n2,25\n":                      "amount number",
		"Costs\n\namount\n1\n2\n":                  "amount integer",
	} {
		got, err := dump(file, Options{})
		if got, _, _ = strings.Cut(got, "\n"); got != want {
			t.Errorf("%q gave %q, %v; want %q", file, got, err, want)
		}
	}
}

func TestRowsThatOnlyLookSpecialAreKept(t *testing.T) {
	wantDump(t, "company,amount\nShell,5\nBP,6\nTotal,7\n", Options{}, "company text|amount integer\nShell|5\nBP|6\nTotal|7")
	wantDump(t, "name,amount\nAnn,5\nBob Lee\n", Options{}, "name text|amount integer\nAnn|5\nBob Lee|<nil>")
	wantDump(t, "item,qty\n5\" pipe,1\n\"A\" grade,2\n", Options{}, "item text|qty integer\n5\" pipe|1\n\"A\" grade|2")
}

func TestRefusals(t *testing.T) {
	for file, want := range map[string]string{
		",\n":                                  "empty",
		"\xd0\xcf\x11\xe0":                     "old Excel file",
		"<?xml version=\"1.0\"?><Workbook>":    "not CSV, TSV or XLSX",
		"<html><p>":                            "a web page with no table",
		"PK\x03\x04broken":                     "damaged",
		archive(t, "content.xml", 10):          "not CSV, TSV or XLSX",
		archive(t, "xl/big.xml", 1<<40):        "unpacks to more than 150 MB",
		"name,qty\n\"Ann,1\nBob,2\n":           "line 2 is never closed",
		"name,qty\nAnn,1\nBob,2\nCy,1,234\n":   "line 4 has 3 cells",
		"id,due\n1,13/01/2024\n2,01/13/2024\n": "some with the month first",
		"id;qty\n1;1.5\n2;1,5\n":               "mixes decimal points",
		strings.Repeat("a,", maxColumns+1):     "more than 1,000 columns",
	} {
		if _, err := dump(file, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", file, err, want)
		}
	}
}

// archive is a ZIP file with one part that claims a size.
func archive(t *testing.T, name string, size uint64) string {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	_, err := w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size})
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestTextSurvivesBeingWrittenAndRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("aé\"',;\t\n =+-@")
	for range 2000 {
		text := make([]rune, 1+random.IntN(8))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		want := strings.TrimSpace(string(text))
		var file bytes.Buffer
		if err := csv.NewWriter(&file).WriteAll([][]string{{"id", "text"}, {"1", Guard(want)}}); err != nil {
			t.Fatal(err)
		}
		table, err := ReadExact(file.Bytes(), []Type{Integer, Text}, 1)
		if err != nil {
			t.Fatal(err)
		}
		for row := range table.All() {
			if got := row.cell(1).Text; got != want {
				t.Fatalf("%q came back as %q", want, got)
			}
		}
	}
}

// FuzzRead checks that whatever is accepted can be read to its end, with the rows that were counted.
func FuzzRead(f *testing.F) {
	f.Add("Title\n\nname;due;amount\n;;EUR\n\"a\"\"b\";1. März 2024 3:04 PM;(1.234,5 €)\nTotal;;-1234,5\n\n# the end")
	f.Add("1\t2e-5\t007\n\xff\t5%\t01/02/24")
	f.Add("a,b\nx,5 Dr\nTotal,1:30\nNet,2 kg\n\nname,units,,item,qty\n,u,,v\ny,20240101,,\"z\\\"\",2\nPage 1")
	f.Add(`{"d": [{"a": 1, "b": [2]}, {"c": null}, [3]]}`)
	f.Add("<table><tr><th colspan=2>a<tr><td rowspan=2>b<td>1<tr><td>2")
	f.Add(string(sampleWorkbook(f)))
	f.Fuzz(func(t *testing.T, file string) {
		_, err := dump(file, Options{})
		if _, explained := errors.AsType[*Error](err); err != nil && !explained {
			t.Fatal(err)
		}
	})
}
