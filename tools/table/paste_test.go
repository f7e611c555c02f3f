package table

import "testing"

func TestPastedTablesAreTakenOut(t *testing.T) {
	want := [][][]string{{{"team", "score"}, {"red", "4"}, {"blue", "7"}}}
	for _, text := range []string{
		"total by team\nteam\tscore\nred\t4\nblue\t7",
		"total by team\r\nteam\tscore\r\nred\t4\r\n\r\nblue\t7\r\n",
		"total by team ```team\tscore\nred\t4\nblue\t7```",
		"total by team\n```tsv\nteam\tscore\nred\t4\nblue\t7\n```",
		"| team | score |\n|---|--:|\n| red | 4 |\n| blue | 7 |\n\ntotal by team",
		"total by team\nteam | score\n--- | ---\nred | 4\nblue | 7",
		"total by team\n|team|score|\n|red|4|\n|blue|7|",
	} {
		rest, tables := FindInText(text)
		wantEqual(t, rest, "total by team")
		wantEqual(t, tables, want)
	}
}

func TestAwkwardCellsStayInTheirTable(t *testing.T) {
	for text, want := range map[string][][]string{
		"name\tnote\nAnn\t\"two\nlines\"\nBob\tx": {{"name", "note"}, {"Ann", "two\nlines"}, {"Bob", "x"}},
		"\tq1\nAnn\t4":                           {{"", "q1"}, {"Ann", "4"}},
		"|a|b|\n|-|-|\n|x\\|y|<mailto:c@d|c@d>|": {{"a", "b"}, {"x|y", "<mailto:c@d|c@d>"}},
	} {
		rest, tables := FindInText(text)
		wantEqual(t, rest, "")
		wantEqual(t, tables, [][][]string{want})
	}
}

func TestProseAndCodeAreLeftAlone(t *testing.T) {
	for _, text := range []string{
		"one line\twith a tab",
		"run ls | wc\nthen cat x | sort",
		"```func f() {\n\tif x {\n\t\treturn\n\t}\n}```",
		"all:\n\tgo build\n\tgo test",
		"int\tx;\nchar\ty;",
		"1.\tBuy milk\n2.\tCall Ann",
		"•\tBuy milk\n•\tCall Ann",
	} {
		rest, tables := FindInText(text)
		wantEqual(t, rest, text)
		wantEqual(t, tables, nil)
	}
}

func TestPastedCellsAreASource(t *testing.T) {
	file := FromRows([][]string{{"team", "score"}, {"red", "4"}, {"blue", "7"}, {"red", "5"}})
	result := run(t, jobOn("SELECT team, sum(score) total FROM source GROUP BY 1 ORDER BY 2 DESC", string(file)))
	wantEqual(t, lines(result), "team,total|red,9|blue,7")
}
