package e2e

import (
	"strings"
	"testing"
)

// falseAnswers are turns whose last words nothing bears out, with what code must add.
var falseAnswers = map[string]struct {
	asked, correction string
	steps             []reply
}{
	"a refused task, then a list with a due todo": {"nudge me about the lease", "Nothing was scheduled", []reply{
		call("schedule_task", `{"title": "Lease", "instructions": "lease", "mode": "remind", "at": "2020-01-01T09:00"}`),
		call("todo", `{"action": "list"}`), say("I'll remind you."),
	}},
	"a refused todo, then a list": {"note the lease", "No todo was added", []reply{
		call("todo", `{"action": "add", "text": "lease", "due": "whenever"}`), call("todo", `{"action": "list"}`), say("Erledigt."),
	}},
	"a refused PDF": {"write it up", "No document was written or attached", []reply{
		call("create_document", `{"title": "Report", "format": "pdf", "markdown": "See {{table:f2222}}"}`), say("Le PDF est joint."),
	}},
	"a refused query": {"sum it up", "No table was made or attached", []reply{
		call("transform_table", `{"sql": "SELECT nothing FROM source"}`), say("The totals are attached."),
	}},
	"a file with no call":  {"make a PDF of the plan", "Nothing was changed", []reply{say("The PDF is attached.")}},
	"an edit with no call": {"change the taxes todo to Friday", "Nothing was changed", []reply{say("I've moved it to Friday.")}},
}

func TestAFalseAnswerIsCorrected(t *testing.T) {
	for name, c := range falseAnswers {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.use(ana, "todo", `{"action": "add", "text": "taxes", "due": "2027-01-20"}`)
			w.inTurn(c.steps...)
			answer := w.dm(ana, c.asked).Text
			has(t, answer, c.correction)
		})
	}
}

func TestAFalseAnswerIsCorrectedInAScheduledRun(t *testing.T) {
	for name, c := range falseAnswers {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.use(ana, "todo", `{"action": "add", "text": "taxes", "due": "2027-01-20"}`)
			w.schedule(ana, `{"title": "Chore", "instructions": %q, "mode": "run", "in": "1h"}`, c.asked)
			w.inTurn(c.steps...)
			has(t, w.only(w.travel("2027-01-05 10:05")).Text, c.correction)
		})
	}
}

func TestWhatTheModelWroteBeforeACallIsKeptUnlessItOnlyAnnouncedIt(t *testing.T) {
	w := newWorld(t)
	for text, times := range map[string]int{
		"Lisbon is the cheaper venue.":                      1,
		"Lisbon costs 900 and Porto 1,200. I'll note that.": 1,
		"1. Book the venue\n2. Order food":                  1,
		"Let me add that.":                                  0,
		"Sure, one moment…":                                 0,
		"Done.":                                             1,
	} {
		w.script(call("todo", `{"action": "add", "text": "milk"}`).WithText(text))
		answer := w.dm(ana, "which one?").Text
		equal(t, text, strings.Count(answer, text), times)
		has(t, answer, "Done.")
	}
}
