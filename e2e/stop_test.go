package e2e

import (
	"testing"

	"chief/e2e/fakegemini"
)

// busy starts a run that adds a todo and then waits on the model.
func (w *world) busy(channel, text string) post {
	reached, release := w.hold(1, func(r request) reply {
		if r.Step() == 0 {
			return call("todo", `{"action": "add", "text": "milk"}`)
		}
		return say("Finished.")
	})
	w.t.Cleanup(release)
	asked := w.write(ana, channel, "", text)
	w.waitFor(reached)
	return asked
}

func TestTheAgentViewShowsStatusTitleAndStop(t *testing.T) {
	w := newWorld(t)
	w.slack.AgentView(true)
	asked := w.busy("", "Plan the offsite")
	w.await("the status", func() bool { return w.slack.Status(asked.Channel, asked.TS) == "processing" })
	equal(t, "the title", w.slack.Title(asked.Channel, asked.TS), "Plan the offsite")
	w.flow("a card", func() bool { return len(w.slack.Posts()) > 0 })

	w.slack.PressStop(ana.ID, asked.Channel, asked.TS)
	answer := w.finished()
	has(t, answer.Text, "Stopped.", "Todos: add", "milk")
	w.button(answer.Buttons, "Undo")
	w.await("the status", func() bool { return w.slack.Status(asked.Channel, asked.TS) == "active" })

	w.slack.OpenHome(ana.ID, "messages")
	w.await("prompts", func() bool { return len(w.slack.Prompts(asked.Channel)) == 3 })
}

func TestTheStatusEndsWithTheAnswer(t *testing.T) {
	w := newWorld(t)
	w.slack.AgentView(true)
	answer := w.dm(ana, "hi")
	w.await("the status", func() bool { return w.slack.Status(answer.Channel, answer.Thread) == "active" })
}

func TestStopInTheThreadStopsOnlyOnesOwnRuns(t *testing.T) {
	w := newWorld(t)
	asked := w.busy(general.ID, atChief+"plan the offsite")
	w.slack.PressStop(ben.ID, general.ID, asked.TS)
	w.must(w.slack.WaitAcked(w.deadline()))
	w.exactly(0, w.slack.Posts())

	w.write(ana, general.ID, asked.TS, "Stop!")
	has(t, w.only(w.news()).Text, "Stopped.", "Todos: add")

	w.script(say("Fine."))
	w.write(ana, general.ID, asked.TS, "stop")
	equal(t, "with nothing running, the model decides", w.only(w.news()).Text, "Fine.")
}

func TestARunThatWaitsToTryAgainStopsAtOnce(t *testing.T) {
	w := newWorld(t)
	w.inTurn(fakegemini.Overloaded())
	w.write(ana, "", "", "go")
	w.settleWithin(0)
	w.write(ana, "", "", "stop")
	answer := w.only(w.news())
	has(t, answer.Text, "Stopped.")
	equal(t, "its time", answer.Posted, epoch)
}
