package table

import (
	"errors"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

const countAndSum = "count(*), sum(amount) FROM source"

func TestSectionHeadingsAreLeftOutOrMentioned(t *testing.T) {
	const wide, narrow = "item,qty,amount\n", "item,amount\n"
	wantOutcomes(t, map[string]example{
		"from the top":  {wide + "Tools,,\na,1,5\nb,2,6\nParts,,\nc,1,8\n", countAndSum, "3,19", "2 rows of section headings"},
		"below a total": {narrow + "Income,\na,5\nb,6\nTotal income,11\nCosts,\nc,7\nd,2\nTotal costs,9\n", countAndSum, "4,20", "2 rows of section headings"},
		"among dates":   {"date,payee,amount\n2024-01-02,a,5\nFebruary,,\n2024-02-02,b,7\n", countAndSum, "2,12", "1 row of section headings"},
		"or a record":   {wide + "a,1,5\nb,,\nc,2,7\n", countAndSum, "3,12", "may be a heading or a remark"},
		"unpaid":        {narrow + "a,\nb,5\nc,\nd,7\n", countAndSum, "4,12", "may be a heading or a remark"},
		"a footnote":    {wide + "a,1,5\nb,2,7\n*provisional,,\n", countAndSum, "3,12", "line 4 has “*provisional”"},
	})
}

func TestSumsAreNoticedWhateverTheyAreCalled(t *testing.T) {
	const head = "item,amount\n"
	wantOutcomes(t, map[string]example{
		"below":        {head + "a,5\nb,6\nAll,11\n", countAndSum, "3,22", "Line 4 equals the sum"},
		"above":        {head + "World,18\na,5\nb,6\nc,7\n", countAndSum, "4,36", "Line 2 equals the sum"},
		"groups":       {head + "a,5\nb,6\nFruit,11\nc,7\nVeg,7\nFood,18\n", countAndSum, "6,54", "Line 4 equals the sum"},
		"a pivot":      {head + "North,11\na,5\nb,6\nSouth,9\nc,7\nd,2\nGrand Total,20\n", countAndSum, "6,40", "equals the sum"},
		"after chance": {head + "a,10\nb,20\nc,30\nAll,60\n", countAndSum, "4,120", "Line 5 equals the sum"},
		"by group":     {head + "a,5\nb,6\nc,7\n\nTeam x,12\nTeam y,6\n", countAndSum, "5,36", "Line 6 equals the sum"},
		"chance":       {head + "a,5\nb,6\nc,11\nd,40\n", countAndSum, "4,62", ""},
		"even steps":   {head + "a,10\nb,20\nc,30\n", countAndSum, "3,60", ""},
	})
}

func TestBalancesAreKnownByTheRowsBetweenThem(t *testing.T) {
	const head = "text,amount\n"
	wantOutcomes(t, map[string]example{
		"two":          {head + "Ingående saldo,900\na,-5\nb,50\nUtgående saldo,945\n", countAndSum, "2,45", "2 rows of totals"},
		"newest first": {head + "Saldo do dia,955\na,10\nSaldo do dia,945\nb,50\nSaldo do dia,895\n", countAndSum, "2,60", "3 rows of totals"},
		"a card":       {head + "Previous balance,90\na,5\nNew balance,95\n", countAndSum, "1,5", "2 rows of totals"},
		"a shop":       {head + "a,5\nNew Balance,6\nBalance on delivery,70\nb,2\n", countAndSum, "4,83", "may be a total"},
	})
}

func TestFormulasAndFormatsTellWhatCellsDoNot(t *testing.T) {
	type formatter = func(cells, code string) error
	rows := [][]any{{"item", "amount"}, {"a", 5}, {"b", 6}, {"c", 2}, {"Costs", 11}}
	formula := func(text string) string {
		return workbookOf(t, rows, func(b *excelize.File, _ formatter) error { return b.SetCellFormula("Sheet1", "B5", text) })
	}
	formats := func(first, second string) string {
		return workbookOf(t, rows, func(_ *excelize.File, format formatter) error {
			return errors.Join(format("B2", first), format("B3:B5", second))
		})
	}
	wantOutcomes(t, map[string]example{
		"a sum of some": {formula("SUBTOTAL(109,B2:B3)"), countAndSum, "3,13", "1 row of totals"},
		"numbering":     {formula("SUM(B4,9)"), countAndSum, "4,24", ""},
		"receipts":      {formula("SUM(7,4)"), countAndSum, "4,24", ""},
		"units":         {formats(`0 "kg"`, `0 "g"`), sumOfAmount, "24", "g and kg"},
		"sides":         {formats(`0.00" Dr"`, `0.00" Cr"`), sumOfAmount, "24", "Cr and Dr"},
	})
}

func TestSpellingsThatMeanTwoThings(t *testing.T) {
	python := columnFile("Python", "3.9", "3.10", "3.11")
	wantOutcomes(t, map[string]example{
		"versions":             {python, "Python FROM source", "3.9|3.10|3.11", ""},
		"versions, calculated": {python, "item FROM source WHERE Python > 3.5", "a", "3.10 is 3.1"},
		"marks":                {columnFile("GPA", "3.90", "3.10", "2.75"), "max(GPA) FROM source", "3.9", ""},
		"pesos":                {columnFile("amount", "$ 1.500", "$ 990"), sumOfAmount, "refused", "decimal mark"},
		"thousands":            {columnFile("amount", "12.500", "750"), sumOfAmount, "refused", "decimal mark"},
		"thousandths":          {"item,amount\na,1.125\nb,2\n", sumOfAmount, "3.125", ""},
		"plus behind":          {columnFile("amount", "1.200,00+", "200,00-"), sumOfAmount, "1000", ""},
		"X and Y":              {columnFile("axis", "X", "Y", "X"), "count(*) FROM source WHERE axis = 'X'", "2", ""},
		"months":               {columnFile("month", "Dec-24", "Jan-25", "Mar-24"), "max(month) FROM source", "Mar-24", "letter by letter"},
		"quarters":             {columnFile("due", "Q4 2023", "Q1 2024"), "item FROM source ORDER BY due", "b|a", "letter by letter"},
		"a footnote's mark":    {"<table><tr><th>item<th>amount<tr><td>a<td>5<sup>1</sup><tr><td>b<td>6<tr><td>c<td>8</table>", sumOfAmount, "14", "counted as blank"},
	})
}

func TestOrdinaryQueriesAreAnswered(t *testing.T) {
	const shipped = "item,qty,shipped\na,1,2024-01-20\nb,1,\nc,1,2024-04-25\n"
	done := columnFile("done", "Yes", "No", "Yes")
	wantOutcomes(t, map[string]example{
		"not empty":      {shipped, "item FROM source WHERE shipped > ''", "a|c", ""},
		"empty is early": {shipped, "item FROM source WHERE coalesce(shipped, '') < '2024-02-01'", "a|b", ""},
		"has a date":     {shipped, "item FROM source WHERE shipped", "a|c", ""},
		"end of day":     {shipped, "item FROM source WHERE shipped <= '2024-01-20 24:00'", "a", ""},
		"a year":         {shipped, "sum(strftime('%Y', shipped) = 2024), sum(strftime('%m', shipped) NOT IN (1, 2)) FROM source", "2,1", ""},
		"the last day":   {columnFile("sent", "2024-03-15 10:00", "2024-03-31 12:00"), "item FROM source WHERE sent BETWEEN '2024-03-01' AND '2024-03-31'", "a", "leaves that day out"},
		"blanks first":   {shipped, "item FROM source ORDER BY coalesce(shipped, 0)", "b|a|c", "mixes numbers with text"},
		"a scale":        {columnFile("mark", "5 - Great", "2 - Poor", "No idea"), "avg(CAST(mark AS INTEGER)) FROM source", "3.5", "number at the start"},
		"compact dates":  {columnFile("Date", "20240315", "20240401"), "item FROM source WHERE Date >= 20240401", "b", "could be dates"},
		"like a label":   {columnFile("Visits by mobile", "1,200.5", "300"), `sum("Visits by mobile") FROM source`, "1500.5", ""},
		"yes as 1":       {done, "sum(CASE done WHEN 1 THEN 1 END), sum(coalesce(done, 0) = 1), sum(done IN (1)), sum(CASE done WHEN 'No' THEN 1 END) FROM source", "2,2,2,1", ""},
	})
}

func TestHeadersOfSurveysStatementsAndDatabases(t *testing.T) {
	wantOutcomes(t, map[string]example{
		"choices": {"Respondent,Which do you use?,,Age\n,Mail,Chat,Response\n1001,Mail,,young\n1002,,Chat,old\n", `count(*), count("Which do you use? Chat") FROM source`, "2,1", "second row"},
		"import ids": {
			"StartDate,Progress,Q1,Q2\nStart Date,Progress,Why?,How?\n{Id:a},{Id:b},{Id:c},{Id:d}\n2024-01-02,100,x,y\n2024-01-03,50,z,w\n",
			"count(*), sum(Progress) FROM source", "2,150", "second row",
		},
		"details in pairs": {"Customer,Acme,Period,March\ndate,text,amount\n2024-01-02,a,5\n2024-01-03,b,6\n", countAndSum, "2,11", "1 row above"},
		"dashes":           {"id,name,amount\n--,--------,--------\n1,a,5\n2,b,6\n", countAndSum, "2,11", "left out"},
	})
}

func TestEachListInAJSONFileIsATableThatTheModelCannotSee(t *testing.T) {
	const file = `{"Ann": [{"amount": 1}, {"amount": 2}], "Bob": [{"amount": 30}, {"amount": 40}], "Cy": [{"amount": 500}]}`
	wantEqual(t, IsTabular(file), true)
	wantOutcomes(t, map[string]example{"second": {file, "sum(amount) FROM source_list_2", "3", "3 lists, and list 2 is “Ann”"}})
	result, err := answer(request{Job: jobOn("", file), ShapeOnly: true})
	if shape := result.Shape.Text(); err != nil || strings.Contains(shape, "Ann") {
		t.Errorf("the model is shown %s, %v", shape, err)
	}
}

func TestNoCellOfAnExportInATextFileIsLeftForTheModel(t *testing.T) {
	for _, table := range []string{
		"Name,\"All in all, how likely are you to tell a friend of us?\"\nAnn,very\nBob,hardly",
		"Payee,Amount,Check\nAnn,5,,\nBob,6,,",
		"Name,Address,Pay\nAnn,\"1 High St\nLeeds\nUK\",5\nBob,York,6",
		"Name   City\n-----  -----\nAnn    Rome\nBob    Oslo",
	} {
		if rest, tables := FindInFile("Here it is.\n\n" + table); rest != "Here it is." || len(tables) != 1 {
			t.Errorf("of %q the model is given %q", table, rest)
		}
	}
}
