package e2e

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

// Every cell holds QZ or 7391, and so does every sum.
var sales = file{Name: "sales.csv", Data: []byte("Region;Account;Amount\nQZnorth;QZacme;73.910.001,50\nQZsouth;QZbolt;73.910.002,00\nQZnorth;QZtest;73.910.004,00\n")}

const byRegion = `SELECT Region, sum(Amount) AS total FROM source WHERE Account <> 'qz' || 'TEST' GROUP BY Region`

func (s *services) noCellReachedTheModel() {
	s.t.Helper()
	for _, r := range s.gemini.Requests() {
		for _, mark := range []string{"QZnorth", "QZsouth", "QZacme", "QZbolt", "QZtest", "73910", "73.910", "73,910"} {
			if r.Contains(mark) {
				s.t.Fatalf("%s reached the model:\n%s", mark, r.Raw[max(0, bytes.Index(r.Raw, []byte(mark))-300):][:400])
			}
		}
	}
}

func uploaded(posts []post, suffix string) string {
	for _, p := range posts {
		if len(p.Files) > 0 && strings.HasSuffix(p.Files[0].Name, suffix) {
			return string(p.Files[0].Data)
		}
	}
	return ""
}

func TestNoCellReachesTheModel(t *testing.T) {
	w := newWorld(t)
	w.script(call("transform_table", `{"sql": %q, "chart": {}, "save_as": "Monthly"}`, byRegion))
	posts := w.exactly(3, w.attach(ana, "total by region, drop the test accounts, and chart it", sales))
	has(t, uploaded(posts, ".csv"), "QZnorth,73910001.5", "QZsouth,73910002")
	has(t, uploaded(posts, ".png"), "PNG")
	has(t, posts[2].Text, "2 rows", "QZsouth")
	has(t, w.only(w.click(ana, posts[2], "Details")).Text, byRegion)
	has(t, string(w.lastRequest().Raw), "Region", "Amount", "3 rows")
	var made struct {
		ID    string
		Chart string `json:"chart_id"`
	}
	w.must(json.Unmarshal([]byte(w.lastResult().Output), &made))
	result, chart := made.ID, made.Chart

	for _, sql := range []string{
		`SELECT json_extract('{}', Account) FROM source`, `SELECT Account REGEXP '(' || Account FROM source`, `SELECT nothing FROM source`,
		`SELECT * FROM source WHERE Region = 'west'`,
	} {
		w.script(call("transform_table", `{"sql": %q}`, sql))
		posts = w.attach(ana, "again")
	}
	has(t, transcript(posts), "QZnorth", "QZsouth") // The values that exist.
	w.script(call("transform_table", `{"sql": "SELECT Account, Region, Amount FROM source", "pivot": {"columns": "Region", "values": "Amount"}}`))
	has(t, uploaded(w.attach(ana, "pivot it"), ".csv"), "Account,QZnorth,QZsouth")
	w.script(call("transform_table", `{"sql": "SELECT Account, column_2 FROM source"}`))
	has(t, uploaded(w.attach(ana, "only the first"), ".csv"), "QZacme,73910001.5")

	report := "See {{table:" + result + "}} and {{chart:" + chart + "}}"
	w.script(call("create_document", `{"title": "Report", "markdown": %q, "format": "html"}`, report),
		call("send_email", `{"subject": "Report", "markdown": %q}`, report), say(report))
	posts = w.attach(ana, "write it up")
	has(t, uploaded(posts, ".html"), "QZsouth", "data:image/png")
	has(t, w.mails(1)[0].Text, "QZsouth")
	has(t, posts[len(posts)-1].Text, "QZsouth")
	_, found := w.use(ana, "recall", `{"query": "report"}`)
	for _, id := range []string{w.idIn("f", found.Output), result, chart} {
		w.use(ana, "recall", `{"id": %q}`, id)
	}

	card, _ := w.schedule(ana, `{"title": "Rerun", "instructions": "rerun", "mode": "run", "cron": "0 18 * * *", "deliver_to": ["COPS", "dm"], "review": true}`)
	w.click(ana, card, "Approve")
	w.script(call("transform_table", `{"sql": "SELECT * FROM source", "files": [%q]}`, result), say("Again: {{table:"+result+"}}"))
	for _, day := range []string{"2027-01-05 17:00", "2027-01-06 17:00"} {
		for _, p := range w.travel(day) {
			if strings.Contains(p.Text, "Send this result?") {
				has(t, transcript(w.click(ana, p, "Approve")), "QZsouth")
			}
		}
	}
	w.write(ben, ops.ID, "", "Region\tAmount\nQZnorth\t73910\nQZsouth\t73910")
	w.use(ana, "read_slack", `{"channel": "COPS"}`)
	w.noCellReachedTheModel()
}

func TestTheModelCannotMakeAHeaderOfARowToSeeIt(t *testing.T) {
	w := newWorld(t)
	w.script(call("transform_table", `{"sql": "SELECT * FROM source", "header": "yes"}`))
	for _, data := range []string{"QZnorth,73910\nQZsouth,73911\nQZacme,73912\n", "QZnorth,QZacme\nQZsouth,QZbolt\nQZtest,QZbolt\n"} {
		has(t, uploaded(w.attach(ana, "copy it", file{Name: "bare.csv", Data: []byte(data)}), ".csv"), "QZsouth")
	}
	w.noCellReachedTheModel()
}

func TestAResultReachesTheModelOnlyOnceItsOwnerSharesIt(t *testing.T) {
	w := newWorld(t)
	w.script(call("transform_table", `{"sql": %q}`, byRegion))
	w.slack.Say(fakeslack.Post{User: ana.ID, Channel: general.ID, Text: atChief + "sum", Files: []file{sales}})
	preview := w.exactly(2, w.news())[1]
	w.script(say("Fine."))
	w.click(ben, preview, "Share with the model")
	w.write(ana, general.ID, preview.Thread, "what stands out?")
	w.news()
	w.noCellReachedTheModel()

	w.click(ana, preview, "Share with the model")
	w.write(ana, general.ID, preview.Thread, "and now?")
	w.news()
	has(t, string(w.lastRequest().Raw), "QZsouth")
	lacks(t, string(w.lastRequest().Raw), "QZacme")
}

const pasted = `[{"blocks": [{"type": "table", "rows": [
	[{"type": "raw_text", "text": "team"}, {"type": "raw_text", "text": "points"}],
	[{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [{"type": "text", "text": "red"}]}]}, {"type": "raw_text", "text": "4"}],
	[{"type": "raw_text", "text": "sky-blue"}, {"type": "raw_number", "value": 7}],
	[{"type": "raw_text", "text": "red"}, {"type": "raw_text", "text": "5"}]]}]}]`

func TestPastedTablesAreTransformed(t *testing.T) {
	w := newWorld(t)
	w.script(call("transform_table", `{"sql": "SELECT team, sum(points) AS total FROM source GROUP BY team"}`))
	for _, paste := range []func(){
		func() { w.slack.Say(fakeslack.Post{User: ana.ID, Text: "total by team", Attachments: []byte(pasted)}) },
		func() { w.write(ben, "", "", "total by team\n```\nteam\tpoints\nred\t4\nsky-blue\t7\nred\t5\n```") },
		func() {
			earlier := w.slack.Say(fakeslack.Post{User: ben.ID, Channel: general.ID, Attachments: []byte(pasted)})
			w.write(ana, general.ID, earlier.TS, atChief+"total by team")
		},
	} {
		paste()
		has(t, uploaded(w.news(), ".csv"), "red,9", "sky-blue,7")
		equal(t, "a cell reached the model", w.lastRequest().Contains("sky-blue"), false)
	}
}

func TestSeveralFilesAreJoinedAndAnErrorIsCorrected(t *testing.T) {
	w := newWorld(t)
	w.script(call("transform_table", `{"sql": "SELECT Boss FROM source"}`),
		call("transform_table", `{"sql": "SELECT Manager, count(*) AS n FROM source JOIN source2 USING (Region) GROUP BY 1", "format": "xlsx"}`))
	posts := w.attach(ana, "by manager", sales, file{Name: "managers.tsv", Data: []byte("Region\tManager\nqznorth \tKim\n")})
	has(t, w.gemini.Requests()[1].Results()[0].Error, "Boss")
	has(t, uploaded(posts, ".xlsx"), "PK")
	has(t, posts[1].Text, "Kim")
	lacks(t, posts[1].Text, "Boss")
}

func TestASavedTransformRunsAgainWithNoModel(t *testing.T) {
	w := newWorld(t)
	w.script(call("transform_table", `{"sql": %q, "save_as": "Monthly"}`, byRegion))
	w.attach(ana, "sum", sales)
	w.inTurn(fakegemini.Overloaded())
	calls := w.modelCalls()
	february := file{Name: "feb.csv", Data: []byte("Region,Account,Amount\neast,a,1\neast,b,2\n")}
	has(t, uploaded(w.attach(ana, "!transform monthly", february), ".csv"), "east,3")
	has(t, w.only(w.attach(ana, "!transform monthly", file{Name: "mar.csv", Data: []byte("Region,Account,Sum\neast,a,1\n")})).Text, "Amount")
	has(t, w.only(w.attach(ana, "!transform weekly", february)).Text, "not found", "monthly")
	has(t, w.only(w.attach(ben, "!transform monthly", february)).Text, "not found")

	w.slack.Say(fakeslack.Post{User: ana.ID, Channel: general.ID, Text: atChief + "!transform monthly", Files: []file{february}})
	for _, p := range w.exactly(2, w.news()) {
		equal(t, "a command's result is private", p.Channel, w.slack.DM(ana.ID))
	}
	equal(t, "model calls", calls(), 0)
}

func TestALongPasteIsReadWholeWhereverItIs(t *testing.T) {
	w := newWorld(t)
	w.script(call("transform_table", `{"sql": "SELECT sum(points) AS total FROM source"}`))
	paste := "team\tpoints\n" + strings.Repeat("QZnorth\t1\n", 900)
	earlier := w.write(ben, general.ID, "", paste)
	w.write(ana, general.ID, earlier.TS, atChief+"total")
	has(t, uploaded(w.news(), ".csv"), "900")
	has(t, uploaded(w.attach(ana, "total", file{Name: "Untitled.txt", Data: []byte(paste)}), ".csv"), "900")
	w.noCellReachedTheModel()
}
