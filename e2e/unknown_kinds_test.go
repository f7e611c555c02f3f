package e2e

import (
	"testing"

	"chief/core"
	"chief/e2e/fakeslack"
	"chief/storage"
	"chief/storage/ledger"
)

// plantRun stores a run of Ana's as no surface would, and returns what chief then posts.
func (w *world) plantRun(run ledger.Run) []post {
	w.t.Helper()
	run.Key, run.Lane, run.Person = "planted:"+string(run.Kind)+run.Place.Surface, "planted", ana.ID
	w.must(w.app.Store.Write(w.deadline(), func(tx *storage.Tx) error {
		_, err := ledger.AddRun(tx, &run)
		return err
	}))
	posts := w.news()
	equal(w.t, "a planted run did not fail", w.holdsRow(`runs WHERE lane = 'planted' AND state <> 'failed'`), false)
	return posts
}

func (w *world) plantChange(statement string, values ...any) {
	w.t.Helper()
	w.must(w.app.Store.Write(w.deadline(), func(tx *storage.Tx) error { return tx.Exec(statement, values...) }))
}

var plantedHome = core.Place{Surface: core.Slack, Person: ana.ID}

func TestAnUnknownKindOfRunIsAnError(t *testing.T) {
	w := newWorld(t)
	w.dm(ana, "hi")
	run := ledger.Run{Key: "k", Kind: "telepathy", Person: ana.ID, Place: plantedHome, Grant: core.Attending(plantedHome)}
	equal(t, "it is refused at the door", w.app.Bot.Accept(w.deadline(), new(run)) != nil, true)
	has(t, w.only(w.plantRun(run)).Text, "telepathy", "nothing was done")
}

func TestAnUnknownSurfaceIsAnError(t *testing.T) {
	w := newWorld(t)
	w.dm(ana, "hi")
	calls, place := w.modelCalls(), core.Place{Surface: "pigeon", Person: ana.ID}
	run := ledger.Run{Key: "k", Kind: ledger.MessageRun, Person: ana.ID, Place: place, Grant: core.Attending(place), Input: ledger.Input{Text: "hi"}}
	equal(t, "it is refused at the door", w.app.Bot.Accept(w.deadline(), new(run)) != nil, true)
	has(t, w.only(w.plantRun(run)).Text, "I could not finish this.")
	has(t, w.log.String(), "pigeon")
	equal(t, "model calls", calls(), 0)

	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	w.plantChange(`UPDATE deliveries SET place = $1 WHERE state = 'held'`, storage.AsJSON(place))
	has(t, w.only(w.click(ana, card, "Approve")).Text, "could not deliver")
	has(t, w.now(card).Text, "Not sent")
	w.mails(0)
}

func TestARunWithTheZeroGrantCanDoNothing(t *testing.T) {
	w := newWorld(t)
	_, held := w.use(ana, "send_email", mailToBob, "Hello.")
	calls := w.modelCalls()
	for kind, text := range map[ledger.RunKind]string{
		ledger.MessageRun: "remind me tomorrow at 9am to stretch", ledger.CommandRun: "todo milk", ledger.ClickRun: "Approve:" + w.idIn("a", held.Output),
	} {
		has(t, w.only(w.plantRun(ledger.Run{Kind: kind, Place: plantedHome, Input: ledger.Input{Text: text}})).Text, "nothing was done")
	}
	equal(t, "model calls", calls(), 0)
	has(t, w.command(ana, "tasks").Text, "no tasks")
	has(t, w.command(ana, "todo").Text, "no open todos")
	w.mails(0)
}

func TestAnUnknownKindOfApprovalCannotBeApproved(t *testing.T) {
	w := newWorld(t)
	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	w.plantChange(`UPDATE approvals SET kind = 'telepathy'`)
	has(t, w.only(w.click(ana, card, "Approve")).Text, "Something went wrong")
	equal(t, "it still waits", w.holdsRow(`approvals WHERE state = 'pending'`), true)
	w.mails(0)
}

func TestAnUnknownButtonDoesNothingAndSaysSo(t *testing.T) {
	w := newWorld(t)
	card, held := w.use(ana, "send_email", mailToBob, "Hello.")
	id := w.idIn("a", held.Output)
	for _, c := range []struct{ verb, target, want string }{
		{"Launch", id, "no longer does anything"},
		{"Done", id, "no longer does anything"},
		{"Approve", "z2222", "no longer does anything"},
		{"Approve all", id, "no longer does anything"},
		{"Launch", "1", "not found"},
		{"Approve all", "1", "not found"},
		{"Approve", "", "not found"},
	} {
		w.slack.Click(ana.ID, card, fakeslack.Button{ActionID: c.verb, Value: c.target})
		has(t, w.only(w.news()).Text, c.want)
	}
	w.mails(0)
}

func TestARowThatFailsItsSweepIsSetAsideAndTheRestGoOn(t *testing.T) {
	w := newWorld(t)
	broken, held := w.use(ana, "send_email", mailToBob, "Hello.")
	w.plantChange(`UPDATE approvals SET kind = 'telepathy'`)
	sound, _ := w.use(ben, "send_email", mailToBob, "Hello.")
	posts := w.exactly(2, w.travel("2027-01-08 09:05"))
	has(t, w.in(broken.Channel, posts).Text, w.idIn("a", held.Output), "will keep trying")
	has(t, w.in(sound.Channel, posts).Text, "expired")
	has(t, w.log.String(), "a row was set aside")
	w.exactly(0, w.travel("2027-01-08 10:00"))

	w.plantChange(`UPDATE approvals SET kind = 'send'`)
	has(t, w.only(w.travel("2027-01-08 11:00")).Text, "expired")
}

func TestATaskThatCannotBeReadHoldsUpNoOther(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "remind in 1 hour to stretch")
	w.command(ben, "remind in 2 hours to call Sam")
	w.plantChange(`UPDATE tasks SET spec = '[]' WHERE owner = $1`, ana.ID)
	posts := w.travel("2027-01-05 11:05")
	has(t, w.in(w.slack.DM(ben.ID), posts).Text, "Reminder: call Sam")
	has(t, w.in(w.slack.DM(ana.ID), posts).Text, "will keep trying")
}
