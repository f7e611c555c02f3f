package e2e

import (
	"strings"
	"testing"
)

func TestNoCellReachesTheModelFromTextOrJSON(t *testing.T) {
	w := newWorld(t)
	for _, f := range []file{
		{Name: "pay.txt", Data: []byte("Region,Amount\nQZnorth,73910\nQZsouth,1\n")},
		{Name: "memo.txt", Data: []byte("Here it is.\n\nRegion    Amount\nQZnorth    73910\nQZsouth        1\n\nThanks")},
		{Name: "pay.json", Data: []byte(`{"rows": [{"Region": "QZnorth", "Amount": 73910}, {"Region": "QZsouth", "Amount": 1}]}`)},
		{Name: "pay.xls", Data: []byte("<table><tr><th>Region<th>Amount<tr><td>QZnorth<td>73910<tr><td>QZsouth<td>1</table>")},
	} {
		w.script(call("transform_table", `{"sql": "SELECT sum(Amount) FROM source"}`))
		has(t, uploaded(w.attach(ana, "total", f), ".csv"), "73911")
	}
	has(t, string(w.lastRequest().Raw), "Here it is.")
	w.noCellReachedTheModel()
}

func TestThePersonHearsAtOnceWhatWasAssumedOfATable(t *testing.T) {
	w := newWorld(t)
	has(t, transcript(w.attach(ana, "look", file{Name: "a.csv", Data: []byte("City,Units\nK\xf6ln,1\n")})), "a.csv: The file is not UTF-8", "windows-1252")
	has(t, transcript(w.attach(ana, "look", file{Name: "b.txt", Data: []byte("See:\n\nCity,Units\nK\xf6ln,1\n")})), "b.txt: The file is not UTF-8")
	has(t, transcript(w.attach(ana, "look", file{Name: "c.csv", Data: []byte("Kim,away\nBob,5\nCy,6\n")})), "I took “Kim, away” for the column names")

	said := transcript(w.attach(ana, "look", file{Name: "old.xls", Data: []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")}))
	has(t, said, "I could not read old.xls: it is an old Excel file", "save it as XLSX")
	equal(t, "mentions of the file", strings.Count(said, "old.xls"), 1)
}
