package e2e

import (
	"testing"

	"chief/e2e/fakeslack"
)

func TestAChartWithItsTableAndAnswerWaitsForNoClock(t *testing.T) {
	w := newWorld(t)
	w.script(call("transform_table", `{"sql": %q, "chart": {}}`, byRegion))
	w.slack.Say(fakeslack.Post{User: ana.ID, Text: "chart it", Files: []file{sales}})
	w.settleWithin(0)
	has(t, w.exactly(3, w.unread())[2].Text, "2 rows")
}
