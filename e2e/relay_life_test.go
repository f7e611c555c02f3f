package e2e

import (
	"testing"
	"time"
)

func TestRepliesArePassedBackForThirtyDaysAndThenTheRelayIsPruned(t *testing.T) {
	w := newWorld(t)
	card, _ := w.use(ana, "send_slack", `{"to": "COPS", "markdown": "Who is on call?"}`)
	sent := w.in(ops.ID, w.click(ana, card, "Approve"))
	has(t, sent.Text, "30 days")
	pruned := func() bool {
		w.must(w.app.Store.Prune(w.deadline(), 365*24*time.Hour))
		return !w.holdsRow(`relays`)
	}

	w.travel("2027-02-04 08:00")
	equal(t, "pruned in its last hour", pruned(), false)
	w.write(ben, ops.ID, sent.TS, "Me.")
	has(t, w.in(card.Channel, w.news()).Text, "Ben replied")

	w.travel("2027-02-04 10:00")
	w.write(ben, ops.ID, sent.TS, "Still me.")
	lacks(t, transcript(w.news()), "Ben replied")
	w.travel("2027-02-05 10:00")
	equal(t, "pruned a day after its end", pruned(), true)
}
