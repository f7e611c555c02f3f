package e2e

import "testing"

func TestADraftThatStillWaitsIsNotCalledHeldBack(t *testing.T) {
	w := newWorld(t)
	card, _ := w.use(ana, "send_email", mailToBob, "Hello.")
	w.script(say("Okay, I won't send it."), say("Okay, I won't send it."))
	has(t, w.dm(ana, "don't send it after all").Text, "Nothing was changed")

	w.click(ana, card, "Reject")
	lacks(t, w.dm(ana, "don't send it after all").Text, "Nothing was changed")
}

func TestWhatFollowsAnOpeningPhraseIsKept(t *testing.T) {
	w := newWorld(t)
	for _, text := range []string{"Looking at the figures, Lisbon is 300 cheaper.", "Let me be clear: Lisbon is cheaper.", "I'll be honest, the contract is a bad deal."} {
		w.script(call("todo", `{"action": "list"}`).WithText(text))
		has(t, w.dm(ana, "well?").Text, text, "Done.")
	}
}
