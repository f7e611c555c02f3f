package table

import (
	"strings"
	"testing"
)

func TestANumberCutAtItsCommaIsNamedThoughItsRowHasTheRightLength(t *testing.T) {
	const head = "item,amount,note\n"
	wantOutcomes(t, map[string]example{
		"among notes":  {head + "a,5,x\nb,1,200\nc,7,y\n", sumOfAmount, "13", "line 3 has “1,200”"},
		"among blanks": {head + "a,5,\nb,1,200\nc,7,\n", sumOfAmount, "13", "line 3 has “1,200”"},
		"every row":    {head + "a,$1,200.50\nb,$2,300.00\n", sumOfAmount, "3", "line 2 has “$1,200.50”"},
		"cents":        {head + "a,5,x\nb,12,50\n", sumOfAmount, "17", "line 3 has “12,50”"},
		"short rows":   {"item,amount,x\na,5\nb,1,200\nc,7\n", sumOfAmount, "13", "line 3 has “1,200”"},
		"pushed along": {"item,amount,city,x\na,5,Rome,\nb,1,200,Oslo\nc,7,Bern,\n", sumOfAmount, "13", "line 3 has “1,200”"},
		"a large file": {head + strings.Repeat("a,0,"+strings.Repeat("x", 90)+"\n", 12_000) + "b,1,200\n", sumOfAmount, "1", "line 12002 has “1,200”"},
		"two numbers":  {"item,amount,calories\na,1,200\nb,2,\nc,7,n/a\n", sumOfAmount, "10", ""},
		"an address":   {"item,amount,street\na,1,200 High St\nb,2,Low Rd\n", sumOfAmount, "3", ""},
		"quoted":       {head + "a,5,x\nb,\"1,200\"\n", sumOfAmount, "1205", ""},
	})
}

func TestAFreelyWordedSecondHeaderIsNamed(t *testing.T) {
	const rows, told = "count(*) FROM source", "may be more headings: line 2"
	wantOutcomes(t, map[string]example{
		"above words":   {"name,city\nAs in your passport,Where you live\nAnn Lee,Rome\nBob,New York\n", rows, "3", told},
		"same words":    {"fruit,ripeness\nWhich fruit,Its ripeness\nred apple,very ripe\npear,green\n", rows, "3", told},
		"above figures": {"name,amount\nWho,How much\nAnn,5\nBob,7\n", rows, "3", told},
		"left out":      {"name,amount\nWho,How much\nAnn,5\nBob,7\n", rows + " WHERE rowid > 1", "2", told},
		"a long note":   {"name,note\nAnn,came late and left early\nBob,fine\nCy,good\n", rows, "3", ""},
		"no figure yet": {"name,amount\nAnn,pending\nBob,5\nCy,7\n", rows, "3", ""},
	})
}

func TestJSONStoredByColumnIsReadByColumn(t *testing.T) {
	const both = "name, amount FROM source"
	wantOutcomes(t, map[string]example{
		"row numbers":  {`{"name": {"0": "Ann", "1": "Bob"}, "amount": {"0": 1, "1": 2.5}}`, both, "Ann,1|Bob,2.5", ""},
		"lists":        {`{"name": ["Ann", "Bob"], "amount": [1, null]}`, both, "Ann,1|Bob,", ""},
		"from Python":  {`{"name": ["NaN \"x\"", "Bob"], "amount": [1, NaN]}`, both, `NaN "x",1|Bob,`, ""},
		"broken":       {`{"name": ["Ann", "Bob"], "amount": [1, 2],}`, both, "refused", "not valid JSON"},
		"wrapped":      {`{"ok": true, "data": {"name": ["Ann", "Bob"], "amount": [1, 2]}}`, both, "Ann,1|Bob,2", ""},
		"row names":    {`{"amount": {"Ann": 1, "Bob": 2}, "city": {"Bob": "Oslo"}}`, "* FROM source", "Ann,1,|Bob,2,Oslo", ""},
		"by type":      {`{"ort2": {"Ann": "Rome", "Bob": "Oslo"}, "lohn": {"Ann": 1, "Bob": 2}}`, "* FROM source", "Ann,Rome,1|Bob,Oslo,2", "Tell me if it is data"},
		"records":      {`{"Ann": {"Amount": 1, "Age": 30}, "Bob": {"Amount": 2, "Age": 40}}`, "record_key, Amount FROM source", "Ann,1|Bob,2", ""},
		"blank record": {`{"Ann": {"x": "a", "y": "b"}, "Bob": {"x": null, "y": null}}`, "* FROM source", "Ann,a,b|Bob,,", ""},
		"named teams":  {`{"Team Red": {"x": 1, "y": 2}, "Team Blue": {"x": 3, "y": 4}}`, "* FROM source", "Team Red,1,2|Team Blue,3,4", ""},
		"years":        {`{"Peru": {"2023": 1, "2024": 2}, "Chad": {"2023": 3, "2024": 4}}`, "* FROM source", "Peru,1,2|Chad,3,4", ""},
	})
}

func TestAJSONObjectOfCellsIsKeptFromTheModelAndSettingsAreNot(t *testing.T) {
	for _, file := range []string{
		`{"Ann": "Rome", "Bob": "Oslo"}`, `{"ann lee": "Rome", "bob ray": null}`, `{"Ann": null, "Bob": 2, "Cy": "away"}`, `{"ann": 52000, "bob": "48,000"}`,
		`{"Team Ann": [1, 2], "Team Bob": [3, 4]}`, `{"Ann": ["Rome", "Bern"], "Bob": ["Oslo"]}`, `{"year": 2024, "pay": {"ann": 1, "bob": 2, "cy": 3, "di": 4}}`,
	} {
		result, err := answer(request{Job: jobOn("", file), ShapeOnly: true})
		if shape := strings.ToLower(result.Shape.Text()); !IsTabular(file) || err != nil || strings.Contains(shape, "ann") || strings.Contains(shape, "rome") {
			t.Errorf("of %s the model is shown %s, %v", file, shape, err)
		}
	}
	for _, file := range []string{
		`{"name": "app", "port": 80, "debug": true}`, `{"API_URL": "x", "LOG_LEVEL": "info"}`, `{"server": {"port": 80, "timeout": 5}, "log": {"level": "info"}}`,
		`{"include": ["a", "b"], "exclude": ["c"]}`, `{}`,
	} {
		if IsTabular(file) {
			t.Errorf("%s is taken for a table", file)
		}
	}
}

func TestALongFigureThatIsOnlyCopiedIsShownWhole(t *testing.T) {
	const places = "site,latitude\na,40.712775897216\nb,-33.8688197412345\n"
	wantOutcomes(t, map[string]example{
		"copied":     {places, "latitude FROM source", "40.712775897216|-33.8688197412345", ""},
		"calculated": {places, "latitude / 3 FROM source", "13.5709|-11.2896", ""},
	})
}

func TestLongDecimalsAreRoundedForReadingAndWholeInTheFile(t *testing.T) {
	for sql, want := range map[string]string{
		"0.1 + 0.2": "0.3", "100.1 - 100": "0.1", "0.1 + 0.2 - 0.3": "0", "0.3 - 0.2 - 0.1": "0", "100.0 / 3": "33.3333", "-2.0 / 30000": "-0.00006667",
		"1e9 / 7": "142857142.8571", "48.85837012": "48.85837012", "0.000000125": "0.000000125", "123456789012345678": "123456789012345678",
		"'€' || (0.1 + 0.2)": "€0.3", "group_concat(1.1 * 3)": "3.3", "upper(1.1 * 3)": "3.3",
	} {
		result, err := answer(request{Job: jobOn("SELECT "+sql+" AS n", sales)})
		if err != nil || lines(result) != "n|"+want || !strings.HasSuffix(result.Markdown, "| "+want+" |") {
			t.Errorf("%s: got %q and %q, %v; want %s", sql, result.Preview, result.Markdown, err, want)
		}
	}
	wantIn(t, string(run(t, jobOn("SELECT 100.0 / 3", sales)).File.Data), "33.3333333333333")
}
