package table

import "testing"

func TestAFileThatIsOneTableIsKnown(t *testing.T) {
	for _, text := range []string{
		"name,pay\nAnn,5\n", "name;city\r\nAnn;Rome\r\n\r\nBob;Oslo\r\n", "name\tcity\nAnn\tRome\nBob\tOslo", "name, pay\nAnn Lee, 5\nBob, 6\n",
		"name,note,pay\nAnn,x,5\nCy,y,6\nBob,\"two\nlines\",6\n", `[{"name": "Ann"}]`, `{"ok": true, "result": {"rows": [{"name": "Ann"}, {"name": "Bob"}]}}`,
	} {
		if !IsTabular(text) {
			t.Errorf("%q is not known for a table", text)
		}
	}
}

func TestTablesAmongProseAreTakenOutOfAFile(t *testing.T) {
	want := [][][]string{{{"team", "score"}, {"red", "4"}, {"dark blue", "7"}}}
	for _, table := range []string{
		"team,score\nred,4\ndark blue,7", "team; score\nred; 4\n\"dark blue\"; 7", "team|score\nred|4\ndark blue|7",
		"team       score\n---------  -----\nred            4\ndark blue      7",
	} {
		text := "Hello, all.\n\n" + table + "\n\nBye, Ann"
		rest, tables := FindInFile(text)
		wantEqual(t, rest, "Hello, all.\n\n\nBye, Ann")
		wantEqual(t, tables, want)
		wantEqual(t, IsTabular(text), false)
	}
}

func TestProseCodeAndLogsInAFileAreNoTables(t *testing.T) {
	for _, text := range []string{
		"", "Dear Ann,\nthanks again,\nand see you,\n", "Well, yes.\nNo, never.\nThen, go.", "f(a,1)\ng(b,2)\nh(c,3)", "x = 1;\ny = 2;\nz = 3;",
		"2024-01-01 10:00:00,123 INFO up\n2024-01-01 10:00:01,456 INFO on\n2024-01-01 10:00:02,789 WARN off",
		"It rained.  We left.\nIt snowed.  We stayed.\nIt cleared.  We ran.", `{"name": "app", "description": "A long line about it", "authors": [{"n": 1}]}`, `["a", "b"]`,
	} {
		if rest, tables := FindInFile(text); rest != text || tables != nil || IsTabular(text) {
			t.Errorf("%q was taken for a table: %q", text, tables)
		}
	}
}

func FuzzFindInFile(f *testing.F) {
	f.Add("a,b\n\"c\n\",1\nd,2\n\nx  y\n--\nz  1\n   2\n|a|b|\n|c|d|\n\te\nf\tg")
	f.Fuzz(func(t *testing.T, text string) {
		IsTabular(text)
		if rest, tables := FindInFile(text); tables == nil && rest != text {
			t.Errorf("%q became %q", text, rest)
		}
	})
}
