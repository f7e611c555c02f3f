package table

import "testing"

const shares = `id,team,won,w/l
123456789012345,a/b,1,3
2,a/b,0,4
3,c,1,8
`

func TestDividingWholeNumbersKeepsTheFraction(t *testing.T) {
	for sql, want := range map[string]string{
		"1/2, -7 / 2, 6/3, 1/0": "0.5,-3.5,2,",
		"count(*) FILTER (WHERE team = 'c')/count(*), sum(won) / count(*)":            "0.3333,0.6667",
		"1 + 3/2, 8/4/4, 3/2*4, 7 % 4/2, 1/-2, 1 || 0/4, 2 * (1/4)":                   "2.5,0.5,6,1.5,-0.5,2.5,0.5",
		"CAST(7/2 AS INTEGER), CAST(-7/2 AS INTEGER), floor(7/2), max(id)/1":          "3,-3,3,123456789012345",
		"9007199254740993, max(id) * 1000 + 1, 1/4":                                   "9007199254740993,123456789012345001,0.25",
		"'1/2', sum(team = 'a/b'), sum(\"w/l\")/2, max([w/l])/16, min(`w/l`)/2":       "1/2,2,7.5,0.5,1.5",
		"count(*)/* a/b */ / /* it's */ 2, -- per/'cent\n count(*)/*/ 2 *// count(1)": "1.5,1",
	} {
		wantEqual(t, outcome(jobOn("SELECT DISTINCT "+sql+" FROM source", shares)), want)
	}
}

func TestADivisionKeepsItsFractionInEveryClause(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT id FROM source WHERE won / "w/l" BETWEEN 1/10 AND 1/5`:                           "3",
		`SELECT won/2, count(*) FROM source GROUP BY won/2 HAVING count(*)/4 > 0 ORDER BY won/2`: "0,1|0.5,2",
		`SELECT won/2 FROM source UNION SELECT 1/4 ORDER BY won/2`:                               "0|0.25|0.5",
		`SELECT "sum(won)/4" FROM (SELECT sum(won)/4 FROM source)`:                               "0.5",
		`SELECT won / sum(won) OVER () FROM source`:                                              "0.5|0|0.5",
	} {
		wantEqual(t, outcome(jobOn(sql, shares)), want)
	}
}

func TestACountOfRowsThatIsDividedStaysWhole(t *testing.T) {
	for limit, want := range map[string]string{
		"5/2": "3|4", "3/2, 5/2": "4|8", "1 OFFSET (SELECT count(*)/2 FROM source)": "4", "(SELECT count(*) FROM source WHERE won/2 > 0)": "3|4",
	} {
		sql := `SELECT "w/l" FROM source ORDER BY 1 LIMIT ` + limit
		wantEqual(t, outcome(jobOn(sql, shares)), want)
		wantEqual(t, outcome(jobOn("SELECT * FROM ("+sql+")", shares)), want)
	}
}

func TestADivisionIsHeadedAsItWasWritten(t *testing.T) {
	result, err := answer(request{Job: jobOn("SELECT count(*) / 2, * FROM (SELECT sum(won)/4 FROM source)", shares)})
	wantEqual(t, err, nil)
	wantEqual(t, lines(result), "count(*) / 2,sum(won)/4|0.5,0.5")
}
