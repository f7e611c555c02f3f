package table

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestAPointBeforeThreeDigitsIsAskedAboutUnlessCommasSeparate(t *testing.T) {
	wantOutcomes(t, map[string]example{
		"tabs":       {columnFile("amount", "1.200", "3.450"), sumOfAmount, "refused", "decimal mark"},
		"not round":  {columnFile("amount", "12.345", "750"), sumOfAmount, "refused", "decimal mark"},
		"one column": {"amount\n1.200\n3.450\n", sumOfAmount, "refused", "decimal mark"},
		"pesos":      {"item,amount\na,$1.200\nb,$3.000\n", sumOfAmount, "refused", "decimal mark"},
		"settled":    {columnFile("amount", "1.200", "0.450"), sumOfAmount, "1.65", ""},
		"commas":     {"item,amount\na,1.200\nb,3.450\n", sumOfAmount, "4.65", ""},
	})
}

func TestANumberCutAtItsCommaIsRefusedThoughTheLastColumnIsBlank(t *testing.T) {
	const head = "item,amount,note\n"
	wantOutcomes(t, map[string]example{
		"one row":         {head + "a,5,x\nb,1,200,\nc,7,\n", sumOfAmount, "refused", "line 3 has 4 cells"},
		"every row":       {head + "a,$1,200.50,\nb,$2,300.00,\n", sumOfAmount, "refused", "line 2 has 4 cells"},
		"cents":           {head + "a,5,x\nb,12,50,\nc,7,\n", sumOfAmount, "refused", "line 3 has 4 cells"},
		"a spare comma":   {head + "a,5,x\nb,6,y,\nc,8,\n", sumOfAmount, "19", ""},
		"commas by habit": {"item,qty,amount\na,1,200,\nb,2,30,\nc,4,7,\n", sumOfAmount, "237", ""},
	})
}

func TestASecondHeaderAboveTextIsLeftOut(t *testing.T) {
	const rows = "count(*) FROM source"
	wantOutcomes(t, map[string]example{
		"spelt anew": {"first_name,home_town\nFirst Name,Home Town\nAnn,Rome\nBob,Oslo\n", rows, "2", "second row"},
		"questions":  {"Q1,Q2\nWhich team?,Why? - Text\nred,fun\nblue,near\n", rows, "2", "second row"},
		"import ids": {"Name,Q1\nName,Why?\n" + `"{""ImportId"":""a""}","{""ImportId"":""b""}"` + "\nAnn,fun\nBob,near\n", rows, "2", "second row"},
		"one asks":   {"name,comment\nAnn,Why so late?\nBob,fine\nCy,good\n", rows, "3", ""},
		"all ask":    {"question,subject\nWhy?,And how?\nWho?,And when?\nWhere?,And what?\n", rows, "3", ""},
	})
}

func TestAVersionKeepsTheZeroThatItsFormatShows(t *testing.T) {
	book := func(heading, cells string) string {
		rows := [][]any{{"item", heading}, {"a", 3.1}, {"b", 3.9}, {"c", 3.1}, {"d", 3.11}}
		return workbookOf(t, rows, func(_ *excelize.File, format func(cells, code string) error) error { return format(cells, "0.00") })
	}
	builtIn := workbookOf(t, [][]any{{"item", "Version"}, {"a", 3.1}, {"b", 3.11}}, func(b *excelize.File, _ func(cells, code string) error) error {
		style, err := b.NewStyle(&excelize.Style{NumFmt: 2})
		return errors.Join(err, b.SetCellStyle("Sheet1", "B2", "B3", style))
	})
	wantOutcomes(t, map[string]example{
		"by name":    {builtIn, "Version FROM source", "3.10|3.11", ""},
		"by clash":   {book("Python", "B4"), "Python FROM source", "3.1|3.9|3.10|3.11", ""},
		"calculated": {book("Python", "B4"), "item FROM source WHERE Python > 3.5", "b", "3.10 is 3.1"},
		"marks":      {book("GPA", "B2:B5"), "GPA FROM source", "3.1|3.9|3.1|3.11", ""},
	})
}

func TestADateModifierNeverGivesABlankUnnoticed(t *testing.T) {
	const file = "item,sent,terms,days\na,2024-01-10,Net 30,5\nb,2024-01-20,Net 60,-2\nc,2024-01-25,,\n"
	wantOutcomes(t, map[string]example{
		"text":      {file, "date(sent, '+' || terms || ' days') FROM source", "refused", "“+Net 30 days”"},
		"strftime":  {file, "strftime('%m', sent, terms) FROM source", "refused", "no length of time"},
		"two signs": {file, "date(sent, '+' || days || ' days') FROM source", "refused", "“+-2 days”"},
		"no unit":   {file, "date(sent, days) FROM source", "refused", "no length of time"},
		"weeks":     {file, "date(sent, '+1 week') FROM source", "refused", "no length of time"},
		"sound":     {file, "item, date(sent, days || ' days') FROM source", "a,2024-01-15|b,2024-01-18|c,", ""},
		"phrases":   {file, "datetime(min(sent), 'Start of month', '+1.0 Month', 'weekday 1', '-01:30') FROM source", "2024-02-04 22:30:00", ""},
	})
}

func TestASumWithAnUnknownLabelIsNoticedInALargeFile(t *testing.T) {
	const head = "item,amount,note\n"
	half := strings.Repeat("a,1.5,"+strings.Repeat("x", 90)+"\n", 6000)
	wantOutcomes(t, map[string]example{
		"below":          {head + half + half + "Jumla,18000,y\n", sumOfAmount, "36000", "Line 12002 equals the sum"},
		"only counted":   {head + half + half + "Jumla,18000,y\n", "count(*) FROM source", "12001", "Line 12002 equals the sum"},
		"above":          {head + "World,18000,y\n" + half + half, sumOfAmount, "36000", "Line 2 equals the sum"},
		"groups":         {head + half + "North,9000,y\n" + half + "South,9000,y\n", sumOfAmount, "36000", "Line 6002 equals the sum"},
		"groups, on top": {head + "World,18000,y\nNorth,9000,y\n" + half + "South,9000,y\n" + half, sumOfAmount, "54000", "Line 2 equals the sum"},
	})
}

func TestJSONKeyedByIDIsATableWhoseKeysTheModelCannotSee(t *testing.T) {
	const byID = `{"Ann": {"city": "Rome", "amount": 1}, "Bob": {"city": "Oslo", "amount": 2}}`
	for _, file := range []string{
		byID, `{"ok": true, "users": ` + byID + `}`, `{"Ann": 1, "Bob": 2}`, `{"Ann@example.com": "Rome", "Bob@example.com": "Oslo"}`,
		`[` + byID + `]`, `[{"Ann": {"amount": 1}}, {"Bob": {"amount": 2}}]`, `{"amount": {"Ann": 1, "Bob": 2}, "city": {"Ann": "Rome", "Bob": "Oslo"}}`,
	} {
		result, err := answer(request{Job: jobOn("", file), ShapeOnly: true})
		if shape := result.Shape.Text(); !IsTabular(file) || err != nil || strings.Contains(shape, "Ann") || strings.Contains(shape, "Rome") {
			t.Errorf("of %s the model is shown %s, %v", file, shape, err)
		}
	}
	wantOutcomes(t, map[string]example{"rows": {byID, "record_key, city, amount FROM source", "Ann,Rome,1|Bob,Oslo,2", ""}})
	wantEqual(t, IsTabular(`{"server": {"port": 80}, "log": {"level": "info"}}`), false)
}

func TestAFirstRowKnownOnlyByItsWordsIsShown(t *testing.T) {
	for file, shown := range map[string]bool{
		"Sales,Manager\nLegal,Clerk\nDesign,Intern\n":                    true,
		"Customer Care,Team Lead,away\nLegal,Clerk,5\nDesign,Intern,7\n": true,
		"name,city\nAnn,Rome\nBob,Oslo\n":                                false,
		"Name,Amount\nAnn,5\nBob,7\n":                                    false,
	} {
		result, err := answer(request{Job: jobOn("", file), ShapeOnly: true})
		if err != nil || strings.Contains(fmt.Sprint(result.Notes), "for the column names, which the model sees") != shown {
			t.Errorf("%q gave %q, %v", file, result.Notes, err)
		}
	}
}

func TestTheHeadingTellsMinutesFromHours(t *testing.T) {
	examples := map[string]example{"with hours": {columnFile("Call duration", "1:00:00", "0:30"), `sum("Call duration") FROM source`, "60.5", "in minutes"}}
	for heading, told := range map[string]string{
		"Time (mm:ss)": "in minutes", "Duration (min)": "in minutes", "Track length": "in minutes",
		"Hours and minutes": "in hours", "Duration": "put mm:ss in the heading",
	} {
		examples[heading] = example{columnFile(heading, "3:30", "45:15"), `sum("` + heading + `") FROM source`, "48.75", told}
	}
	wantOutcomes(t, examples)
}
